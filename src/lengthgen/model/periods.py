"""The option `periods` of a position scheme. Verdicts read it too, so this loads no torch."""

from collections.abc import Mapping

from lengthgen.core.errors import LengthgenError
from lengthgen.core.model_options import OptionValue
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.wording import shorten


def periods_in(options: Mapping[str, OptionValue]) -> list[int]:
    text = str(options["periods"])
    try:
        periods = [int(each) for each in text.split(",")]
    except ValueError:
        periods = []
    if not periods or not all(2 <= each <= MAX_MODEL_LENGTH for each in periods):
        raise LengthgenError(
            f"`{shorten(text)}` is not a list of periods",
            f"give whole numbers from 2 to {MAX_MODEL_LENGTH:,} with commas between, as in `2,3,4`",
        )
    return periods
