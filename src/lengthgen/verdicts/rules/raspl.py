"""Claims about RASP-L programs, and what follows by the conjecture of Zhou et al. (2024)."""

import inspect
from dataclasses import replace
from functools import partial

from lengthgen.core.vocabulary import EOS
from lengthgen.core.wording import elided
from lengthgen.raspl.checker import examine
from lengthgen.raspl.graph import Graph
from lengthgen.raspl.tracing import Function, trace
from lengthgen.task import claims
from lengthgen.task.base import Task
from lengthgen.task.layout import Labels
from lengthgen.verdicts.agreement import Mismatch, compare
from lengthgen.verdicts.black_box.analysis import analysed
from lengthgen.verdicts.judge import Evidence, Question, not_covered, rule, unknown
from lengthgen.verdicts.raspl_agreement import generated, wrong_rows

_CONJECTURE = (
    "This rests on the conjecture of Zhou et al. (2024), not on a theorem: that transformers "
    "generalize on tasks with a short RASP-L program, if no shorter one fits the training data."
)


@rule(claims.SolvedInRaspl, lambda model: model.is_transformer)
def solved_in_raspl(claim: claims.SolvedInRaspl, question: Question) -> Evidence:
    model, found = question.model, _with_learned_positions(claim, question)
    if model.has_crasp_theory and question.task.spec.kind == "python" and not found.witness:
        # RASP-L can find a last occurrence, and so accepts tasks that are outside C-RASP.
        called = analysed(question, only_no=model.has_absolute_positions or model.packed)
        if called and called.prediction != "unknown":
            return called
    if model.has_absolute_positions:
        return found
    if model.has_crasp_theory:
        if found.prediction == "unknown":
            return found
        return unknown(f"{found.reason} But RASP-L speaks of `learned` positions only.")
    uncovered = not_covered(model)
    if found.prediction == "unknown":
        return uncovered
    return replace(
        uncovered,
        reason=f"{uncovered.reason} {found.reason}",
        program=found.program,
        assumptions=question.task.assumptions,
    )


def _with_learned_positions(claim: claims.SolvedInRaspl, question: Question) -> Evidence:
    task, graph = question.task, trace(claim.program)
    compared = compare(partial(wrong_rows, graph, task), task, question.train_length)
    if isinstance(compared, Mismatch):
        reason = "The RASP-L program does not compute the task."
        return unknown(reason, witness=_explain(compared, graph, task))

    faults, without_means = examine(graph, task.token_codes.tolist())
    errors = [str(fault.error) for fault in faults if fault.severity == "error"]
    if without_means and not compared.holds_for(partial(wrong_rows, without_means, task)):
        message = "the answer depends on a mean of positions or widths, which is division"
        errors.append(str(next(iter(without_means.substitutes)).place.error(message)))
    if errors:
        reason = "The program computes the task, but it is not RASP-L."
        return unknown(reason, witness="\n".join(errors))

    bent_rules = tuple(
        f"In line {span.line} of the program, {fault.error.message}."
        if (span := fault.error.span)
        else fault.error.message
        for fault in faults
    )
    return Evidence(
        "generalizes",
        "raspl",
        f"A RASP-L program of {graph.size()} operations and depth {graph.depth()} computes it. "
        f"It matched the task on {compared.checked_on}.",
        program=claim.source or task.spec.text or _source_of(claim.program),
        assumptions=(*task.assumptions, _CONJECTURE),
        warnings=bent_rules,
    )


def _explain(mismatch: Mismatch, graph: Graph, task: Task) -> str:
    example = task.decode(mismatch.prompt, mismatch.answer)
    if isinstance(task.layout, Labels):
        prompt, labels = (elided(" ".join(part), 400) for part in (example.prompt, example.answer))
        return f"{mismatch.opening} on which they differ is `{prompt}`, labelled `{labels}`."
    written = generated(graph, task, mismatch.prompt, most=len(example.answer) + 1)
    prompt, answer, written_text = (
        elided(" ".join(tokens), 400)
        for tokens in (example.prompt, (*example.answer, EOS), written)
    )
    return (
        f"{mismatch.opening} on which they differ is `{prompt}`: the task answers `{answer}`, and "
        f"the program writes `{written_text}`."
    )


def _source_of(function: Function) -> str:
    """The catalogue keeps each program in a file of its own, with its helpers."""
    is_ours = getattr(function, "__module__", "").startswith("lengthgen.")
    module = inspect.getmodule(function) if is_ours else None
    try:
        return inspect.getsource(module or function)
    except (OSError, TypeError):
        return f"# The source of {getattr(function, '__name__', 'the program')} is not available.\n"
