"""What users write is never obeyed: not by a browser, a terminal, a spreadsheet or a shell."""

import csv
import io
import os
import shlex
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest
from support.samples import TINY, written

import lengthgen
from lengthgen import LengthgenError
from lengthgen.cli.progress import showing_progress
from lengthgen.experiments.plan import Run
from lengthgen.reporting.table import render_csv
from lengthgen.results.progress import RunProgress

NAME = "=<img src=x>[red]$a$&amp;{{7}}.crasp"
TOKEN = "<script>"
COMMENT = "</pre><iframe> \x1b[2J \x1b]0;title\x07 \x9b \u202e"
PROGRAM = f'ALPHABET: "{TOKEN}" "[/bold]"\nOut = #"{TOKEN}" > #"[/bold]" // {COMMENT}\n'


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("study"))
        patch.setattr(Run, "is_only_in_memory", True)  # no worker has to load torch again
        return lengthgen.study(written(NAME, PROGRAM), seeds=1, out=folder, **TINY | {"steps": 1})


def test_in_the_report(studied):
    tags, texts = set(), []
    page = HTMLParser()
    page.handle_starttag, page.handle_data = lambda tag, _: tags.add(tag), texts.append
    page.feed(Path(studied.report).read_text("utf-8"))
    assert tags.isdisjoint({"img", "script", "iframe"})
    assert all(part in "".join(texts) for part in (NAME, TOKEN, "</pre><iframe>"))
    assert NAME in shlex.split(studied.command)


@pytest.mark.parametrize("name", ["=1", "+a", "-a", "@a", "\t=a", "a;=b", "a\r=b", 'a",=b', "007"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_in_a_spreadsheet(studied, name, delimiter):
    text = render_csv([studied.scores[0].model_copy(update={"task": name})])
    _, row = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in row)
    (read,) = csv.DictReader(io.StringIO(text, newline=""))
    assert (read["task"].removeprefix("'"), read["seed"]) == (name, "0")


@pytest.mark.parametrize(
    "arguments",
    [
        ["predict", NAME],
        ["predict", NAME, "--json"],
        ["predict", "--regex", "([red]\x1b[2J"],
        ["predict", "parity", "--read-at", "[red]\x1b[2J"],
        ["predict", "[red]\x1b[2J"],
        ["run", NAME, "[red]\x1b[2J"],
        ["run", "[red]\x1b[2J.crasp", "a"],
        ["run", "w.cr", "a [red]\x1b[2J", "--trace"],
        ["check", "w.cr"],
        ["[red]\x1b[2J"],
    ],
)
def test_in_the_terminal(arguments, cli):
    written(NAME, PROGRAM)
    written("w.cr", f'x = !"a" && "b" // [red] {COMMENT}')
    shown = "".join(cli(*arguments)[1:])
    assert "[red]" in shown
    assert r"\x1b[2J" in shown or r"\u001b[2J" in shown
    assert shown.replace("\n", "").isprintable()


def test_in_a_progress_bar(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "200")
    with showing_progress() as update:
        update(RunProgress("[/x]:cat:\x1b[2J", "none", 0, 1, 9, False))
    assert r"[/x]:cat:\x1b[2J" in terminal.getvalue()


@pytest.fixture
def _stand_in_for_slurm(monkeypatch):
    """Its `sbatch` runs the script, and its `srun` notes the arguments."""
    bodies = {
        "sbatch": 'cp "$1" script.sh; bash "$1"; echo Submitted batch job 7',
        "srun": 'printf "%s\\n" "$@" > arguments.txt',
        "squeue": "",
        "scontrol": "echo MaxArraySize = 1001; echo MaxJobCount = 10000",
    }
    Path("bin").mkdir()
    for name, body in bodies.items():
        Path(written(f"bin/{name}", f"#!/bin/sh\n{body}\n")).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.usefixtures("_stand_in_for_slurm")
def test_in_a_slurm_script():
    out, constraint = "a b;$(touch ran)`touch ran` #c", "(a&b)|c*[2]"
    grid = TINY | {"regex": "(touch;)*", "seeds": 1, "slurm": {"constraint": constraint}}
    lengthgen.sweep(grid, on="slurm", out=out, detach=True)
    script = Path("script.sh").read_text()
    options = [shlex.split(line)[1:] for line in script.splitlines() if line.startswith("#SBATCH")]
    assert all(len(words) == 1 for words in options)
    assert [f"--constraint={constraint}"] in options
    assert Path("arguments.txt").read_text().splitlines()[-1] == str(Path(out, "slurm").resolve())
    assert "touch;" not in script
    assert not Path("ran").exists()


@pytest.mark.usefixtures("_stand_in_for_slurm")
@pytest.mark.parametrize("text", ["a\ntouch ran", "a\n", "a' b", "a%j"])
def test_what_a_slurm_script_cannot_hold_is_refused(text):
    with pytest.raises(LengthgenError, match="Slurm would misread"):
        lengthgen.sweep({"task": "parity"}, on="slurm", out=text, detach=True)
    with pytest.raises(LengthgenError, match="`partition` is not valid"):
        lengthgen.sweep({"task": "parity", "slurm": {"partition": text}}, on="slurm", detach=True)
    assert not Path("script.sh").exists()
