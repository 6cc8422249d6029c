"""A compiled model's accuracy on a task."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lengthgen.compiler.compiled import Compiled
from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.evaluation.agreement import disagreements, prefixes_and_targets
from lengthgen.evaluation.compiled import tokens_of
from lengthgen.evaluation.runs import examples_to_test
from lengthgen.results.records import Score
from lengthgen.task.base import Task, token_codes
from lengthgen.task.layout import UNSCORED, Examples
from lengthgen.task.lengths import bins_for, planned_lengths
from lengthgen.task.resolve import with_inputs
from lengthgen.verdicts.verdict import verdict_for

_DEFAULT_EXAMPLES = 500


class Marks(NamedTuple):
    """For each place of each example."""

    wrong: Bools
    targets: Ints
    found: Ints


def require_scorable(compiled: Compiled) -> None:
    if compiled.interface.kind == "count":
        raise LengthgenError("this model gives a count, which is the answer to no task")


def score_compiled(
    compiled: Compiled,
    task: Task,
    inputs: str | None,
    bins: Sequence[range] | None,
    examples: int | None,
) -> list[Score]:
    require_scorable(compiled)
    tested, examples = with_inputs(task, inputs), examples or _DEFAULT_EXAMPLES
    config = compiled.config
    pe = "learned" if config.pe != "none" or config.log_scaling else "none"
    prediction = verdict_for(task, pe).prediction

    scores = []
    for lengths in bins_for(task, *planned_lengths(task, None, None)) if bins is None else bins:
        tested.require_testable(lengths)
        rng = generator(Stream.TEST, 0, lengths.start, lengths.stop)
        tallies = np.zeros(4, np.int64)
        for length, drawn in examples_to_test(tested, lengths, examples, rng):
            with located(f"length {length}"):
                wrong, targets, _ = marked(compiled, tested, drawn)
            tallies += [
                wrong.any(axis=1).sum(),
                len(wrong),
                wrong.sum(),
                (targets != UNSCORED).sum(),
            ]
        scores.append(
            Score(
                task=tested.name,
                pe=pe,
                seed=0,
                length_min=lengths.start,
                length_max=lengths[-1],
                examples=int(tallies[1]),
                exact_match=1 - tallies[0] / tallies[1],
                token_accuracy=1 - tallies[2] / tallies[3],
                prediction=prediction,
            )
        )
    return scores


def marked(compiled: Compiled, task: Task, examples: Examples) -> Marks:
    if compiled.interface.kind == "rasp-l":
        (words, targets), codes = task.layout.batch(examples, task.vocabulary), token_codes(task)
        found = _answers(compiled, words, targets, list(map(str, codes)))[:, 1:, 0]
        return Marks((found != codes[targets]) & (targets != UNSCORED), targets, found)
    words, targets = prefixes_and_targets(task, examples)
    found = _answers(compiled, words, targets[:, 1:], task.vocabulary.tokens)
    predicted = compiled.config.outputs if compiled.interface.kind == "next-token" else ()
    return Marks(disagreements(task, predicted, found, targets), targets, found)


def _answers(compiled: Compiled, words: Ints, targets: Ints, names: Sequence[str]) -> Ints:
    """Past its last target a row is padding, which the model need not be able to read."""
    matters = np.logical_or.accumulate(targets[:, ::-1] != UNSCORED, axis=1)[:, ::-1]
    used = np.unique(words[matters])
    numbers = np.zeros(len(names), np.int64)
    numbers[used] = compiled.encode(tokens_of(compiled, [names[each] for each in used]))
    return compiled.answers(numbers[words])
