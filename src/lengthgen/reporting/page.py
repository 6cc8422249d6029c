"""The HTML report."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from markupsafe import Markup

from lengthgen.reporting.chart import accuracy_chart
from lengthgen.results import records
from lengthgen.results.markup import templates
from lengthgen.results.records import Counterexample, Finding, Mistake, Study

_FINDINGS_IN_FULL = 100
_MISTAKES_SHOWN = 3
_TOKENS_AROUND = 6


class _ShownMistake(NamedTuple):
    seed: int
    mistake: Mistake

    @property
    def around_first_error(self) -> range:
        pairs = list(zip(self.mistake.answer, self.mistake.predicted, strict=True))
        first = next(place for place, (right, chosen) in enumerate(pairs) if right != chosen)
        return range(max(0, first - _TOKENS_AROUND), min(len(pairs), first + _TOKENS_AROUND + 1))


def render_page(study: Study) -> str:
    return (
        templates("lengthgen.reporting")
        .get_template("report.html.jinja")
        .render(
            study=study,
            rules=records,
            in_full=_FINDINGS_IN_FULL,
            chart=lambda finding, name: Markup(accuracy_chart(finding, name)),
            mistakes=_mistakes,
            around_first_difference=_around_first_difference,
            stress_medians=_stress_medians,
        )
    )


def _around_first_difference(error: Counterexample) -> range:
    first = error.first_difference
    return range(max(0, first - _TOKENS_AROUND), first + _TOKENS_AROUND + 1)


def _stress_medians(finding: Finding, test: int) -> Iterator[float]:
    for bins in zip(*(run.stress_tests[test].bins for run in finding.runs), strict=True):
        yield median(each.exact_match for each in bins)


def _mistakes(finding: Finding) -> list[_ShownMistake]:
    """Short ones, which are easiest to read: from each bin in turn, the last bin first."""
    by_bin = [
        sorted(
            (
                _ShownMistake(run.settings.seed, each)
                for run in finding.runs
                for each in run.bins[n].mistakes
            ),
            key=lambda shown: shown.mistake.length,
        )
        for n in reversed(range(len(finding.exact_match)))
    ]
    in_turn = [
        shown
        for rank in range(_MISTAKES_SHOWN)
        for each in by_bin
        for shown in each[rank : rank + 1]
    ]
    return sorted(in_turn[:_MISTAKES_SHOWN], key=lambda shown: shown.mistake.length)
