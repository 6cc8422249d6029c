import json
import math

import pytest
from support.program_pairs import first_difference, program, random_pair
from support.samples import DYCK, written

from lengthgen import LengthgenError, bound, equiv
from lengthgen.crasp import parse
from lengthgen.verification.lengths import Length


@pytest.mark.parametrize(
    ("body", "fragment", "depth", "precision", "girth"),
    [
        ("#a + 2 * #b >= 1000", "C-RASP+", 1, 10, 2),
        ("5 - #(b & min(#a, #b) > 1) > 0", "C-RASP+", 2, 3, 1),
        ("#a > #b", "depth 1", 1, 1, 2),
        ("#(#a < #b) = 0", "general", 2, 1, 2),
        ("#(#a > 1) > #b", "general", 2, 1, 2),
        ("a", "C-RASP+", 0, 1, 0),
    ],
)
def test_measures(body, fragment, depth, precision, girth):
    found = bound(program(body))
    assert (found.fragment, found.depth) == (fragment, depth)
    assert (found.precision, found.girth) == (precision, girth)
    assert found.computable == (found.bound is not None) == (fragment != "general")


def test_the_positive_bound_is_one_more_than_all_caps():
    nested = (program(f"#(b & #a >= 600) >= {k}") for k in (500, 501))
    assert bound(*nested).bound == 1102


@pytest.mark.parametrize(
    "kind",
    [
        {"positive": True},
        {"positive": True, "depth": 1},
        {"depth": 1},
        {"positive": True, "positions": True},
        {"depth": 1, "positions": True},
    ],
    ids=str,
)
def test_no_shortest_witness_is_longer_than_the_bound(kind):
    witnesses = 0
    for seed in range(60):
        left, right = random_pair(seed, **kind)
        first = first_difference(left, right, 11)
        witnesses += bool(first)
        for found in (bound(left, right), bound(left), bound(right)):
            assert found.computable
            assert (first or 0) <= (math.inf if found.bound is None else found.bound)
    assert witnesses > 15


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("41 * #a > 40 * #b & 42 * #a < 41 * #b", "false"),
        ("#a = 17 * #b & #b = 19", "false"),
        ("#(a & %7=0) >= 9", "false"),
        ("#(a & %5=0) > #b + 9", "false"),
        ("#(b & #a >= 40) > 3 * #a", "false"),
        ("#a >= 40 * #<(0,1) b & #<(0,1) b = 2", "false"),
        ("#(#<(1) a > #<(2) a) > 20 & #a < #b", "false"),
    ],
)
def test_long_witnesses_are_within_the_bound(left, right):
    sides = program(left), program(right)
    result = equiv(*sides, timeout=600)
    assert result.shortest
    assert 30 < result.length <= bound(*sides).bound


def test_rivals_may_build_large_numbers_from_small_ones():
    doubling = "".join(f"N{n + 1} = N{n} + N{n}\n" for n in range(10))
    rival = parse(f"ALPHABET: a b\nN0 = 1\n{doubling}Out = #a >= N10")
    assert bound(rival).bound > 2**10
    assert bound(rival, program("false")).bound == 2**10 + 1


def test_no_bound_says_why():
    found = bound(parse(DYCK))
    assert (found.bound, found.at_most, found.computable) == (None, None, False)
    assert "Hilbert" in found.reason


def test_automata():
    assert bound(regex=["a{5}", "a{6}"]).bound == 7 + 8 - 2
    assert (bound("d_2").fragment, bound("d_2").bound) == ("regular", 6)


def test_transformers():
    shape = {"layers": 2, "heads": 2, "width": 4, "bits": 3}
    assert bound(**shape).bound == 1 + 4 * 2 * (2 * 4 * 8**3)
    assert bound(**shape, alphabet="ab").bound == math.comb(4 * 2 + 2, 2)
    assert not bound(**shape, exact_sums=True).computable
    assert bound(**shape | {"layers": 1}, exact_sums=True, alphabet="ab").computable


def test_huge_bounds_stay_printable(cli):
    path = written("far.crasp", "ALPHABET: a b\nOut = #<(999999999999999999) a > #b")
    for arguments in ([path], [path, path], ["--layers", 96, "--width", 12288, "--bits", 16]):
        found = json.loads(cli("bound", *arguments, "--json")[1])
        assert (found["bound"], found["computable"]) == (None, True)
        assert found["at_most"].startswith("2^")
        assert len(cli("bound", *arguments)[1]) < 1000


def test_lengths_round_up():
    assert str(Length.of(10**20 + 1)) == "1.01e20"
    assert Length.of(2**20000 + 1) == Length(1, 20001)
    assert Length.of(10, height=2).exact == 2**1024


@pytest.mark.parametrize(
    ("sides", "options", "message"),
    [
        ([], {}, "either a program"),
        ([], {"layers": 2, "width": 8}, "either a program"),
        ([program("a")], {"bits": 8}, "either a program"),
        ([], {"layers": 2, "width": 8, "bits": 8, "heads": 3}, "cannot be split"),
        ([], {"layers": 0, "width": 8, "bits": 8}, "layers must be"),
        ([], {"layers": 1, "width": 8, "bits": 8, "exact_sums": True}, "--alphabet"),
        ([program("#a")], {}, "is a count"),
        ([program("a"), program("a", "abc")], {}, "cannot read c"),
    ],
)
def test_bad_input_is_refused(sides, options, message):
    with pytest.raises(LengthgenError, match=message):
        bound(*sides, **options)
