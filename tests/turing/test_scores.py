"""A scratchpad's own scores reach every output, and other tasks' outputs stay as they were."""

import csv
import json
from pathlib import Path

import pytest

import lengthgen
from lengthgen.cli.terminal import as_text
from lengthgen.experiments.findings import finding
from lengthgen.reporting.table import render_csv
from lengthgen.results.records import Score
from lengthgen.results.run_directory import run_name

HEADER = "task,pe,seed,length_min,length_max,examples,exact_match,token_accuracy,prediction"
USUAL_COLUMNS = HEADER.split(",")
NEWER = ["arch", "token_accuracy_counts_eos"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return lengthgen.study(
        "addition:turing",
        "addition:scratchpad",
        "addition:direct",
        seeds=1,
        workers=1,
        train_length=1,
        test_length=2,
        steps=1,
        examples=2,
        model={"layers": 1, "heads": 2, "windowed_heads": 1, "width": 8},
        out=tmp_path_factory.mktemp("study"),
    )


def test_these_tasks_are_studied_with_hard_alibi(study):
    assert {each.pe for each in study.scores} == {"hard_alibi"}


def test_the_table_has_the_scores_that_apply(study):
    with Path(study.report).with_name("results.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == [*USUAL_COLUMNS, "step_accuracy", "final_answer", *NEWER]
    filled = {row["task"]: (row["step_accuracy"] != "", row["final_answer"] != "") for row in rows}
    assert filled == {
        "addition:turing": (True, True),
        "addition:scratchpad": (False, True),
        "addition:direct": (False, False),
    }
    assert render_csv(study.scores[-1:]).splitlines()[0] == ",".join([HEADER, *NEWER])


def test_the_report_has_the_scores_that_apply(study):
    page = Path(study.report).read_text("utf-8")
    assert (page.count("<td>steps right"), page.count("<td>final answers right")) == (1, 2)
    assert page.count("two lines") == 1


def test_eval_prints_them(study, cli):
    traced, _, direct = (
        Path(study.report).parent / "runs" / run_name(each.runs[0].settings)
        for each in study.findings
    )
    assert "steps right  final answers right" in cli("eval", traced)[1]
    assert "right" not in cli("eval", direct)[1]
    rows = cli("eval", traced, "--json")[1].splitlines()
    assert tuple(map(Score.model_validate_json, rows)) == study.scores[:2]
    assert (
        list(json.loads(cli("eval", direct, "--lengths", 1, "--json")[1])) == USUAL_COLUMNS + NEWER
    )


def test_final_answers_are_summed_up_by_their_median(study):
    def with_finals(run, shares):
        bins = zip(run.bins, shares, strict=True)
        changed = [each.model_copy(update={"final_answer": share}) for each, share in bins]
        return run.model_copy(update={"bins": changed})

    first = study.findings[0]
    runs = [with_finals(first.runs[0], each) for each in ((1, 0.1), (0.8, 0.9), (0.9, 0.4))]
    found = finding(first.verdict, runs, "")
    assert "gets 90% and 40% of the final answers right" in found.summary
    printed = as_text(study.model_copy(update={"findings": (found, study.findings[2])}))
    (line,) = (line for line in printed.splitlines() if "final answers" in line)
    assert line.endswith("1-1: 90%  2-2: 40%")
