"""Comparisons of methods: their terms, their table and their files."""

import csv
import shutil
import subprocess
from pathlib import Path
from statistics import median

import pytest
from support.functions import uniform

import lengthgen
from lengthgen import CustomTask, LengthgenError, crasp
from lengthgen.experiments.comparison import fairness
from lengthgen.experiments.plan import Run
from lengthgen.results.records import share_correct
from lengthgen.results.run_directory import RESULT
from lengthgen.results.views.comparisons import caption

pytestmark = pytest.mark.long

BRIEF = {"train_length": 4, "steps": 3, "examples": 40}
SMALL = {"model": {"layers": 1, "width": 16}, **BRIEF}


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    monkeypatch.setattr(Run, "is_only_in_memory", True)


def test_the_table_has_each_methods_median_and_an_empty_cell_with_its_reason():
    study = lengthgen.study("parity", "copy_repeat", pe="none,coupled", seeds=3, out="s", **SMALL)
    parity, copy = study.comparison.rows
    assert study.comparison.methods == ("none", "coupled")
    assert "position numbers" in parity.entries[1].reason
    for entry, finding in zip([parity.entries[0], *copy.entries], study.findings, strict=True):
        shares = [run.harder_bins[-1].exact_match for run in finding.runs]
        assert entry.exact_match == median(shares)
        assert entry.measurement.interval == (min(shares), max(shares))

    with Path("s/comparison/table.csv").open() as file:
        assert [bool(row["exact_match"]) for row in csv.DictReader(file)] == [1, 0, 1, 1]
    assert Path("s/comparison/figure-parity.pdf").read_bytes().startswith(b"%PDF")
    again = lengthgen.report("s").comparison
    assert {e for r in again.rows for e in r.entries} == {*parity.entries, *copy.entries}
    assert "--pe none,coupled" in study.command


def test_a_method_that_serves_no_task_alone_is_an_error():
    with pytest.raises(LengthgenError, match="position numbers"):
        lengthgen.study("parity", pe="coupled")


def test_architectures_get_similar_sizes_unless_a_width_is_given():
    def sizes(**options):
        study = lengthgen.study("parity", arch="transformer,lstm,ssm", seeds=1, **BRIEF, **options)
        return [entry.measurement for entry in study.comparison.rows[0].entries]

    parameters = [each.parameters for each in sizes()]
    assert max(parameters) < 1.3 * min(parameters)
    assert {each.width for each in sizes(model={"width": 16})} == {16}


def test_a_method_that_does_not_fit_gets_the_rate_that_is_best_on_training_lengths(monkeypatch):
    monkeypatch.setattr(fairness, "_LEAST_STEPS", 1)
    options = SMALL | {"steps": 60, "train_length": 6}
    study = lengthgen.study("parity", pe="none,rope", seeds=2, out="s", **options)
    firsts = [RESULT.read(path.parent) for path in Path("s/runs").glob("*/result.json")]
    for finding in study.findings:
        first, second = finding.runs
        trials = [r for r in firsts if (r.settings.pe, r.settings.seed) == (first.settings.pe, 0)]
        assert len(trials) == 3
        assert share_correct(first.validation) == max(share_correct(r.validation) for r in trials)
        assert first.settings.training == second.settings.training
    assert len(lengthgen.report("s").findings) == 2


def test_other_studies_and_outside_models_are_merged_in():
    def parity(word):
        return ["eo"[word.count("1") % 2]]

    lengthgen.study("parity", seeds=1, out="a", **SMALL)
    lengthgen.train("parity", arch="lstm", out="b", **BRIEF)
    lengthgen.eval(parity, task="parity", train_length=4, out="c")
    merged = lengthgen.compare("a", "b", "c", out="all")
    (row,) = merged.rows
    assert merged.methods == ("none", "lstm", "parity")
    assert (row.inputs, row.entries[2].exact_match) == ("plain", 1)
    assert "only scored" in merged.notes[-1]
    with pytest.raises(LengthgenError, match="two methods"):
        lengthgen.compare("a")


def test_two_tasks_of_one_name_never_share_a_row():
    for out, pe, relation in (("a", "none", "<"), ("b", "rope", ">")):
        program = crasp.parse(f"ALPHABET: a b\nOut = #a {relation} #b", name="same")
        lengthgen.train(program, pe=pe, out=out, **SMALL)
    rows = lengthgen.compare("a", "b").rows
    assert [[each.reason for each in row.entries] for row in rows] == [
        [None, "not run"],
        ["not run", None],
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_the_table_compiles_whatever_a_task_is_called():
    program = crasp.parse("ALPHABET: a b\nOut = #a > #b", name="_ % & # \\ { $ ^ ~ é λ")
    lengthgen.study(program, "copy_repeat", pe="none,coupled", seeds=2, out="s", **SMALL)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "preview.tex"]
    done = subprocess.run(command, cwd="s/comparison", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("numbers", "said"),
    [
        (lambda tokens: [len(tokens)] * len(tokens), "from 0 to its own place"),
        (lambda tokens: [min(at, len(tokens) // 2) for at in range(len(tokens))], "later tokens"),
    ],
)
def test_a_tasks_own_position_numbers_are_checked(numbers, said):
    def task(numbers):
        return CustomTask(tokens="ab", sample=uniform("ab"), answer=list, position_numbers=numbers)

    assert lengthgen.train(task(lambda t: [0] * len(t)), pe="coupled", out="a", **SMALL).scores
    with pytest.raises(LengthgenError, match=said):
        lengthgen.train(task(numbers), pe="coupled", out="b", **SMALL)


def test_the_caption_tells_of_cells_with_one_seed():
    grid = [{"pe": "none", "seeds": 2}, {"pe": "rope", "seeds": 1}]
    sweep = lengthgen.sweep({"task": "parity", "grid": grid, **SMALL}, out="s")
    assert "over 2 seeds, or one seed where" in caption(sweep.study.comparison)
