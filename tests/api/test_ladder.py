"""A default study fits by itself, is judged on hard inputs, and says how far its models hold."""

import numpy as np
import pytest
from support.languages import random_dfa

import lengthgen
from lengthgen.automata.hard_words import DfaWords
from lengthgen.experiments.outcome import judge
from lengthgen.experiments.plan import Run
from lengthgen.results.records import Bin, LengthCount, RunResult, StressTest
from lengthgen.task import recipes
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.task.resolve import resolve
from lengthgen.training.settings import plan_run

pytestmark = pytest.mark.long


@pytest.fixture
def brief_recipes(monkeypatch):
    monkeypatch.setattr(Run, "is_only_in_memory", True)
    monkeypatch.setattr(recipes, "_FAST", recipes._FAST | {"steps": 2, "examples": 12, "width": 8})


@pytest.mark.usefixtures("brief_recipes")
@pytest.mark.parametrize(
    ("given", "rungs"),
    [
        ({}, [(8, 2, 20), (16, 4, 20), (32, 8, 20), (32, 8, 14), (32, 8, 10)]),
        ({"train_length": 20}, [(8, 2, 20), (16, 4, 20), (32, 8, 20)]),
        ({"steps": 3}, [(8, 3, 20)]),
    ],
)
def test_a_study_grows_and_then_shortens_only_what_the_user_left_open(given, rungs):
    (finding,) = lengthgen.study(regex="b*(ab*ab*)*", seeds=1, out="s", **given).findings
    tried = [*(rung.settings for rung in finding.rungs), finding.runs[0].settings]
    assert [(s.model.width, s.training.steps, s.train_length) for s in tried] == rungs
    assert {each.test_length for each in tried} == {60}
    assert lengthgen.report("s").findings[0].rungs == finding.rungs


def result(plain, hard, examples=1_000, trained=1):
    def bins(last):
        counts = (
            LengthCount(length=1, examples=examples, correct=round(examples * each))
            for each in (trained, last)
        )
        fixed = {"token_accuracy": 1, "overlap": 0, "commonest_answer": 0.5, "mistakes": ()}
        return tuple(Bin(length_min=1, length_max=1, by_length=(each,), **fixed) for each in counts)

    return RunResult(
        settings=plan_run(resolve("parity"), None, 0, {}),
        bins=bins(plain),
        stress_tests=(StressTest(inputs="hard", description="", bins=bins(hard)),),
        steps_taken=1,
        parameters=1,
        seconds=1,
        device="cpu",
        versions={},
    )


@pytest.mark.parametrize(
    ("seeds", "outcome"),
    [
        ([(1, 0.96)] * 3, "generalizes"),
        ([(1, 0.94)] * 3, "fails"),
        ([(0.9, 1)] * 3, "fails"),
        ([(1, 1), (1, 1), (1, 0.6)], "inconclusive"),
        ([(1, 1, 20)] * 3, "inconclusive"),
        ([(1, 1, 1_000, 0.9)] * 3, "did not fit"),
    ],
)
def test_the_outcome_has_one_line_on_the_harder_test(seeds, outcome):
    assert judge([result(*each) for each in seeds]).outcome == outcome


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("members", [True, False])
def test_hard_words_have_their_label_and_near_misses_are_one_edit_from_the_other(seed, members):
    dfa, rng = random_dfa(seed), np.random.default_rng(seed)
    if not RegularLanguage(dfa, "").has_words(9, members=members):
        return
    near = DfaWords(dfa).near_misses(9, 20, rng, members=members)
    assert (dfa.accepts(DfaWords(dfa).varied(9, 20, rng, members=members)) == members).all()
    assert (dfa.accepts(near) == members).all()
    inserts = [(), *zip(range(len(dfa.alphabet)), strict=True)]
    for word in near.tolist():
        edits = (
            [*word[:n], *new, *word[n + cut :]]
            for n in range(10)
            for new in inserts
            for cut in (0, 1)
        )
        assert any(dfa.accepts(np.array([each]))[0] != members for each in edits)


def test_reach_is_probed_to_ten_times_the_training_length():
    run = lengthgen.train(regex="[ab]*a[ab]*", train_length=5, steps=200, examples=50, out="m").run
    assert (run.reach.length, bool(run.reach.limit)) == (50, True)
    assert lengthgen.train("parity", steps=1, examples=50, out="p").run.reach.length == 0


@pytest.mark.usefixtures("brief_recipes")
def test_a_forecast_draws_both_verdicts_and_counts_what_did_not_fit_against_them(monkeypatch):
    monkeypatch.setattr("lengthgen.experiments.ladder.MOST_RUNGS", 1)
    forecast = lengthgen.reproduce("forecast", only="none", tasks=4, seed=1, out="f")
    tallies = {each.prediction: each for each in forecast.tallies()}
    assert {name: each.tasks for name, each in tallies.items()} == {"generalizes": 2, "fails": 2}
    assert all(each.agree <= each.fitted for each in tallies.values())
    for trial in forecast.trials:
        assert lengthgen.predict(regex=trial.task).prediction == trial.prediction
