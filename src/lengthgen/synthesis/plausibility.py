"""Signs that a program fits by luck, priced in symbols.

Among the programs that a local search finds, the very smallest is often a wrong one that no example
happens to refute. These surcharges play no part in what is proved minimal.
"""

import math
from functools import lru_cache

import numpy as np

from lengthgen.crasp import operators as op
from lengthgen.synthesis.linear import Linear
from lengthgen.synthesis.pool import Evaluator
from lengthgen.synthesis.sample import Sample
from lengthgen.synthesis.trees import Tree, boolean_parts

_SYMBOLS_FOR_A_COINCIDENCE = 4
_SYMBOLS_FOR_A_DOUBLING = 2
_RANDOM_WORDS_FOR_EACH = 3
_TESTS_REMEMBERED = 10_000


class Plausibility:
    def __init__(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        self._evaluator = evaluator
        self._is_coincidence = lru_cache(_TESTS_REMEMBERED)(self._rests_on_zeros)
        alphabet, words = evaluator.sample.alphabet, evaluator.sample.words * _RANDOM_WORDS_FOR_EACH
        drawn = (tuple(rng.integers(len(alphabet), size=len(word)).tolist()) for word in words)
        self._random = Sample(alphabet, dict.fromkeys(drawn, False))

    def surcharge(self, tree: Tree) -> float:
        return self.coincidences(tree) + self._breadth(tree)

    def coincidences(self, tree: Tree) -> int:
        found = sum(self._is_coincidence(part) for _, part in boolean_parts(tree))
        return _SYMBOLS_FOR_A_COINCIDENCE * found

    def _rests_on_zeros(self, test: Tree) -> bool:
        """Whether it sets against others a count that is 0 on all words of one label.

        `#Low = #High` is a symbol shorter than `#(Low | High) = 0`, and fits as well unless some
        example happens to have as many of both. But no example suggests that they can cancel.
        """
        if not isinstance(test.operator, op.Compare) or len(terms := Linear.of(test).terms) < 2:
            return False
        labels, counts = self._evaluator.sample.labels, map(self._evaluator.at_ends, terms)
        return any(not each[side].any() for each in counts for side in (labels, ~labels))

    def _breadth(self, tree: Tree) -> float:
        """Grows with the random words that get the rarer answer.

        If two programs fit and one accepts many more words, the examples would hardly all lie in
        the narrower language unless that were the true one. Near an even split this is flat.
        """
        accepted = int(self._random.evaluate(tree)[self._random.ends].sum())
        rarer = min(accepted, len(self._random.words) - accepted)
        return _SYMBOLS_FOR_A_DOUBLING * math.log2(1 + rarer)
