import numpy as np
import pytest
from support.samples import written

import lengthgen
from lengthgen import LengthgenError
from lengthgen.core.user_code import load_code

HEADER = "from lengthgen.raspl import *\n\ndef f(x):\n    i, w = indices(x), cumsum(x)\n"


def program(expression):
    return written("p.py", f"{HEADER}    y = {expression}\n    return y == 0\n") + ":f"


@pytest.mark.parametrize(
    "expression",
    [
        "(x * x + 3) % 7 // 2 - x",
        "index_select(x, i - 1)",
        "index_select(x, lasts(x, x + 1) + 2)",
        "index_select(x, where(x > 1, i, firsts(x, x)))",
        "i * (x > 1) > 3",
        "seq_map(i, firsts(x, x), lambda a, b: a - b == 2)",
        "tok_map(w, lambda a: min(a, 5)) % 2",
        "kqv(i, i, x, lambda k, q: q - k < 3)",
        "w > shift_right(w, 1)",
        "mode(x)",
        "i + (x > 1)",
        "seq_map(i, lasts(x, x), lambda a, b: abs(a - b) < 4 and max(a, b) > 2)",
        "induct(x, x, 1) + induct_prev(x, x, -2)",
        "tok_map(x, lambda a: {3: 1}[a])",
    ],
)
def test_programs_that_keep_the_rules(expression):
    result = lengthgen.check(program(expression), tokens="0..9")
    assert (result.ok, result.problems) == (True, ())


@pytest.mark.parametrize(
    ("expression", "severity", "message"),
    [
        ("i + i", "error", "arithmetic on a position"),
        ("i - firsts(x, x)", "error", "arithmetic on a position"),
        ("i // 2", "error", "arithmetic on a position"),
        ("i % 2", "error", "arithmetic on a position"),
        ("-i", "error", "arithmetic on a position"),
        ("i * x", "error", "arithmetic on a position"),
        ("tok_map(i, lambda a: a & 4)", "error", "arithmetic on a position"),
        ("seq_map(i, lasts(x, x), lambda a, b: a > 2 * b)", "error", "arithmetic on a position"),
        ("kqv(i, i, x, lambda k, q: (q - k) % 2 == 0)", "error", "arithmetic on a position"),
        ("kqv(i, x, x, lambda k, q: k % 3 == 0)", "error", "arithmetic on a position"),
        ("kqv(i, i, x, lambda k, q: 2 * k == q)", "error", "arithmetic on a position"),
        ("kqv(i, (i, firsts(x, x)), x, lambda k, q: k == q[0] - q[1] + 1)", "error", "arithmetic"),
        ("seq_map(w, cumsum(x == 0), lambda a, b: a == 2 * b)", "error", "arithmetic"),
        ("tok_map(w, lambda n: int(n) % 37 == 0)", "error", "arithmetic on a selector width"),
        ("seq_map(w, cumsum(x == 0), lambda a, b: a == b + 5)", "warning", "two different"),
        ("kqv(i, (i, x), x, lambda k, q: q[0] - k == q[1])", "warning", "depends on the data"),
        ("kqv(x, x, i, lambda k, q: True)", "warning", "the mean of a position"),
        ("~(x & 1)", "error", "into -1 and -2"),
        ("x.astype(np.int8)", "error", "wrap around"),
        ("w % 2", "error", "arithmetic on a selector width"),
        ("shift_right(mask(w, x), 1) % 10", "error", "arithmetic on a selector width"),
        ("tok_map(w, lambda a: [0, 1, 0, 1][a])", "error", "fails once a selector width is large"),
        ("kqv(x, x, x, equals) + select(x, x, gt, causal=False)", "error", "reads the future"),
        ("x[::-1]", "error", "can read the future"),
        ("full(x, x[-1])", "error", "can read the future"),
        ("full(x, len(x))", "error", "whole sequence or its length"),
        ("x - x.max()", "error", "whole sequence or its length"),
        ("np.roll(x, -1)", "error", "whole sequence or its length"),
        ("binary_mode(x)", "warning", "two different selector widths"),
        ("index_select(x, w)", "warning", "a position and a selector width"),
        ("index_select(x, i - x)", "warning", "depends on the data"),
        ("shift_right(x, 1, default=-999)", "warning", "-999, outside -128..127"),
        ("x * 100 + 1", "warning", "1500, outside -128..127"),
    ],
)
def test_a_broken_or_bent_rule_is_reported_once_at_its_line(expression, severity, message):
    result = lengthgen.check(program(expression))
    (problem,) = result.problems
    assert (problem.severity, problem.file, problem.line) == (severity, "p.py", 5)
    assert message in problem.message
    assert problem.remedy
    assert result.ok == (severity == "warning")


