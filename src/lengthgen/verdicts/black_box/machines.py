"""From a machine that a function was seen to follow, on all its inputs or on some, to a verdict."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lengthgen.automata import layouts
from lengthgen.automata.dfa import Labelling
from lengthgen.automata.graph import Letters
from lengthgen.automata.learner import Learned
from lengthgen.automata.moore import Moore
from lengthgen.core.wording import counted
from lengthgen.task.black_box.function import Function
from lengthgen.task.black_box.machine import oracle_of
from lengthgen.task.layout import Continuation, Labels
from lengthgen.theory.membership import Inside, Outside
from lengthgen.theory.witness import Witness
from lengthgen.verdicts.agreement import Mismatch, quick_compare
from lengthgen.verdicts.crasp_agreement import wrong_rows
from lengthgen.verdicts.judge import Evidence, Question
from lengthgen.verdicts.regular import decided, evidence_from

_REPEATS = (1, 2, 40)
_LOOPS_REPEATED = 6
BY_ITS_DRAWS = (
    "The task has no `valid`, so its inputs are taken to be the words that its function answers, "
    "but for what its sampler was seen to avoid."
)


def labelling_of(function: Function, machine: Moore) -> Labelling:
    """What a model has to compute."""
    layout = function.task.layout
    if layout == Continuation(separator=True):
        return layouts.answered(machine, whole=function.has_bounded_answers)
    if not isinstance(layout, Labels):  # nothing marks the prompt's end
        starts = [output and output[:1] for output in machine.outputs]
        return layouts.labelled(Moore(machine.alphabet, machine.table, starts))
    found, outputs = layouts.labelled(machine), function.task.program_outputs()
    return replace(found, outputs={k: v for k, v in outputs.items() if v & set(found.labels)})


def refutation(
    function: Function, learned: Learned, question: Question, where: str = ""
) -> Evidence | None:
    """A no. It holds for the whole task even if the machine is only that of some inputs."""
    draws = function.draws
    for machine in (draws.at_least(learned.machine), draws.at_most(learned.machine)):
        labelling = labelling_of(function, machine)
        outcome = decided(labelling, question) if labelling.outputs else None
        if isinstance(outcome, Outside):
            words = list(_prompts_of(outcome.witness, labelling, len(function.alphabet)))
            pairs = zip(words, oracle_of(function)(words), strict=True)
            is_replayed = all(machine(word) in (None, answer) for word, answer in pairs)
            if is_replayed and not any(map(draws.avoids, words)):
                evidence = evidence_from(outcome, labelling, question)
                return with_tests(evidence, function, learned, where)
        if not draws.binding:
            break
    return None


def affirmation(function: Function, learned: Learned, question: Question) -> Evidence | None:
    task = function.task
    if not function.has_bounded_answers or task.layout == Continuation(separator=False):
        return None
    for machine in (learned.machine, function.draws.at_most(learned.machine)):
        labelling = labelling_of(function, machine)
        if isinstance(outcome := decided(labelling, question), Inside):
            check = partial(wrong_rows, outcome.program, task)
            if not isinstance(quick_compare(check, task, question.train_length), Mismatch):
                return with_tests(evidence_from(outcome, labelling, question), function, learned)
    return None


def with_tests(
    evidence: Evidence, function: Function, learned: Learned, where: str = ""
) -> Evidence:
    what = "the task" if function.has_bounded_answers else "the answer's first token"
    tested = (
        f"Tested, not proved: {where}{what} follows a machine of "
        f"{counted(len(learned.machine), 'state')}, learned by calling the function. They agreed "
        f"on {learned.tests:,} words of up to {learned.longest:,} tokens, long runs and near ties "
        "among them."
    )
    return replace(
        evidence,
        reason=f"Proved, of the function's machine: {evidence.reason}",
        assumptions=(tested, *inputs_assumed(function), *evidence.assumptions),
    )


def inputs_assumed(function: Function) -> tuple[str, ...]:
    return (BY_ITS_DRAWS,) if function.draws.binding else ()


def _prompts_of(witness: Witness, labelling: Labelling, letters: int) -> Iterator[Letters]:
    """Its two words, and its loops, with their runs at several lengths. They end before `<sep>`."""
    pumped = (replace(witness, first=loop * _LOOPS_REPEATED, suffix=()) for loop in witness.loops)
    for each in (witness, *pumped):
        for repeats in _REPEATS:
            for word in each.words(len(labelling.alphabet), repeats):
                yield word[: next((n for n, at in enumerate(word) if at >= letters), len(word))]
