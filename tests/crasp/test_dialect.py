"""The `.cr` files of `coli-saar/c-rasp`."""

import pytest
from support.samples import words_up_to, written

import lengthgen
from lengthgen import LengthgenError
from lengthgen.crasp import load, parse
from lengthgen.crasp.program import GroupingWarning


def results(program):
    return lengthgen.run(program, words_up_to("abc", 5))


@pytest.mark.parametrize(
    ("text", "spelt_out"),
    [
        ('#import pos_even\nx = "a" && !pos_even', "a & %2=1"),
        ('// a comment\n#import pred\nx = (# [pred] "a") >= 1 && "b"', "#<(1) a > 0 & b"),
        ('#import pred4\n#import arity0\nx = #[pred4] "a" + #[arity0] "b"', "#<(4) a + #<(0) b"),
        ('n = # "a" || "b"', "#(a | b)"),
        ('x = "c"\nok = # "a" || !x && "b" > # x', "#(a | !c & b) > #c"),
        ('#import pred\nn = #[pred] "a" || "b"', "#<(1) (a | b)"),
        ('n = # "a" || "b"\nok = n == # "c" && 2 * n > 1', "#(a | b) = #c & #(a | b) > 0"),
        ('n = # "a"\nn = n + n\nn = n + 1\nok = n > 4\nok = !ok', "#a < 2"),
        ('#import pos_even\npos_even = !pos_even\nx = pos_even && "a"', "%2=1 & a"),
        ('imports = "a"\nn = #imports', "#a"),
        ('match = "a" // match([(0, 0, 0)])\nn = #match', "#a"),
        ('n = max(#"a", 2) if "b" else 3 * #"c"', "b ? max(#a, 2) : 3 * #c"),
    ],
)
@pytest.mark.filterwarnings("ignore::lengthgen.crasp.program.GroupingWarning")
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
        ('#cstar\nx = "a"', "1:1", "C\\*-RASP"),
        ("n = # [j < i, match([(0, 0, 0)])] true", "1:15", "C\\*-RASP"),
    ],
)
def test_what_cannot_be_supported_is_refused(text, place, message):
    with pytest.raises(LengthgenError, match=f"program.cr:{place}: .*{message}"):
        load(written("program.cr", text))


@pytest.mark.parametrize(
    ("unclear", "bracketed"),
    [
        ('!"a" && "b"', '(!"a") && "b"'),
        ('"c" && !"a" || "b"', '("c" && !"a") || "b"'),
        ('1 < # "a" && "b"', '(1 < # "a") && "b"'),
        ('(#"a") - 1 + 2', '((#"a") - 1) + 2'),
        ('2 * (#"a") + 1', '(2 * (#"a")) + 1'),
        ('1 if "a" else 2 if "b" else 3', '1 if "a" else (2 if "b" else 3)'),
    ],
)
def test_a_warning_marks_where_the_two_tools_group_differently(unclear, bracketed):
    first, second = written("first.cr", f"x = {unclear}"), written("second.cr", f"x = {bracketed}")
    with pytest.warns(GroupingWarning, match="first.cr:1:.*groups this"):
        assert results(first) == results(second)
    assert ["groups this" in each.message for each in lengthgen.check(first).problems] == [True]
    assert lengthgen.check(second).problems == ()


@pytest.mark.parametrize(
    "command",
    [
        "run p.cr a",
        "check p.cr",
        "predict p.cr --pe none,learned",
        "sample p.cr --length 2",
        "equiv p.cr p.cr",
        "bound p.cr",
        "compile p.cr --out m",
    ],
)
def test_every_command_gives_that_warning_once(command, cli):
    written("p.cr", 'x = !"a" && "b"')
    status, _, complaint = cli(*command.split())
    assert (status, complaint.count("warning: p.cr:1:5: the interpreter")) == (0, 1)


def test_a_verdict_keeps_that_warning():
    with pytest.warns(GroupingWarning):
        verdict = lengthgen.predict(written("p.cr", 'y = "b"\nx = !"a" && y'))
    assert "groups line 2 differently" in verdict.description