def test_a_stated_range_is_enforced():
    assert not lengthgen.check(program("x + 1"), values="0..9").ok
    assert lengthgen.check(program("x * 100"), values=(0, 1_500)).problems == ()


def test_an_input_out_of_range_is_reported_at_the_definition():
    (problem,) = lengthgen.check(program("x"), tokens="0..200").problems
    assert (problem.file, problem.line) == ("p.py", 3)


def test_length_and_depth():
    result = lengthgen.check(program("index_select(x, lasts(x, x + 1) + 1)"))
    assert (result.kind, result.rules, result.size, result.depth) == ("rasp-l", 2, 5, 2)


EITHER_WAY = [
    ("x / 2 + shift_right(x / 2, 1)", "whole numbers only"),
    ("full(x, 0.5)", "is the float 0.5"),
    ("kqv(x, x, x, equals, reduction='sum')", "unknown reduction 'sum'"),
    ("kqv(x, x, x, 'max')", "must be a function"),
    ("aggr(x, x)", "expected a selector"),
    ("tok_map(x, lambda a: 1 // (a - 3))", "divide by zero.*your function on 3"),
    ("tok_map(x, lambda a: None)", "returned None"),
    ("kqv(x, x, x, lambda k, q: k % (q - 3))", "divide by zero"),
    ("tok_map(x, lambda a: 10**30)", r"reaches 2\^31"),
]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        *EITHER_WAY,
        ("x if x > 1 else -x", "cannot branch"),
        ("(x > 1) and (x < 3)", "cannot branch"),
        ("x + np.arange(3)", "fixed length"),
        ("x ** -x", "exponent"),
        ("x * 100_000 * 100_000", r"reaches 2\^31"),
        ("undefined_name", "NameError"),
        ("x +", "invalid syntax"),
    ],
)
def test_errors_in_a_traced_program_name_the_users_line(expression, message):
    with pytest.raises(LengthgenError, match=rf"^p.py:5:\d+: .*{message}"):
        lengthgen.run(program(expression), "1 2 3")


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        *EITHER_WAY,
        ("seq_map(x, x[:2], equals)", "unequal lengths, 3 and 2"),
        ("kqv(x, x, x[1:], equals)", "unequal lengths"),
        ("select(x, x, lt) & select(x[1:], x[1:], lt)", "unequal lengths"),
    ],
)
def test_errors_on_arrays_name_the_users_line(expression, message):
    function = load_code("p.py:f", f"{HEADER}    return {expression}\n").target
    with pytest.raises(LengthgenError, match=rf"^p.py:5:\d+: .*{message}"):
        function(np.array([1, 2, 3]))


def test_an_exception_is_placed_inside_the_helper_that_raised_it():
    helper = "def half(a):\n    assert a % 2 == 0, 'odd'\n    return a // 2\n"
    written("p.py", f"{HEADER}    return tok_map(x, half)\n{helper}")
    with pytest.raises(LengthgenError, match=r"^p.py:7:.*odd.*on 3"):
        lengthgen.run("p.py:f", "6", generate=3)


@pytest.mark.parametrize(
    ("reference", "word", "message"),
    [
        ("p.py", "1", "file.py:name"),
        ("p.py:g", "1", "defines no `g`"),
        ("p.py:EOS", "1", "is no function"),
        ("p.py:f", "1 b", "word 1: `b` is not a whole number"),
    ],
)
def test_bad_references_and_words(reference, word, message):
    program("x")
    with pytest.raises(LengthgenError, match=message):
        lengthgen.run(reference, word)


def test_the_command_line(cli):
    reference = program("shift_right(w, 1)")
    assert cli("run", reference, "-1 0 2", "--trace")[1].splitlines() == [
        "-1 0 2  ->  1 0 0",
        "position   0  1  2",
        "token     -1  0  2",
        "line 4     1  1  2",
        "y          0  1  1",
        "output     1  0  0",
    ]
    assert cli("run", reference, "0", "--generate", 3, "--stop", "-2")[1] == "0  ->  1 1 0\n"
    status, printed, complaint = cli("check", program("i % 2"), "--values", "-5..20")
    assert (status, printed.splitlines()[0]) == (0, "p.py:f: not RASP-L")
    assert complaint.startswith("p.py:5:9: this does arithmetic")


@pytest.mark.parametrize("given", [9, range(0, 10, 2), (1, 2, 3)], ids=str)
def test_what_is_no_interval_is_refused(given):
    with pytest.raises(lengthgen.LengthgenError, match="is not a range"):
        lengthgen.check(lambda x: x + 1, values=given)
