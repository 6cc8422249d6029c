"""Where training data visibly falls short of the RASP-L conjecture's diversity condition."""

from collections import Counter

import numpy as np

from lengthgen.core.seeds import Stream, generator
from lengthgen.core.wording import listing
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED

_TRAINING_EXAMPLES = 4_000
_TEST_EXAMPLES = 400
_LEAST_TEST_EXAMPLES_WITH_A_TOKEN = 8
"""So that a token which is merely rare is not taken for one that training never has."""


def diversity_warnings(task: Task, train_length: int, test_length: int) -> list[str]:
    sizes, trained = _survey(task, range(1, train_length + 1), _TRAINING_EXAMPLES)
    _, tested = _survey(task, range(train_length + 1, test_length + 1), _TEST_EXAMPLES)
    warnings = []
    if len(sizes) == 1:
        warnings.append(
            "All training examples have the same length, so a shorter program that relies on "
            "fixed positions fits them too. Zhou et al. saw no length generalization from that."
        )
    unseen = [
        task.vocabulary.tokens[token]
        for token, examples in sorted(tested.items())
        if token not in trained and examples >= _LEAST_TEST_EXAMPLES_WITH_A_TOKEN
    ]
    if unseen:
        warnings.append(
            f"Some tokens occur only at test lengths: {listing(f'`{each}`' for each in unseen)}. A "
            "model cannot learn what they mean. Let short examples use them too, for instance by "
            "starting index hints at a random place."
        )
    return warnings


def _survey(task: Task, lengths: range, examples: int) -> tuple[set[int], Counter[int]]:
    """The sizes of the examples, and for each token how many examples have it."""
    rng = generator(Stream.CHECK, lengths.start, lengths.stop)
    possible = list(task.mixture(lengths)) if any(map(task.has_length, lengths)) else []
    sizes: set[int] = set()
    having = Counter[int]()
    for length in (chosen := possible[:: -max(1, len(possible) // 50)]):
        rows = np.hstack(task.draw(length, -(-examples // len(chosen)), rng, lengths))
        sizes.update((rows != UNSCORED).sum(axis=1).tolist())
        for row in rows.tolist():
            having.update(set(row) - {UNSCORED})
    return sizes, having
