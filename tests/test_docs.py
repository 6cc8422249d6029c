"""The examples in the README and the docs run, and print what they show.

A page is followed from top to bottom in one directory, as its reader would. An `sh` block shows no
output, so there this harness cuts training and searching short.
"""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from cyclopts import MissingArgumentError
from support.pages import PAGES, blocks, is_shown, sessions
from support.samples import ROOT, written

import lengthgen
from lengthgen import crasp, turing
from lengthgen.cli.app import app
from lengthgen.experiments import ladder
from lengthgen.experiments.plan import Run
from lengthgen.training import settings as plan

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))

STEPS, EXAMPLES, HEAD_WIDTH, QUERIES = 2, 4, 4, 200
COMPLAINT = re.compile(r"^(error|help|\S+:\d+(:\d+)?): ", re.MULTILINE)
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


class Reader:
    """Has one method for each language of a block."""

    def __init__(self, cli):
        self._cli = cli
        shutil.copytree(ROOT / "examples", "examples")

    def console(self, block):
        for command, shown in sessions(block):
            status, printed = self._run(shlex.split(command, comments=True), command)
            # `...` must not hide a failure.
            assert status == 0 or COMPLAINT.search(shown), f"$ {command}\n{printed}"
            assert is_shown(printed, shown), f"$ {command}\n{printed}"

    def sh(self, block):
        for command in block.replace("\\\n", "").splitlines():
            words = shlex.split(command, comments=True)
            if "torchrun" in words[:1]:  # several ranks have a test of their own
                words = words[words.index("lengthgen") :]
            if words and not _is_checked_instead(words):
                with pytest.MonkeyPatch.context() as patch:
                    _cut_short(patch)
                    status, printed = self._run(words + _restraints(words), command)
                assert status == 0, f"$ {command}\n{printed}"

    def python(self, block):
        exec(block, {})

    def toml(self, block):
        assert lengthgen.sweep(written("page.toml", block), dry_run=True).runs

    def json(self, block):
        if "transitions" in json.loads(block):
            assert lengthgen.sample(written("page.json", block), length=2)

    def text(self, block):
        if re.search(r"^(ALPHABET:|#import)", block, re.MULTILINE):
            crasp.parse(block, name="page.cr" if "#import" in block else "page.crasp")
        elif re.search(r"^halt:", block, re.MULTILINE):
            turing.parse(block)

    def _run(self, words, command):
        if words[0] != "lengthgen":
            done = subprocess.run(command, shell=True, capture_output=True, text=True)
            return done.returncode, done.stdout + done.stderr
        if words[-2:-1] != [">"]:
            status, printed, complaint = self._cli(*words[1:])
            return status, printed + complaint
        status, printed, complaint = self._cli(*words[1:-2])
        written(words[-1], printed)
        return status, complaint


def _cut_short(patch):
    validated = plan.validated

    def brief(record, fields):
        training = fields["training"] | {"steps": STEPS}
        model = fields["model"] | {"layers": 1, "width": HEAD_WIDTH * fields["model"]["heads"]}
        changes = {"training": training, "model": model, "examples": EXAMPLES}
        return validated(record, fields | changes)

    patch.setattr(plan, "validated", brief)
    patch.setattr(ladder, "MOST_RUNGS", 1)
    patch.setattr(Run, "is_only_in_memory", True)  # no worker has to load torch again


def _restraints(words):
    if "slurm" in words and "--dry-run" not in words:
        return ["--dry-run"]
    return [f"--queries={QUERIES}"] if "falsify" in words and "--queries" not in words else []


def _is_checked_instead(words):
    """What would install, download or take hours must at least name things that exist."""
    match words:
        case ["make", *targets]:
            known = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
            assert {each for each in targets if "=" not in each} <= set(known)
        case ["pip", "install", *wanted] | [_, "-m", "pip", "install", *wanted]:
            extras = re.findall(r"[\w-]+", "".join(re.findall(r"\[.*?\]", " ".join(wanted))))
            assert set(extras) <= set(EXTRAS)
        case ["python", script, *_] if script.startswith("benchmarks/"):
            assert (ROOT / script).is_file()
        case ["lengthgen", "reproduce", *_] if "--dry-run" not in words:
            _parse(words)
        case ["lengthgen", "inspect" | "eval", *rest] if any(map(_is_on_the_hub, rest)):
            _parse(words)
        case ["source" | "cd" | "git", *_] | [_, "-m", "venv", *_]:
            pass
        case _:
            return False
    return True


def _is_on_the_hub(word):
    return re.fullmatch(r"[\w-]+/[\w.-]+", word) and not Path(word).parent.exists()


def _parse(words):
    app.parse_args(words[1:], exit_on_error=False, print_error=False)


def _anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def _commands_in_prose(page):
    """Those that are whole: with an argument, and without a placeholder in capitals."""
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    found = (each.replace("\\|", "|") for each in re.findall(r"`(lengthgen \w+\s[^`]+)`", prose))
    whole = (each for each in found if not re.search(r"\b[A-Z_]{3,}\b|\.\.\.|--help", each))
    return [" ".join(each.split()) for each in whole]


@every_page
def test_the_examples_run_and_print_what_is_shown(page, cli):
    reader = Reader(cli)
    for language, block in blocks(page):
        getattr(reader, language)(block)
    if page == ROOT / "README.md":
        reader.sh("\n".join(_commands_in_prose(page)))


@every_page
def test_no_block_is_passed_over(page):
    """As one would be that is indented, or that names no language."""
    fences = re.findall(r"^\s*(?:```|~~~)", page.read_text("utf-8"), re.MULTILINE)
    assert len(fences) == 2 * len(blocks(page))


@every_page
def test_commands_in_prose_parse(page):
    for command in _commands_in_prose(page):
        with suppress(MissingArgumentError):  # prose may name only the flag that matters
            _parse(shlex.split(command))


@pytest.mark.parametrize(
    ("language", "block"),
    [
        ("sh", "lengthgen train parity --out m --no-such-flag"),
        ("sh", "make no-such-target"),
        ("sh", "pip install '.[no-such-extra]'"),
        ("console", "$ lengthgen run examples/dyck.crasp lr\nreject  l r\n"),
        ("console", "$ lengthgen run examples/missing.crasp lr\n...\n"),
    ],
)
def test_a_wrong_example_is_noticed(language, block, cli):
    with pytest.raises(AssertionError):
        getattr(Reader(cli), language)(block)


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in _anchors(target), f"{file}#{anchor}"


@pytest.mark.long
def test_the_catalogue_page_is_current():
    page = runpy.run_path(str(ROOT / "docs" / "catalogue.py"))["page"]()
    assert (ROOT / "docs" / "catalogue.md").read_text("utf-8") == page, "run `make docs`"


def test_the_pages_of_reproductions_are_current():
    for path, page in runpy.run_path(str(ROOT / "docs" / "reproductions.py"))["pages"]().items():
        assert path.read_text("utf-8") == page, "run `make docs`"
