"""Studies and sweeps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from lengthgen.cli.views.layout import paragraph, table
from lengthgen.core.wording import percent, shorten, spelt

if TYPE_CHECKING:
    from lengthgen import Sweep
    from lengthgen.results import records


def _shortest_errors(finding: records.Finding) -> str:
    lengths = (
        str(each.counterexample.length) if each.counterexample else "none"
        for each in finding.searches.values()
    )
    return f"least length found, by seed: {', '.join(lengths)}"


def _curve(finding: records.Finding, shares: Sequence[float]) -> str:
    by_bin = zip(finding.runs[0].bins, shares, strict=True)
    return "  ".join(f"{b.length_min}-{b.length_max}: {percent(share)}" for b, share in by_bin)


def study(result: records.Study) -> str:
    rows = [("task", "pe", "predicted", "measured", "median exact match by length")]
    for finding in result.findings:
        theory, curve = finding.verdict, _curve(finding, finding.exact_match)
        name = f"{shorten(theory.task)} {spelt(finding.settings)}".rstrip()
        rows.append((name, theory.pe, theory.prediction, finding.outcome, curve))
        if finals := finding.medians("final_answer"):
            rows.append(("  final answers", "", "", "", _curve(finding, finals)))
        if finding.searches:
            rows.append(("  errors", "", "", "", _shortest_errors(finding)))
    ideal = (
        paragraph(f"{shorten(each.verdict.task)} (pe {each.verdict.pe}): {each.ideal_summary}")
        for each in result.findings
        if each.ideal_summary
    )
    parts = [paragraph(result.answer), table(rows, left=5), *dict.fromkeys(ideal), closing(result)]
    return "\n\n".join(parts)


def closing(result: records.Study) -> str:
    left_out = f"Unfinished runs, which are left out: {len(result.unfinished)}\n"
    return left_out * bool(result.unfinished) + f"Report: {result.report}"


def plan(sweep: Sweep) -> str:
    rows = [("task", "pe", "settings", "state", "seed", "steps")]
    rows += [
        (shorten(run.task), run.pe, spelt(run.settings), run.state, str(run.seed), f"{run.steps:,}")
        for run in sweep.runs
    ]
    states = Counter(run.state for run in sweep.runs)
    counts = ", ".join(f"{count:,} {state}" for state, count in states.items())
    return f"{table(rows, left=4)}\n\n{sweep.directory}: {counts}"
