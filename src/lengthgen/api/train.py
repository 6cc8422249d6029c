"""Training one model."""

import os
from pathlib import Path

from lengthgen.core.model_options import ModelOptions, TrainingOptions
from lengthgen.core.options import ReadAt
from lengthgen.core.vocabulary import Word
from lengthgen.evaluation.load import trained_weights
from lengthgen.experiments.findings import scores
from lengthgen.results.progress import ProgressCallback, RunProgress
from lengthgen.results.records import TrainedModel
from lengthgen.results.run_directory import prepare, run_name
from lengthgen.task.resolve import TaskLike, resolve
from lengthgen.training.distributed import launched_ranks
from lengthgen.training.loop import carry_out
from lengthgen.training.settings import Choices, plan_run
from lengthgen.verdicts.verdict import verdict_on_run


def train(
    task: TaskLike | None = None,
    *,
    regex: str | None = None,
    alphabet: Word | None = None,
    format: str | None = None,
    read_at: ReadAt | None = None,
    inputs: str | None = None,
    pe: str | None = None,
    recipe: str = "fast",
    train_length: int | None = None,
    test_length: int | None = None,
    steps: int | None = None,
    seed: int = 0,
    examples: int | None = None,
    threads: int = 1,
    model: ModelOptions | None = None,
    training: TrainingOptions | None = None,
    out: str | os.PathLike[str] | None = None,
    on_progress: ProgressCallback | None = None,
) -> TrainedModel:
    """Train one model into the directory `out`, or resume the run that is there.

    Under `torchrun` the ranks share each batch, and all of them return the result.
    """
    chosen = resolve(
        task, regex=regex, alphabet=alphabet, format=format, read_at=read_at, inputs=inputs
    )
    choices = Choices(recipe, train_length, test_length, steps, examples, threads, model, training)
    settings = plan_run(chosen, chosen.usual_pe if pe is None else pe, seed, choices)
    prediction = verdict_on_run(chosen, settings).prediction
    directory = Path("models", run_name(settings)) if out is None else Path(out)

    def report(step: int, finished: bool = False) -> None:
        if on_progress:
            on_progress(RunProgress.of(chosen.name, settings, step, finished=finished))

    ranks = launched_ranks()
    finished = ranks.by_leader(lambda: prepare(directory, settings))
    ranks.by_leader(lambda: chosen.keep_data(directory))
    if finished:
        trained_weights(directory)  # a result alone is not the model that was asked for
    result = finished or carry_out(chosen, settings, directory, report, ranks)
    report(result.steps_taken, finished=True)
    rows = scores(chosen.name, settings, result.bins, prediction)
    return TrainedModel(directory=str(directory), scores=rows, run=result)
