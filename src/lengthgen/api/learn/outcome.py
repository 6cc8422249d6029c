"""What a search has found, as a record and in words."""

from typing import Any

from lengthgen.crasp import Program
from lengthgen.crasp.analysis import measure
from lengthgen.results.programs import Learned
from lengthgen.synthesis.sample import Letters
from lengthgen.synthesis.search import Search
from lengthgen.synthesis.trees import Tree
from lengthgen.synthesis.writing import program_of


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
