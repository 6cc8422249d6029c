"""The examples in the README and the docs run, and print what they show."""

import re
import runpy
import shlex
import shutil

import pytest
from support.samples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(block, id=page.name)
        for page in PAGES
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]


@pytest.fixture(autouse=True)
def _examples_at_hand(_in_scratch_directory):
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("block", blocks("console"))
def test_commands_print_what_is_shown(block, cli):
    for session in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, shown = session.split("\n", 1)
        _, printed, complaint = cli(*shlex.split(command)[1:])
        pattern = ".*".join(map(re.escape, shown.split("...\n")))
        assert re.fullmatch(pattern, printed + complaint, re.DOTALL), printed + complaint


@pytest.mark.parametrize("block", blocks("python"))
def test_python_examples_run(block):
    exec(block, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\(([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_catalogue_page_is_current():
    page = runpy.run_path(str(ROOT / "docs" / "catalogue.py"))["page"]()
    assert (ROOT / "docs" / "catalogue.md").read_text("utf-8") == page, "run `make docs`"
