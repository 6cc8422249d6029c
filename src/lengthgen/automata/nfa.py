"""Nondeterministic automata, and the subset construction, which has to stop at a size limit."""

from collections.abc import Collection, Sequence

from lengthgen.automata.dfa import MAX_STATES
from lengthgen.core.errors import LengthgenError

MAX_NFA_STATES = 20 * MAX_STATES
_MAX_SUBSET_WORK = 3_000_000


class Nfa:
    """States and letters are numbers. `remedy` is the advice for an automaton past the limits."""

    def __init__(self, letters: int, remedy: str) -> None:
        self.free_moves: list[list[int]] = []
        self.letter_moves: list[list[tuple[int, int]]] = []
        """For each state, pairs of a letter and a target."""
        self._letters, self._remedy = letters, remedy
        self._work = 0

    def new_state(self) -> int:
        if len(self.free_moves) >= MAX_NFA_STATES:
            raise self._too_many_states()
        self.free_moves.append([])
        self.letter_moves.append([])
        return len(self.free_moves) - 1

    def determinize(
        self, starts: Sequence[int], accepting: Collection[int]
    ) -> tuple[list[list[int]], list[bool]]:
        """A complete transition table that starts in state 0, and which of its states accept."""
        final = frozenset(accepting)
        subsets = [self._closure(starts, final)]
        numbers = {subsets[0]: 0}
        table = []
        for subset in subsets:
            targets: list[list[int]] = [[] for _ in range(self._letters)]
            for state in subset:
                for letter, target in self.letter_moves[state]:
                    targets[letter].append(target)
            groups = dict.fromkeys(map(tuple, targets))
            closures = {group: self._closure(group, final) for group in groups}
            for closure in closures.values():
                if closure not in numbers:
                    numbers[closure] = len(subsets)
                    subsets.append(closure)
            if len(subsets) - (frozenset() in numbers) > MAX_STATES:
                raise self._too_many_states()
            table.append([numbers[closures[tuple(group)]] for group in targets])
        return table, [not final.isdisjoint(subset) for subset in subsets]

    def _closure(self, states: Sequence[int], final: frozenset[int]) -> frozenset[int]:
        """The states reachable for free that matter: those that read a letter or accept."""
        reached = set(states)
        pending = list(reached)
        self._work += len(states)
        while pending:
            moves = self.free_moves[pending.pop()]
            self._work += len(moves)
            for target in moves:
                if target not in reached:
                    reached.add(target)
                    pending.append(target)
        if self._work > _MAX_SUBSET_WORK:
            raise LengthgenError(
                f"building the DFA passes the limit of {_MAX_SUBSET_WORK:,} steps", self._remedy
            )
        return frozenset(state for state in reached if self.letter_moves[state] or state in final)

    def _too_many_states(self) -> LengthgenError:
        return LengthgenError(
            f"the DFA passes the limit of {MAX_STATES:,} states (counted before minimizing)",
            self._remedy,
        )
