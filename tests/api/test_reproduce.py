import json
import shutil
from itertools import product
from pathlib import Path
from typing import get_args

import pytest
from support.samples import TINY

import lengthgen
from lengthgen import LengthgenError, RunFailedError
from lengthgen.api import reproduce
from lengthgen.cli.terminal import as_text
from lengthgen.core.options import Paper, Scale
from lengthgen.experiments.findings import finding
from lengthgen.experiments.papers.cases import cases_of, summary
from lengthgen.experiments.papers.presets import AtScale, Preset, Seeds, preset_for
from lengthgen.experiments.plan import Run
from lengthgen.results.reproductions import REPRODUCTION, medians_over_seeds
from lengthgen.results.run_directory import RESULT
from lengthgen.task.resolve import resolve

BOTH = {"task": ["parity", "binary_majority"]} | TINY
UNTIL_PERFECT = {"train_length": 3, "steps": 400, "training": {"check_fit_every": 20}}


def experiment(name, measure, cpu, **more):
    scale = {"differences": "Tiny.", "first_seed": 7, "seeds": 2} | cpu
    texts = {"name": name, "title": f"<{name}>", "published": "Something."}
    return texts | {"measure": measure, "cpu": scale, "paper": scale} | more


def use(patch, *experiments):
    preset = Preset.model_validate({"citation": "A paper", "experiment": experiments})
    patch.setattr(reproduce, "preset_for", lambda paper: preset)
    patch.setattr(Run, "is_only_in_memory", True)  # no worker has to load torch again


EXPERIMENTS = (
    experiment("main", "bins", BOTH, figures={"parity, none": [100, 74.5, float("nan")]}),
    experiment("longest", "longest", TINY | {"task": "parity"}),
    experiment("speed", "steps", TINY | UNTIL_PERFECT | {"task": "binary_majority"}),
    experiment("fits", "error", {"fits": [{"width": 4, "steps": 3}], "seeds": 1}),
)


