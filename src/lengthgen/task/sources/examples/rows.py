"""Prompts and answers as they were written, whatever kind of file held them."""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lengthgen.core.errors import LengthgenError
from lengthgen.core.typography import EPSILONS
from lengthgen.core.vocabulary import Vocabulary, Word
from lengthgen.core.wording import enumerated, shorten

MAX_EXAMPLES = 5_000_000
MAX_CELL = 10_000_000
COMMENT_SIGNS = ("#", "//")

ACCEPTS = {
    **dict.fromkeys(["+", "1", "+1", "1.0", "true", "accept", "yes"], True),
    **dict.fromkeys(
        ["-", "\u2212", "\u2013", "0", "0.0", "-1", "-1.0", "false", "reject", "no"], False
    ),
}
"""What each label of a language means, by its spelling in lower case."""

_PROMPTS = (
    *("prompt", "input", "source", "src", "question"),
    *("word", "text", "sentence", "string", "sequence", "tokens"),
)
_LABELS = ("label", "class", "sign", "accepted")
_ANSWERS = ("answer", "output", "target", "tgt", "completion", "response", *_LABELS)
HEADINGS = frozenset(name + ending for name in (*_PROMPTS, *_ANSWERS) for ending in ("", "s"))


@dataclass
class Column:
    """Each cell is one string, because a million lists of tokens would not fit in memory."""

    cells: list[str] = field(default_factory=list)
    listed_alone: set[str] = field(default_factory=set)
    """Tokens that were a whole list, and so are known to be tokens although no space shows it."""
    has_lists: bool = False

    def add(self, word: Word) -> None:
        if isinstance(word, str):
            text = word.strip()
        else:
            text, self.has_lists = _spaced(word), True
        if len(text) > MAX_CELL:
            raise LengthgenError(f"a prompt or an answer may have up to {MAX_CELL:,} characters")
        if text in EPSILONS:
            text = ""
        elif len(word) == 1 and not isinstance(word, str):
            self.listed_alone.add(text)
        self.cells.append(text)


def _spaced(tokens: Sequence[str]) -> str:
    text = " ".join(tokens)
    if text.split() != list(tokens):
        Vocabulary(dict.fromkeys(tokens))  # names the token that is empty or has a space
    return text


@dataclass
class Rows:
    """Examples in the order of their file."""

    place_prefix: str
    labelled: bool = False
    """Whether the answers were given as labels, so that a cell is never cut into characters."""
    prompts: Column = field(default_factory=Column)
    answers: Column = field(default_factory=Column)
    _lines: "array[int]" = field(default_factory=lambda: array("q"))

    def add(self, line: int, prompt: Word, answer: Word) -> None:
        if len(self._lines) == MAX_EXAMPLES:
            raise LengthgenError(f"there are more than the limit of {MAX_EXAMPLES:,} examples")
        self.prompts.add(prompt)
        self.answers.add(answer)
        self._lines.append(line)

    def place(self, row: int) -> str:
        return f"{self.place_prefix}{self._lines[row]}"


class Headings(NamedTuple):
    """Which columns hold the prompt and the answer."""

    prompt: int
    answer: int
    labelled: bool


def headings_among(names: Sequence[str]) -> Headings | None:
    folded = [name.strip().casefold() for name in names]
    prompts, answers = (_matches(folded, known) for known in (_PROMPTS, _ANSWERS))
    is_a_pair = len(names) > 1 and not any(folded[2:])
    if answers == [0] and not prompts and is_a_pair and _matches(folded[:1], _LABELS):
        prompts = [1]  # beside a label, the only other column is the prompt, whatever its name
    if not (prompts and answers):
        return None
    for what, found in (("prompt", prompts), ("answer", answers)):
        if len(found) > 1:
            rivals = enumerated([f"`{shorten(names[each].strip())}`" for each in found[:5]])
            raise LengthgenError(
                f"{rivals} could each be the {what}", f"call the right one `{what}`, and no other"
            )
    return Headings(prompts[0], answers[0], bool(_matches([folded[answers[0]]], _LABELS)))


def _matches(names: Sequence[str], known: Sequence[str]) -> list[int]:
    """The first known name is our own, and goes before the others."""
    found = [n for n, name in enumerate(names) if name in known or name.removesuffix("s") in known]
    return [n for n in found if names[n] == known[0]] or found


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """One at a time, since a list of them would double the memory that a large file takes."""
    return enumerate((found[0] for found in re.finditer(r"[^\n]*\n|[^\n]+", text)), start=1)
