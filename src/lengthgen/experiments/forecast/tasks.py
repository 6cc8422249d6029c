"""Regular languages and C-RASP programs, drawn at random."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from lengthgen.automata.dfa import Dfa
from lengthgen.core.errors import LengthgenError
from lengthgen.crasp import parse
from lengthgen.crasp.interpreter import accepts
from lengthgen.results.records import FURTHEST, Prediction
from lengthgen.task.base import Task
from lengthgen.task.lengths import bins_for
from lengthgen.task.patterns import patterned
from lengthgen.task.resolve import resolve
from lengthgen.verdicts.verdict import verdict_for

_STATES = range(3, 13)
_REGEX_SIZES = range(4, 15)
_LETTERS = "abc"
_RARER_LABEL_AT_LEAST = 0.05
_WORDS_TRIED = 400


def regular_languages(count: int, pe: str, rng: np.random.Generator) -> list[Task]:
    """Half are predicted to generalize and half to fail, and no two have one DFA."""
    wanted: dict[Prediction, int] = {"generalizes": -(-count // 2), "fails": count // 2}
    found: dict[Prediction, list[Task]] = {prediction: [] for prediction in wanted}
    for task in _distinct_languages(rng):
        prediction = verdict_for(task, pe).prediction
        if prediction in wanted and len(found[prediction]) < wanted[prediction]:
            found[prediction].append(task)
        if sum(map(len, found.values())) == count:
            break
    return [task for tasks in found.values() for task in tasks]


def _distinct_languages(rng: np.random.Generator) -> Iterator[Task]:
    seen = set()
    while True:
        letters = _LETTERS[: rng.integers(2, len(_LETTERS) + 1)]
        with suppress(LengthgenError):  # as where it has no long members
            task = resolve(None, regex=_regex(int(rng.choice(_REGEX_SIZES)), letters, rng))
            decision = task.decision()
            assert decision
            dfa = decision.language
            assert isinstance(dfa, Dfa)
            key = dfa.transitions.shape, dfa.transitions.tobytes(), dfa.accepting.tobytes()
            if len(dfa) in _STATES and key not in seen:
                seen.add(key)
                yield _testable(task)


def _regex(size: int, letters: str, rng: np.random.Generator) -> str:
    """With so many letters. Any part may be repeated, and the larger ones often are."""
    if size == 1:
        text = letters[rng.integers(len(letters))]
        return text + "*" if rng.random() < 0.2 else text
    left = int(rng.integers(1, size))
    parts = _regex(left, letters, rng), _regex(size - left, letters, rng)
    is_union, is_repeated = rng.random(2) < (0.3, 0.25)
    text = ("|" if is_union else "").join(parts)
    if is_repeated:
        return f"({text})*"
    return f"({text})" if is_union else text


def crasp_programs(count: int, rng: np.random.Generator) -> list[Task]:
    """Of depth 1 or 2, without positions, and with both answers common at every length."""
    return list(islice(_distinct_programs(rng), count))


def _distinct_programs(rng: np.random.Generator) -> Iterator[Task]:
    seen: set[str] = set()
    while True:
        text = _program(_LETTERS[: rng.integers(2, len(_LETTERS) + 1)], rng)
        with suppress(LengthgenError):
            program = parse(text, name=f"program_{len(seen)}")
            task = resolve(program)
            lengths = (times * task.train_length for times in (1, FURTHEST))
            words = (patterned(len(task.alphabet), n, _WORDS_TRIED, rng) for n in lengths)
            shares = (accepts(program, each).mean() for each in words)
            if text not in seen and all(min(s, 1 - s) >= _RARER_LABEL_AT_LEAST for s in shares):
                seen.add(text)
                yield _testable(task)


def _program(letters: str, rng: np.random.Generator) -> str:
    def comparison(counted: list[str]) -> str:
        """It counts the last of these."""
        weight, relation = rng.choice(["", "", "2 * "]), rng.choice([">", ">=", "<", "="])
        other = f"#{rng.choice(counted[:-1])}" if rng.random() < 0.75 else rng.integers(4)
        return f"{weight}#{counted[-1]} {relation} {other}"

    def shuffled() -> list[str]:
        return [letters[each] for each in rng.permutation(len(letters))]

    rules, inner = [f"ALPHABET: {' '.join(letters)}"], []
    if rng.random() < 0.6:
        test = f"{rng.choice(list(letters))} & " if rng.random() < 0.5 else ""
        rules.append(f"Inner = {test}{comparison(shuffled())}")
        inner = ["Inner"]
    answer = comparison(shuffled() + inner)
    if rng.random() < 0.5:
        answer += f" {rng.choice(['&', '|'])} {comparison(shuffled())}"
    return "\n".join([*rules, f"Out = {answer}", ""])


def _testable(task: Task) -> Task:
    task.require_bins(bins_for(task, task.train_length, FURTHEST * task.train_length))
    return task
