import json
import subprocess
import sys

import pytest
from support.samples import DYCK, TINY_FLAGS, written

import lengthgen


def objects(printed):
    return [json.loads(line) for line in printed.splitlines()]


def test_predict_prints_one_object_per_regex_and_scheme_in_order(cli):
    written("list.txt", "(aa)*\r\n\r\n(ab)*\n")
    status, printed, _ = cli(
        "predict", "--regex-file", "list.txt", "--pe", "none,learned", "--json"
    )
    assert status == 0
    assert [(o["task"], o["pe"], o["prediction"], o["basis"]) for o in objects(printed)] == [
        ("(aa)*", "none", "fails", "outside-crasp"),
        ("(aa)*", "learned", "generalizes", "program"),
        ("(ab)*", "none", "generalizes", "program"),
        ("(ab)*", "learned", "generalizes", "program"),
    ]


def test_a_header_or_a_comment_in_a_list_of_regexes_gets_no_verdict(cli):
    written("list.txt", "Regex\n# even\n(aa)*\n(ab)*\n")
    _, printed, warned = cli("predict", "--regex-file", "list.txt", "--json")
    assert [each["task"] for each in objects(printed)] == ["(aa)*", "(ab)*"]
    assert "list.txt:1: `Regex` is skipped as a header" in warned


def test_a_predicted_program_runs(cli):
    written(
        "p.crasp",
        objects(cli("predict", "--regex", "[ab]*b", "--read-at", "last", "--json")[1])[0][
            "program"
        ],
    )
    written("words.txt", "ab\n\nε\nb a\n")
    printed = cli("run", "p.crasp", "b", "--words", "words.txt", "--json")[1]
    assert [each["accepted"] for each in objects(printed)] == [True, True, False, False]


def test_a_dfa_file_is_a_task(cli):
    moves = {"out": {"push": "in"}, "in": {"pop": "out"}}
    written("d.json", json.dumps({"start": "out", "accept": ["out"], "transitions": moves}))
    assert "Level = " in cli("predict", "d.json")[1]
    printed = cli("sample", "d.json:next", "--length", 2, "--count", 1, "--json")[1]
    assert objects(printed) == [{"prompt": ["push", "pop"], "answer": ["{pop}", "{push,<eos>}"]}]


def test_the_trace_shows_every_rule_at_every_position(cli):
    assert cli("run", written("d.crasp", DYCK), "lrr", "--trace")[1].splitlines() == [
        "reject  l r r",
        "position  0  1  2",
        "token     l  r  r",
        "Dip       .  .  T",
        "Out       .  T  .",
    ]


def test_tasks_and_check_in_json(cli):
    formats = {each["name"]: each["formats"] for each in objects(cli("tasks", "--json")[1])}
    assert formats["parity"] == ["plain", "scratchpad", "scratchpad_hard", "transitions"]
    (report,) = objects(cli("check", written("d.crasp", DYCK), "--json")[1])
    assert {"ok": True, "problems": [], "size": 15, "depth": 2}.items() <= report.items()


def test_check_reports_a_broken_program_in_json_too(cli):
    status, printed, complaint = cli("check", written("b.crasp", "ALPHABET: a\nOut = (a"), "--json")
    (report,) = objects(printed)
    assert (status, report["ok"], report["problems"][0]["column"]) == (2, False, 7)
    assert complaint.startswith("b.crasp:2:7:")


def test_train_then_eval(cli):
    status, trained, progress = cli("train", "parity", *TINY_FLAGS, "--out", "m", "--json")
    assert (status, len(objects(trained))) == (0, 3)
    assert "finished" in progress
    assert cli("eval", "m", "--lengths", "1-6,7-12,13-18", "--json")[1] == trained


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "d.crasp"], "no word to run on"),
        (["run", "d.crasp", "--words", "list.txt"], "list.txt:1: `a`, token 1"),
        (["run", ".", "a"], "holds no finished model"),
        (["predict"], "give one task"),
        (["predict", "--regex-file", "list.txt"], "list.txt:2: missing )"),
        (["predict", "parity", "--pe", "none,lerned"], "did you mean `learned`"),
        (["predict", "parity", "--read-at", "middle"], "middle"),
        (["sample", "parity", "--length", "x"], "--length"),
        (["study", "parity", "--out", "d.crasp"], "cannot create the directory"),
        (["eval", "nowhere"], "there is no directory nowhere"),
        (["stuyd"], "study"),
    ],
)
def test_bad_input_exits_with_2_and_no_answer(cli, arguments, message):
    written("d.crasp", DYCK)
    written("list.txt", "a\n(b\n")
    status, printed, complaint = cli(*arguments)
    assert (status, printed) == (2, "")
    assert message in complaint


def test_commands_without_a_model_load_no_torch():
    written("d.crasp", DYCK)
    script = (
        "import sys; from lengthgen.cli import main\n"
        "main(['--help']); assert 'numpy' not in sys.modules\n"
        "for line in ('tasks', 'predict sort', 'sample d_2', 'run d.crasp lr', 'check d.crasp'):\n"
        "    assert main(line.split()) == 0\n"
        "assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""


def test_every_public_name_loads():
    assert all(getattr(lengthgen, name).__name__.endswith(name) for name in lengthgen.__all__)
