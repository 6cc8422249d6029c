"""A program as an automaton: for all words if its counts saturate, and else for short ones."""

from collections.abc import Sequence
from typing import NamedTuple

from lengthgen.automata.graph import ABSENT
from lengthgen.crasp import Program, parse
from lengthgen.verification.question import Question
from lengthgen.verification.stepper import State, Stepper

_MOST_EDGES = 40_000


class Unrolled(NamedTuple):
    """The empty word, which no task draws, is rejected."""

    table: list[list[int]]
    accepting: list[bool]
    exact_up_to: int | None
    """Longer words may take an absent edge. None if there is none."""


def unrolled(program: Program, letters: Sequence[str]) -> Unrolled:
    stepper = Stepper(Question(program, parse("Out = false"), "subset", letters))
    places: list[tuple[bool, State | None]] = [(False, stepper.start)]
    numbers, depths, table = {places[0]: 0}, [0], list[list[int]]()
    for (_, state), depth in zip(places, depths, strict=False):
        if len(table) * len(letters) > _MOST_EDGES:
            table += [[ABSENT] * len(letters)] * (len(places) - len(table))
            return Unrolled(table, [accepts for accepts, _ in places], depth)
        table.append([])
        for letter in range(len(letters)):
            place = (False, None) if state is None else stepper.step(state, letter)
            if place not in numbers:
                numbers[place] = len(places)
                places.append(place)
                depths.append(depth + 1)
            table[-1].append(numbers[place])
    return Unrolled(table, [accepts for accepts, _ in places], None)
