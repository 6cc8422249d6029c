"""How a data set was read, in words, and what casts doubt on its scores."""

from collections.abc import Iterator

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.core.wording import listing, shorten
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.distribution import describe_lengths
from lengthgen.task.sources.examples.dataset import Dataset
from lengthgen.task.sources.examples.parts import Parts
from lengthgen.task.sources.examples.splits import TRAIN, Split
from lengthgen.task.sources.examples.tagging import TAGGING

_COUNTS = {
    "prompt": "counts the prompt's tokens",
    "answer": "counts the answer's tokens",
    "both": "counts the tokens of prompt and answer",
}
_TOKENS_NAMED = 3


def describe(spec: TaskSpec, data: Dataset, parts: Parts) -> str:
    letters, answers = (
        listing(f"`{shorten(token)}`" for token in side.vocabulary.tokens)
        for side in (data.prompts, data.answers)
    )
    sentences = [
        f"{len(data):,} distinct examples (digest {data.digest}) of {_span(data.lengths)}, "
        f"over the tokens {letters}."
    ]
    if spec.format == TAGGING:
        place = ", read at a marker after it" if spec.read_at == "end" else ""
        sentences.append(f"Each token has one of the labels {answers}{place}.")
    elif spec.read_at:
        place = "an end marker" if spec.read_at == "end" else "the last token"
        sentences.append(f"Each has one of the labels {answers}, read at {place}.")
    else:
        sentences.append(f"The model writes each answer, in the tokens {answers}.")
    if data.origin and data.origin.columns:
        sentences.append(f"Prompts and answers are from {data.origin.columns}.")
    if data.repeats:
        sentences.append(f"Repeated rows count once, which leaves out {data.repeats:,}.")
    if data.split:
        sentences += _on_split(data, data.split, parts)
    else:
        if data.length_of != "prompt":
            sentences.append(f"A length {_measure(data)}.")
        sentences.append("A fifth of the examples at training lengths are held out for testing.")
    return " ".join(sentences)


def describe_part(data: Dataset, split: Split, name: str) -> str:
    members = split.part(name)
    text = f"{members.sum():,} examples of {_span(data.lengths[members])}"
    if name == TRAIN:
        return text
    shared = int((members & split.part(TRAIN)).sum())
    return f"{text}, {f'{shared:,}' if shared else 'none'} of them also in training"


def _on_split(data: Dataset, split: Split, parts: Parts) -> Iterator[str]:
    each = (f"`{shorten(name)}` has {describe_part(data, split, name)}" for name in split.roles)
    yield f"The split is the given one: {'; '.join(each)}."
    is_longer = data.lengths[split.tests] > parts.train_length
    if is_longer.all():
        yield f"A length {_measure(data)}, which is what separates training from test."
    elif is_longer.any():
        yield f"A length {_measure(data)}, by which {is_longer.sum():,} tests exceed training."
    else:
        yield f"A length {_measure(data)}, by which no test exceeds training."
    if (parts.in_distribution & ~split.held_out).any():
        yield "Training lengths have too few tests, so that bin is scored on training examples."
    elif (parts.in_distribution & ~split.tests).any():
        yield "The first bin is scored on validation examples."


def _measure(data: Dataset) -> str:
    return _COUNTS.get(data.length_of, f"is the column `{shorten(data.length_of)}`")


def _span(lengths: Ints) -> str:
    return describe_lengths(range(int(lengths.min()), int(lengths.max()) + 1))


def untrained_tokens(data: Dataset, trained: Bools, tested: Bools) -> Iterator[str]:
    """A warning, if some test examples have a token that training lacks on that side."""
    affected, named = np.zeros(len(data), bool), []
    for side in (data.prompts, data.answers):
        lacking = (side.counts(trained) == 0) & (side.counts(tested) > 0)
        affected |= side.rows_with(lacking) & tested
        for token in np.flatnonzero(lacking)[:_TOKENS_NAMED]:
            rows = np.flatnonzero(side.rows_with(np.arange(len(lacking)) == token) & tested)
            first = rows[data.origin.places[rows].argmin()] if data.origin else rows[0]
            named.append(f"`{shorten(side.vocabulary.tokens[token])}`{data.at(int(first))}")
    if count := int(affected.sum()):
        yield (
            f"Of the {tested.sum():,} examples to test on, {count:,} "
            f"{'has' if count == 1 else 'have'} a token that no training example has there, such "
            f"as {', '.join(named[:_TOKENS_NAMED])}. Errors on those need not come from length."
        )
