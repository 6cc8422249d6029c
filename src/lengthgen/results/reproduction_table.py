"""A reproduced experiment as a table of text, the same in a terminal, a page and the docs."""

from collections.abc import Callable, Sequence

from lengthgen.core.wording import percent
from lengthgen.results.reproductions import Case, Experiment, Measure

_UNKNOWN = "-"
_SHOWN: dict[Measure, Callable[[float], str]] = {
    "bins": lambda share: percent(share).removesuffix("%"),
    "ends": lambda share: percent(share).removesuffix("%"),
    "longest": lambda share: percent(share).removesuffix("%"),
    "steps": lambda steps: f"{steps:,.0f}",
    "error": lambda error: f"{error:.3g}" if error >= 1e-3 else "<0.001",
}


def caption(experiment: Experiment) -> str:
    unit = {"steps": "Steps until no error on the training lengths", "error": "Mean squared error"}
    text = unit.get(experiment.measure, "Exact match in percent")
    if len(experiment.columns) > 1:
        text += f" ({' / '.join(experiment.columns)})"
    text += '. "Ours" is the median over seeds. "Seeds" has each seed\'s last figure.'
    if experiment.measure == "longest":
        text += ' "Agrees" goes by the whole last bin of lengths.'
    return text


def comparison(experiment: Experiment) -> list[list[str]]:
    """A header and a row for each case. A column that would say nothing is left out."""
    missing = "never" if experiment.measure == "steps" else _UNKNOWN

    def shown(values: Sequence[float | None], between: str = " / ", absent: str = missing) -> str:
        if absent == _UNKNOWN and all(each is None for each in values):
            return ""
        show = _SHOWN[experiment.measure]
        return between.join(absent if each is None else show(each) for each in values)

    columns: dict[str, Callable[[Case], str]] = {
        "Task": lambda case: case.panel,
        "Case": lambda case: case.line,
        "Lengths": lambda case: _lengths(experiment.measure, case),
        "Setup": lambda case: case.setup,
        "RASP-L lines": lambda case: str(case.program_lines or ""),
        "Predicted": lambda case: case.prediction or "",
        "Published": lambda case: shown(case.published, absent=_UNKNOWN),
        "Ours": lambda case: shown(case.medians),
        "Seeds": lambda case: shown([values[-1] for values in case.by_seed], "; "),
        "Agrees": _agreement,
    }
    cells = {name: [cell(case) for case in experiment.cases] for name, cell in columns.items()}
    kept = [[name, *column] for name, column in cells.items() if any(column)]
    return [list(row) for row in zip(*kept, strict=True)]


def _lengths(measure: Measure, case: Case) -> str:
    return (
        str(case.train_length)
        if measure == "steps"
        else f"{case.train_length} → {case.test_length}"
    )


def _agreement(case: Case) -> str:
    if case.outcome in ("did not fit", "inconclusive"):
        return case.outcome
    return {True: "yes", False: "no", None: ""}[case.agrees]
