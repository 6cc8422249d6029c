"""Which settings tell apart the runs of one task, architecture and position scheme."""

from collections import defaultdict
from collections.abc import Sequence

from lengthgen.results.records import Setting
from lengthgen.results.settings import RunSettings

_SHOWN_ELSEWHERE = {"task", "arch", "pe", "seed", "model", "training", "task_digest", "after"}
_OF_THE_TASK = {"alphabet", "read_at", "inputs"}


def differing_settings(runs: Sequence[tuple[str, RunSettings]]) -> list[dict[str, Setting]]:
    """For each named run, its value of each setting that varies within some task and scheme."""
    tables = [_flat(settings) for _, settings in runs]
    values = defaultdict(set)
    for (name, settings), table in zip(runs, tables, strict=True):
        for key, value in table.items():
            values[name, settings.arch, settings.pe, key].add(value)
    varying = {key for (*_, key), found in values.items() if len(found) > 1}
    return [{key: value for key, value in table.items() if key in varying} for table in tables]


def _flat(settings: RunSettings) -> dict[str, Setting]:
    task = settings.task
    table = settings.model_dump(exclude=_SHOWN_ELSEWHERE)
    table |= {"read_at": task.read_at, "inputs": task.inputs}
    table["alphabet"] = task.alphabet and " ".join(task.alphabet)
    # A file that was edited between two sweeps keeps its name.
    table["source"] = task.model_copy(update=dict.fromkeys(_OF_THE_TASK)).fingerprint()
    for part in ("model", "training"):
        table |= {f"{part}.{key}": value for key, value in getattr(settings, part)}
    del table["model.unused"]
    table |= {f"model.options.{key}": value for key, value in table.pop("model.options").items()}
    for key in ("arch_code", "pe_code"):
        table[key] = table[key] and table[key]["digest"]
    table["steps"] = table.pop("training.steps")  # as a sweep's file calls it
    return table
