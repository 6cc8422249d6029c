"""Equal terms for the methods of a study: similar sizes, and rates that suit each one."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from lengthgen.experiments.ladder import VALIDATES_AT_LEAST
from lengthgen.experiments.plan import Run
from lengthgen.results.protocol import Protocol
from lengthgen.results.records import share_correct
from lengthgen.results.run_directory import RESULT
from lengthgen.results.settings import DEFAULT_ARCH, RunSettings

RATE_FACTORS = (1 / 3, 3)
_LEAST_STEPS = 200
"""In fewer, a score on the training lengths says little about the rate."""
_WIDTH_STEP, _WIDEST = 8, 4_096


def on_equal_terms(runs: Sequence[Run]) -> list[Run]:
    """A method may bring a size and a budget of its own. All methods of a task get the largest
    budget, and the width that brings them nearest to the size of the largest transformer."""
    changed = {}
    for group in _by_task(runs):
        firsts = list({run.settings.without_seed: run for run in group}.values())
        budget = {
            name: max(getattr(each.settings.training, name) for each in firsts)
            for name in ("steps", "batch_size")
        }
        for run, width in zip(firsts, _widths(firsts), strict=True):
            changed[run.settings.without_seed] = {
                "model": _widened(run.settings, width).model,
                "training": run.settings.training.model_copy(update=budget),
            }
    return [
        replace(run, settings=run.settings.model_copy(update=changed[run.settings.without_seed]))
        for run in runs
    ]


def _widths(runs: Sequence[Run]) -> list[int]:
    def shape(run: Run) -> tuple[str, int, int]:
        return run.settings.arch, run.settings.model.layers, run.settings.model.width

    def size(run: Run) -> int:
        return _parameters(run, run.settings.model.width)

    if len(set(map(shape, runs))) == 1:
        return [run.settings.model.width for run in runs]
    largest = max([run for run in runs if run.settings.arch == DEFAULT_ARCH] or runs, key=size)
    parameters = size(largest)
    return [
        _width_for(run, parameters)
        if run.may_resize and shape(run) != shape(largest)
        else run.settings.model.width
        for run in runs
    ]


def _widened(settings: RunSettings, width: int) -> RunSettings:
    return settings.model_copy(update={"model": settings.model.model_copy(update={"width": width})})


def _parameters(run: Run, width: int) -> int:
    from lengthgen.training.setup import new_model  # loads torch

    model = new_model(run.task, _widened(run.settings, width))
    return sum(each.numel() for each in model.parameters())


def _width_for(run: Run, parameters: int) -> int:
    step = math.lcm(_WIDTH_STEP, 2 * run.settings.model.heads)
    widths, size = range(step, _WIDEST, step), cache(partial(_parameters, run))
    above = next((width for width in widths if size(width) >= parameters), widths[-1])
    nearest = {max(step, above - step), above}
    return min(nearest, key=lambda width: abs(math.log(size(width) / parameters)))


def with_chosen_rates(
    runs: Sequence[Run], out: Path, train: Callable[[Sequence[Run]], object]
) -> tuple[list[Run], Protocol]:
    """The first seed of each method is trained. Where it misses its training lengths, other rates
    are tried too, and all seeds get the one that does best on those lengths."""
    firsts = [
        run
        for group in _by_task(runs)
        if len({(run.settings.arch, run.settings.pe) for run in group}) > 1
        for run in group
        if run.settings.seed == 0 and run.may_tune and run.settings.training.steps >= _LEAST_STEPS
    ]

    def validation(run: Run) -> float:
        if not RESULT.exists_in(run.directory(out)):  # it diverged, perhaps
            return -1
        return share_correct(RESULT.read(run.directory(out)).validation)

    train(firsts)
    missing = [run for run in firsts if validation(run) < VALIDATES_AT_LEAST]
    trials = [_with_rates(run, factor) for run in missing for factor in RATE_FACTORS]
    train(trials)
    best = {
        run.settings: max((1, *RATE_FACTORS), key=lambda each: validation(_with_rates(run, each)))
        for run in missing
    }
    chosen = [_with_rates(run, best.get(run.settings.without_seed, 1)) for run in runs]
    kept = [_with_rates(run, best.get(run.settings, 1)).settings.fingerprint() for run in firsts]
    tried = tuple(run.settings.fingerprint() for run in (*missing, *trials))
    return chosen, Protocol(rejected=tried) | Protocol(chosen=tuple(kept))


def _with_rates(run: Run, factor: float) -> Run:
    if factor == 1:
        return run
    training = run.settings.training
    rates = {
        name: float(f"{getattr(training, name) * factor:.2g}")
        for name in ("learning_rate", "muon_rate")
    }
    settings = run.settings.model_copy(update={"training": training.model_copy(update=rates)})
    return replace(run, settings=settings)


def _by_task(runs: Sequence[Run]) -> list[list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[run.settings.task].append(run)
    return list(groups.values())
