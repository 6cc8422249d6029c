"""Which columns of a table, or fields of a record, hold what. They are clear, or else refused."""

import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Word
from lengthgen.core.wording import enumerated, listing, shorten
from lengthgen.results.data_spec import DataSpec
from lengthgen.task.sources.examples.rows import NO_LENGTH, Rows

COUNTED = ("prompt", "answer", "both")
"""What a length may count, besides a column."""
CHOOSE = "choose with `--prompt-column` and `--answer-column`"

_PROMPTS = (
    *("prompt", "input", "source", "src", "question"),
    *("word", "text", "sentence", "string", "sequence", "tokens"),
)
_LABELS = ("label", "class", "sign", "accepted")
_ANSWERS = ("answer", "output", "target", "tgt", "completion", "response", *_LABELS)
HEADINGS = frozenset(name + ending for name in (*_PROMPTS, *_ANSWERS) for ending in ("", "s"))
_LENGTHS = ("length", "len", "depth")
# Words that make another column a rival, and words that show it to be about the example.
_LIKE_A_PROMPT = {*_PROMPTS, "expression", "problem", "query", "instruction", "command", "context"}
_LIKE_AN_ANSWER = {*_ANSWERS, "expected", "gold", "solution", "result", "truth"}
_METADATA = {
    *("id", "idx", "index", "unnamed", "split", "note", "comment", "metadata", "type", "mask"),
    *("size", "count", "num", *_LENGTHS),
}
_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(\.0*)?")


@dataclass(frozen=True)
class Columns:
    """Places among the `names`."""

    names: Sequence[str]
    prompt: int
    answer: int
    labelled: bool
    split: int | None = None
    length: int | None = None
    could_be_numbering: bool = False
    """Whether prompts that count up from row to row would show this to be the wrong column."""

    def add(
        self, rows: Rows, line: int, prompt: Word, answer: Word, cells: Sequence[object]
    ) -> None:
        rows.add(line, prompt, answer)
        if self.split is not None:
            name = cells[self.split]
            if not isinstance(name, str) or not name.strip():
                raise LengthgenError("the split is missing", "write `train` or `test`")
            rows.splits.append(sys.intern(name.strip().casefold()))
        if self.length is not None:
            number = _WHOLE_NUMBER.fullmatch(str(cells[self.length]))
            rows.lengths.append(int(number[1]) if number else NO_LENGTH)

    def finish(self, rows: Rows) -> None:
        prompt, answer = (self._called(each) for each in (self.prompt, self.answer))
        if self.could_be_numbering and _counts_up(rows.prompts.cells):
            raise LengthgenError(
                f"{rows.place(0)}: the column {prompt} numbers the rows, and would be the prompts",
                f"{CHOOSE}; the columns are: {listed_names(self.names)}",
            )
        rows.labelled |= self.labelled
        rows.columns = f"the columns {prompt} and {answer}"
        if self.length is not None:
            rows.length_column = self.names[self.length] or str(self.length + 1)

    def _called(self, column: int) -> str:
        return f"`{shorten(self.names[column])}`" if self.names[column] else str(column + 1)


def columns_among(names: Sequence[str], options: DataSpec) -> Columns | None:
    """None if these names are no header."""
    folded = [name.strip().casefold() for name in names]
    given = options.prompt_column, options.answer_column
    if are_numbered(options) and len(HEADINGS.intersection(folded)) < 2:
        return None
    prompts = _matches(folded, _PROMPTS) if given[0] is None else _named(folded, given[0])
    answers = _matches(folded, _ANSWERS) if given[1] is None else _named(folded, given[1])
    if given[0] is None:
        prompts = [each for each in prompts if each not in answers]
    elif given[1] is None:
        answers = [each for each in answers if each not in prompts]
    is_a_pair = len(names) > 1 and not any(folded[2:])
    if answers == [0] and not prompts and is_a_pair and _matches(folded[:1], _LABELS):
        prompts = [1] if given[0] is None else []  # beside a label, any name will do
    if not (prompts and answers):
        return None

    used = {*prompts, *answers}
    others = [n for n, name in enumerate(folded) if n not in used and _is_content(name)]
    is_guessed = given[0] is None and folded[prompts[0]] != "prompt"
    if is_guessed:
        is_vague = _is_vague(folded[prompts[0]], folded[answers[0]])
        prompts += [n for n in others if is_vague or _words(folded[n]) & _LIKE_A_PROMPT]
    if given[1] is None and folded[answers[0]] != "answer":
        answers += [n for n in others if _words(folded[n]) & _LIKE_AN_ANSWER]
    prompt, answer = _only("prompt", prompts, names), _only("answer", answers, names)
    _require_different(prompt, answer)
    return Columns(
        [name.strip() for name in names],
        prompt,
        answer,
        labelled=bool(_matches([folded[answer]], _LABELS)),
        could_be_numbering=is_guessed and bool(others),
        split=_split_column(folded, options, (prompt, answer)),
        length=_length_column(folded, options, (prompt, answer)),
    )


