"""What each method brings to a comparison, whether it was trained here or only scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lengthgen.core.wording import spelt
from lengthgen.experiments.cells import Seeds, ladders_of
from lengthgen.experiments.differences import differing_settings
from lengthgen.results.evaluation import Evaluation
from lengthgen.results.protocol import Protocol
from lengthgen.results.records import Bin, RunResult, Setting
from lengthgen.results.settings import DEFAULT_ARCH, NO_POSITIONS, RunSettings
from lengthgen.results.task_spec import TaskSpec


@dataclass(frozen=True)
class Contender:
    """One method on one task. Without runs or an evaluation, none of its seeds finished."""

    task: str
    spec: TaskSpec
    method: str
    settings: Mapping[str, Setting] = field(default_factory=dict)
    """Those that tell it from other results of its method on this task."""
    runs: Sequence[RunResult] = ()
    evaluation: Evaluation | None = None
    has_chosen_rate: bool = False

    def bins(self, *, hard: bool) -> list[Sequence[Bin]]:
        """For each seed."""
        if self.evaluation:
            return [self.evaluation.bins]
        return [run.harder_bins if hard else run.bins for run in self.runs]


def label(arch: str, pe: str) -> str:
    if arch == DEFAULT_ARCH:
        return pe
    return arch if pe == NO_POSITIONS else f"{arch}+{pe}"


def contenders_in(
    cells: Mapping[RunSettings, Seeds], names: Mapping[TaskSpec, str], protocol: Protocol
) -> list[Contender]:
    ladders = ladders_of(cells)
    never_finished = [each for each, cell in cells.items() if not (cell.finished or each.after)]
    tops = [*ladders, *never_finished]
    differences = differing_settings([(names[each.task], each) for each in tops])
    return [
        Contender(
            names[top.task],
            top.task,
            label(top.arch, top.pe),
            settings,
            cells[top].results,
            has_chosen_rate=[*ladders.get(top, ()), top][0].fingerprint() in protocol.chosen,
        )
        for top, settings in zip(tops, differences, strict=True)
    ]


def scored_outside(evaluation: Evaluation) -> Contender:
    first = evaluation.scores[0]
    asked = {name: each for name, each in (first.settings or {}).items() if name != "model"}
    method = f"{evaluation.model} {spelt(asked)}".strip()
    return Contender(first.task, evaluation.task, method, evaluation=evaluation)
