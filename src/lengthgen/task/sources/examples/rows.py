"""Prompts and answers as they were written, whatever kind of file held them."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from lengthgen.core.errors import LengthgenError
from lengthgen.core.typography import EPSILONS
from lengthgen.core.vocabulary import Vocabulary, Word

MAX_EXAMPLES = 5_000_000
MAX_CELL = 10_000_000
MAX_CHARACTERS = 1_000_000_000
"""In a column. Parquet and xlsx store a repeated cell once, so their size does not bound this."""
COMMENT_SIGNS = ("#", "//")
NO_LENGTH = -1
_LINES_A_FILE = 2**32

ACCEPTS = {
    **dict.fromkeys(["+", "1", "+1", "1.0", "true", "accept", "yes"], True),
    **dict.fromkeys(
        ["-", "\u2212", "\u2013", "0", "0.0", "-1", "-1.0", "false", "reject", "no"], False
    ),
}
"""What each label of a language means, by its spelling in lower case."""


class Listed(str):
    """The tokens of a list, joined by spaces, since a million lists would not fit in memory."""

    __slots__ = ()


def listed(tokens: Sequence[str]) -> Listed:
    text = " ".join(tokens)
    if text.split() != list(tokens):
        Vocabulary(dict.fromkeys(tokens))  # names the token that is empty or has a space
    return Listed(text)


@dataclass
class Column:
    cells: list[str] = field(default_factory=list)
    listed_alone: set[str] = field(default_factory=set)
    """Tokens that were a whole list, and so are known to be tokens although no space shows it."""
    has_lists: bool = False
    characters: int = 0

    def add(self, word: Word) -> None:
        if not isinstance(word, str):
            word = listed(word)
        text = word.strip()
        if len(text) > MAX_CELL:
            raise LengthgenError(f"a prompt or an answer may have up to {MAX_CELL:,} characters")
        self._count(len(text))
        if text in EPSILONS:
            text = ""
        if type(word) is Listed:
            self.has_lists = True
            if text and " " not in text:
                self.listed_alone.add(text)
        self.cells.append(text)

    def extend(self, other: "Column") -> None:
        self._count(other.characters)
        self.cells += other.cells
        self.listed_alone |= other.listed_alone
        self.has_lists |= other.has_lists

    def _count(self, characters: int) -> None:
        self.characters += characters
        if self.characters > MAX_CHARACTERS:
            raise LengthgenError(f"a column passes the limit of {MAX_CHARACTERS:,} characters")


@dataclass
class Rows:
    """Examples in the order of their files."""

    files: list[str]
    """Each as it goes before the number of a line, as in `a.csv:` or `a.xlsx, row `."""
    labelled: bool = False
    """Whether the file calls its answers labels."""
    tagged: bool = False
    """Whether its layout is that of labels at each position."""
    columns: str | None = None
    """Which columns were read, in words."""
    prompts: Column = field(default_factory=Column)
    answers: Column = field(default_factory=Column)
    splits: list[str] = field(default_factory=list)
    """For each row, if the file has such a column. So too `lengths`."""
    lengths: "array[int]" = field(default_factory=partial(array, "q"))
    length_column: str | None = None
    origins: "array[int]" = field(default_factory=partial(array, "q"))
    """For each row, its file and line in one number."""

    def __len__(self) -> int:
        return len(self.origins)

    def add(self, line: int, prompt: Word, answer: Word) -> None:
        _require_room(len(self.origins) + 1)
        self.prompts.add(prompt)
        self.answers.add(answer)
        self.origins.append(line)

    def extend(self, other: "Rows") -> None:
        _require_room(len(self) + len(other))
        self.prompts.extend(other.prompts)
        self.answers.extend(other.answers)
        self.origins.extend(each + len(self.files) * _LINES_A_FILE for each in other.origins)
        self.files += other.files
        self.splits += other.splits
        self.lengths += other.lengths
        self.labelled |= other.labelled
        self.tagged |= other.tagged
        if other.columns and other.columns not in (self.columns or ""):
            self.columns = "; ".join(filter(None, [self.columns, other.columns]))

    def place(self, row: int) -> str:
        return place_of(self.files, self.origins[row])


def place_of(files: Sequence[str], origin: int) -> str:
    file, line = divmod(origin, _LINES_A_FILE)
    return f"{files[file]}{line}"


def _require_room(count: int) -> None:
    if count > MAX_EXAMPLES:
        raise LengthgenError(f"there are more than the limit of {MAX_EXAMPLES:,} examples")
