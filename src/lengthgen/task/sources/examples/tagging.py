"""Telling labels at each position from a written answer of the same length."""

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.task.sources.examples.dataset import Dataset

TAGGING = "tagging"


class FormatNeededError(LengthgenError):
    """The answers could be labels at each position, or written ones."""


def extra_labels(data: Dataset) -> int | None:
    """0 if each token has a label, 1 if the empty prefix has one too, and None if neither."""
    extra = np.unique(data.answers.sizes - data.prompts.sizes).tolist()
    return extra[0] if data.kind == "sequences" and extra in ([0], [1]) else None


def usual_format(data: Dataset) -> str | None:
    """Of answers that have a token for each position. None if they could be either."""
    if data.tagged is False or _is_copying(data):
        return "plain"
    if data.tagged:
        return TAGGING
    has_shared_prefixes, clash = _prefixes(data)
    return None if has_shared_prefixes and not clash else "plain"


def format_needed(name: str) -> FormatNeededError:
    return FormatNeededError(
        f"each answer in {name} has a token for each position of its prompt, and follows from the "
        "prompt up to there, so it could be labels or a written answer",
        f"write `{name}:{TAGGING}` for a label at each position, or `{name}:plain` for an answer "
        "that the model writes after the prompt",
    )


def require_causal(name: str, data: Dataset) -> None:
    if clash := _prefixes(data)[1]:
        size, *rows = clash
        one, other = (f"`{data.prompts.spell(row)}`{data.at(row)}" for row in rows)
        raise LengthgenError(
            f"{one} and {other} agree up to position {size}, but their labels there differ",
            f"in the format `{TAGGING}` a model sees no later token; write `{name}:plain` for an "
            "answer that it writes after the prompt",
        )


def _is_copying(data: Dataset) -> bool:
    same_tokens = data.prompts.vocabulary.tokens == data.answers.vocabulary.tokens
    return same_tokens and np.array_equal(data.prompts.numbers, data.answers.numbers)


def _prefixes(data: Dataset) -> tuple[bool, tuple[int, int, int] | None]:
    """Whether any prompts share a prefix; and a prefix's size and two rows that label it unlike."""
    prompts, answers, extra = data.prompts, data.answers, extra_labels(data) or 0
    rows, prefixes = np.arange(len(data)), np.zeros(len(data), np.int64)
    size, are_shared = 0, False
    while len(rows):
        _, firsts, prefixes, counts = np.unique(
            prefixes, return_index=True, return_inverse=True, return_counts=True
        )
        if size + extra:
            labels = answers.numbers[answers.starts[rows] + size + extra - 1]
            if len(unlike := np.flatnonzero(labels != labels[firsts[prefixes]])):
                return True, (size, int(rows[firsts[prefixes[unlike[0]]]]), int(rows[unlike[0]]))
        are_shared |= size > 0 and len(firsts) < len(rows)
        going_on = (counts[prefixes] > 1) & (prompts.sizes[rows] > size)
        rows = rows[going_on]
        tokens = prompts.numbers[prompts.starts[rows] + size]
        prefixes, size = prefixes[going_on] * len(prompts.vocabulary) + tokens, size + 1
    return are_shared, None
