"""The theorem's condition: that no line holds the same n tokens in a row twice."""

from collections.abc import Hashable, Iterable, Sequence

from lengthgen.core.errors import require_between
from lengthgen.results.record import Record
from lengthgen.turing.lines import shown

MAX_N = 64


class Repeat(Record):
    """An n-gram that starts at two cells of the line after `step` steps. Cells count from 0."""

    step: int
    ngram: tuple[str, ...]
    cells: tuple[int, int]

    def __str__(self) -> str:
        return (
            f"at step {self.step}, the {len(self.ngram)}-gram `{shown(self.ngram)}` starts at both "
            f"cell {self.cells[0]} and cell {self.cells[1]}"
        )


def first_repeat(lines: Iterable[Sequence[Hashable]], n: int) -> Repeat | None:
    """Where a trace first breaks the condition, if it does. The input is step 0.

    >>> print(first_repeat(["abcd", "abab"], 2))
    at step 1, the 2-gram `a b` starts at both cell 0 and cell 2
    """
    require_between("n", n, 1, MAX_N)
    for step, line in enumerate(lines):
        starts: dict[tuple[Hashable, ...], int] = {}
        for cell in range(len(line) - n + 1):
            ngram = tuple(line[cell : cell + n])
            if (earlier := starts.setdefault(ngram, cell)) != cell:
                return Repeat(step=step, ngram=tuple(map(str, ngram)), cells=(earlier, cell))
    return None
