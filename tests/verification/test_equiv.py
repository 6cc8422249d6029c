import json
import multiprocessing
import runpy
import threading
from itertools import pairwise

import pytest
from support.program_pairs import program
from support.samples import DYCK, ROOT, written

import lengthgen
from lengthgen import LengthgenError, equiv
from lengthgen.constructions import diophantine
from lengthgen.crasp import parse

KNOWN = runpy.run_path(str(ROOT / "benchmarks" / "equivalence_speed.py"))
AMPLE = {"timeout": 600}


@pytest.mark.parametrize("name", KNOWN["EQUAL"])
def test_equal_pairs_are_proved(name):
    letters, *bodies = KNOWN["EQUAL"][name]
    result = equiv(*(program(body, letters.split()) for body in bodies), **AMPLE)
    assert (result.verdict, result.witness, result.searched) == ("equivalent", None, ())


@pytest.mark.parametrize(
    ("left", "right", "length"),
    [
        *KNOWN["UNEQUAL"].values(),
        ("#(a & %2=0) >= 1000000", "#(a & %2=0) >= 1000001", 1_999_999),
        ("#(b & #<(1) a = 1 & #a > 10000000000000) > 0", "false", 10**13 + 2),
        ("#<(1000) a = 1", "#<(1001) a = 1", 1001),
        ("#<(5,3000000) a = 7 & #<(2000000) b = 1 & #a = 9", "false", 2_000_001),
    ],
)
def test_unequal_pairs_get_shortest_witnesses(left, right, length):
    result = equiv(program(left), program(right), **AMPLE)
    assert (result.verdict, result.length, result.shortest) == ("different", length, True)
    assert sum(count for _, count in result.witness) == length
    assert result.answers[0] != result.answers[1]


def test_long_windows_are_proved_equal():
    full = program("#<(1,1000000) a + #<(1,1000000) b = 1000000")
    assert equiv(full, program("#true > 1000000"), **AMPLE).verdict == "equivalent"


def test_counts_past_64_bits_are_replayed_exactly():
    huge = "999999999999999999"
    result = equiv(program(f"{huge} * #a > {huge} * 20 + #b"), program("#a > 21"), **AMPLE)
    assert (result.witness, result.answers) == ((("a", 21),), (True, False))


def test_numbers_too_long_to_print_are_refused():
    huge = "999999999999999999"
    rules = "".join(f"N{k + 1} = {huge} * N{k}\n" for k in range(300))
    with pytest.raises(LengthgenError, match="more than 100 digits"):
        equiv(parse(f"ALPHABET: a\nN0 = 1\n{rules}Out = #a >= N300"), relation="empty")
    letters = [f"x{k}" for k in range(48)]
    chain = (f"#{x} = {' * '.join([huge] * 5)} * #{y}" for x, y in pairwise(letters))
    with pytest.raises(LengthgenError, match="10\\^4000 letters"):
        equiv(program(" & ".join([*chain, "#x47 = 1"]), letters), relation="empty", **AMPLE)


def test_a_time_out_says_what_was_searched_and_leaves_nothing_running():
    threads = threading.active_count()
    result = equiv(diophantine("X^2 = 2Y^2, X > 0").program, relation="empty", timeout=1)
    assert (result.verdict, result.method, result.witness) == ("unknown", "none", None)
    assert f"fewer than {result.agree_below} letters" in result.reason
    assert bool(result.searched) >= (result.agree_below > 1)
    assert (threading.active_count(), multiprocessing.active_children()) == (threads, [])


def test_inclusion_and_emptiness():
    dyck, balanced = parse(DYCK), program("#l = #r", "lr")
    assert equiv(dyck, balanced, relation="subset", **AMPLE).verdict == "equivalent"
    result = equiv(dyck, balanced, relation="superset", **AMPLE)
    assert (result.witness, result.answers) == ((("r", 1), ("l", 1)), (False, True))
    assert equiv(program("#a > #b & 2 * #b > #true"), relation="empty").verdict == "equivalent"
    assert equiv(regex="a{3}b", relation="empty", **AMPLE).answers == (True,)


def test_the_empty_word_counts_unless_ignored():
    sides = program("%2=1"), program("%2=1 & #true > 0")
    result = equiv(*sides, **AMPLE)
    assert (result.verdict, result.witness, result.shortest) == ("different", (), True)
    assert equiv(*sides, ignore_empty=True, **AMPLE).verdict == "equivalent"


