"""A task in Python is trained as it is now, and is held only to prompts that belong to it."""

import os
from pathlib import Path

import pytest

import lengthgen
from lengthgen.raspl import EOS, SEP, shift_right, where

QUICK = {"train_length": 2, "steps": 1, "examples": 4, "model": {"layers": 1, "width": 8}}
TASK = """
import lengthgen
from pathlib import Path
here = Path(__file__).parent
{}
task = lengthgen.CustomTask(
    tokens=range(10), sample=lambda n, rng: rng.integers(10, size=n), answer=answer, train_length=2
)
"""


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    os.utime(name, (1e9, 1e9))


def run_of(task):
    return lengthgen.train(task, test_length=12, **QUICK).directory


def test_two_tasks_whose_helpers_share_a_name_keep_their_own():
    for folder, token in (("a", 1), ("b", 2), ("a", 3)):
        write(f"{folder}/task.py", TASK.format("from rule import answer"))
        write(f"{folder}/rule.py", f"def answer(p): return [{token}]")
        assert lengthgen.sample(f"{folder}/task.py:task")[0].answer == (str(token),)


@pytest.mark.parametrize(
    ("code", "file", "text"),
    [
        ("from last import answer", "last.py", "answer = lambda p: [# if len(p) > 9 else 0]"),
        ("from rare import answer", "rare.py", "answer = lambda p: [# if p == [7] * 6 else 0]"),
        (
            "answer = lambda p: [int((here / f't{len(p)}').read_text()) if len(p) == 11 else 0]",
            "t11",
            "#",
        ),
    ],
    ids=["only on long inputs", "only on a rare input", "data read at one length"],
)
def test_an_edit_to_what_a_file_depends_on_gives_a_new_run(code, file, text):
    write("task.py", TASK.format(code))
    runs = []
    for token in "121":
        write(file, text.replace("#", token))
        runs.append(run_of("task.py:task"))
    assert runs[0] == runs[2] != runs[1]


def test_a_task_in_memory_that_differs_on_a_rare_input_gets_a_new_run():
    def task(token):
        return lengthgen.CustomTask(
            tokens=range(10),
            sample=lambda n, rng: rng.integers(10, size=n),
            answer=lambda prompt: [token if prompt == [7] * 6 else 0],
        )

    assert run_of(task(1)) == run_of(task(1)) != run_of(task(2))


def test_falsify_asks_only_prompts_that_the_sampler_can_draw():
    asked = []

    def first(prompt):
        asked.append("".join(prompt))
        return prompt[:1]

    task = lengthgen.CustomTask(
        tokens="ab?", sample=lambda n, rng: [*rng.choice(list("ab"), n), "?"], answer=first
    )
    assert lengthgen.falsify(run_of(task), task=task, max_length=3, queries=100).counterexample
    assert {word.lstrip("ab") for word in asked} == {"?"}


def test_a_program_is_compared_only_on_prompts_that_the_sampler_can_draw():
    task = lengthgen.CustomTask(
        tokens=range(4),
        sample=lambda n, rng: sorted(rng.integers(4, size=n)),
        answer=lambda prompt: [max(prompt)],
        program=lambda x: where(x == SEP, shift_right(x, 1), EOS),
    )
    assert lengthgen.predict(task).basis == "raspl"
