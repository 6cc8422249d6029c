"""The RASP-L program of fewest lines that fits next-token examples: Zhou et al.'s toy learner."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from lengthgen import raspl
from lengthgen.core.budget import Budget, OutOfBudgetError
from lengthgen.core.vocabulary import Ints
from lengthgen.raspl.engine import evaluate
from lengthgen.raspl.tracing import trace
from lengthgen.synthesis.raspl_lines import next_lines

Context: TypeAlias = tuple[int, ...]

_MARKERS = {"BOS": raspl.BOS, "EOS": raspl.EOS, "SEP": raspl.SEP}
_MOST_TOKENS_AS_CONSTANTS = 4


def shortest_program(following: Mapping[Context, int], budget: Budget) -> tuple[str | None, int]:
    """Python source that defines `program`, if found, and a number of lines that it takes."""
    contexts = sorted(following, key=len)
    padded, ends = _padded(contexts)
    wanted = np.array([following[each] for each in contexts])
    constants = _constants({*wanted.tolist(), *(token for each in contexts for token in each)})
    length, seen = 1, [0]
    with suppress(OutOfBudgetError):
        while True:
            # As for C-RASP, a few examples are enough to rule out nearly all programs.
            x, places = _padded([contexts[each] for each in seen])
            found = _programs({"x": x}, constants, places, wanted[seen], length, budget)
            if (lines := next(found, None)) is None:
                length += 1
                continue
            source = _source(lines)
            wrong = np.flatnonzero(_run(source, padded)[np.arange(len(ends)), ends] != wanted)
            if not len(wrong):
                return source, length
            assert wrong[0] not in seen
            seen.append(int(wrong[0]))
    return None, length


def _padded(contexts: Sequence[Context]) -> tuple[Ints, Ints]:
    ends = np.array([len(each) - 1 for each in contexts])
    longest = ends.max() + 1
    return np.array([[*each, *[0] * (longest - len(each))] for each in contexts]), ends


def _constants(tokens: set[int]) -> dict[str, int]:
    ordinary = sorted(tokens - set(_MARKERS.values()))
    numbers = [0, 1, *(ordinary if len(ordinary) <= _MOST_TOKENS_AS_CONSTANTS else ())]
    return {str(n): n for n in numbers} | {name: n for name, n in _MARKERS.items() if n in tokens}


def _programs(
    sequences: dict[str, Ints],
    constants: Mapping[str, int],
    ends: Ints,
    wanted: Ints,
    length: int,
    budget: Budget,
) -> Iterator[list[str]]:
    if length == 1:
        for lines in next_lines(sequences, constants, np.arange(len(ends)), ends):
            budget.spend()
            yield from (
                [lines.text(n)]
                for n in np.flatnonzero((lines.values == wanted).all(axis=1)).tolist()
            )
        return
    rows, places = np.nonzero(np.arange(ends.max() + 1) <= ends[:, None])
    tried = {each[rows, places].tobytes() for each in sequences.values()}
    name = f"y{len(sequences)}"
    for lines in next_lines(sequences, constants, rows, places):
        budget.spend()
        for number, values in enumerate(lines.values):
            if values.tobytes() not in tried:
                tried.add(values.tobytes())
                new = np.zeros_like(sequences["x"])
                new[rows, places] = values
                rests = _programs(
                    sequences | {name: new}, constants, ends, wanted, length - 1, budget
                )
                yield from ([lines.text(number), *rest] for rest in rests)


def _source(lines: Sequence[str]) -> str:
    body = [f"    y{number} = {line}" for number, line in enumerate(lines[:-1], start=1)]
    heading = ["from lengthgen.raspl import *", "", "", "def program(x):"]
    return "\n".join([*heading, *body, f"    return {lines[-1]}", ""])


def _run(source: str, contexts: Ints) -> Ints:
    """Runs the very text that the user gets. Of the examples, it holds only numbers."""
    names: dict[str, Any] = {}
    exec(source, names)
    graph = trace(names["program"])
    return evaluate(graph, contexts, {graph.output})[graph.output]
