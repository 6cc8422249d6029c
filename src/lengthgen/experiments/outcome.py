"""What the seeds of one experiment show, by a rule that is the same whatever the verdict."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from lengthgen.core.wording import percent
from lengthgen.results.intervals import share_interval
from lengthgen.results.records import FITS_AT_LEAST, HOLDS_AT_LEAST, Bin, Outcome, RunResult

_ENOUGH_EXAMPLES = 200
_DISSENTERS_ONE_IN = 3


class Judgement(NamedTuple):
    outcome: Outcome
    doubt: str | None = None
    """Why it is inconclusive."""


def judge(runs: Sequence[RunResult]) -> Judgement:
    if median(run.harder_bins[0].exact_match for run in runs) < FITS_AT_LEAST:
        return Judgement("did not fit")
    # A seed that never fitted says nothing about generalization.
    longest = [run.harder_bins[-1] for run in runs if run.fitted]
    holds = median(each.exact_match for each in longest) >= HOLDS_AT_LEAST
    if doubt := _doubt(longest, holds):
        return Judgement("inconclusive", doubt)
    return Judgement("generalizes" if holds else "fails")


def _doubt(longest: Sequence[Bin], holds: bool) -> str | None:
    sides = list(map(_clearly_holds, longest))
    if sides.count(not holds) * _DISSENTERS_ONE_IN >= len(longest):
        shares = sorted(each.exact_match for each in longest)
        return f"The seeds disagree: they range from {percent(shares[0])} to {percent(shares[-1])}."
    examples = min(each.examples for each in longest)
    if examples < _ENOUGH_EXAMPLES and 2 * sides.count(holds) <= len(longest):
        return f"{examples} test examples are too few to tell whether it reaches the line."
    if holds and all(each.commonest_answer >= HOLDS_AT_LEAST for each in longest):
        return "Too few test examples have another answer than the commonest."
    return None


def _clearly_holds(measured: Bin) -> bool | None:
    """None if sampling error could put it on either side of the line."""
    low, high = share_interval(measured.exact_match, measured.examples)
    return None if low < HOLDS_AT_LEAST <= high else low >= HOLDS_AT_LEAST