@pytest.mark.parametrize("name", ["d_2", "d_12", "tomita_4", "abab_star", "abcde_plus"])
def test_predicted_programs_are_proved_right(name):
    found = lengthgen.predict(f"{name}:recognition", pe="learned").program
    assert equiv(parse(found), name, **AMPLE).verdict == "equivalent"


def test_sides_may_be_names_files_and_regexes():
    assert equiv("dyck_1", "dyck_1").method == "normal-form"
    assert equiv("d_2", regex="(a(ab)*b)*", **AMPLE).verdict == "equivalent"
    assert equiv(regex=["(ab)*a", "a(ba)*"], **AMPLE).verdict == "equivalent"
    assert equiv(ROOT / "examples" / "door.json", relation="empty", **AMPLE).verdict == "different"


def test_next_token_programs_compare_their_sets():
    first = parse("ALPHABET: a b\nNEXT a = true\nNEXT b = #a > #b")
    same = parse("ALPHABET: a b\nNEXT b = 2 * #a > #true\nNEXT a = true\nNEXT c = false")
    more = parse("ALPHABET: a b\nNEXT a = true\nNEXT b = #a > #b | #b = 3")
    assert equiv(first, same, **AMPLE).verdict == "equivalent"
    assert equiv(first, more, relation="subset", **AMPLE).verdict == "equivalent"
    result = equiv(first, more, **AMPLE)
    assert (result.witness, result.answers) == ((("b", 3),), (("a",), ("a", "b")))


def test_counts_compare_their_values():
    assert equiv(program("#a + #b"), program("#true"), **AMPLE).verdict == "equivalent"
    result = equiv(program("min(#a, 5000000)"), program("#a"), **AMPLE)
    assert result.answers == (5_000_000, 5_000_001)


def test_alphabets_are_reconciled():
    assert equiv(program("#a > #b"), program("#a > #b", "ba"), **AMPLE).verdict == "equivalent"
    assert equiv(program("#b = 0"), regex="a*", **AMPLE).verdict == "equivalent"
    assert equiv(program("b"), regex=".*[^a]", **AMPLE).verdict == "equivalent"
    assert equiv(program("#b = 0"), regex="[ac]*", alphabet="ab", **AMPLE).verdict == "equivalent"


def test_programs_without_an_alphabet_meet_foreign_letters():
    first, second = parse('x = #"a" > #"b"'), parse('x = 2 * #"a" > #true')
    result = equiv(first, second, **AMPLE)
    assert (result.alphabet, result.length) == (("a", "b", "z"), 2)
    assert equiv(first, second, alphabet="ab", **AMPLE).verdict == "equivalent"
    assert equiv(program("#a > #b"), second, **AMPLE).verdict == "equivalent"


@pytest.mark.parametrize(
    ("sides", "options", "message"),
    [
        ([program("a"), program("a", "abc")], {}, "cannot read c"),
        ([program("a")], {"regex": "c*"}, "cannot read c"),
        ([program("a"), program("a")], {"alphabet": "ax"}, "cannot read x"),
        ([program("a"), program("#a")], {}, "a language and the other a count"),
        ([program("#a"), program("#a")], {"relation": "subset"}, "no subsets"),
        ([program("#a")], {"relation": "empty"}, "only a language"),
        ([program("a")], {}, "two sides, not 1"),
        ([program("a")] * 2, {"relation": "empty"}, "one side, not 2"),
        ([program("a")] * 2, {"relation": "same"}, "unknown relation"),
        ([program("a")] * 2, {"timeout": float("nan")}, "positive number"),
        (["(ab)*", "d_2"], {}, "--regex"),
        (["dyk_1", "d_2"], {}, "dyck_1"),
        (["sort", "d_2"], {}, "no C-RASP program"),
        (["missing.crasp", "d_2"], {}, "cannot read missing"),
        ([], {"regex": [".*", "[ab]*"]}, "--alphabet"),
        (["d_2"], {"regex": "(a"}, "regex"),
        (["d_2"], {"regex": 5}, "must be a string"),
    ],
)
def test_bad_input_is_refused(sides, options, message):
    with pytest.raises(LengthgenError, match=message):
        equiv(*sides, **options)


def test_the_command_prints_runs(cli):
    files = [written(f"{k}.crasp", f"ALPHABET: a b\nOut = b & #a >= {k}") for k in (1000, 1001)]
    status, printed, _ = cli("equiv", *files, "--json", "--timeout", 600)
    result = json.loads(printed)
    assert (status, result["verdict"]) == (0, "different")
    assert result["witness"] == [["a", 1000], ["b", 1]]
    assert "a^1000 b\n" in cli("equiv", *files, "--timeout", 600)[1]
    assert cli("equiv", files[0])[0] == 2
