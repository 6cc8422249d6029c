"""Advice, and the trial that puts it to the test."""

from __future__ import annotations

import textwrap
from statistics import median
from typing import TYPE_CHECKING

from lengthgen.cli.views.layout import paragraph, table
from lengthgen.cli.views.tasks import example
from lengthgen.core.wording import elided, percent, shorten

if TYPE_CHECKING:
    from lengthgen.results.advice import Advice, Confirmation, Suggestion, Trial
    from lengthgen.results.records import Verdict

_LONGEST_EXAMPLE = 400
_INDENT = " " * 3


def advice(result: Advice) -> str:
    numbered = [(str(rank), each) for rank, each in enumerate(result.suggestions, start=1)]
    rows = [("", "task", "pe", "predicted", "evidence", f"tokens at length {result.length}")]
    for rank, each in [*numbered, ("given", result.given)]:
        verdict = each.verdict
        name = _name(verdict, result.given.verdict)
        rows.append(
            (rank, name, verdict.pe, verdict.prediction, each.evidence, f"{each.tokens:.0f}")
        )
    parts = [paragraph(result.answer), table(rows, left=5)]
    parts += [_suggestion(rank, each, result.given.verdict) for rank, each in numbered]
    if result.recommended:
        assumptions = result.suggestions[0].verdict.assumptions
        parts += [paragraph(f"Assumption of the first: {each}") for each in assumptions]
    parts += [paragraph(f"Skipped a rewrite: {each}.") for each in result.skipped]
    if result.confirmation:
        parts.append(_confirmation(result.confirmation))
    elif result.recommended:
        parts.append("`predict` shows each verdict in full. `--train` puts the first to the test.")
    return "\n\n".join(parts)


def _name(variant: Verdict | Trial, other: Verdict | Trial) -> str:
    return shorten(variant.task) + " --read-at last" * (variant.read_at == "last" != other.read_at)


def _suggestion(rank: str, suggestion: Suggestion, given: Verdict) -> str:
    verdict = suggestion.verdict
    prose = [verdict.description] * (verdict.description != given.description)
    prose += [verdict.reason, *(f"Warning: {each}" for each in verdict.warnings)]
    lines = [
        paragraph(" ".join(prose)),
        f"Example: {elided(example(suggestion.example), _LONGEST_EXAMPLE)}",
        suggestion.command,
    ]
    title = f"{rank}. {_name(verdict, given)} (pe {verdict.pe})"
    return f"{title}\n" + textwrap.indent("\n".join(lines), _INDENT)


def _confirmation(result: Confirmation) -> str:
    def scores(shares: tuple[float, ...]) -> str:
        return f"{percent(median(shares))} ({' '.join(map(percent, shares))})"

    long = "-".join(map(str, sorted({result.length_min, result.length_max})))
    rows = [["final answers right", "pe", f"at 1-{result.train_length} (each seed)", f"at {long}"]]
    pair = (result.suggested, result.control)
    for trial, other in (pair, pair[::-1]):
        by_length = map(scores, (trial.on_training_lengths, trial.at_twice_the_length))
        rows.append([_name(trial, other), trial.pe, *by_length])
    reports = "\n".join(f"Report: {trial.report}" for trial in pair)
    return f"{paragraph(result.summary)}\n\n{table(rows, left=4)}\n\n{reports}"
