"""Verdicts on tasks that copy by n-grams, where the theory of `none` and `learned` has none."""

import inspect
from dataclasses import replace

from lengthgen.raspl.tracing import trace
from lengthgen.results.records import HOLDS_AT_LEAST
from lengthgen.task.base import Task
from lengthgen.turing.lines import shown
from lengthgen.verdicts.judge import Evidence, Question
from lengthgen.verdicts.ngram_agreement import Survey, confirm_without_repeats, largest_edit, survey

_NGRAM_SIZES = range(3, 9)
_CONJECTURE = (
    "The program shows what a transformer can express, not what training finds. The verdict "
    "extends the RASP-L conjecture of Zhou et al. (2024) to Hard-ALiBi, whose windowed heads "
    "compute the program's shifts."
)


def assuming_distinct_ngrams(evidence: Evidence, question: Question) -> Evidence:
    """What becomes of an `unknown` once no line repeats an n-gram. Other verdicts stand."""
    if evidence.prediction != "unknown":
        return evidence
    task, model, train_length, test_length, _ = question
    for n in _NGRAM_SIZES:
        if _mostly_clean(found := survey(task, test_length, n)):
            break
    assumed = (
        "No line repeats an n-gram, as in Hou et al. (2025); no program for copying is known "
        f"without that. For n = {found.n} it holds on {len(found.clean)} of {found.examples} "
        f"random examples of length {test_length}."
    )
    evidence = replace(
        evidence,
        assumptions=(assumed,),
        witness=None if _mostly_clean(found) else _first_failure(found),
        warnings=(*evidence.warnings, *_edit_warnings(task, train_length, test_length)),
    )
    return _with_windows(evidence, task, found) if model.has_windows else evidence


def _mostly_clean(found: Survey) -> bool:
    return len(found.clean) >= HOLDS_AT_LEAST * found.examples


def _first_failure(found: Survey) -> str:
    prompt, repeat = found.repeats[0]
    return f"The assumption fails on `{shown(prompt)}`: {repeat}."


def _with_windows(evidence: Evidence, task: Task, found: Survey) -> Evidence:
    if (program := task.ngram_program(found.n)) is None:
        return replace(
            evidence,
            reason="Hou et al. (2025) report that Hard-ALiBi generalizes on formats of this "
            "kind. Their theorem is for a Turing machine's tapes, and no program for these lines "
            "has been checked.",
        )
    graph = trace(program)
    reason = (
        f"A RASP program of {graph.size()} operations and depth {graph.depth()} "
        f"computes it where no line repeats a {found.n}-gram. It matched the task on "
        f"{confirm_without_repeats(graph, task, found)}."
    )
    source = inspect.getsource(inspect.getmodule(program.func) or program.func)
    source += f"\n\n# The program is `{program.func.__name__}`, with n = {found.n}.\n"
    if not _mostly_clean(found):
        reason += " But too many examples do repeat one."
        return replace(evidence, reason=reason, program=source)
    return replace(
        evidence,
        prediction="generalizes",
        basis="raspl",
        reason=reason,
        program=source,
        assumptions=(*evidence.assumptions, _CONJECTURE),
    )


def _edit_warnings(task: Task, train_length: int, test_length: int) -> list[str]:
    """Only a step function can change a line without bound."""
    if task.spec.kind != "python":
        return []
    short, long = (largest_edit(task, length) for length in (train_length, test_length))
    # Halfway between no growth and growth with the length, and two tokens for chance.
    if long <= 2 + short * (1 + test_length / train_length) / 2:
        return []
    return [
        f"A step changes up to {short} tokens of a line at length {train_length}, and {long} at "
        f"length {test_length}. In a Turing Program the edit is bounded: take smaller steps."
    ]
