"""What to change so that a task generalizes."""

import os
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple, Unpack

from lengthgen.api.arguments import command
from lengthgen.api.study import study
from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.options import ExperimentOptions, RunOptions, TaskOptions, options_of
from lengthgen.core.seeds import Stream, generator
from lengthgen.experiments.advice.rewrites import Variant, control_for, other_methods, rewrites
from lengthgen.experiments.advice.trials import compare, within_reach
from lengthgen.experiments.command_line import IN_MEMORY, study_command
from lengthgen.experiments.plan import MAX_SEEDS
from lengthgen.raspl.tracing import trace
from lengthgen.results.advice import Advice, Suggestion
from lengthgen.results.progress import ProgressCallback
from lengthgen.results.records import Example, Verdict
from lengthgen.results.settings import DEFAULT_ARCH, NO_POSITIONS
from lengthgen.results.views.tasks import method
from lengthgen.task.base import Task
from lengthgen.task.lengths import bins_for, planned_lengths
from lengthgen.task.resolve import TaskLike
from lengthgen.training.settings import plan_run
from lengthgen.verdicts.model_class import model_class
from lengthgen.verdicts.verdict import verdict_for

_EXAMPLE_LENGTH = 4
_EXAMPLES_FOR_COST = 64


class _Evidence(IntEnum):
    CRASP = 0
    RASPL = 1
    NGRAM_PROGRAM = 2
    EXPRESSIVITY = 3
    PUBLISHED = 4
    NGRAMS = 5
    NONE = 6
    AGAINST = 7


_EVIDENCE_WORDS = {
    _Evidence.CRASP: "a C-RASP program",
    _Evidence.RASPL: "a RASP-L program",
    _Evidence.NGRAM_PROGRAM: "an n-gram program",
    _Evidence.EXPRESSIVITY: "it can express it",
    _Evidence.PUBLISHED: "a published result",
    _Evidence.NGRAMS: "copying by n-grams",
    _Evidence.NONE: "none",
    _Evidence.AGAINST: "against",
}


class _Candidate(NamedTuple):
    variant: Variant
    suggestion: Suggestion
    evidence: _Evidence

    def rank(self) -> tuple[float, ...]:
        """Ties go to the simpler program, which Zhou et al. find is learnt sooner."""
        program = self.variant.task.raspl_program
        if program is None or self.evidence != _Evidence.RASPL:
            return self.evidence, self.suggestion.tokens
        graph = trace(program)
        return self.evidence, self.suggestion.tokens, graph.depth(), graph.size()


@command
def advise(
    task: TaskLike | None = None,
    *,
    regex: str | None = None,
    pe: str | None = None,
    arch: str = DEFAULT_ARCH,
    train: bool = False,
    seeds: int = 3,
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    on_progress: ProgressCallback | None = None,
    **options: Unpack[ExperimentOptions],
) -> Advice:
    """Rank a task's other formats, schemes and architectures by evidence, and then by tokens.

    With `train`, a recommended rewrite is trained beside the task as given, and their final
    answers are compared at twice the training length.

    >>> import lengthgen
    >>> lengthgen.advise("parity").suggestions[0].verdict.task
    'parity:transitions'
    """
    if out is not None and not train:
        raise LengthgenError("without `--train` there is nothing to write to `--out`")
    require_between("the number of seeds", seeds, 1, MAX_SEEDS)
    variant = Variant.of(task, regex, pe, arch, options_of(TaskOptions, options))
    choices, train_length = options_of(RunOptions, options), options.get("train_length")
    groups = list(rewrites(variant))
    tasks = [variant.task, *(group[0].task for group in groups)]
    length = _common_length(tasks, train_length)
    assess = partial(_assess, length=length, choices=choices, seeds=seeds)

    given, candidates, skipped = assess(variant), [], []
    for group in groups:
        if obstacle := _obstacle(group[0].task, length, train_length):
            skipped.append(obstacle)
            continue
        candidates.append(min(map(assess, group), key=lambda each: each.evidence))
        chosen = candidates[-1].variant
        plan_run(chosen.task, chosen.pe, 0, within_reach(chosen.task, choices))  # checks options
    for other in other_methods(variant):
        if not _obstacle(other.task, length, train_length):
            found = assess(other)
            if found.suggestion.verdict.prediction != "unknown" or found.evidence < _Evidence.NONE:
                candidates.append(found)
    candidates.sort(key=_Candidate.rank)
    best = candidates[0] if candidates and _improves(candidates[0], given) else None

    confirmation = None
    if train and best:
        run = partial(
            study, seeds=seeds, workers=workers, overwrite=overwrite, on_progress=on_progress
        )
        control = control_for(best.variant, variant)
        confirmation = compare(best.variant, control, choices, run, Path(out) if out else None)
    answer = _answer(given, best)
    if train and not best:
        answer += " So nothing was trained."
    return Advice(
        answer=answer,
        recommended=best is not None,
        length=length,
        given=given.suggestion,
        suggestions=tuple(each.suggestion for each in candidates),
        skipped=tuple(dict.fromkeys(skipped)),
        confirmation=confirmation,
    )


