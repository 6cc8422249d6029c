"""Models of `neg.cr` in `stored/` were made when that file was read with `.crasp` precedence."""

import shutil
from pathlib import Path

import pytest
from support.samples import written

import lengthgen
from lengthgen import LengthgenError
from lengthgen.crasp import load

STORED = Path(__file__).with_name("stored")
TEXT = 'out = !"a" && !"c" || "b"\n'
SETTINGS = {
    "pe": "none",
    "train_length": 4,
    "steps": 150,
    "examples": 50,
    "model": {"layers": 1, "width": 8, "heads": 1},
}


@pytest.mark.parametrize("name", ["cr-run", "cr-compiled"])
def test_a_stored_model_is_scored_on_the_function_that_it_was_made_for(name):
    written("neg.cr", TEXT)
    shutil.copytree(STORED / name, name)
    assert {score.exact_match for score in lengthgen.eval(name, examples=20)} == {1}
    assert [each.accepted for each in lengthgen.run(name, ["c"])] == [False]
    assert [each.accepted for each in lengthgen.run("neg.cr", ["c"])] == [True]


def test_a_stored_run_is_not_taken_for_one_of_what_the_file_means_now():
    written("neg.cr", TEXT)
    shutil.copytree(STORED / "cr-run", "run")
    with pytest.raises(LengthgenError, match=r"another run|other settings"):
        lengthgen.train("neg.cr", out="run", **SETTINGS)


@pytest.mark.parametrize("given", [str, load])
def test_a_task_has_the_grouping_of_its_file(given):
    task = given(written("p.cr", 'out = !"a" && "a"'))
    examples = lengthgen.sample(task, length=1, alphabet="ab", count=6)
    assert {(*each.prompt, *each.answer) for each in examples} == {("a", "reject"), ("b", "accept")}
