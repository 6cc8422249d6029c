"""Moore and Mealy machines that are written in Python."""

import json
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from lengthgen.automata.graph import ABSENT
from lengthgen.automata.moore import Moore, Output
from lengthgen.automata.readers.json_file import VERSION
from lengthgen.core.errors import LengthgenError
from lengthgen.core.user_code import blaming
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.turing.program import checked_tokens

State = TypeVar("State", bound=Hashable)


@dataclass(frozen=True)
class FiniteMachine:
    """A finite-state machine with outputs, as a task. `text` is its JSON file.

    An output is a token, a list of tokens, or None where no answer is due. Where `step` returns
    None, inputs are promised never to have that letter.

    >>> import lengthgen
    >>> total = lengthgen.FiniteMachine.moore(range(3), 0, lambda s, a: (s + a) % 3, lambda s: s)
    >>> [lengthgen.predict(total, format=each).prediction for each in ("label", "transitions")]
    ['fails', 'generalizes']
    """

    name: str
    text: str

    @classmethod
    def moore(
        cls,
        letters: Iterable[Any],
        start: State,
        step: Callable[[State, Any], State | None],
        output: Callable[[State], object],
        *,
        name: str = "machine",
    ) -> Self:
        """`step(state, letter)` gives the next state, and `output(state)` its output."""
        tokens = list(checked_tokens(letters))
        with blaming(step, "following the machine"):
            machine = Moore.explore(
                Vocabulary(map(str, tokens)),
                start,
                lambda state, number: step(state, tokens[number]),
                lambda state: _as_output(output(state)),
            )
        return cls.of(machine, name)

    @classmethod
    def mealy(
        cls,
        letters: Iterable[Any],
        start: State,
        step: Callable[[State, Any], tuple[State, object] | None],
        *,
        name: str = "machine",
    ) -> Self:
        """`step(state, letter)` gives the next state and an output."""

        def with_output(place: tuple[State, Output | None], letter: Any) -> Any:
            if (found := step(place[0], letter)) is None:
                return None
            if not isinstance(found, tuple) or len(found) != 2:
                raise LengthgenError("`step` must return a state and an output, or None")
            return found[0], _as_output(found[1])

        first: tuple[State, Output | None] = start, None
        return cls.moore(letters, first, with_output, lambda place: place[1], name=name)

    @classmethod
    def of(cls, machine: Moore, name: str, description: str = "") -> Self:
        letters = machine.alphabet.tokens
        document = {
            "version": VERSION,
            "description": description,
            "alphabet": letters,
            "start": "0",
            "transitions": {
                state: {a: str(to) for a, to in zip(letters, row, strict=True) if to != ABSENT}
                for state, row in enumerate(machine.table)
            },
            "outputs": {s: each for s, each in enumerate(machine.outputs) if each is not None},
        }
        return cls(name, json.dumps(document, ensure_ascii=False))


def _as_output(given: object) -> Output | None:
    if given is None:
        return None
    tokens = given if isinstance(given, list | tuple) else [given]
    return tuple(str(int(each) if isinstance(each, bool) else each) for each in tokens)
