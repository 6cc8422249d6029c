import json
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.samples import ROOT, written

import lengthgen
from lengthgen import CustomTask, LengthgenError
from lengthgen.task.catalogue import TASKS
from lengthgen.task.resolve import build, resolve
from lengthgen.task.sources.identity import digest_at, require_unchanged

EXAMPLE = ROOT / "examples" / "own_task.py"
BRACKETS = runpy.run_path(EXAMPLE)["brackets"]
QUICK = {"train_length": 4, "steps": 2, "examples": 8}


@pytest.fixture(params=["file", "entry point", "registered", "object"])
def given(request, monkeypatch, tmp_path):
    monkeypatch.setattr(TASKS, "_registered", {})
    if request.param == "file":
        return f"{EXAMPLE}:brackets"
    if request.param == "object":
        return BRACKETS
    if request.param == "registered":
        lengthgen.register("mine", BRACKETS)
        return "mine"
    shutil.copy(EXAMPLE, "own_task.py")
    Path("own-1.dist-info").mkdir()
    written("own-1.dist-info/METADATA", "Name: own\nVersion: 1\n")
    written("own-1.dist-info/entry_points.txt", "[lengthgen.tasks]\nmine = own_task:brackets\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(TASKS, "installed", {})  # only so that it is restored
    del TASKS.installed
    return "mine"


def test_formats_and_inputs_work_however_the_task_is_given(given):
    task = resolve(given, format="scratchpad", inputs="deep")
    assert (task.name, task.formats) == ("brackets:scratchpad", ("plain", "last", "scratchpad"))
    assert "Inputs `deep`: Brackets that open more" in task.description
    assert task.spec.is_portable == (isinstance(given, str) and not TASKS._registered)
    if task.spec.is_portable:  # as a worker does
        require_unchanged(build(task.spec), task.spec, 9, digest_at(task, 9))
    (example,) = lengthgen.sample(given, format="scratchpad", inputs="deep", length=60, count=1)
    assert example.prompt.count("(") > 35
    assert example.answer[-2:] == ("=", "0")


def test_a_task_with_labels_goes_through_every_command():
    run = Path(lengthgen.train(BRACKETS, **QUICK).directory)
    settings = json.loads((run / "run.json").read_text())
    settings = settings.get("content", settings)
    assert (settings["pe"], settings["model"]["width"]) == ("none", 16)
    assert settings["training"]["steps"] == 2
    assert lengthgen.eval(run, task=BRACKETS, inputs="deep")[0].examples
    assert len(lengthgen.run(run, ["(()"], task=BRACKETS)) == 1
    found = lengthgen.falsify(run, task=BRACKETS, max_length=6, queries=200)
    assert BRACKETS.valid(found.counterexample.prompt)
    assert found.shortest


def test_the_recipe_changes_fast_and_leaves_paper_alone():
    task = resolve(BRACKETS, format="last")
    fast, paper = (task.recipe(name, positions=False) for name in ("fast", "paper"))
    assert (fast.training.steps, fast.model.width, fast.model.heads) == (1_000, 16, 2)
    assert paper.training.steps == 30_000


def test_a_scratchpads_final_answer_is_what_follows_the_last_mark():
    task = resolve(BRACKETS, format="scratchpad")
    assert task.scores_final_answer
    final = task.final_answer(task.vocabulary.encode(list("0=1=01")))
    assert task.vocabulary.decode(final) == ("0", "1")


def test_a_crasp_program_gives_the_basis_program_only_if_it_is_right():
    short = replace(BRACKETS, train_length=4)
    assert lengthgen.predict(short).basis == "program"
    wrong = lengthgen.predict(replace(short, crasp='Out = ")"'))
    assert (wrong.prediction, "`( ( )`" in wrong.witness) == ("unknown", True)


def test_a_crasp_program_can_write_an_answer():
    task = CustomTask(
        tokens="ab",
        sample=lambda n, rng: rng.choice(list("ab"), n),
        answer=lambda prompt: ["a" if "a" in prompt else "b"],
        crasp='NEXT a = "<sep>" & #"a" > 0\nNEXT b = "<sep>" & #"a" = 0\nNEXT "<eos>" = !"<sep>"',
        train_length=4,
    )
    assert lengthgen.predict(task, pe="none").basis == "program"


def words_of(domain, length):
    cases = (case for words in domain.every(length) for case in domain.cases(words))
    return {case.prompt for case in cases if case and case.length == length}


def test_the_domain_holds_exactly_the_valid_prompts():
    assert [len(words_of(resolve(BRACKETS).domain(6), n)) for n in range(1, 7)] == [
        1,
        2,
        3,
        6,
        10,
        20,
    ]
    assert resolve(replace(BRACKETS, valid=None)).domain(6) is None


def test_prompts_of_varying_size_need_their_length_declared():
    task = CustomTask(
        tokens="ab",
        sample=lambda n, rng: ["a"] * n + ["b"] * rng.integers(2),
        answer=list,
        valid=lambda prompt: "b" not in prompt[:-1] and "a" in prompt,
    )
    with pytest.raises(LengthgenError, match="give the task `length`"):
        resolve(task).domain(5)
    domain = resolve(replace(task, length=lambda prompt: prompt.count("a"))).domain(5)
    assert words_of(domain, 2) == {(0, 0), (0, 0, 1)}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"answer": list}, "either `answer` or `labels`"),
        ({"program": "Out = a"}, "give C-RASP as `crasp=`"),
        ({"crasp": "NEXT z = true"}, "predicts `z`, which is not among"),
        ({"name": "a b"}, "is not a name"),
        ({"recipe": {"step": 3}}, "did you mean `steps`"),
        ({"recipe": {"model": {"layer": 3}}}, "did you mean `layers`"),
        ({"recipe": {"steps": 0}}, "in the task's `recipe`, steps"),
        ({"formats": {"plain": list}}, "stands for the task itself"),
        ({"formats": {"x": {"anwser": list}}}, "the format `x`: unknown parameter"),
        ({"inputs": {"x": 3}}, "must be a function"),
        ({"labels": lambda prompt: ["0"]}, r"test_plug_ins.py:\d+:\d+: `labels` returned 1 labels"),
        ({"sample": lambda n, rng: "(" * rng.integers(1, n + 1)}, "must have one size"),
    ],
)
def test_a_broken_definition_gets_a_clear_error(changes, message):
    with pytest.raises(LengthgenError, match=message):
        resolve(replace(BRACKETS, **changes))


