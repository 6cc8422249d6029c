"""Small pieces of English that messages and reports share."""

import math
from collections.abc import Iterable, Mapping, Sequence


def listing(items: Iterable[str], most: int = 12) -> str:
    """Items separated by spaces, cut short so that a message stays readable."""
    items = list(items)
    rest = f" ... ({len(items)} in all)" if len(items) > most else ""
    return " ".join(items[:most]) + rest


def enumerated(items: Sequence[str]) -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def counted(count: int, noun: str) -> str:
    """`1 seed`, or `2,000 seeds`."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def shorten(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def elided(text: str, most: int) -> str:
    """Keeps both ends, since two long words often differ only at the end."""
    return text if len(text) <= most else f"{text[: most // 2]}...{text[-most // 2 :]}"


def spelt(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{key} {value}" for key, value in settings.items())


def percent(share: float) -> str:
    """Rounded down, so that 100% means no error at all."""
    return f"{math.floor(share * 1000 + 1e-9) / 10:g}%"
