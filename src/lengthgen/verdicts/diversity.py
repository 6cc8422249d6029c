"""Where training data visibly falls short of the RASP-L conjecture's diversity condition."""

import math
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lengthgen.core.seeds import Stream, generator
from lengthgen.core.wording import listing
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED
from lengthgen.task.sources.probing import SamplerFailedError

_TRAINING_EXAMPLES = 4_000
_TEST_EXAMPLES = 400
_LEAST_TEST_EXAMPLES_WITH_A_TOKEN = 8
"""So that a token which is merely rare is not taken for one that training never has."""


class _Survey(NamedTuple):
    prompt_sizes: set[int]
    sizes: set[int]
    tokens: Counter[int]
    """For each token, how many examples have it."""


def diversity_warnings(task: Task, train_length: int, test_length: int) -> list[str]:
    training = _survey(task, range(1, train_length + 1), _TRAINING_EXAMPLES)
    testing = _survey(task, range(train_length + 1, test_length + 1), _TEST_EXAMPLES)
    trained, tested = training.tokens, testing.tokens
    warnings = []
    # Prompts of one size are no fault if it is the answer that grows with the length, as in count.
    grows = len(training.sizes) > 1 and max(testing.sizes, default=math.inf) > max(training.sizes)
    if len(training.prompt_sizes) == 1 and not grows:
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


def _survey(task: Task, lengths: range, examples: int) -> _Survey:
    rng = generator(Stream.CHECK, lengths.start, lengths.stop)
    possible = list(task.mixture(lengths)) if any(map(task.has_length, lengths)) else []
    chosen = possible[:: -max(1, len(possible) // 50)]
    survey = _Survey(set(), set(), Counter())
    for length in chosen:
        with suppress(SamplerFailedError):
            drawn = task.draw(length, -(-examples // len(chosen)), rng, lengths)
            rows = np.hstack(drawn)
            survey.prompt_sizes.update((drawn.prompts != UNSCORED).sum(axis=1).tolist())
            survey.sizes.update((rows != UNSCORED).sum(axis=1).tolist())
            for row in rows.tolist():
                survey.tokens.update(set(row) - {UNSCORED})
    return survey
