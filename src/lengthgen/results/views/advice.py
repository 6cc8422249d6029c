"""Advice, and the trial that puts it to the test."""

from statistics import median

from lengthgen.core.wording import elided, percent, shorten
from lengthgen.results.advice import Advice, Confirmation, Suggestion, Trial
from lengthgen.results.records import Verdict
from lengthgen.results.views.blocks import (
    Badge,
    Block,
    Cell,
    Code,
    Group,
    Listing,
    Paragraph,
    Table,
    View,
    line,
    paragraphs,
    spell_word,
    view,
)
from lengthgen.results.views.tasks import method

_LONGEST_EXAMPLE = 400


@view.register
def _advice(advice: Advice) -> View:
    given = advice.given.verdict
    ranked = [(str(rank), each) for rank, each in enumerate(advice.suggestions, start=1)]
    rows: list[list[Cell]] = []
    for rank, each in [*ranked, ("given", advice.given)]:
        verdict = each.verdict
        posed: list[Cell] = [_name(verdict, given), _method(verdict), Badge(verdict.prediction)]
        rows.append([rank, *posed, each.evidence, f"{each.tokens:.0f}"])
    header = ["", "task", "method", "predicted", "evidence", f"tokens at length {advice.length}"]
    parts: list[Block | None] = [
        Paragraph(advice.answer, style="headline"),
        Table(rows, header, left=5),
    ]
    parts += [_suggestion(rank, each, given) for rank, each in ranked]
    if advice.recommended:
        parts += paragraphs("Assumption of the first", advice.suggestions[0].verdict.assumptions)
    parts += paragraphs("Skipped a rewrite", (f"{each}." for each in advice.skipped))
    if advice.confirmation:
        parts += view(advice.confirmation)
    elif advice.recommended:
        parts.append(
            line("`predict` shows each verdict in full. `--train` puts the first to the test.")
        )
    return parts


def _method(variant: Verdict | Trial) -> str:
    return method(variant.arch, variant.pe)


def _name(variant: Verdict | Trial, other: Verdict | Trial) -> Code:
    name = shorten(variant.task)
    is_moved = variant.task == other.task and variant.read_at == "last" != other.read_at
    return Code(f"{name} --read-at last" if is_moved else name)


def _suggestion(rank: str, suggestion: Suggestion, given: Verdict) -> Group:
    verdict, example = suggestion.verdict, suggestion.example
    prose = [verdict.reason, *(f"Warning: {each}" for each in verdict.warnings)]
    if suggestion.published:
        prose.insert(1, f"{suggestion.published}.")
    if verdict.description != given.description:
        prose.insert(0, verdict.description)
    spelt = f"{spell_word(example.prompt)}  ->  {spell_word(example.answer)}"
    parts: View = [
        line(f"{rank}. ", _name(verdict, given), f" ({method(verdict.arch, verdict.pe)})"),
        Paragraph(" ".join(prose)),
        line("Example: ", Code(elided(spelt, _LONGEST_EXAMPLE))),
        Listing(suggestion.command, indented=False),
    ]
    return Group(parts, indented=True)


@view.register
def _confirmation(result: Confirmation) -> View:
    def scores(shares: tuple[float, ...]) -> str:
        return f"{percent(median(shares))} ({' '.join(map(percent, shares))})"

    long = "-".join(map(str, sorted({result.length_min, result.length_max})))
    header = [
        "final answers right",
        "method",
        f"at 1-{result.train_length} (each seed)",
        f"at {long}",
    ]
    pair = (result.suggested, result.control)
    rows = [
        (
            _name(trial, other),
            _method(trial),
            scores(trial.on_training_lengths),
            scores(trial.at_twice_the_length),
        )
        for trial, other in (pair, pair[::-1])
    ]
    reports = Group([line("Report: ", Code(trial.report)) for trial in pair])
    return [Paragraph(result.summary), Table(rows, header), reports]
