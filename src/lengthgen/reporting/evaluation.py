"""One model's scores as files: an offline HTML page, and a table."""

from functools import partial

from markupsafe import Markup
from matplotlib.figure import Figure

from lengthgen.reporting.axes import COLOURS, FAINT, as_svg, length_axes, shade
from lengthgen.reporting.table import render_csv
from lengthgen.reporting.templates import render
from lengthgen.results.curves import curve
from lengthgen.results.evaluation import EVALUATION, Evaluation
from lengthgen.results.views import view
from lengthgen.results.views.scores import error

_EXAMPLES_PER_POINT, _MOST_POINTS = 20, 12


def evaluation_files(evaluation: Evaluation, command: str | None) -> dict[str, str]:
    text = render(
        "evaluation",
        evaluation=evaluation,
        command=command,
        chart=Markup(as_svg(partial(_chart, evaluation), "chart")),
        view=view,
        error=error,
    )
    return {
        EVALUATION.file_name: EVALUATION.text(evaluation),
        "results.csv": render_csv(evaluation.scores),
        "report.html": text,
    }


def _chart(evaluation: Evaluation) -> Figure:
    scores, bins = evaluation.scores, evaluation.bins
    longest = max(each.length_max for each in scores)
    figure, axes = length_axes(longest)
    if evaluation.shaded:
        shade(axes, evaluation.shaded[0], min(longest, evaluation.shaded[1]))
    # Bins that a user chose may overlap or leave gaps, so no line joins them.
    spans = [each.length_min - 0.5 for each in scores], [each.length_max + 0.5 for each in scores]
    axes.hlines([each.exact_match for each in scores], *spans, COLOURS[0], label="each bin")
    points = min(_MOST_POINTS, max(1, bins[0].examples // _EXAMPLES_PER_POINT))
    axes.plot(
        *curve(bins, points), "o", color=COLOURS[0], markersize=4, mfc="none", label="within it"
    )
    constant = [each.commonest_answer for each in bins]
    axes.hlines(constant, *spans, FAINT, "dashed", label="constant answer")
    figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize=9)
    return figure
