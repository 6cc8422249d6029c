from dataclasses import replace
from itertools import count

import pytest
from support.samples import ROOT, written

import lengthgen
from lengthgen import CustomTask
from lengthgen.raspl import EOS, SEP, maximum, where
from lengthgen.task.contract import check_task
from lengthgen.task.resolve import resolve
from lengthgen.verdicts.own_programs import PROGRAM_CHECKS

GOOD = CustomTask(
    tokens=range(4),
    sample=lambda n, rng: rng.integers(4, size=n),
    answer=lambda prompt: [max(prompt)],
    train_length=3,
)
CALLS = count()


def problems(task):
    return check_task(resolve(task), PROGRAM_CHECKS)


@pytest.mark.parametrize("name", ["own_task.py:brackets", "steps.py:reverse"])
def test_the_examples_keep_the_contract(name):
    result = lengthgen.check(f"{ROOT}/examples/{name}")
    assert (result.ok, result.problems) == (True, ())


def test_check_fails_on_a_broken_task(cli):
    task = "lengthgen.CustomTask(tokens='a', sample=lambda n, rng: 'a' * n, answer=lambda p: 'b')"
    status, _, errors = cli("check", written("t.py", f"import lengthgen\nt = {task}") + ":t")
    assert (status, "t.py:2:" in errors, "not among the tokens" in errors) == (2, True, True)


FAULTS = [
    ({"formats": {"long": lambda p: [9]}}, "in the format `long`: `answer` returned 9"),
    ({"inputs": {"odd": lambda n, rng: [5]}}, "on the inputs `odd`: `sample` returned 5"),
    ({"inputs": {"odd": lambda n, rng: [next(CALLS) % 7 % 4]}}, "different examples for the same"),
    ({"valid": lambda p: 0 not in p}, "`valid` turns down"),
    ({"length": lambda p: len(p) + 1}, "`length` returned 2"),
    ({"answer": None, "labels": lambda p: p[::-1]}, "their labels there differ"),
    ({"answer": lambda p: p, "answer_after": 3}, "has no `3` with tokens after it"),
    ({"program": lambda x: where(x == SEP, 0, EOS)}, "RASP-L program does not give the task's"),
    (
        {
            "sample": lambda n, rng: [1, *rng.integers(4, size=n)],
            "answer": lambda p: [p[-1] * p[0] // p[0]],
            "valid": lambda p: True,
        },
        "ZeroDivisionError",
    ),
]


@pytest.mark.parametrize(("changes", "message"), FAULTS)
def test_a_fault_is_an_error_at_the_authors_line(changes, message):
    problem, *_ = problems(replace(GOOD, **changes))
    assert (problem.severity, problem.file) == ("error", __file__)
    assert message in problem.message
    assert "lambda" in problem.text


def test_each_program_is_compared_with_the_answers():
    right = replace(GOOD, program=lambda x: where(x == SEP, maximum(x), EOS))
    (problem,) = problems(replace(right, crasp="ALPHABET: 0 1 2 3\nNEXT 0 = true"))
    assert (problem.line, "C-RASP program does not give" in problem.message) == (2, True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"answer": lambda p: [0]}, "has the same answer"),
        ({"sample": lambda n, rng: rng.integers(4, size=3)}, "are no longer than"),
        (
            {"sample": lambda n, rng: rng.choice(4, n, replace=False)},
            "before the usual test length",
        ),
    ],
)
def test_a_task_that_can_show_little_gets_a_warning(changes, message):
    (problem,) = problems(replace(GOOD, **changes))
    assert (problem.severity, message in problem.message) == ("warning", True)
