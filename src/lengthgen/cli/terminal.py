"""Writing to the terminal so that users' text stays text."""

from __future__ import annotations

import json
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from lengthgen.core.errors import LengthgenWarning

if TYPE_CHECKING:
    from lengthgen.results.record import Record

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


def show(text: str) -> None:
    _write(text, sys.stdout)


def complain(text: str) -> None:
    _write(text, sys.stderr)


@contextmanager
def showing_warnings() -> Iterator[None]:
    """Ours go to standard error, each once and without a place in our code."""
    show_other, shown = warnings.showwarning, set()

    def show_warning(message: Warning | str, *place: Any) -> None:
        if not isinstance(message, LengthgenWarning):
            show_other(message, *place)
        elif str(message) not in shown:
            shown.add(str(message))
            complain(f"warning: {message}")

    with warnings.catch_warnings(action="always", category=LengthgenWarning):
        warnings.showwarning = show_warning  # type: ignore[assignment]
        yield


def show_json(records: Iterable[Record], *, exclude_none: bool = False) -> None:
    for record in records:
        print(json.dumps(record.model_dump(exclude_none=exclude_none)))


def show_result(result: Record | Sequence[Record], *, json: bool) -> None:
    if json:
        show_json(result if isinstance(result, Sequence) else [result])
    elif text := as_text(result):
        show(text)


def as_text(result: Record | Sequence[Record]) -> str:
    from lengthgen.results.views import text, view  # `--help` does without pydantic

    return text.render(view(result))


def _write(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(escape(text).encode(encoding, "backslashreplace").decode(encoding), file=stream)