def numbered_columns(width: int, options: DataSpec) -> Columns:
    """Those that the options name by number, in a table without a header."""
    unnamed = [""] * width
    found = [_named(unnamed, str(each)) for each in (options.prompt_column, options.answer_column)]
    if not all(found):
        raise LengthgenError(f"the columns have the numbers 1 to {width}", CHOOSE)
    (prompt,), (answer,) = found
    _require_different(prompt, answer)
    split, length = (each(unnamed, options, ()) for each in (_split_column, _length_column))
    return Columns(unnamed, prompt, answer, labelled=False, split=split, length=length)


def are_numbered(options: DataSpec) -> bool:
    return all((each or "").isdecimal() for each in (options.prompt_column, options.answer_column))


def listed_names(names: Sequence[str]) -> str:
    return listing(f"`{shorten(name.strip(), 30)}`" for name in names if name.strip())


def _split_column(names: Sequence[str], options: DataSpec, used: Collection[int]) -> int | None:
    found = [] if options.split_column == "none" else _named(names, options.split_column or "split")
    return next((each for each in found if each not in used), None)


def _length_column(names: Sequence[str], options: DataSpec, used: Collection[int]) -> int | None:
    if options.length_of is None:
        return next((n for n, name in enumerate(names) if name in _LENGTHS and n not in used), None)
    found = [] if options.length_of in COUNTED else _named(names, options.length_of)
    return found[0] if found else None


def _named(names: Sequence[str], given: str) -> list[int]:
    found = [n for n, name in enumerate(names) if name == given.strip().casefold()]
    return found or [n for n in range(len(names)) if str(n + 1) == given]


def _matches(names: Sequence[str], known: Sequence[str]) -> list[int]:
    """The first known name is our own, and goes before the others."""
    found = [n for n, name in enumerate(names) if name in known or name.removesuffix("s") in known]
    return [n for n in found if names[n] == known[0]] or found


def _words(name: str) -> set[str]:
    words = re.findall(r"[^\W\d_]+", name)
    return {*words, *(word.removesuffix("s") for word in words)}


def _is_content(name: str) -> bool:
    return bool(words := _words(name)) and words.isdisjoint(_METADATA)


def _is_vague(prompt: str, answer: str) -> bool:
    """`source` may say where an example came from, and `sequence` may number it."""
    if _words(prompt) & {"source", "src"}:
        return not _words(answer) & {"target", "tgt"}
    return "sequence" in _words(prompt)


def _only(what: str, found: Sequence[int], names: Sequence[str]) -> int:
    if len(found) > 1:
        rivals = enumerated([f"`{shorten(names[each].strip())}`" for each in sorted(found)[:5]])
        raise LengthgenError(
            f"{rivals} could each be the {what}",
            f"choose with `--{what}-column NAME`, or call the right one `{what}`; "
            f"the columns are: {listed_names(names)}",
        )
    return found[0]


def _require_different(prompt: int, answer: int) -> None:
    if prompt == answer:
        raise LengthgenError("one column is named as both the prompt and the answer", CHOOSE)


def _counts_up(cells: Sequence[str]) -> bool:
    if len(cells) < 3 or not _WHOLE_NUMBER.fullmatch(cells[0]) or not cells[0].isdecimal():
        return False
    return all(cell == str(number) for number, cell in enumerate(cells, start=int(cells[0])))
