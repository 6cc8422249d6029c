"""What a search has found, as a record and in words."""

from typing import Any, Literal

from lengthgen.core.settings import Record
from lengthgen.crasp import Program
from lengthgen.crasp.analysis import measure
from lengthgen.synthesis.sample import Letters
from lengthgen.synthesis.search import Search
from lengthgen.synthesis.trees import Tree
from lengthgen.synthesis.writing import program_of


class Learned(Record):
    """What `learn` found. Sizes are those of `check` for C-RASP, and lines for RASP-L."""

    program: str | None
    """Source text, or None if no program was found."""
    minimal: bool
    """Whether it was proved that no smaller program would do."""
    kind: Literal["language", "rasp-l"] = "language"
    size: int | None
    size_at_least: int
    """All smaller sizes were ruled out."""
    exceptions: int = 0
    """Examples that the program fits only by spelling them out."""
    length: int | None = None
    """For a target, the least training length at which the ideal learner identifies it."""
    length_at_least: int | None = None
    rival: str | None = None
    """Another program that fits: all the examples, or a target's words below the length."""
    witness: tuple[str, ...] | None = None
    """A word on which the rival differs."""
    summary: str


def learned_from(program: Program | None, search: Search, does: str, **fields: Any) -> Learned:
    size, at_least = measure(program).size if program else None, search.ladder.size
    assert size is None or size >= at_least
    minimal = size == at_least
    if size is None:
        summary = (
            f"No program that {does} was found in time. It would have size {at_least} at least."
        )
    elif minimal:
        summary = f"This program of size {size} {does}, and no smaller one does."
    else:
        proved = f"Only sizes below {at_least} were" if at_least > 1 else "No smaller size was"
        summary = f"This program of size {size} {does}. {proved} ruled out."
    return Learned(
        program=str(program) if program else None,
        minimal=minimal,
        size=size,
        size_at_least=at_least,
        summary=summary,
        **fields,
    )


def with_rival(
    found: Learned, search: Search, rival: tuple[Tree, Letters] | None, remark: str
) -> Learned:
    changes: dict[str, Any] = {"summary": found.summary + remark}
    if rival:
        changes["rival"] = str(program_of(rival[0], search.alphabet))
        changes["witness"] = search.alphabet.decode(rival[1])
    return found.model_copy(update=changes)
