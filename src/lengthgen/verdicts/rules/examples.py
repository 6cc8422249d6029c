"""Tasks known by labelled examples only, to which a C-RASP program is fitted."""

from lengthgen.crasp.analysis import measure
from lengthgen.task import claims
from lengthgen.verdicts.evidence import generalizes
from lengthgen.verdicts.judge import Evidence, Question, rule, unknown
from lengthgen.verdicts.rules.crasp import covered

_FITTED = (
    "This rests on a program fitted to the examples, not on a proof about the language that they "
    "came from. On words that the file lacks, the two may differ."
)


@rule(claims.Fittable, covered)
def fittable(claim: claims.Fittable, question: Question) -> Evidence:
    # Deferred: these load every reader of files, and the whole learner.
    from lengthgen.task.sources.examples.task import ExampleTask
    from lengthgen.verdicts.fitted import NotFitted, fit_program

    task, positions = question.task, question.model.has_absolute_positions
    assert isinstance(task, ExampleTask)
    found = fit_program(task, question.train_length, positions=positions)
    if isinstance(found, NotFitted):
        return unknown(found.reason, witness=found.witness)
    shape = measure(found.program)
    reason = f"A {shape.fragment} program of depth {shape.depth} fits the examples. "
    reason += found.evidence
    if task.spec.read_at == "end" and shape.tests_current_letter and not positions:
        reason += (
            " But it tests the last letter, which an end marker cannot see without positions: "
            "try `--read-at last`."
        )
        return unknown(reason, program=str(found.program))
    looks_back = bool(shape.tests_current_letter or shape.needs)
    return generalizes(question, found.program, reason, _FITTED, looks_back=looks_back)
