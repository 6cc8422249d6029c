"""From a user's file, however it was saved, to plain text."""

import gzip
import math
import os
import re
import unicodedata
import zlib
from collections.abc import Collection
from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.core.framing import Lines, without_comments, without_fence, without_header
from lengthgen.core.outputs import note_input
from lengthgen.core.source import Source

MEGABYTE = 1_000_000
COMPRESSED = ".gz"

_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]
"""In order of preference. The first two are tried only after a byte-order mark."""
# No token can hold one of these, so they come only from pasting, or from joining files.
_TYPESET_SPACE = re.compile(r"[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile(r"[\xad\u200b\u200e\u200f\u2060\ufeff]")


def read_source(path: str | os.PathLike[str], *, max_bytes: int) -> Source:
    """A user's text file, as `normalize_text` leaves it."""
    text = normalize_text(_decoded(read_bytes(path, max_bytes=max_bytes), path))
    if not text:
        raise LengthgenError(f"{path} is empty")
    return Source(str(path), without_fence(text))


def given_source(text: str, name: str, *, max_bytes: int) -> Source:
    """The same for text that a user passes in Python."""
    require_within(len(text), max_bytes, name)
    return Source(name, normalize_text(text))


def require_within(size: int, max_bytes: int, name: object) -> None:
    if size > max_bytes:
        raise LengthgenError(f"{name} is larger than the limit of {max_bytes // MEGABYTE} MB")


def read_bytes(path: str | os.PathLike[str], *, max_bytes: int) -> bytes:
    """A `.gz` file is unpacked, and the limit holds for its content."""
    note_input(path)
    is_compressed = Path(path).suffix.lower() == COMPRESSED
    try:
        require_within(Path(path).stat().st_size, max_bytes, path)
        with gzip.open(path) if is_compressed else Path(path).open("rb") as file:
            data = file.read(max_bytes + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise LengthgenError(f"cannot unpack {path}: {error}") from None
    except OSError as error:
        raise LengthgenError(f"cannot read {path}: {error.strerror}") from None
    except ValueError:
        raise LengthgenError(f"{str(path)!r} cannot be the name of a file") from None
    require_within(len(data), max_bytes, f"the content of {path}" if is_compressed else path)
    if not data:
        raise LengthgenError(f"{path} is empty")
    return data


def _decoded(data: bytes, path: object) -> str:
    from charset_normalizer import from_bytes  # `--help` reads no file

    # Not `.best()`, and no threshold: they go by how like prose the result is, and so take
    # valid UTF-8 such as `a∧b` for Windows-1252.
    matches = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in (text := str(match)) or text.startswith("ï»¿"):
        raise LengthgenError(
            f"{path} is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark",
            "save it as plain text in UTF-8",
        )
    return text


def normalize_text(text: str) -> str:
    """With `\\n` for line ends, plain spaces, nothing invisible, and accents on their letters."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _TYPESET_SPACE.sub(" ", _INVISIBLE.sub("", text)))


def read_lines(path: str | os.PathLike[str], *, max_bytes: int) -> Lines:
    """Each line that is not blank, stripped."""
    source = read_source(path, max_bytes=max_bytes)
    lines = enumerate(source.text.split("\n"), start=1)
    found = [(f"{source.name}:{number}", line.strip()) for number, line in lines if line.strip()]
    if not found:
        raise LengthgenError(f"{path} is empty")
    return found


def read_list(
    path: str | os.PathLike[str],
    *,
    max_bytes: int,
    headers: Collection[str],
    comments: tuple[str, ...] = (),
) -> Lines:
    """`read_lines` without a header and comments. `comments` are starts that no item can have."""
    lines = read_lines(path, max_bytes=max_bytes)
    if comments:
        lines = [(place, line) for place, line in lines if not line.startswith(comments)]
    else:
        lines = without_comments(lines)
    if not lines:
        raise LengthgenError(f"{path} has only comments")
    return without_header(lines, headers)
