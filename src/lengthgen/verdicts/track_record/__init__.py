"""How often verdicts came true, by the forecast that is kept beside this file."""

from functools import cache
from pathlib import Path

from lengthgen.results.forecasts import FORECAST, Family, Tally
from lengthgen.verdicts.judge import Evidence, Question


def track_record(evidence: Evidence, question: Question) -> str | None:
    model = question.model
    if evidence.basis not in ("program", "outside-crasp") or not model.has_crasp_theory:
        return None
    families: list[Family] = ["regular languages"]
    if question.task.spec.kind == "crasp":
        families.insert(0, "C-RASP programs")
    kinds = ((family, model.pe, evidence.prediction) for family in families)
    if (tally := next(filter(None, map(_tallies().get, kinds)), None)) is None:
        return None
    return (
        f"Of {tally.tasks} random {tally.family} with this verdict, a default study agreed on "
        f"{tally.agree} at three times the training length, and on {tally.agree_at_ten_times} at "
        "ten times."
    )


@cache
def _tallies() -> dict[tuple[str, str, str], Tally]:
    return {each[:3]: each for each in FORECAST.read(Path(__file__).parent).tallies()}
