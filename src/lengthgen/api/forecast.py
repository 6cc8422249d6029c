"""`reproduce("forecast")`: verdicts against outcomes, on fresh tasks."""

from collections.abc import Sequence

from lengthgen.core.errors import require_between
from lengthgen.core.outputs import Outputs, make_directory
from lengthgen.core.seeds import MAX_SEED
from lengthgen.experiments.execute import Executor
from lengthgen.experiments.forecast.trials import PARTS, planned_part, trials_of
from lengthgen.results.forecasts import FORECAST, Forecast
from lengthgen.results.run_directory import locked

_MAX_TASKS = 1_000


def forecast(
    only: Sequence[str],
    tasks: int | None,
    seed: int,
    seeds: int,
    out: Outputs,
    executor: Executor | None,
) -> Forecast:
    """Without an executor, only the plan."""
    require_between("the seed", seed, 0, MAX_SEED)
    if tasks is not None:
        require_between("the number of tasks", tasks, 1, _MAX_TASKS)
    plans = {name: planned_part(name, tasks, seed, seeds) for name in only or PARTS}
    runs = sum(map(len, plans.values()))
    result = Forecast(seed=seed, seeds=seeds, directory=str(out.directory), runs=runs)
    if executor is None:
        return result
    out.claim([FORECAST.file_name])
    make_directory(out.directory)
    with locked(out.directory):
        by_part = (trials_of(PARTS[name], runs, out, executor) for name, runs in plans.items())
        result = result.model_copy(update={"trials": tuple(t for each in by_part for t in each)})
        out.write({FORECAST.file_name: FORECAST.text(result)})
    return result
