"""Labelled words laid end to end, so that one NumPy call evaluates an operator on all of them."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from lengthgen.core.vocabulary import FOREIGN, Bools, Ints, Vocabulary
from lengthgen.crasp import operators as op
from lengthgen.crasp.interpreter import Values
from lengthgen.synthesis.trees import Tree

Letters: TypeAlias = tuple[int, ...]
"""A word, as the numbers of its letters."""
Labelled: TypeAlias = dict[Letters, bool]
CountType: TypeAlias = type[np.signedinteger[Any]]


class Sample:
    """Values have one column for each prefix, and any number of axes before that."""

    def __init__(
        self, alphabet: Vocabulary, labelled: Mapping[Letters, bool], counts: CountType = np.int64
    ) -> None:
        self.alphabet = alphabet
        self.words = sorted(labelled, key=lambda word: (len(word), word))
        self.labels: Bools = np.array([labelled[word] for word in self.words], bool)
        self.counts = counts

        # A word that begins another needs no columns of its own.
        rows: list[Letters] = []
        row_of = {}
        for word in sorted(labelled, reverse=True):
            if not rows or rows[-1][: len(word)] != word:
                rows.append(word)
            row_of[word] = len(rows) - 1
        rows = rows or [()]
        widths = np.array([len(row) + 1 for row in rows])
        starts = widths.cumsum() - widths
        self._letters = np.fromiter(chain.from_iterable((FOREIGN, *row) for row in rows), np.int16)
        self._start = starts.repeat(widths)
        self._column = np.arange(len(self._letters))
        self.ends: Ints = np.array([starts[row_of[w]] + len(w) for w in self.words], np.int64)
        """The column of each word."""

    @property
    def columns(self) -> int:
        return len(self._column)

    def evaluate(self, tree: Tree, known: dict[Tree, Values] | None = None) -> Values:
        """The tree at every prefix. `known` remembers its parts from one call to the next."""
        known = {} if known is None else known
        if tree not in known:
            operands = [self.evaluate(each, known) for each in tree.operands]
            known[tree] = self.apply(tree.operator, operands)
        return known[tree]

    def mistakes(self, tree: Tree, most: int | None = None) -> Labelled:
        """The words that the tree gets wrong, with their right labels, the shortest first."""
        wrong = np.flatnonzero(self.evaluate(tree)[self.ends] != self.labels)[:most]
        return {self.words[each]: bool(self.labels[each]) for each in wrong}

    def apply(self, operator: op.Operator, operands: Sequence[Values]) -> Values:
        match operator:
            case op.Letter(token):
                return np.equal(self._letters, self.alphabet[token])
            case op.Truth(holds):
                return np.full(self.columns, holds)
            case op.Periodic(modulus, remainder):
                return np.asarray((self._column - self._start - 1) % modulus == remainder)
            case op.Constant(value):
                return np.full(self.columns, value, self.counts)
            case op.Count():
                # The total may overflow from word to word: differences within one stay right.
                total = operands[0].cumsum(axis=-1, dtype=self.counts)
                return np.asarray(total - total.take(self._start, axis=-1))
            case op.Window(near, far):
                total = operands[0].cumsum(axis=-1, dtype=self.counts)
                last, before = (np.maximum(self._column - n, self._start) for n in (near, far + 1))
                return np.asarray(total.take(last, axis=-1) - total.take(before, axis=-1))
        return pointwise(operator, operands)


def pointwise(operator: op.Operator, operands: Sequence[Values]) -> Values:
    """An operator that looks at its operands here, and at nothing else."""
    match operator:
        case op.Compare(relation):
            return np.asarray(op.RELATIONS[relation](*operands))
        case op.And():
            return reduce(np.logical_and, operands)
        case op.Or():
            return reduce(np.logical_or, operands)
        case op.Not():
            return ~operands[0]
        case op.Sum(weights):
            terms = zip(weights, operands, strict=True)
            return reduce(np.add, (each if w == 1 else w * each for w, each in terms))
        case op.Choose():
            return np.where(operands[0], operands[1], operands[2])
        case op.Extreme(which):
            return reduce(np.minimum if which == "min" else np.maximum, operands)
    raise AssertionError(operator)
