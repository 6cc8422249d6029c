"""Scoring any model on bins of lengths."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.options import HARD, MAX_MODEL_LENGTH
from lengthgen.core.outputs import Outputs
from lengthgen.core.predictor_options import QueryOptions
from lengthgen.core.seeds import MAX_SEED
from lengthgen.core.wording import shorten
from lengthgen.evaluation.load import ModelLike, Request, identity, load
from lengthgen.evaluation.predictor import UNKNOWN, Predictor
from lengthgen.evaluation.score import TestSet, score_bins
from lengthgen.results.evaluation import EVALUATION, Evaluation
from lengthgen.results.progress import ProgressCallback
from lengthgen.results.records import Bin, Prediction, Score
from lengthgen.results.rows import Rows
from lengthgen.task.lengths import bins_for, planned_lengths
from lengthgen.task.resolve import TaskLike
from lengthgen.verdicts.verdict import verdict_for, verdict_on_run

_NO_THEORY = (
    "The theory is about transformers that are trained on the task alone, up to a known length. "
    "It predicts nothing for this model."
)


@command
def eval(
    directory: ModelLike,
    *,
    task: TaskLike | None = None,
    regex: str | None = None,
    lengths: str | Sequence[tuple[int, int]] | None = None,
    test_length: int | None = None,
    examples: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    on_progress: ProgressCallback | None = None,
    **options: Unpack[QueryOptions],
) -> list[Score]:
    """Score a model on bins of lengths, such as `"1-50,51-100"` or `[(1, 50)]`.

    The model is the directory of a trained or compiled one, a Hugging Face causal language model
    by name or folder, a torch module from token ids to logits, a program, or a function from
    tokens to tokens, which may be named as `file.py:name`. With `out`, `report.html`,
    `results.csv` and, for `compare`, `evaluation.json` go there.

    A trained model has the task, bins and examples of its run. `task` names its task again if that
    is in Python, or else another whose tokens it knows. Any other model has the bins of a study
    with this `train_length` and `test_length`, and `seed` picks its examples.

    >>> import lengthgen
    >>> [row.exact_match for row in lengthgen.eval(lambda word: word[:30], task="copy_letters")]
    [1.0, 0.0, 0.0]
    """
    if examples is not None:
        require_between("the number of examples", examples, 1, 1_000_000)
    if seed is not None:
        require_between("the seed", seed, 0, MAX_SEED)
    bins = None if lengths is None else _bins(lengths)
    if bins and test_length is not None:
        raise LengthgenError("`--lengths` and `--test-length` both set the bins", "give one")
    spans = bins and ",".join(f"{each.start}-{each[-1]}" for each in bins)
    flags = {"task": task, "regex": regex, **options, "lengths": spans, "test_length": test_length}
    flags |= {"examples": examples, "seed": seed}

    request = Request(directory, task, regex, options, seed or 0)
    predictor = load(request)
    tested, run = predictor.task, predictor.run_settings
    if run:
        if seed is not None:
            raise LengthgenError(
                "`--seed` is for models that were not trained here", "leave it out"
            )
        train_length, test_length = planned_lengths(
            tested, run.train_length, test_length or run.test_length
        )
    else:
        shortest = options.get("train_length")
        train_length, test_length = planned_lengths(
            tested, shortest, shortest if bins else test_length
        )
    bins = bins or _usual_bins(predictor, train_length, test_length)
    tests = TestSet(
        tested,
        run.seed if run else seed or 0,
        examples or predictor.usual_examples,
        train_length if predictor.may_have_seen_examples else 0,
    )
    outputs = None
    if out is not None:
        asked = [predictor.name, identity(request), tested.spec.fingerprint(), predictor.settings]
        outputs = Outputs(Path(out), overwrite, f"eval {asked} {tests[1:]} {bins}")
        outputs.claim(["report.html", "results.csv", EVALUATION.file_name])

    measured = score_bins(predictor, tests, bins, on_progress)
    prediction, theory = _theory(predictor)
    labels: dict[str, Any] = {"pe": predictor.pe, "arch": predictor.arch, "seed": tests.seed}
    labels |= {"trained_on": predictor.trained_on, "settings": predictor.settings or None}
    scores = [
        Score.of(each, task=tested.name, prediction=prediction, **labels) for each in measured
    ]
    if hard := _on_hard_inputs(predictor, tests, bins):
        pairs = zip(scores, hard, strict=True)
        scores = [row.model_copy(update={"hard_exact_match": on.exact_match}) for row, on in pairs]
    notes = predictor.notes()
    if outputs:
        from lengthgen.reporting.evaluation import evaluation_files  # matplotlib is slow to load

        seen = "trained" if run else "shots" if predictor.settings.get("shots") else None
        evaluation = Evaluation(
            model=predictor.name,
            task=tested.spec,
            description=tested.description,
            theory=theory,
            scores=tuple(scores),
            bins=tuple(measured),
            shaded=(seen, train_length) if seen else None,
            notes=tuple(notes),
            prompt=predictor.first_prompt(),
        )
        outputs.write(evaluation_files(evaluation, _command(directory, flags)))
    return Rows(scores)


def _on_hard_inputs(predictor: Predictor, tests: TestSet, bins: Sequence[range]) -> list[Bin]:
    """As in its run, for a model that was trained on those and is asked its own plain ones."""
    task, run = predictor.task, predictor.run_settings
    is_own = task is predictor.own_task and HARD in task.stress_tests
    if not (run and run.training.inputs == HARD and is_own):
        return []
    return score_bins(predictor, tests._replace(task=task.with_inputs(HARD)), bins, None)


def _usual_bins(predictor: Predictor, train_length: int, test_length: int) -> list[range]:
    task = predictor.own_task or predictor.task
    bins = bins_for(task, train_length, test_length)
    if predictor.trained_on is None and predictor.task is task:
        return bins
    # Another task's inputs, or a file of tests, may have only some of the run's lengths.
    task = predictor.task
    present = ([*filter(task.has_length, each), *task.mixture(each)] for each in bins)
    pairs = zip(bins, present, strict=True)
    return [range(each.start, max(found) + 1) for each, found in pairs if found] or bins


def _theory(predictor: Predictor) -> tuple[Prediction, str]:
    if predictor.run_settings and predictor.own_task:
        verdict = verdict_on_run(predictor.own_task, predictor.run_settings)
        return verdict.prediction, " ".join(
            [verdict.reason, *verdict.assumptions, *verdict.warnings]
        )
    if predictor.trained_on:
        return "unknown", (
            f"The model was trained on another task, `{predictor.trained_on}`. A verdict on that "
            "task says nothing about these inputs."
        )
    if predictor.pe == UNKNOWN:
        return "unknown", _NO_THEORY
    prediction = verdict_for(predictor.task, predictor.pe).prediction
    return (
        prediction,
        "That is the prediction for training on this task. These weights were compiled.",
    )


def _command(model: ModelLike, options: Mapping[str, object]) -> str | None:
    """None if something was given that only Python can give."""
    flags = []
    for name, given in options.items():
        for value in given if isinstance(given, list | tuple) and name == "test" else [given]:
            if not isinstance(value, str | int | os.PathLike | None):
                return None
            if value is not None:
                flags.append(f"--{name.replace('_', '-')}={value}")
    if not isinstance(model, str | os.PathLike):
        return None
    name = os.fspath(model)
    return shlex.join(["lengthgen", "eval", f"./{name}" if name.startswith("-") else name, *flags])


def _bins(lengths: str | Sequence[tuple[int, int]]) -> list[range]:
    if isinstance(lengths, str):
        lengths = [_bounds(part) for part in lengths.split(",")]
    if not lengths:
        raise LengthgenError("there is no bin of lengths", "write them as in `1-50,51-100,150`")
    for low, high in lengths:
        require_between("a bin's shortest length", low, 1, MAX_MODEL_LENGTH)
        require_between("a bin's longest length", high, low, MAX_MODEL_LENGTH)
    return [range(low, high + 1) for low, high in lengths]


def _bounds(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-\u2013]\s*([0-9]{1,9})\s*)?", text)
    if not found:
        raise LengthgenError(
            f"`{shorten(text)}` is not a range of lengths", "write them as in `1-50,51-100,150`"
        )
    return int(found[1]), int(found[2] or found[1])
