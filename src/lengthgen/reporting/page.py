"""The report on a study."""

from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

from markupsafe import Markup

from lengthgen.reporting.chart import accuracy_chart, training_chart
from lengthgen.reporting.templates import render
from lengthgen.results import records
from lengthgen.results.records import Finding, Mistake, RunResult, Study
from lengthgen.results.training_curve import CurvePoint
from lengthgen.results.views import scores, studies, tasks
from lengthgen.results.views.blocks import Group, Paragraph, View

_FINDINGS_IN_FULL = 100
_MISTAKES_SHOWN = 3


def render_page(
    study: Study, curve_of: Callable[[RunResult], Sequence[CurvePoint]], comparison: Markup | None
) -> str:
    def curves(finding: Finding, name: str) -> Markup:
        return Markup(training_chart(list(map(curve_of, finding.runs)), name))

    return render(
        "report",
        study=study,
        comparison=comparison,
        rules=records,
        in_full=_FINDINGS_IN_FULL,
        chart=lambda finding, name: Markup(accuracy_chart(finding, name)),
        curves=curves,
        method=tasks.method,
        evidence=tasks.evidence,
        by_seed=studies.by_seed,
        rungs=studies.rungs,
        error_searches=studies.error_searches,
        other_inputs=scores.other_inputs,
        sample_errors=_sample_errors,
    )


def _sample_errors(finding: Finding) -> View:
    """Short ones, which are easiest to read: from each bin in turn, the last bin first."""

    def length(shown: tuple[int, Mistake]) -> int:
        return shown[1].length

    by_bin = [
        sorted(
            ((run.settings.seed, each) for run in finding.runs for each in run.bins[n].mistakes),
            key=length,
        )
        for n in reversed(range(len(finding.exact_match)))
    ]
    in_turn = list(filter(None, chain.from_iterable(zip_longest(*by_bin))))
    return [
        Group([Paragraph(f"length {each.length}, seed {seed}", style="faint"), scores.error(each)])
        for seed, each in sorted(in_turn[:_MISTAKES_SHOWN], key=length)
    ] or [Paragraph("No seed made an error on any test example.")]
