import json
import shutil
from pathlib import Path

import pytest
from support.samples import DYCK, ROOT, TINY, words_up_to, written

import lengthgen
from lengthgen import LengthgenError, crasp
from lengthgen.compiler.store import load_compiled
from lengthgen.crasp import interpreter
from lengthgen.raspl import engine
from lengthgen.task.resolve import resolve

EXAMPLES = ROOT / "examples"
NEXT = "ALPHABET: a b\nNEXT a = #a < 3 & #b = 0\nNEXT b = #b < #a\nNEXT end = #b = #a & b"


@pytest.mark.parametrize(
    ("text", "letters", "options"),
    [
        (DYCK, "lr", {}),
        ("ALPHABET: a b\nOut = #a - 2 * #b", "ab", {}),
        (NEXT, "ab", {"generate": 9}),
        (NEXT, "ab", {"generate": 9, "stop": "b"}),
        ('Out = #"a" > #!"a"', "axy", {}),
        ('ALPHABET: "<start>" "1" "<other>"\nOut = #"<start>" > #"1"', None, {}),
    ],
)
def test_a_model_gives_the_same_results_as_its_program(text, letters, options):
    program = crasp.parse(text)
    words = words_up_to(letters, 4) if letters else ["<start> <other>", "1 <start>"]
    lengthgen.compile(program, out="m")
    assert lengthgen.run("m", words, **options) == lengthgen.run(program, words, **options)


def test_run_and_eval_use_the_weights_alone(monkeypatch):
    lengthgen.compile("binary_majority", out="c")
    lengthgen.compile(f"{EXAMPLES}/raspl.py:next_larger", out="r")
    monkeypatch.setattr(interpreter, "evaluate", None)
    monkeypatch.setattr(engine, "evaluate", None)
    assert lengthgen.run("c", ["1 0 1 <sep>"], generate=5)[0].generated == ("1", "<eos>")
    assert lengthgen.run("r", ["3 1 2"])[0].output == (-2, 3, 3)


def test_eval_scores_the_weights_and_not_the_task():
    lengthgen.compile(written("wrong.crasp", "ALPHABET: l r\nOut = #l = #r"), out="m")
    assert {row.exact_match for row in lengthgen.eval("m", examples=50)} == {1}
    (row,) = lengthgen.eval("m", task=written("d.crasp", DYCK), lengths="10-20", examples=200)
    assert 0.4 < row.exact_match < 0.95


def test_the_command_reports_size_and_range(cli):
    status, printed, _ = cli("compile", written("d.crasp", DYCK), "--out", "m", "--json")
    record = json.loads(printed)
    assert (status, record["layers"], record["dtype"]) == (0, 3, "float32")
    assert record["parameters"] == lengthgen.inspect("m").parameters < 5_000
    assert record["width"] == len(lengthgen.inspect("m").directions)
    assert record["exact_up_to"] > 1_000_000


def test_a_task_in_python_has_to_be_named_again():
    task = f"{EXAMPLES}/raspl.py:largest"
    lengthgen.compile(task, out="m")
    with pytest.raises(LengthgenError, match="never runs code"):
        lengthgen.eval("m")
    assert {row.exact_match for row in lengthgen.eval("m", task=task, examples=20)} == {1}


def test_a_tasks_file_runs_once(capsys):
    text = (EXAMPLES / "raspl.py").read_text() + "print('ran')"
    lengthgen.compile(written("own.py", text) + ":largest", max_length=8, out="m")
    assert capsys.readouterr().out == "ran\n"
    assert load_compiled(Path("m")).interface.task == resolve("own.py:largest").spec


def test_precision_rounds_trained_and_compiled_models():
    lengthgen.compile(crasp.parse("ALPHABET: a b\nOut = #a > #b"), out="c")
    exact = [row.exact_match for row in lengthgen.eval("c", lengths="1-5,40-60", precision=4)]
    assert exact[0] == 1 > 0.6 > exact[1]
    lengthgen.train("binary_majority", out="t", **TINY | {"steps": 150})
    fine, coarse = (lengthgen.eval("t", precision=bits)[0].exact_match for bits in (20, 1))
    assert fine == lengthgen.eval("t")[0].exact_match > coarse


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["parity"], "has no program to compile"),
        (["dyck_1", "--via", "raspl"], "has no RASP-L program"),
        (["d.crasp", "--values", "0..3"], "this is C-RASP"),
        (["d.crasp", "--via", "temporal"], "not in C-RASP+"),
        (["d.crasp", "--max-length", "0"], "whole number from 1"),
        (["d.crasp", "--format", "next"], "are for tasks"),
        (["d.crasp", "--max-length", "99000000", "--dtype", "float32"], "--dtype float64"),
        (["sort", "--via", "raspl", "--architecture", "limit"], "a standard transformer"),
        (["sort", "--via", "raspl", "--values", "9..0"], "is not a range"),
        (["missing.crasp"], "cannot read"),
        ([], "give one task"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(arguments, message, cli):
    written("d.crasp", DYCK)
    status, _, complaint = cli("compile", *arguments, "--out", "m")
    assert (status, Path("m").exists()) == (2, False)
    assert message in complaint


def test_compiling_and_training_never_overwrite_each_other():
    shutil.copytree(ROOT / "tests" / "stored" / "model-v1", "trained")
    with pytest.raises(LengthgenError, match="belongs to another model"):
        lengthgen.compile("dyck_1", out="trained")
    lengthgen.compile("anbncn", out="compiled")
    lengthgen.compile("dyck_1", out="compiled", overwrite=True)
    with pytest.raises(LengthgenError, match="choose another"):
        lengthgen.train("parity", out="compiled", **TINY)
    assert lengthgen.run("compiled", ["lr"])[0].accepted


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("model.safetensors", lambda data: data[:-4], "cut short"),
        ("compiled.json", lambda data: data[:99], "is damaged"),
        (
            "compiled.json",
            lambda data: data.replace(b'"context": ', b'"context": 9'),
            "was changed",
        ),
        ("compiled.json", lambda data: data.replace(b'"version": 1', b'"version": 2'), "upgrade"),
    ],
)
def test_a_damaged_directory_is_refused(file, change, message):
    lengthgen.compile("dyck_1", out="m")
    Path("m", file).write_bytes(change(Path("m", file).read_bytes()))
    with pytest.raises(LengthgenError, match=message):
        lengthgen.run("m", ["lr"])


def test_stored_models_of_version_1_still_open():
    stored = ROOT / "tests" / "stored"
    results = lengthgen.run(stored / "compiled-crasp-v1", ["abab", "abba", "aba"])
    assert [each.accepted for each in results] == [True, False, False]
    assert lengthgen.eval(stored / "compiled-crasp-v1", examples=20)[-1].exact_match == 1
    assert lengthgen.run(stored / "compiled-raspl-v1", ["3 1 2"])[0].output == (-2, 3, 3)
