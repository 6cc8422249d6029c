"""The examples in the README and the docs."""

import re

from support.samples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    """The language and the text of each."""
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def sessions(block):
    """Each command of a `console` block, and the output shown for it."""
    parts = re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)
    return [part.split("\n", 1) for part in parts[1:]]


def is_shown(printed, shown):
    pattern = ".*".join(map(re.escape, shown.split("...\n")))
    return re.fullmatch(pattern, printed, re.DOTALL) is not None