def _common_length(tasks: list[Task], train_length: int | None) -> int:
    """The longest on which every variant trains by default, unless the task has none so short."""
    lengths = sorted({planned_lengths(task, train_length, None)[0] for task in tasks})
    given = tasks[0]
    given.require_lengths(range(1, lengths[-1] + 1))
    within = next(n for n in lengths if any(map(given.has_length, range(1, n + 1))))
    return next(filter(given.has_length, range(within, 0, -1)))


def _obstacle(task: Task, length: int, train_length: int | None) -> str | None:
    """Why the task could not be studied at these lengths, if it could not."""
    test_length = within_reach(task, {"train_length": train_length}).get("test_length")
    try:
        for lengths in bins_for(task, *planned_lengths(task, train_length, test_length)):
            task.require_testable(lengths)
        task.require_lengths(range(length, length + 1))
    except LengthgenError as error:
        return error.message
    return None


def _assess(variant: Variant, *, length: int, choices: RunOptions, seeds: int) -> _Candidate:
    task = variant.task
    choices = within_reach(task, choices)
    verdict = verdict_for(
        task,
        variant.pe,
        choices.get("train_length"),
        choices.get("test_length"),
        packed=bool((choices.get("training") or {}).get("packed")),
        arch=variant.arch,
    )
    evidence = _evidence(variant, verdict)
    argument = task.spec.name
    if not isinstance(variant.source, str | None):
        argument = IN_MEMORY if task.spec.kind == "python" else "YOUR_FILE"
    flags = {"pe": variant.pe}
    if variant.arch != DEFAULT_ARCH:
        flags = {"arch": variant.arch} | (flags if variant.pe != NO_POSITIONS else {})
    suggestion = Suggestion(
        verdict=verdict,
        evidence=_EVIDENCE_WORDS[evidence],
        tokens=_mean_tokens(task, length),
        example=_example(task, length),
        command=study_command([task], [argument], {**flags, "seeds": seeds, **choices}),
        published=variant.published,
    )
    return _Candidate(variant, suggestion, evidence)


def _evidence(variant: Variant, verdict: Verdict) -> _Evidence:
    by_ngrams = variant.task.copies_by_ngrams and model_class(variant.pe).has_windows
    if verdict.prediction == "fails":
        return _Evidence.AGAINST
    if verdict.prediction == "unknown":
        if variant.published:
            return _Evidence.PUBLISHED
        # There, a witness is an example that repeats an n-gram, given when too many do.
        return _Evidence.NGRAMS if by_ngrams and verdict.witness is None else _Evidence.NONE
    if verdict.basis == "expressivity":
        return _Evidence.EXPRESSIVITY
    if by_ngrams:
        return _Evidence.NGRAM_PROGRAM
    return _Evidence.CRASP if verdict.basis == "program" else _Evidence.RASPL


def _improves(candidate: _Candidate, given: _Candidate) -> bool:
    """Moving to where the theory is merely silent is no improvement."""
    is_better = candidate.evidence < min(given.evidence, _Evidence.NONE)
    return is_better and given.suggestion.verdict.prediction != "generalizes"


def _mean_tokens(task: Task, length: int) -> float:
    among = range(length, length + 1)
    batch = task.batch(length, _EXAMPLES_FOR_COST, generator(Stream.SAMPLE, length), among)
    return round(float(batch.sizes().mean()), 1)


def _example(task: Task, longest: int) -> Example:
    """From one seed, so that formats which rewrite each other's examples show the same one."""
    start = min(_EXAMPLE_LENGTH, longest)
    drawn = task.typical_example(range(start, longest + 1), generator(Stream.SAMPLE, start))
    return task.decode(drawn.prompts[0], drawn.answers[0])


def _answer(given: _Candidate, best: _Candidate | None) -> str:
    ours = given.suggestion.verdict
    status = {
        "generalizes": "is predicted to generalize",
        "fails": "is predicted to fail",
        "unknown": "has no prediction",
    }
    opening = f"`{ours.task}` with {method(ours.arch, ours.pe)} {status[ours.prediction]}"
    if ours.prediction == "generalizes":
        return f"{opening} as it is."
    if best is None:
        return f"{opening}, and lengthgen knows no rewrite with better evidence."
    theirs = best.suggestion.verdict
    place = ""
    if theirs.format == ours.format and theirs.read_at != ours.read_at:
        place = ", read at the last letter"
    evidence = f"{best.suggestion.evidence} computes it"
    if best.evidence == _Evidence.NGRAM_PROGRAM:
        evidence = "a RASP program computes it as long as no line repeats an n-gram"
    elif best.evidence == _Evidence.EXPRESSIVITY:
        evidence = "it can express the task, though no theorem says that training finds that"
    elif best.evidence == _Evidence.PUBLISHED:
        evidence = f"the theory does not cover it, but {best.suggestion.published}"
    elif best.evidence == _Evidence.NGRAMS:
        evidence = (
            "the theory does not cover it, but it only copies and edits, which Hard-ALiBi can do "
            "as long as no line repeats an n-gram (Hou et al., 2025)"
        )
    cost = best.suggestion.tokens / given.suggestion.tokens
    tokens = "as many" if round(cost, 1) == 1 else f"{cost:.1f} times the"
    return (
        f"{opening}. Use `{theirs.task}` with {method(theirs.arch, theirs.pe)}{place}: "
        f"{evidence}. It takes {tokens} tokens."
    )
