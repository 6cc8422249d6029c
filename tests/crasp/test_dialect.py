"""The `.cr` files of `coli-saar/c-rasp`."""

import pytest
from support.samples import words_up_to, written

import lengthgen
from lengthgen import LengthgenError
from lengthgen.crasp import load, parse
from lengthgen.task.sources.crasp import needs_cr_grouping


def results(program):
    return lengthgen.run(program, words_up_to("abc", 5))


@pytest.mark.parametrize(
    ("text", "spelt_out"),
    [
        ('#import pos_even\nx = "a" && !pos_even', "a & %2=1"),
        ('// a comment\n#import pred\nx = (# [pred] "a") >= 1 && "b"', "#<(1) a > 0 & b"),
        ('#import pred4\n#import arity0\nx = #[pred4] "a" + #[arity0] "b"', "#<(4) a + #<(0) b"),
        ('n = # "a" || "b"', "#(a | b)"),
        ('x = "c"\nok = # "a" || !x && "b" > # x', "#(a | !(c & b)) > #c"),
        ('#import pred\nn = #[pred] "a" || "b"', "#<(1) (a | b)"),
        ('n = # "a" || "b"\nok = n == # "c" && 2 * n > 1', "#(a | b) = #(c & #(a | b) > 0)"),
        ('n = # "a"\nn = n + n\nn = n + 1\nok = n > 4\nok = !ok', "#a < 2"),
        ('#import pos_even\npos_even = !pos_even\nx = pos_even && "a"', "%2=1 & a"),
        ('x = "a"\nn = #x\nok = !n || x + x > 1', "!(#a > 0 | a)"),
        ("ALPHABET: a b c\nn = #b\nok = #a > 1 && n > 1", "#a > 1 & #b > 1"),
        ('ok = (!"a") && %2=0', "!a & %2=0"),
        ('ok = later && "a"\nlater = #"b" > 0\nlast = ok', "a & #b > 0"),
        ('imports = "a"\nn = #imports', "#a"),
        ('match = "a" // match([(0, 0, 0)])\nn = #match', "#a"),
        ('n = max(#"a", 2) if "b" else 3 * #"c"', "b ? max(#a, 2) : 3 * #c"),
    ],
)
def test_the_dialect_means_what_its_interpreter_does(text, spelt_out):
    expected = parse(f"ALPHABET: a b c\nOut = {spelt_out}")
    assert results(load(written("program.cr", text))) == results(expected)


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ('#import os\nx = "a"', "1:9", "imported code is never run"),
        ('x = #[pred] "a"', "1:7", "not an imported look-back"),
        ('#import pos_even\nx = #[pos_even] "a"', "2:7", "not an imported look-back"),
        ("x = pos_even", "1:5", "neither a rule nor a letter"),
        ('x = !"a" && %2=0', "1:5", "could be grouped in two ways"),
        ('n = #"a"\nx = n || n\nok = x > 1', "3:6", "is a truth value"),
        pytest.param("x = " + " || ".join(['"a"'] * 5_001), "1:5", "10,000 symbols", id="long"),
        pytest.param("x = " + "# 1 < " * 300 + "1", "1:", "nested more than", id="deep"),
        ('#cstar\nx = "a"', "1:1", "C\\*-RASP"),
        ("n = # [j < i, match([(0, 0, 0)])] true", "1:15", "C\\*-RASP"),
    ],
)
def test_what_cannot_be_supported_is_refused(text, place, message):
    with pytest.raises(LengthgenError, match=f"program.cr:{place}.*{message}"):
        load(written("program.cr", text))


def test_a_backslash_in_quotes_is_a_backslash():
    assert load(written("program.cr", r'x = "\n"')).alphabet.tokens == ("\\n",)


def test_check_points_out_a_surprising_grouping():
    (problem,) = lengthgen.check(written("first.cr", 'x = !"a" && "b"')).problems
    assert (problem.line, problem.message) == (1, "in a `.cr` file this means `!(a & b)`")
    for clear in ['!("a" && "b")', '(!"a") && "b"', '# "a" || "b"', '1 + (#"a") - 2 * 3']:
        assert lengthgen.check(written("second.cr", f"x = {clear}")).problems == ()


@pytest.mark.parametrize(
    ("name", "text", "needed"),
    [
        ("p.cr", 'x = !"a" && "b"', True),
        ("p.cr", 'n = #"a"\nx = !n', True),
        ("p.cr", 'x = (!"a") && "b"', False),
        ("p.cr", 'x = # "a" || "b" > 2 * #"c"', False),
        ("p.crasp", 'x = !"a" && "b"', False),
    ],
)
def test_a_task_records_its_grouping_only_where_that_matters(name, text, needed):
    assert needs_cr_grouping(name, text) == needed