FILE = """import lengthgen
from pathlib import Path
from rule import LIMIT
def answer(prompt):
    table = Path(__file__).with_name(f"n{len(prompt)}")
    return [int(table.read_text()) if len(prompt) > LIMIT else 0]
task = lengthgen.CustomTask(
    tokens=range(3), sample=lambda n, rng: [0] * n, answer=answer, train_length=2
)
"""


@pytest.mark.parametrize(("file", "text"), [("rule.py", "LIMIT = 9"), ("n9", "2")])
def test_a_worker_refuses_code_that_changed_since_the_run_was_planned(file, text):
    for name, content in {"task.py": FILE, "rule.py": "LIMIT = 8", "n9": "1"}.items():
        written(name, content)
    planned = resolve("task.py:task")
    digest, cached = digest_at(planned, 9), build(planned.spec)
    require_unchanged(cached, planned.spec, 9, digest)
    written(file, text)
    for task in (cached, build(planned.spec)):
        with pytest.raises(LengthgenError, match="has changed since this run was planned"):
            require_unchanged(task, planned.spec, 9, digest)


def test_training_stops_if_data_that_is_read_on_the_way_changes():
    for name, content in {"task.py": FILE, "rule.py": "LIMIT = 8", "n9": "1"}.items():
        written(name, content)
    task, rng = resolve("task.py:task"), np.random.default_rng(0)
    digest_at(task, 9)
    written("n9", "1")
    assert task.draw(9, 1, rng, range(0)).answers.tolist() == [[1]]
    written("n9", "02")
    with pytest.raises(LengthgenError, match="has changed since this run was planned"):
        task.draw(9, 1, rng, range(0))


@pytest.mark.parametrize(
    ("name", "digest"),
    [("raspl.py:largest", "0c54c0aebc625e73"), ("steps.py:reverse", "ae5f78fd98324d32")],
)
def test_a_self_contained_file_keeps_its_stored_digest_and_adds_none(name, digest):
    task = resolve(f"{ROOT}/examples/{name}")
    assert (task.spec.digest, task.spec.code, digest_at(task, 9)) == (digest, None, None)
