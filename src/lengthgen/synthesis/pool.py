"""A stock of small formulas, evaluated once, from which the local search takes its parts."""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice, permutations, product

import numpy as np

from lengthgen.core.budget import Budget
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.crasp import operators as op
from lengthgen.crasp.interpreter import Values
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.linear import Linear, Terms
from lengthgen.synthesis.sample import Sample, pointwise
from lengthgen.synthesis.trees import CONNECTIVES, TRUE, Tree, count, joined, negation

_FORMULAS = 3_000
_SUMS_OF_A_KIND = 100
_MODULI = range(2, 7)
_BLOCK = 64
_REMEMBERED_BYTES = 100_000_000


class Evaluator:
    """Packs a formula's values into bits, so that counting it at a word's end is a popcount."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        lengths = np.array([len(word) for word in sample.words])
        self._blocks = np.maximum(1, -(-lengths // _BLOCK))
        self._first = self._blocks.cumsum() - self._blocks
        word = np.arange(len(lengths)).repeat(self._blocks * _BLOCK)
        place = np.arange(len(word)) - self._first[word] * _BLOCK
        self._inside = np.packbits(place < lengths[word]).view(np.uint64)
        self._columns = np.minimum((sample.ends - lengths + 1)[word] + place, sample.columns - 1)
        self._everywhere: dict[Tree, Values] = {}
        self._bits: dict[Tree, Values] = {}
        self._at_ends: dict[Tree, Values] = {}

    def bits(self, formula: Tree) -> Values:
        if (found := self._bits.get(formula)) is None:
            if isinstance(formula.operator, op.And | op.Or):
                join = np.bitwise_and if formula.operator == op.And() else np.bitwise_or
                found = join.reduce([self.bits(each) for each in formula.operands])
            else:
                values = self._evaluate(formula).take(self._columns)
                found = np.packbits(values).view(np.uint64) & self._inside
            _remember(self._bits, formula, found)
        return found

    def at_ends(self, tree: Tree) -> Values:
        if (found := self._at_ends.get(tree)) is None:
            if isinstance(tree.operator, op.Count):
                ones = np.bitwise_count(self.bits(tree.operands[0]))
                found = np.add.reduceat(ones, self._first, dtype=np.int64)
            elif tree.operands and not isinstance(tree.operator, op.Window):
                found = pointwise(tree.operator, [self.at_ends(each) for each in tree.operands])
            else:
                found = self._evaluate(tree)[self.sample.ends]
            _remember(self._at_ends, tree, found)
        return found

    def layers(self, words: Ints) -> Iterator[tuple[int, Ints]]:
        """The first block of each word, then the second of those that have one, and so on.

        The words rise in length, so each layer comes with the first word that reaches it.
        """
        blocks = self._blocks[words]
        for layer in range(blocks[-1]):
            start = int(np.searchsorted(blocks, layer, side="right"))
            yield start, self._first[words[start:]] + layer

    def _evaluate(self, tree: Tree) -> Values:
        if len(self._everywhere) * self.sample.columns * 4 > _REMEMBERED_BYTES:
            self._everywhere.clear()
        return self.sample.evaluate(tree, self._everywhere)


def _remember(memory: dict[Tree, Values], tree: Tree, values: Values) -> None:
    if len(memory) * (values.nbytes + 1_000) > _REMEMBERED_BYTES:
        memory.clear()
    memory[tree] = values


class Pool:
    """Formulas that differ on the sample, the smallest first. Arrays have a column for each."""

    def __init__(self, evaluator: Evaluator, formulas: Iterable[Tree], budget: Budget) -> None:
        distinct: dict[bytes, Tree] = {}
        for formula in sorted(formulas, key=lambda each: each.size):
            budget.spend()
            values = evaluator.bits(formula).tobytes() + evaluator.at_ends(formula)[:1].tobytes()
            distinct.setdefault(values, formula)
            if len(distinct) == _FORMULAS:
                break
        self.formulas = list(distinct.values())
        self.sizes: Ints = np.array([each.size for each in self.formulas])
        self.bits: Values = np.stack([evaluator.bits(each) for each in self.formulas], axis=1)
        self.holds: Bools = np.stack([evaluator.at_ends(each) for each in self.formulas], axis=1)
        counts = [evaluator.at_ends(count(each)).astype(np.int32) for each in self.formulas]
        self.counts: Values = np.stack(counts, axis=1)


def small_formulas(grammar: Grammar, found: Iterable[Tree] = ()) -> Iterator[Tree]:
    """Letters, tests of position, comparisons of letter counts, and each joined with a letter.

    Tests `found` by the search so far are added, which is how it nests counts deeper.
    """
    letters = [Tree(op.Letter(letter)) for letter in grammar.letters]
    tests = [*letters, *found, *_comparisons([count(each) for each in letters])]
    if grammar.positions:
        tests += _positional(letters)
    tests += map(negation, tests[:])
    yield from (TRUE, *tests)
    tests.sort(key=lambda each: each.size)
    few = [*tests[: 2 * _FORMULAS // (3 * len(letters))], *found, *map(negation, found)]
    for test, letter, connective in product(few, letters, CONNECTIVES):
        yield joined(connective, letter, test)
    leads = [Tree(op.Compare(">"), count(x), count(y)) for x, y in permutations(letters[:4], 2)]
    for pair in combinations([*leads, *map(negation, leads)], 2):
        yield from (joined(connective, *pair) for connective in CONNECTIVES)


def _comparisons(counts: list[Tree]) -> Iterator[Tree]:
    def some(sums: Iterable[Terms]) -> Iterator[Terms]:
        return islice(sums, _SUMS_OF_A_KIND)

    singles: list[Terms] = [{each: 1} for each in (count(TRUE), *counts)]
    differences = some({x: 1, y: -1} for x, y in combinations(counts, 2))
    ratios = some({x: n, y: -1} for n in (2, 3) for x, y in permutations(counts, 2))
    triples = some(
        {x: 1, y: 1, z: -1} for x, y in combinations(counts, 2) for z in counts if z not in (x, y)
    )
    for sums, bounds in (
        (singles, range(16)),
        (differences, range(-7, 8)),
        ([*ratios, *triples], range(-3, 4)),
    ):
        for terms, bound, relation in product(sums, bounds, ("=", ">")):
            yield Linear(terms, relation, bound).tree()


def _positional(letters: list[Tree]) -> Iterator[Tree]:
    yield from (Tree(op.Periodic(modulus, n)) for modulus in _MODULI for n in range(modulus))
    for letter, far in product(letters, range(1, 4)):
        for near in range(far + 1):
            window = Tree(op.Window(near, far), letter)
            yield from (Linear({window: 1}, ">", n).tree() for n in range(far - near + 1))
