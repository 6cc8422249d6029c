"""A machine with a task's answers, where the task's definition gives one."""

from typing import NamedTuple

import numpy as np

from lengthgen.automata.dfa import Dfa
from lengthgen.automata.graph import ABSENT, shortest_words
from lengthgen.automata.moore import Moore, Output, reachable
from lengthgen.crasp import Program, parse
from lengthgen.task.base import Decision, Task
from lengthgen.task.formats.transducer import EachLabel, LastAnswer
from lengthgen.task.layout import Labels
from lengthgen.verification.finite import Unrolled, unrolled


class Automaton(NamedTuple):
    machine: Moore
    """Its output is the answer to the whole word."""
    exact_up_to: int | None = None
    """None for all lengths."""


def automaton_of(task: Task) -> Automaton | None:
    if isinstance(task, LastAnswer):
        return Automaton(task.machine)
    if isinstance(task, EachLabel):
        labels = [None if each is None else (each,) for each in task.labels]
        return Automaton(Moore(task.machine.alphabet, task.machine.table, labels))
    decision = task.decision()
    return decision and _deciding(task, decision)


def _deciding(task: Task, decision: Decision) -> Automaton:
    language = _unrolled(decision.language, task)
    promise = _unrolled(decision.promise or parse("Out = true"), task)

    def step(pair: tuple[int, int], letter: int) -> tuple[int, int] | None:
        targets = language.table[pair[0]][letter], promise.table[pair[1]][letter]
        return None if ABSENT in targets else targets

    table, pairs = reachable(len(task.alphabet), (0, 0), step, most=None)
    classes = [language.accepting[own] if promise.accepting[kept] else None for own, kept in pairs]
    answers: dict[bool | None, Output | None] = {None: None}
    for state, word in shortest_words(table).items():
        if classes[state] not in answers:
            answers[classes[state]] = answer_to(task, word)
    limits = [each.exact_up_to for each in (language, promise) if each.exact_up_to is not None]
    machine = Moore(task.alphabet, table, [answers[each] for each in classes])
    return Automaton(machine, min(limits, default=None))


def answer_to(task: Task, word: tuple[int, ...]) -> Output | None:
    """The written answer or the last label. None if the word is no input."""
    domain = task.domain(len(word))
    if domain is None or (case := domain.cases(np.array([word], np.int64))[0]) is None:
        return None
    return task.vocabulary.decode(case.answer[-1 if isinstance(task.layout, Labels) else 0 :])


def _unrolled(language: Dfa | Program, task: Task) -> Unrolled:
    if isinstance(language, Dfa):
        return Unrolled(language.table, language.accepting.tolist(), None)
    return unrolled(language, task.alphabet.tokens)
