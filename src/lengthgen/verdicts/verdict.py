"""The verdict on a task for a class of models."""

from dataclasses import asdict, replace

from lengthgen.model.registry import ARCHITECTURES, SCHEMES, Choice
from lengthgen.results.records import Verdict
from lengthgen.results.settings import DEFAULT_ARCH, RunSettings
from lengthgen.task.base import Task
from lengthgen.task.lengths import bins_for, planned_lengths
from lengthgen.verdicts.diversity import diversity_warnings
from lengthgen.verdicts.judge import DEFAULT_SECONDS, Evidence, Question, Unusable, judge
from lengthgen.verdicts.model_class import model_class
from lengthgen.verdicts.ngrams import assuming_distinct_ngrams
from lengthgen.verdicts.track_record import track_record


def verdict_for(
    task: Task,
    pe: Choice | None,
    train_length: int | None = None,
    test_length: int | None = None,
    *,
    packed: bool = False,
    arch: Choice = DEFAULT_ARCH,
    seconds: float = DEFAULT_SECONDS,
) -> Verdict:
    """What theory predicts. The task supplies whatever is left as None."""
    scheme = SCHEMES.resolve(task.usual_pe if pe is None else pe)
    name, options = ARCHITECTURES.resolve(arch).name, scheme.traits.options
    model = model_class(scheme.name, arch=name, packed=packed, options=options)
    lengths = planned_lengths(task, train_length, test_length)
    return _verdict(Question(task, model, *lengths, seconds))


def verdict_on_run(task: Task, run: RunSettings) -> Verdict:
    """Runs no plug-in, since the settings may be those of anybody's stored model."""
    model = model_class(
        run.pe, arch=run.arch, packed=run.training.packed, options=run.model.options
    )
    lengths = planned_lengths(task, run.train_length, run.test_length)
    return _verdict(Question(task, model, *lengths, DEFAULT_SECONDS))


def _verdict(question: Question) -> Verdict:
    task, model = question.task, question.model
    # Outside the theory, the claim with positions is the one that may have a program to show.
    positions = model.has_absolute_positions or not model.has_crasp_theory
    evidence = judge(task.claim(positions=positions), question)
    if not task.copies_by_ngrams and not isinstance(evidence, Unusable):
        warnings = _data_warnings(question, evidence)
        evidence = replace(evidence, warnings=(*warnings, *evidence.warnings))
    elif task.copies_by_ngrams and model.is_transformer:
        evidence = assuming_distinct_ngrams(evidence, question)
    return Verdict(
        task=task.name,
        arch=model.arch,
        pe=model.pe,
        format=str(task.spec.format),
        read_at=task.spec.read_at,
        description=task.description,
        track_record=track_record(evidence, question),
        **asdict(evidence),
    )


def _data_warnings(question: Question, evidence: Evidence) -> list[str]:
    """Gaps in the training data. The samplers of formal languages have none."""
    task, train_length, test_length = question.task, question.train_length, question.test_length
    may_have_gaps = (
        task.total_examples is not None
        or evidence.basis == "raspl"
        or model_class(task.usual_pe).has_absolute_positions
    )
    gaps = diversity_warnings(task, train_length, test_length) if may_have_gaps else []
    return [*gaps, *task.warnings_on(bins_for(task, train_length, test_length))]
