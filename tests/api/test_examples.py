"""A file of examples as a task: its split, its verdicts, and its runs."""

import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from support.samples import ROOT

import lengthgen
from lengthgen import LengthgenError
from lengthgen.core.options import RunOptions
from lengthgen.evaluation.runs import validate
from lengthgen.task.lengths import bins_for, planned_lengths
from lengthgen.task.resolve import build, resolve, resolve_all
from lengthgen.task.sources.examples import sequences, store
from lengthgen.training.data import TrainingData
from lengthgen.training.settings import plan_run
from lengthgen.training.setup import new_model
from lengthgen.verdicts import fitted

WORDS = ["".join(word) for length in range(10) for word in product("ab", repeat=length)]
TINY = {"steps": 5, "model": {"layers": 1, "width": 8}}


def labelled(accepts, name="words.csv", words=WORDS):
    Path(name).write_text("".join(f"{'+' if accepts(w) else '-'},{w}\n" for w in words))
    return name


def majority(word):
    return word.count("a") > word.count("b")


def of_lengths(lengths, each):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefgh"), n)) for n in lengths for _ in range(each)]
    return labelled(majority, words=words)


def words_of(task, pieces):
    return [task.alphabet.spell(row) for _, drawn in pieces for row in drawn.prompts]


def test_tests_are_distinct_and_never_trained_on():
    task = resolve(labelled(majority, words=WORDS * 3))
    settings = plan_run(task, "none", 0, RunOptions(train_length=7, steps=400))
    trained = {
        task.alphabet.spell(row[1:])
        for step in TrainingData(task, settings).steps(0, 400)
        for group in step
        for row in group.batch.tokens
    }
    rng = np.random.default_rng(0)
    tested = words_of(task, task.test_examples(range(1, 8), 1_000, rng, held_out=True))
    assert len(tested) == 51
    assert sorted([*tested, *trained]) == sorted(w for w in WORDS if 1 <= len(w) <= 7)
    longer = words_of(task, task.test_examples(range(8, 10), 1_000, rng))
    assert sorted(longer) == sorted(w for w in WORDS if len(w) > 7)
    assert len(set(words_of(task, task.test_examples(range(8, 10), 700, rng)))) == 700


def test_stopping_early_looks_at_no_test_example(monkeypatch):
    task = resolve(labelled(majority))
    settings = plan_run(task, "none", 0, RunOptions(train_length=7, **TINY))
    monkeypatch.setattr(task, "test_examples", None)
    model = new_model(task, settings)
    assert sum(each.examples for each in validate(model, task, settings)) == 1_000


@pytest.mark.parametrize(
    ("lengths", "each", "expected"),
    [
        (range(1, 61), 50, (21, 60)),
        ([*list(range(5, 31)) * 40, 900], 1, (13, 30)),
        ([*range(5, 21), 100], 100, (20, 100)),
        ([10, 20], 50, (10, 20)),
    ],
)
def test_the_usual_split_comes_from_the_data(lengths, each, expected):
    assert planned_lengths(resolve(of_lengths(lengths, each)), None, None) == expected


@pytest.mark.parametrize(
    ("lengths", "choices", "message"),
    [
        ([12], {}, "too few examples longer than 12"),
        ([5, 10], {"test_length": 11}, "is 10, not 11"),
        ([5, 10], {"train_length": 4}, "no examples of lengths 1 to 4"),
        ([1, 2], {}, "too few examples to test on at length 1: 1, where"),
    ],
)
def test_a_split_that_would_show_nothing_is_refused(lengths, choices, message):
    with pytest.raises(LengthgenError, match=message):
        lengthgen.study(of_lengths(lengths, 60), **choices)


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [
        ([*[40, 60] * 10], [(40, 40), (60, 60)]),
        ([15, *[25] * 9, *[35] * 10, 60], [(15, 25), (35, 60)]),
    ],
)
def test_bins_follow_the_lengths_that_occur(lengths, expected):
    task = resolve(of_lengths([*[10] * 50, *lengths], 1))
    plan_run(task, "none", 0, RunOptions(train_length=10, test_length=60))
    assert [(each[0], each[-1]) for each in bins_for(task, 10, 60)] == [(1, 10), *expected]


def test_a_verdict_says_that_its_program_was_fitted():
    verdict = lengthgen.predict(labelled(majority), train_length=6)
    assert (verdict.prediction, verdict.basis) == ("generalizes", "program")
    assert verdict.program.endswith("Out = #a > #b\n")
    assert "101 training examples, of up to length 6, and is right on all 921" in verdict.reason
    assert "rests on a program fitted to the examples" in verdict.assumptions[0]
    assert "25 at lengths 1 to 6" in verdict.warnings[0]


def test_tokens_that_training_lacks_are_counted(monkeypatch):
    monkeypatch.setattr(sequences, "_ROWS_AT_ONCE", 7)
    # A count above 6 occurs only beyond the training length, and so does `c`.
    words = [*WORDS[1:], "ccabababa", "cccaaaaaa"]
    rows = "".join(f"{word},{word.count('a')}\n" for word in words)
    Path("counts.csv").write_text(f"prompt,label\n{rows}")
    task = resolve("counts.csv")
    known = {task.data.answers.spell(row) for row in np.flatnonzero(task.trained_on(6))}
    lacking = sum("c" in word or str(word.count("a")) not in known for word in words)
    warnings = " ".join(lengthgen.predict("counts.csv", train_length=6).warnings)
    assert f"Of the 923 examples to test on, {lacking} have a token that no" in warnings
    assert "`c` at counts.csv:1024" in warnings


