import csv
import os
import re
import shlex
import signal
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest
from support.samples import DYCK, TINY, TINY_FLAGS, written

import lengthgen
from lengthgen import LengthgenError, RunFailedError, turing
from lengthgen.core.outputs import Outputs
from lengthgen.crasp import parse
from lengthgen.experiments.command_line import keep_sources, study_command
from lengthgen.experiments.findings import answer, finding
from lengthgen.results.records import LengthCount
from lengthgen.task.resolve import resolve, resolve_all

pytestmark = pytest.mark.long

HOSTILE = "=<b>|<b>*"


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    arguments = {"regex": HOSTILE, "pe": "none,learned", "seeds": 2, "out": out, **TINY}
    return lengthgen.study("parity", parse(DYCK), **arguments)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_table_has_a_row_for_each_task_scheme_seed_and_bin(studied):
    lines = Path(studied.report).with_name("results.csv").read_text().splitlines()
    assert lines[0].startswith(
        "task,pe,seed,length_min,length_max,examples,exact_match,token_accuracy,prediction,"
    )
    rows = list(csv.DictReader(lines))
    assert [(r["task"], r["pe"], r["seed"], r["length_max"]) for r in rows] == [
        (task, pe, seed, end)
        for task in ("parity", "<program>", f"'{HOSTILE}")
        for pe in ("none", "learned")
        for seed in "01"
        for end in ("6", "12", "18")
    ]
    assert [float(r["exact_match"]) for r in rows] == [s.exact_match for s in studied.scores]


def test_the_report_is_offline_and_shows_everything(studied):
    page = Page(studied.report)
    assert page.tags.count("svg") == 2 * len(studied.findings) + len(studied.comparison.rows)
    assert not {"script", "link", "img"} & set(page.tags)
    links = [value for key, value in page.attributes if key.endswith(("href", "src"))]
    assert all(v.startswith("#") or (Path(studied.report).parent / v).is_file() for v in links)
    assert studied.answer.replace("`", "") in page.text
    for each in studied.findings:
        assert (each.verdict.program or each.verdict.witness).replace("`", "") in page.text
        assert each.command in page.text
    assert all(part in page.text for part in ("train/test overlap", "Sample errors", "seed 1"))


def test_users_text_stays_text_in_the_report(studied):
    html = Path(studied.report).read_text(encoding="utf-8")
    assert HOSTILE not in html
    assert HOSTILE in Page(studied.report).text


def test_the_reported_command_repeats_the_study_without_retraining(studied, cli):
    out = Path(studied.report).parent
    results = {path: path.stat().st_mtime_ns for path in out.glob("runs/*/result.json")}
    for each in (studied.findings[1], studied.findings[-1]):
        status, printed, _ = cli(*shlex.split(each.command)[1:], "--out", out, "--json")
        expected = [
            s for s in studied.scores if (s.task, s.pe) == (each.verdict.task, each.verdict.pe)
        ]
        assert status == 0
        assert [
            lengthgen.Score.model_validate_json(line) for line in printed.splitlines()
        ] == expected
    assert results == {path: path.stat().st_mtime_ns for path in out.glob("runs/*/result.json")}


def test_a_worker_gives_the_same_numbers_as_train(studied):
    assert lengthgen.train("parity", seed=1, **TINY).run.bins == studied.findings[0].runs[1].bins


def with_scores(run, shares, constant=0.5):
    bins = [
        each.model_copy(
            update={
                "by_length": (LengthCount(length=1, examples=1_000, correct=10 * share),),
                "commonest_answer": constant,
            }
        )
        for each, share in zip(run.bins, (shares[0], 50, shares[1]), strict=True)
    ]
    return run.model_copy(update={"bins": tuple(bins), "stress_tests": ()})


@pytest.mark.parametrize(
    ("seeds", "outcome", "agrees"),
    [
        ([(98, 75), (100, 10), (100, 94)], "fails", True),
        ([(100, 95), (100, 94), (100, 99)], "generalizes", False),
        ([(100, 76), (100, 99), (100, 80)], "inconclusive", None),
        ([(97, 10), (97, 10), (100, 10)], "did not fit", None),
        ([(50, 50), (100, 70), (100, 100)], "inconclusive", None),
    ],
)
def test_outcomes_follow_the_stated_rule(studied, seeds, outcome, agrees):
    parity = studied.findings[0]
    found = finding(parity.verdict, [with_scores(parity.runs[0], each) for each in seeds], "")
    assert (found.outcome, found.agrees) == (outcome, agrees)
    assert ("as theory predicts" in answer([found])) == (agrees is True)


def test_success_that_a_constant_answer_would_match_is_no_success(studied):
    parity = studied.findings[0]
    run = with_scores(parity.runs[0], (100, 100), constant=1)
    assert finding(parity.verdict, [run], "").outcome == "inconclusive"


