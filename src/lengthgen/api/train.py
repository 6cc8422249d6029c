"""Training one model."""

import os
from pathlib import Path
from typing import Unpack

from lengthgen.api.arguments import command
from lengthgen.core.options import ExperimentOptions, TaskOptions, options_of
from lengthgen.experiments.findings import scores
from lengthgen.model.device import pick_device
from lengthgen.model.registry import Choice
from lengthgen.model.store import load_model
from lengthgen.results.progress import ProgressCallback, RunProgress, StepReport
from lengthgen.results.records import TrainedModel
from lengthgen.results.run_directory import prepare, run_name
from lengthgen.task.resolve import TaskLike, resolve
from lengthgen.training.distributed import launched_ranks
from lengthgen.training.loop import train_run
from lengthgen.training.settings import plan_run
from lengthgen.verdicts.verdict import verdict_on_run


@command
def train(
    task: TaskLike | None = None,
    *,
    regex: str | None = None,
    pe: Choice | None = None,
    arch: Choice | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    on_progress: ProgressCallback | None = None,
    **options: Unpack[ExperimentOptions],
) -> TrainedModel:
    """Train one model into the directory `out`, or resume the run that is there.

    Under `torchrun` the ranks share each batch, and all of them return the result.
    """
    chosen = resolve(task, regex=regex, **options_of(TaskOptions, options))
    settings = plan_run(chosen, pe, seed, options, arch=arch)
    prediction = verdict_on_run(chosen, settings).prediction
    directory = Path("models", run_name(settings)) if out is None else Path(out)

    def report(step: StepReport | int, finished: bool = False) -> None:
        if on_progress:
            on_progress(RunProgress.of(chosen.name, settings, step, finished=finished))

    ranks = launched_ranks()
    finished = ranks.on_rank_zero(lambda: prepare(directory, settings, overwrite=overwrite))
    ranks.on_rank_zero(lambda: chosen.keep_data(directory))
    if finished:
        load_model(directory, pick_device(), planned=True)  # a result alone is not the model
    result = finished or train_run(chosen, settings, directory, report, ranks)
    report(result.steps_taken, finished=True)
    rows = scores(chosen.name, result, prediction)
    return TrainedModel(directory=str(directory), scores=rows, run=result)
