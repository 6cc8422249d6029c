"""Learns a Moore machine from a function's answers (Kearns and Vazirani, 1994).

Words are asked in batches, so a neural network can be the function. Counterexamples are cut as by
Rivest and Schapire (1993).
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain
from typing import TypeAlias

from lengthgen.automata.conformance import conformance_tests
from lengthgen.automata.graph import ABSENT, Letters, Table, follow
from lengthgen.automata.moore import Moore, Output
from lengthgen.core.budget import Budget, OutOfBudgetError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Vocabulary

Oracle: TypeAlias = Callable[[Sequence[Letters]], Sequence[Output | None]]
"""From words of any lengths, the empty one too, to their answers. None marks an invalid word."""

MAX_LEARNED_STATES = 300
LONGEST_TEST = 4_200
WORK_PER_QUERY = 40
"""A query costs this many units of a budget's work, and one more for each letter."""


@dataclass(frozen=True)
class Learned:
    machine: Moore
    tests: int
    """The words of the last round of tests, on all of which the machine was right."""
    longest: int


@dataclass(frozen=True)
class NotLearned:
    closest: Moore | None
    """The last hypothesis, which is known or feared to be wrong."""
    reason: str


def learn_machine(
    oracle: Oracle,
    alphabet: Vocabulary,
    budget: Budget,
    *,
    max_states: int = MAX_LEARNED_STATES,
    longest: int = LONGEST_TEST,
    examples: Sequence[Letters] = (),
    within: Table | None = None,
    on_hypothesis: Callable[[Moore], object] = lambda _: None,
) -> Learned | NotLearned:
    """A machine that gives the oracle's answers on `examples` and on tests of up to this length.

    Only words that `within` has a path for are asked, and the machine lacks every other edge.
    The outcome depends on the oracle alone, unless the budget has a limit on seconds.
    """
    within = within or [[0] * len(alphabet)]
    rng = generator(Stream.CHECK, len(alphabet))
    ask = _Queries(oracle, budget)
    machine = None
    try:
        tree = _Tree(ask, within, max_states)
        failed: Sequence[Letters] = ()
        while True:
            machine = Moore(alphabet, tree.table, tree.outputs)
            on_hypothesis(machine)
            budget.spend(WORK_PER_QUERY * len(tree.table) * len(alphabet))
            passed: set[Letters] = set()
            # The round that refuted the last machine often refutes this one, and is made already.
            for words in chain([examples, failed], conformance_tests(machine, longest, rng)):
                allowed = [word for word in words if follow(within, word) != ABSENT]
                if tree.learn_from(allowed):
                    failed = allowed
                    break
                passed.update(allowed)
            else:
                return Learned(machine, len(passed), max(map(len, passed), default=0))
    except _PastTheCapError:
        return NotLearned(machine, f"it has more than {max_states:,} states")
    except OutOfBudgetError:
        size = f", at {len(machine):,} states" if machine else ""
        return NotLearned(machine, f"the learner ran out of its budget{size}")


class _PastTheCapError(Exception):
    pass


class _Queries:
    """Asks each word once, so the answers are consistent whatever the oracle does."""

    def __init__(self, oracle: Oracle, budget: Budget) -> None:
        self._oracle, self._budget = oracle, budget
        self._known: dict[Letters, Output | None] = {}

    def __call__(self, words: Sequence[Letters]) -> list[Output | None]:
        if new := [word for word in dict.fromkeys(words) if word not in self._known]:
            self._budget.spend(sum(map(len, new)) + WORK_PER_QUERY * len(new))
            self._known.update(zip(new, self._oracle(new), strict=True))
        return [self._known[word] for word in words]


@dataclass(eq=False)
class _Node:
    """A leaf is a state. Any other node sorts words by their answers with its suffix added."""

    suffix: Letters = ()
    children: dict[Output | None, "_Node"] = field(default_factory=dict)
    state: int | None = None
    arrivals: list[tuple[int, int]] = field(default_factory=list)
    """The states and letters that lead to a leaf."""


class _Tree:
    """A discrimination tree for each state of `within`, and the hypothesis that they give."""

    def __init__(self, ask: _Queries, within: Table, max_states: int) -> None:
        self._ask, self._within, self._max_states = ask, within, max_states
        self._roots: dict[int, _Node] = defaultdict(_Node)
        self._words: list[Letters] = []
        self._leaves: list[_Node] = []
        self._unsorted: list[tuple[int, int, _Node]] = []
        self.table: list[list[int]] = []
        self.outputs: list[Output | None] = []
        (output,) = ask([()])
        self._roots[0].children[output] = self._new_state(())
        self._sift()

    def learn_from(self, words: Sequence[Letters]) -> bool:
        """Add states until all these words are answered rightly. Whether any was needed."""
        size = len(self.table)
        # Short counterexamples give short suffixes, which keep all later queries cheap.
        for batch in _by_length(words):
            for word, answer in zip(batch, self._ask(batch), strict=True):
                while self.outputs[follow(self.table, word)] != answer:
                    self._split_by(word)
            if len(self.table) > size:
                return True
        return False

    def _new_state(self, word: Letters) -> _Node:
        state = len(self.table)
        if state >= self._max_states:
            raise _PastTheCapError
        allowed = self._within[follow(self._within, word)]
        self._words.append(word)
        self._leaves.append(_Node(state=state))
        self.table.append([ABSENT] * len(allowed))
        self.outputs += self._ask([word])
        self._unsorted += [
            (state, letter, self._roots[target])
            for letter, target in enumerate(allowed)
            if target != ABSENT
        ]
        return self._leaves[state]

    def _sift(self) -> None:
        """Move every unsorted edge down to a leaf, a level at a time."""
        while self._unsorted:
            edges, self._unsorted = self._unsorted, []
            words = [(*self._words[s], letter, *node.suffix) for s, letter, node in edges]
            for (state, letter, node), answer in zip(edges, self._ask(words), strict=True):
                if answer not in node.children:
                    node.children[answer] = self._new_state((*self._words[state], letter))
                child = node.children[answer]
                if child.state is None:
                    self._unsorted.append((state, letter, child))
                else:
                    self.table[state][letter] = child.state
                    child.arrivals.append((state, letter))

    def _split_by(self, word: Letters) -> None:
        """Find a late place where swapping the prefix for its state's word changes the answer."""
        run = list(accumulate(word, lambda state, letter: self.table[state][letter], initial=0))
        expected = self.outputs[run[-1]]

        def is_as_expected(place: int) -> bool:
            return self._ask([self._words[run[place]] + word[place:]])[0] == expected

        high, stride = len(word), 1
        while (low := max(0, high - stride)) and is_as_expected(low):
            high, stride = low, 2 * stride
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if is_as_expected(middle) else (middle, high)

        state, node = run[high], self._leaves[run[high]]
        stranger = (*self._words[run[low]], word[low])
        node.suffix, node.state = word[high:], None
        old, new = self._ask([self._words[state] + node.suffix, stranger + node.suffix])
        self._leaves[state] = _Node(state=state)
        node.children = {old: self._leaves[state], new: self._new_state(stranger)}
        self._unsorted += [(*edge, node) for edge in node.arrivals]
        self._sift()


def _by_length(words: Iterable[Letters]) -> list[list[Letters]]:
    """Batches whose longest words are up to twice as long as those of the batch before."""
    batches = defaultdict(list)
    for word in sorted(words, key=len):
        batches[len(word).bit_length()].append(word)
    return list(batches.values())
