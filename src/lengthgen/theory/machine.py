"""The automaton whose state a program has to follow, for one way of reading the answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from lengthgen.automata.dfa import Labelling
from lengthgen.automata.graph import ABSENT, Letters, Table, minimize

Answers: TypeAlias = tuple[str | None, ...]


@dataclass(frozen=True)
class Machine:
    """At an end marker a state owes one answer. At the last letter it owes one for each letter
    that may come next, and None for a letter that never does."""

    table: Table
    answers: Sequence[Answers]
    reads_last_letter: bool

    @classmethod
    def of(cls, labelling: Labelling, *, reads_last_letter: bool) -> "Machine":
        answers: list[Answers]
        if reads_last_letter:
            answers = [
                tuple(None if target == ABSENT else labelling.labels[target] for target in row)
                for row in labelling.table
            ]
        else:
            answers = [(label,) for label in labelling.labels]
        return cls(labelling.table, answers, reads_last_letter).minimal()

    def minimal(self) -> "Machine":
        table, kept = minimize(self.table, self.answers)
        return Machine(table, [self.answers[state] for state in kept], self.reads_last_letter)

    def separating_suffix(
        self, first: int, second: int, hopeless: set[tuple[int, int]]
    ) -> Letters | None:
        """A shortest word that can follow both states and gets different answers.

        `hopeless` collects the pairs found to have none, so that many calls cost as much as one.
        """
        suffixes: dict[tuple[int, int], Letters] = {(first, second): ()}
        queue = [(first, second)]
        for left, right in queue:
            suffix = suffixes[left, right]
            for letter, both in enumerate(
                zip(self.answers[left], self.answers[right], strict=True)
            ):
                if None not in both and both[0] != both[1]:
                    return (*suffix, letter) if self.reads_last_letter else suffix
            for letter, pair in enumerate(zip(self.table[left], self.table[right], strict=True)):
                worth_trying = ABSENT not in pair and pair[0] != pair[1] and pair not in hopeless
                if worth_trying and pair not in suffixes:
                    suffixes[pair] = (*suffix, letter)
                    queue.append(pair)
        hopeless.update(queue)
        return None

    def merged(self, groups: Iterable[Sequence[int]]) -> "Machine | None":
        """The machine with each group made one state, unless that would change an answer."""
        leader = list(range(len(self.table)))
        table = [list(row) for row in self.table]
        answers = [list(row) for row in self.answers]

        def find(state: int) -> int:
            while leader[state] != state:
                leader[state] = leader[leader[state]]
                state = leader[state]
            return state

        pending = [(group[0], other) for group in groups for other in group[1:]]
        while pending:
            kept, dropped = sorted(map(find, pending.pop()))
            if kept == dropped:
                continue
            leader[dropped] = kept
            for index, answer in enumerate(answers[dropped]):
                if answers[kept][index] is None:
                    answers[kept][index] = answer
                elif answer not in (None, answers[kept][index]):
                    return None
            for letter, target in enumerate(table[dropped]):
                if table[kept][letter] == ABSENT:
                    table[kept][letter] = target
                elif target != ABSENT:
                    pending.append((table[kept][letter], target))
        renamed = [[t if t == ABSENT else find(t) for t in row] for row in table]
        return Machine(renamed, [tuple(row) for row in answers], self.reads_last_letter).minimal()
