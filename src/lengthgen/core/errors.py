"""The errors and warnings that lengthgen raises on purpose."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from lengthgen.core.source import Span
from lengthgen.core.wording import shorten

_MAX_SECONDS = 86_400


class LengthgenError(Exception):
    """Bad input, or a request past a stated limit. Says the cause and, if known, the remedy."""

    def __init__(self, message: str, remedy: str | None = None, span: Span | None = None) -> None:
        super().__init__(message, remedy, span)
        self.message = message
        self.remedy = remedy
        self.span = span

    def __str__(self) -> str:
        text = self.message
        if self.span:
            text = f"{self.span}: {text}\n{self.span.excerpt()}"
        return f"{text}\nhelp: {self.remedy}" if self.remedy else text


class RunFailedError(LengthgenError):
    """The input was fine, but the work did not finish: a training run, say, or an export."""


class UnsuitableMethodError(LengthgenError):
    """An architecture or a position scheme cannot serve a task. A comparison goes on without it."""


class LengthgenWarning(UserWarning):
    """The input was read, but perhaps not as its author meant."""


def warn(
    message: str,
    remedy: str | None = None,
    span: Span | None = None,
    *,
    category: type[LengthgenWarning] = LengthgenWarning,
) -> None:
    warnings.warn(str(LengthgenError(message, remedy, span)), category, stacklevel=2)


@contextmanager
def located(place: str | None) -> Iterator[None]:
    """Put `place`, such as a file and line, in front of any error raised inside."""
    try:
        yield
    except LengthgenError as error:
        if place is None or (error.span and error.span.source.name == place):
            raise
        excerpt = f"\n{error.span.excerpt()}" if error.span else ""
        raise type(error)(f"{place}: {error.message}{excerpt}", error.remedy) from None


def suggest(unknown: str, known: Iterable[str], otherwise: str) -> str:
    """A remedy that offers the known names nearest to a misspelt one."""
    by_folded = {name.casefold(): name for name in known}
    folded = unknown.casefold()[:100]
    near = get_close_matches(folded, by_folded, n=3)
    near += [name for name in by_folded if len(folded) > 2 and folded in name and name not in near]
    if not near:
        return otherwise
    return "did you mean " + " or ".join(f"`{by_folded[name]}`" for name in near[:4]) + "?"


def require_choice(setting: str, value: str, choices: Iterable[str]) -> None:
    choices = list(choices)
    if value not in choices:
        raise LengthgenError(
            f"unknown {setting} `{shorten(str(value))}`",
            suggest(str(value), choices, "choose from " + ", ".join(choices)),
        )


def require_between(setting: str, value: int, low: int, high: int) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        raise LengthgenError(
            f"{setting} must be a whole number from {low:,} to {high:,}, not {value!r}"
        )


def require_seconds(what: str, seconds: object) -> None:
    if not isinstance(seconds, int | float) or not 0 < seconds <= _MAX_SECONDS:
        raise LengthgenError(f"{what} must be above 0 and at most {_MAX_SECONDS:,} seconds")
