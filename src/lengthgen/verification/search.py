"""What the methods share: the question, the time, and the best that any of them has found."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from lengthgen.core.budget import Budget
from lengthgen.results.programs import Answer, Method, Runs
from lengthgen.verification.outcome import Outcome, length_of
from lengthgen.verification.question import Question, Relation, Side
from lengthgen.verification.replay import answer, refutes

MAX_RUNS = 100_000
_SHARE_FOR_SHORTENING = 0.2
"""Of the time limit: how long to go on, after each new witness, for a shorter one."""


class Search:
    def __init__(
        self,
        sides: tuple[Side, Side],
        relation: Relation,
        letters: Sequence[str],
        budget: Budget,
        *,
        shorten: bool,
    ) -> None:
        self.sides = sides
        self.relation = relation
        self.question = Question(*sides, relation, letters)
        self.budget = budget
        self.shorten = shorten
        self.effort = 1
        """How hard each method should try in its turn. One unit is some tens of ms."""
        self.floor = 1
        """No non-empty witness is shorter."""
        self.interrupt_solver: Callable[[], None] = lambda: None
        """Stops the solver's current query, from another thread."""
        self.searched: dict[str, str] = {}
        self._method: Method = "none"
        self._proved = False
        self._witness: Runs | None = None
        self._answers: tuple[Answer, Answer] | None = None

    @property
    def ceiling(self) -> int | None:
        """The length of the best witness so far. Only shorter ones are still wanted."""
        return None if self._witness is None else length_of(self._witness)

    @property
    def settled(self) -> bool:
        if self.ceiling is None:
            return self._proved
        return self.ceiling <= self.floor or not self.shorten

    def consider(self, word: Runs, method: Method) -> bool:
        """Replay a word, and keep it if it is the best witness yet. Says if it is one at all."""
        left, right = (answer(side, word, self.budget) for side in self.sides)
        if not refutes(self.relation, left, right):
            return False
        assert not word or length_of(word) >= self.floor, "a witness where none can be"
        if self.ceiling is None or length_of(word) < self.ceiling:
            self._witness, self._answers, self._method = word, (left, right), method
            self.budget.end_within(self.budget.seconds * _SHARE_FOR_SHORTENING)
        return True

    def found(self, witness: Runs, method: Method) -> None:
        is_witness = self.consider(witness, method)
        assert is_witness, f"the witness of {method} failed its replay"

    def none_below(self, length: int) -> None:
        assert self.ceiling is None or length <= self.ceiling, "a witness where none can be"
        self.floor = max(self.floor, length)

    def none_left(self, method: Method) -> None:
        """Record a proof that there is no witness, or none under the ceiling if there is one."""
        if self.ceiling is None:
            self._proved, self._method = True, method
        else:
            self.floor = self.ceiling

    def outcome(self) -> Outcome:
        if self._proved:
            return Outcome("equivalent", self._method)
        searched = tuple(self.searched.values())
        if self.ceiling is None:
            return Outcome("unknown", "none", agree_below=self.floor, searched=searched)
        shortest = self.ceiling <= self.floor
        return Outcome(
            "different",
            self._method,
            self._witness,
            self._answers,
            shortest=shortest,
            agree_below=min(self.floor, self.ceiling),
            searched=() if shortest else searched,
        )


Turns: TypeAlias = Iterator[None]
"""A method at work. It yields at the end of each turn, and ends when it has no more to offer."""
Strategy: TypeAlias = Callable[[Search], Turns]
