"""Breadth-first search of the saturating automaton: all short words, and at times all words."""

from collections import deque

from lengthgen.verification.clock import Clock
from lengthgen.verification.outcome import Runs, merged
from lengthgen.verification.question import Question
from lengthgen.verification.stepper import State, Stepper

_MEMORY = 300_000_000
"""Bytes for the states, roughly."""


class AutomatonSearch:
    """Each call of `advance` goes on where the last one stopped."""

    def __init__(self, question: Question) -> None:
        self._letters = question.letters
        self._stepper = Stepper(question)
        start = self._stepper.start
        self._way_to: dict[State, tuple[State, int] | None] = {start: None}
        self._pending = deque([(start, 0)])
        state_bytes = 300 + 40 * len(start) + sum(question.look_backs.values()) // 7
        self._most_states = _MEMORY // state_bytes

    @property
    def states(self) -> int:
        return len(self._way_to)

    @property
    def exhausted(self) -> bool:
        """No word but perhaps the empty one is a witness."""
        return not self._pending

    @property
    def agree_below(self) -> int:
        return self._pending[0][1] + 1

    def advance(self, steps: int, clock: Clock) -> Runs | None:
        """A shortest non-empty witness, if about so many more transitions reach one."""
        step, way_to, pending = self._stepper.step, self._way_to, self._pending
        while pending and steps > 0 and len(way_to) < self._most_states:
            state, length = pending[0]
            for letter in range(len(self._letters)):
                clock.seconds_left()
                holds, following = step(state, letter)
                if holds:
                    return self._word(state, letter)
                if following is not None and following not in way_to:
                    way_to[following] = state, letter
                    pending.append((following, length + 1))
            pending.popleft()
            steps -= len(self._letters)
        return None

    def _word(self, state: State, last: int) -> Runs:
        backwards = [last]
        while way := self._way_to[state]:
            state, letter = way
            backwards.append(letter)
        return merged((self._letters[letter], 1) for letter in reversed(backwards))