@pytest.fixture(scope="module")
def _reproduced_once(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        use(patch, *EXPERIMENTS)
        return lengthgen.reproduce("rasp-l", out=tmp_path_factory.mktemp("reproduction"))


@pytest.fixture
def reproduced(_reproduced_once, monkeypatch):
    """Copied to `r`."""
    use(monkeypatch, *EXPERIMENTS)
    shutil.copytree(_reproduced_once.directory, "r")
    return _reproduced_once


def test_cases_hold_the_numbers_of_their_runs(reproduced):
    main, longest, speed, fits = reproduced.experiments
    alone = [lengthgen.train("parity", seed=seed, out=f"m{seed}", **TINY).run for seed in (7, 8)]
    parity = main.cases[0]
    assert parity.by_seed == tuple(tuple(each.exact_match for each in run.bins) for run in alone)
    assert parity.published == (1, 0.745, None)
    assert (parity.prediction, parity.outcome, parity.agrees) == ("fails", "did not fit", None)
    (at_18,) = (at for at in alone[1].bins[2].by_length if at.length == 18)
    assert longest.cases[0].by_seed[1] == (parity.by_seed[1][0], at_18.correct / at_18.examples)
    assert all(steps % 20 == 0 and steps < 400 for (steps,) in speed.cases[0].by_seed)
    assert len(fits.cases) == 6


def test_the_page_has_each_figure_and_the_record_opens(reproduced):
    page = Path("r/reproduction.html").read_text()
    assert page.count("<svg") == 4
    assert "&lt;speed&gt;" in page
    assert {each.stem for each in Path("r/figures").iterdir()} == {e["name"] for e in EXPERIMENTS}
    assert REPRODUCTION.read(Path("r")) == reproduced


def test_shared_and_finished_runs_are_not_made_twice(reproduced, cli):
    assert (reproduced.runs, reproduced.unfinished) == (4 + 2 + 6, 0)
    kept = [*Path("r").glob("runs/*/result.json"), *Path("r").glob("fits/*/errors.json")]
    before = [each.stat().st_mtime_ns for each in kept]
    status, printed, _ = cli("reproduce", "rasp-l", "--out", "r", "--json")
    assert (status, len(kept)) == (0, 12)
    assert [each.stat().st_mtime_ns for each in kept] == before
    assert json.loads(printed)["experiments"] == reproduced.model_dump(mode="json")["experiments"]
    assert "100 / 74.5 / -" in cli("reproduce", "rasp-l", "--out", "r", "--only", "main")[1]
    more = lengthgen.reproduce("rasp-l", out="r", only="main", seeds=3, dry_run=True)
    assert (more.runs, more.unfinished) == (6, 2)


def test_a_failed_run_leaves_a_page_of_the_others(reproduced, monkeypatch):
    blown = TINY | {"task": "parity", "training": {"learning_rate": 1e30, "muon_rate": 1e30}}
    use(monkeypatch, EXPERIMENTS[0], experiment("blown", "bins", blown))
    with pytest.raises(RunFailedError, match=r"(?s)2 of 6 runs .*the loss became.*reproduction"):
        lengthgen.reproduce("rasp-l", out="r")
    assert "2 of 6 runs did not finish" in Path("r/reproduction.html").read_text()
    partial = REPRODUCTION.read(Path("r"))
    assert [len(each.cases) for each in partial.experiments] == [2, 0]
    assert "<main>" in as_text(partial)


def with_accuracies(run, first, last):
    def scored(each, share):
        counts = {"examples": 1_000, "correct": 10 * share}
        return each.model_copy(update={"by_length": (each.by_length[0].model_copy(update=counts),)})

    bins = scored(run.bins[0], first), run.bins[1], scored(run.bins[2], last)
    return run.model_copy(update={"bins": bins, "stress_tests": ()})


@pytest.mark.parametrize(
    ("task", "first", "last", "agrees"),
    [
        ("parity", 98, 80, True),
        ("parity", 97, 0, None),
        ("binary_majority", 100, 96, True),
        ("binary_majority", 100, 94, False),
    ],
)
def test_agreement_goes_by_the_rule_of_a_study(reproduced, task, first, last, agrees):
    run = RESULT.read(min(Path("r/runs").glob("parity*")))
    found = finding(lengthgen.predict(task), [with_accuracies(run, first, last)], "")
    (case,) = cases_of(reproduce.preset_for("rasp-l").experiment[0], resolve(task), found)
    assert case.agrees is agrees
    if agrees is None:
        assert summary([case]) == "0 of 1 cases fit their training lengths."
    else:
        assert f"agrees in {agrees:d} of 1" in summary([case])


def test_a_seed_that_never_fits_counts_as_the_slowest():
    assert medians_over_seeds([(100,), (None,), (300,)]) == (300,)
    assert medians_over_seeds([(100,), (None,), (None,)]) == (None,)


@pytest.mark.parametrize(
    ("paper", "scale"),
    sorted({*product(get_args(Paper), get_args(Scale))} - {("methods", "paper")}),
)
def test_every_preset_plans_and_trains_nothing(paper, scale):
    plan = lengthgen.reproduce(paper, scale=scale, dry_run=True)
    assert plan.runs == plan.unfinished > 0
    assert (plan.core_hours < 4) == (scale == "cpu")
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("paper", get_args(Paper))
def test_every_published_figure_belongs_to_a_case(paper):
    for each in preset_for(paper).experiment:
        if each.measure != "error":
            scales = (at for at in get_args(Scale) if getattr(each, at))
            plans = (reproduce._plan(each, at, Seeds(0, 1)) for at in scales)
            cases = {
                ", ".join(each.names(run.task, run.settings)) for plan in plans for run in plan.runs
            }
            stressed = {f"{case}, {test}" for case in cases for test in each.tests}
            assert set(each.figures) <= cases | stressed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--only", "mian"], "mian"),
        (["--seeds", "0"], "number of seeds"),
        (["--slurm.minutes", "60"], "add `--on slurm`"),
        (["--on", "slurm", "--slurm.partition", "a; b", "--dry-run"], "partition"),
        (["--seed", "-1"], "the seed"),
        (["--tasks", "3"], "forecast"),
        (["--detach"], "add `--on slurm`"),
    ],
)
def test_bad_options_are_refused(arguments, cause, cli):
    status, _, complaint = cli("reproduce", "rasp-l", *arguments)
    assert (status, cause in complaint) == (2, True)


def test_an_experiment_with_only_a_small_version_says_so():
    with pytest.raises(LengthgenError, match="`schemes` has only a small version"):
        lengthgen.reproduce("turing-programs", only="schemes", scale="paper")


@pytest.mark.parametrize(
    ("asked", "seeds"),
    [
        (Seeds(None, None), [[7, 8], [20]]),
        (Seeds(0, None), [[0, 1], [0]]),
        (Seeds(None, 3), [[7, 8, 9], [20, 21, 22]]),
        (Seeds(0, 3), [[0, 1, 2], [0, 1, 2]]),
    ],
)
def test_a_table_has_its_own_seeds_unless_others_are_asked_for(asked, seeds):
    grid = ({"task": "a"}, {"task": "b", "first_seed": 20, "seeds": 1})
    scale = AtScale(differences="", first_seed=7, seeds=2, grid=grid)
    assert [table["seed"] for table in scale.tables(asked)] == seeds


def test_another_paper_is_refused():
    with pytest.raises(LengthgenError, match="formal-framework"):
        lengthgen.reproduce("formal")