def test_a_failed_run_is_named():
    with pytest.raises(RunFailedError, match=r"2 of 2 runs did not finish:\n.*seed0.*loss became"):
        lengthgen.study("parity", seeds=2, workers=1, training={"learning_rate": 1e30}, **TINY)


@pytest.mark.parametrize(
    ("tasks", "arguments", "message"),
    [
        ((), {"regex": "abc"}, "no words of lengths 21 to 40"),
        ((), {"regex": "[ab]*"}, "accepts every word"),
        (("sort",), {"test_length": 200}, "no examples of length 200"),
        (("parity", "parity"), {}, "two tasks are called"),
        (("parity",), {"test_length": 50}, "above the training length"),
        (("parity",), {"read_at": "last"}, "not a language"),
        (("parity",), {"seeds": 0}, "number of seeds"),
    ],
)
def test_a_study_that_could_not_answer_is_refused_at_once(tasks, arguments, message):
    with pytest.raises(LengthgenError, match=message):
        lengthgen.study(*tasks, **arguments)
    assert not list(Path().iterdir())


def test_a_script_needs_no_main_guard_and_may_shadow_a_library():
    written("random.py", "raise SystemExit('imported the wrong module')")
    script = f"import lengthgen; print(lengthgen.study('parity', seeds=1, **{TINY}).report)"
    done = subprocess.run(
        [sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True
    )
    assert re.fullmatch(r"studies.parity-\w{8}.report\.html\n", done.stdout)


@pytest.fixture
def _interruptible():
    # A shell's background job ignores SIGINT, and the processes that it starts inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("_interruptible")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_study_resumes_and_keeps_its_finished_runs(how, cli):
    arguments = ["study", "parity", *TINY_FLAGS, "--seeds", "2", "--workers", "1", "--out", "s"]
    arguments[arguments.index("--steps") + 1] = "700"
    command = [sys.executable, "-m", "lengthgen", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "seed 1: step" in line)
        os.kill(process.pid, how)
        assert "Traceback" not in process.stderr.read()  # ends only once the worker is gone too
    assert process.returncode == (130 if how == signal.SIGINT else -signal.SIGKILL)
    (finished,) = Path("s").glob("runs/*/result.json")
    stamp = finished.stat().st_mtime_ns

    assert cli(*arguments)[0] == 0
    assert finished.stat().st_mtime_ns == stamp
    undisturbed = lengthgen.train("parity", seed=1, out="m", **TINY | {"steps": 700})
    (resumed,) = Path("s").glob("runs/*seed1*")
    assert tuple(lengthgen.eval(resumed)) == undisturbed.scores


def test_the_command_for_a_whole_study_keeps_each_tasks_format():
    tasks = resolve_all(
        ["tomita_4:next", "parity"], "(ab)*", alphabet=None, format="state", read_at=None
    )
    command = study_command(tasks, keep_sources(tasks, Outputs(Path())), {"pe": "none", "seeds": 1})
    assert command.startswith("lengthgen study tomita_4:next parity --regex '(ab)*' --format state")


def _kept(task):
    return keep_sources([task], Outputs(Path("out")))[0]


def test_the_command_for_a_machine_in_python_names_a_machine_file():
    task = resolve(turing.random_machine(1, states=2, symbols=2))
    assert resolve(_kept(task)).machine == task.machine


@pytest.mark.parametrize("change", [Path.unlink, lambda path: path.write_text("edited")])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.crasp", DYCK),
        ("p.cr", 'Out = # "a" > 0\nlast = # "b" > 0\n'),
        ("d.json", '{"start": "p", "accept": ["p"], "transitions": {"p": {"a": "p"}}}'),
        (
            "t.py:task",
            "from lengthgen import CustomTask\n"
            "task = CustomTask(tokens=[0], sample=lambda n, rng: [0] * n, answer=list)\n",
        ),
    ],
    ids=["crasp", "cr", "dfa", "python"],
)
def test_the_command_names_the_copy_once_a_file_is_gone_or_edited(name, text, change):
    file = Path(written(name.partition(":")[0], text))
    task = resolve(name)
    assert _kept(task) == name
    change(file)
    again = resolve(_kept(task))
    assert (again.spec.kind, again.spec.text) == (task.spec.kind, text)
    assert Path(again.name).suffix == Path(name).suffix


def test_a_study_of_a_plain_function_has_its_verdict(monkeypatch):
    monkeypatch.setattr("lengthgen.verdicts.verdict.DEFAULT_SECONDS", 60)
    total = lengthgen.CustomTask(
        tokens=range(2),
        sample=lambda length, rng: rng.integers(2, size=length),
        answer=lambda prompt: [sum(prompt) % 2],
    )
    study = lengthgen.study(total, seeds=1, train_length=4, steps=5, examples=10)
    verdict = study.findings[0].verdict
    assert (verdict.prediction, verdict.basis) == ("fails", "outside-crasp")
