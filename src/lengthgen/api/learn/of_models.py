"""What a trained model has learned, and whether that is its task."""

import os
from collections.abc import Sequence
from itertools import chain

import numpy as np

from lengthgen.automata.graph import Letters
from lengthgen.automata.moore import Moore, Output
from lengthgen.core.budget import Budget
from lengthgen.core.errors import LengthgenError
from lengthgen.core.wording import counted, percent, shorten
from lengthgen.crasp import operators as op
from lengthgen.crasp.analysis import measure
from lengthgen.evaluation.answers import Answers
from lengthgen.evaluation.load import Request, load
from lengthgen.evaluation.predictor import Predictor
from lengthgen.results.programs import Learned, Sameness
from lengthgen.synthesis.extraction import (
    Classifier,
    fitted_machine,
    fitted_program,
    shortest_difference,
)
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.teachers import MAX_WITNESS, Target
from lengthgen.synthesis.trees import TRUE, Tree, joined, tree_of
from lengthgen.synthesis.writing import program_of
from lengthgen.task.automaton import answer_to, automaton_of
from lengthgen.task.base import Task
from lengthgen.task.resolve import TaskLike
from lengthgen.task.sources.finite_machine import FiniteMachine
from lengthgen.verdicts.model_class import model_class
from lengthgen.verification import compare, length_of, spell_out

_WORDS_FITTED, _WORDS_HELD_OUT = 3_000, 2_000
_HEAD_START = 0.002
"""Of faithfulness, for a program: a machine of many states imitates a counter on short words."""


def from_model(
    directory: str | os.PathLike[str],
    task: TaskLike | None,
    rng: np.random.Generator,
    timeout: float,
) -> Learned:
    predictor = load(Request(directory, task, None, {}))
    if (run := predictor.run_settings) is None:
        raise LengthgenError(f"{directory} was compiled, so its program is known")
    asked, ask = predictor.task, Answers(predictor, run.test_length)
    with predictor.computing():
        words = _drawn(asked, range(1, run.train_length + 1), _WORDS_FITTED, rng)
        answers = {word: each for word, each in zip(words, ask(words), strict=True) if each}
        budget, positions = Budget(timeout), model_class(run.pe).positions != "no positions"
        machine = fitted_machine(ask, asked.alphabet, words, run.train_length, budget.share(0.3))
        grammar = Grammar(asked.alphabet.tokens, positions)
        program = fitted_program(answers, grammar, _yes(asked, words), rng, budget.share(0.8))

        held_out = _drawn(asked, range(1, run.test_length + 1), _WORDS_HELD_OUT, rng)
        held_out = [word for word in held_out if word not in answers] or held_out
        wanted = ask(held_out)
        by_program = _share(program.answers(held_out), wanted) if program else -1
        by_machine = _share(list(map(machine, held_out)), wanted) if machine else -1
        if program and by_program + _HEAD_START >= by_machine:
            found, share = _as_program(program, asked, budget), by_program
        elif machine:
            found, share = _as_machine(machine, asked), by_machine
        else:
            raise LengthgenError("no machine was fitted in time", "raise `--timeout`")
        faithful = (
            f"It gives the model's answer on {percent(share)} of {len(held_out):,} other inputs, "
            f"of up to length {run.test_length}."
        )
        return _replayed(found, predictor, ask, faithful).model_copy(update={"faithfulness": share})


def _drawn(task: Task, lengths: range, count: int, rng: np.random.Generator) -> list[Letters]:
    """From each distribution that the task has."""
    kinds = [task, *(task.with_inputs(name) for name in task.stress_tests)]
    parts = chain(*(each.any_examples(lengths, count // len(kinds), rng) for each in kinds))
    return list(dict.fromkeys(tuple(row) for _, drawn in parts for row in drawn.prompts.tolist()))


def _share(ours: Sequence[Output | None], wanted: Sequence[Output | None]) -> float:
    return sum(a == b for a, b in zip(ours, wanted, strict=True)) / len(wanted)


def _yes(task: Task, words: Sequence[Letters]) -> Output | None:
    """The task's answer to the members of its language, if it has one."""
    if (decision := task.decision()) is None:
        return None
    target = Target(task.alphabet, decision.language)
    members = (word for word in words if target.accepts(np.array([word]))[0])
    return next((answer_to(task, word) for word in members), None)


def _as_program(fit: Classifier, task: Task, budget: Budget) -> Learned:
    """It may be only the nearest to the model's answers, and smaller than any that fits."""
    program, at_least = program_of(fit.tree, task.alphabet), fit.search.ladder.size
    size = measure(program).size
    verdict, witness = _compared(fit.tree, task, budget)
    return Learned(
        program=str(program),
        minimal=size == at_least and fit.search.best is not None,
        size=size,
        size_at_least=at_least,
        against_task=verdict,
        witness=witness,
        summary=f"This program holds where the model answers `{' '.join(fit.yes)}`.",
    )


def _compared(tree: Tree, task: Task, budget: Budget) -> tuple[Sameness, tuple[str, ...] | None]:
    """On the inputs that keep the task's promise."""
    if (decision := task.decision()) is None:
        return "unknown", None
    promise = tree_of(decision.promise) if decision.promise else TRUE
    outcome = compare(
        program_of(joined(op.And(), promise, tree), task.alphabet),
        decision.language,
        seconds=max(1, budget.seconds_left),
        letters=task.alphabet.tokens,
        empty_word=False,
    )
    if outcome.witness and length_of(outcome.witness) <= MAX_WITNESS:
        return outcome.verdict, tuple(spell_out(outcome.witness))
    return outcome.verdict, None


def _as_machine(machine: Moore, task: Task) -> Learned:
    verdict: Sameness = "unknown"
    word = None
    if own := automaton_of(task):
        word = shortest_difference(machine, own.machine)
        verdict = "different" if word else "equivalent" if own.exact_up_to is None else "unknown"
    return Learned(
        program=FiniteMachine.of(machine, task.name).text + "\n",
        minimal=False,
        kind="machine",
        size=len(machine),
        size_at_least=1,
        against_task=verdict,
        witness=word and task.alphabet.decode(word),
        summary=f"This machine of {counted(len(machine), 'state')} follows the model.",
    )


def _replayed(found: Learned, predictor: Predictor, ask: Answers, faithful: str) -> Learned:
    """A word on which the fit differs from the task is a likely error of the model."""
    task, is_error = predictor.task, None
    remark = {
        "equivalent": "It equals the task on all inputs. The model is tied to it by samples only.",
        "different": "It differs from the task",
        "unknown": "It could not be proved equal to the task, or different.",
    }[str(found.against_task)]
    if found.witness:
        word = tuple(task.alphabet.encode(found.witness).tolist())
        remark += f" on `{shorten(task.alphabet.spell(word))}`"
        if (said := ask([word])[0]) is not None:
            is_error = said != answer_to(task, word)
            remark += ", which the model gets " + ("wrong too" if is_error else "right, though")
    summary = f"{found.summary} {faithful} {remark.removesuffix('.')}."
    return found.model_copy(update={"summary": summary, "model_is_wrong": is_error})