def test_the_fit_sees_only_the_training_part():
    task = resolve(labelled(majority))
    held_out = task.data.prompts.spell(
        (task.parts.in_distribution & (task.data.lengths == 5)).argmax()
    )
    for spoilt in (held_out, "abababab"):
        name = labelled(lambda word, spoilt=spoilt: majority(word) != (word == spoilt))
        verdict = lengthgen.predict(name, train_length=6)
        assert (verdict.prediction, verdict.program) == ("unknown", None)
        assert "wrong on 1 of the other 921" in verdict.reason
        assert verdict.witness.startswith(f"`Out = #a > #b` is wrong on `{spoilt}`")


def test_the_fit_answers_for_every_training_example(monkeypatch):
    monkeypatch.setattr(fitted, "_WORDS_AT_HAND", 2)
    assert lengthgen.predict(labelled(majority)).program.endswith("Out = #a > #b\n")


@pytest.mark.parametrize(
    ("accepts", "options", "reason"),
    [
        (lambda word: word.endswith("a"), {"read_at": "end"}, "tests the last letter"),
        (lambda word: len(word) % 2, {}, "found no program"),
        (lambda word: len(word) > 8, {}, "lack one label"),
        (majority, {"train_length": 9}, "only 0 examples longer"),
        (majority, {"format": "plain"}, "Examples alone"),
        (majority, {"pe": "rope"}, "positions only"),
    ],
)
def test_otherwise_the_verdict_is_unknown(accepts, options, reason, monkeypatch):
    monkeypatch.setattr(fitted, "_LOCAL_STEPS", 20)
    verdict = lengthgen.predict(labelled(accepts), **options)
    assert (verdict.prediction, verdict.basis) == ("unknown", "none")
    assert reason in verdict.reason


def test_positions_widen_the_search():
    name = labelled(lambda word: len(word) % 2)
    assert "%2" in lengthgen.predict(name, pe="learned").program


def test_each_option_goes_to_the_tasks_that_take_it():
    lengthgen.sample("sort", out="sort.jsonl")
    given = [labelled(majority), "sort.jsonl"]
    tasks = resolve_all(given, "a*", alphabet=None, format="state", read_at="end")
    found = [(task.spec.format, task.spec.read_at) for task in tasks]
    assert found == [("recognition", "end"), ("plain", None), ("state", "end")]


def test_a_study_of_class_labels():
    shutil.copy(ROOT / "examples" / "votes.csv", ".")
    study = lengthgen.study("votes.csv", seeds=1, steps=300, model={"layers": 1}, out="out")
    (finding,) = study.findings
    assert finding.verdict.prediction == "generalizes"
    assert min(finding.exact_match) > 0.85
    assert [each.overlap for each in finding.runs[0].bins] == [0, 0]
    first, last = study.scores
    prompts = [line.split(",")[0] for line in Path("votes.csv").read_text().split()[1:]]
    longer = sum(len(each) > first.length_max for each in prompts)
    assert (first.examples, last.examples) == ((len(prompts) - longer) // 5, longer)
    (run,) = Path("out/runs").iterdir()
    assert (run / "run.json").stat().st_size < 1_500
    assert len(list(Path("out").rglob("*.examples"))) == 1
    Path("votes.csv").write_text("prompt,label\ny,lost\n")
    again = lengthgen.report("out")
    assert again.scores == study.scores
    assert "study out/tasks/" in again.findings[0].command
    assert lengthgen.run(run, ["yyyyn"])[0].output == ("carried",)


def test_a_model_of_sequences_reopens_and_an_edited_file_never_passes_for_the_old():
    lengthgen.sample("copy_repeat", min_length=1, length=12, count=600, out="copy.jsonl")
    trained = lengthgen.train("copy.jsonl", out="model", **TINY)
    assert lengthgen.eval("model") == list(trained.scores)
    lines = Path("copy.jsonl").read_text().splitlines()
    Path("copy.jsonl").write_text("\r\n".join(lines[::-1] + lines[:9]))
    assert lengthgen.train("copy.jsonl", out="model", **TINY) == trained

    Path("copy.jsonl").write_text("\n".join(lines[:-1]))
    with pytest.raises(LengthgenError, match=r"other settings: its `task\.digest`"):
        lengthgen.train("copy.jsonl", out="model", **TINY)
    with pytest.raises(LengthgenError, match=r"copy\.jsonl has changed"):
        build(trained.run.settings.task)
    Path("copy.jsonl").unlink()
    with pytest.raises(LengthgenError, match="no such file"):
        build(trained.run.settings.task)
    assert lengthgen.eval("model") == list(trained.scores)


def test_the_kept_copy_stands_in_for_the_file_unless_it_is_damaged():
    task = resolve(labelled(majority))
    copy = store.keep(task.data, Path("study"))
    expected = lengthgen.sample("words.csv", length=5, count=99)
    Path("words.csv").unlink()
    assert build(task.spec, Path("study/runs/one")).spec == task.spec
    assert lengthgen.sample(copy, length=5, count=99) == expected
    content = copy.read_bytes()
    for damaged in (content[:-9], content[:-1] + b"\1", content.replace(b"accept", b"accent")):
        copy.write_bytes(damaged)
        with pytest.raises(LengthgenError, match="is damaged"):
            build(task.spec, Path("study"))


def test_a_copy_of_version_1_still_opens():
    stored = ROOT / "tests" / "stored" / "stack.examples"
    assert resolve(stored).spec.digest == "c44688c7a2a59762"
    found = {(e.prompt, e.answer) for e in lengthgen.sample(stored, min_length=1, length=2)}
    assert found == {(("push", "pop"), ("1", "0")), (("push",), ("1",)), (("pop",), ())}


def test_a_compiled_program_is_scored_on_each_example_once():
    lengthgen.compile(labelled(majority), out="model")
    (score,) = lengthgen.eval("model", lengths="1-4")
    assert (score.examples, score.exact_match) == (30, 1)
