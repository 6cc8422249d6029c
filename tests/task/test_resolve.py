"""From names, files and options to tasks."""

import pytest

import lengthgen
from lengthgen import LengthgenError
from lengthgen.experiments.plan import Cell, plan
from lengthgen.model.methods import Method
from lengthgen.task.resolve import resolve, resolve_all
from lengthgen.training.settings import plan_run


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "majorty"}, "did you mean `majority`"),
        ({"task": "tomita"}, "did you mean `tomita_"),
        ({"task": "(ab)*"}, "use `--regex`"),
        ({"task": "missing.crasp"}, "cannot read missing.crasp"),
        ({"task": "dyck_1:state"}, "its formats are: recognition, next"),
        ({"task": "d_2:state", "format": "next"}, "different formats"),
        ({"task": "parity", "read_at": "last"}, "not a language"),
        ({"task": "parity", "alphabet": "ab"}, "its own alphabet"),
        ({"task": "parity", "regex": "a"}, "give one task"),
        ({"task": "sort", "length": 151}, "longest examples have length 150"),
        ({"regex": ["(aa)*"]}, "must be one string"),
        ({"task": ["parity"]}, "is not a task"),
        ({"regex": "a", "alphabet": "a,b"}, "not separated by commas"),
        ({"task": "addition", "inputs": "hard"}, "it has: balanced_carry, hard_carry"),
        ({"task": "parity", "length": -1}, "the length must be"),
        ({"regex": "(ab)*", "length": 5}, "no words of length 5\nhelp: .* 4 and 6"),
    ],
)
def test_bad_tasks_get_a_clear_error(arguments, message):
    with pytest.raises(LengthgenError, match=message):
        lengthgen.sample(**arguments)


def test_each_option_goes_to_the_tasks_that_can_take_it():
    names = ["parity", "d_2", "d_3:state", "addition"]
    tasks = resolve_all(names, "a*", format="recognition", alphabet="ab", inputs="hard_carry")
    assert [(each.spec.format, each.spec.alphabet, each.spec.inputs) for each in tasks] == [
        ("plain", None, None),
        ("recognition", None, None),
        ("state", None, None),
        ("plain", None, "hard_carry"),
        ("recognition", ("a", "b"), None),
    ]
    with pytest.raises(LengthgenError, match="`parity` is not a language"):
        resolve_all(["parity", "sort"], [], read_at="last")


def test_an_option_for_files_of_examples_is_refused_by_other_tasks():
    with pytest.raises(LengthgenError, match="no file of examples\nhelp: leave out `--length-of`"):
        resolve("parity", length_of="answer")


def test_inputs_that_the_user_chose_outrank_those_of_the_recipe():
    task = resolve("addition:turing")
    assert task.recipe("fast", positions=True).training.inputs == "few_digits"
    assert task.with_inputs("nines").recipe("fast", positions=True).training.inputs is None


def test_formats_of_one_task_are_studied_at_one_length_and_scheme():
    tasks = resolve_all(["parity:scratchpad", "parity"], [])
    runs, _ = plan([Cell(task, Method(), [0], {}) for task in tasks])
    assert [(run.settings.pe, run.settings.train_length) for run in runs] == [("learned", 16)] * 2


def test_a_recipes_window_grows_with_the_test_length_and_a_users_does_not():
    task, options = resolve("addition:turing"), {"recipe": "paper", "test_length": 300}
    assert plan_run(task, "hard_alibi", 0, options).training.window > task.longest_line(300) > 500
    with pytest.raises(LengthgenError, match="a window of 500 tokens is too short"):
        plan_run(task, "hard_alibi", 0, options | {"training": {"window": 500}})
