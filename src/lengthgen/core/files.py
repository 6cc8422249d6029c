"""Reading the files that users write, and writing ours so that a crash leaves no half file."""

import codecs
import os
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from lengthgen.core.errors import LengthgenError, warn
from lengthgen.core.outputs import note_input
from lengthgen.core.source import Source

MEGABYTE = 1_000_000

# UTF-32's little-endian mark begins with UTF-16's, so it goes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
    codecs.BOM_UTF8: "UTF-8",
}
# No token can hold one of these, so they come only from pasting, or from joining files.
_TYPESET_SPACE = re.compile(r"[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile(r"[\xad\u200b\u200e\u200f\u2060\ufeff]")
_CODE_FENCE = re.compile(r"\s*+(```[\w-]*+ *+)\n.*\n(```)\s*+", re.DOTALL)


def read_source(path: str | os.PathLike[str], *, max_bytes: int) -> Source:
    """A user's text file, however it was saved, as `normalize_text` leaves it."""
    text = normalize_text(_decoded(read_bytes(path, max_bytes=max_bytes), path))
    if fenced := _CODE_FENCE.fullmatch(text):  # copied from Markdown; the lines keep their numbers
        text = text[: fenced.start(1)] + text[fenced.end(1) : fenced.start(2)]
    return Source(str(path), text)


def given_source(text: str, name: str, *, max_bytes: int) -> Source:
    """The same for text that a user passes in Python."""
    require_within(len(text), max_bytes, name)
    return Source(name, normalize_text(text))


def require_within(size: int, max_bytes: int, name: object) -> None:
    if size > max_bytes:
        raise LengthgenError(f"{name} is larger than the limit of {max_bytes // MEGABYTE} MB")


def read_bytes(path: str | os.PathLike[str], *, max_bytes: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise LengthgenError(f"cannot read {path}: {error.strerror}") from None
    except ValueError:
        raise LengthgenError(f"{str(path)!r} cannot be the name of a file") from None
    note_input(path)
    require_within(len(data), max_bytes, path)
    if data in (b"", *_BYTE_ORDER_MARKS):
        raise LengthgenError(f"{path} is empty")
    return data


def _decoded(data: bytes, path: str | os.PathLike[str]) -> str:
    """UTF-8, or what a byte-order mark says; else Windows-1252, with a warning."""
    marked = next((name for mark, name in _BYTE_ORDER_MARKS.items() if data.startswith(mark)), None)
    if marked in (None, "UTF-8") and b"\0" in data:
        raise _not_text(path)
    try:
        text = data.decode(marked or "UTF-8")
    except UnicodeDecodeError as error:
        if marked:
            raise LengthgenError(
                f"{path} starts as {marked}, but is damaged at byte {error.start + 1:,}",
                "save it again, as UTF-8",
            ) from None
        return _from_windows(data, path)
    if "\0" in text:
        raise _not_text(path)
    return text


def _not_text(path: object) -> LengthgenError:
    return LengthgenError(
        f"{path} holds NUL bytes: it is not text, or is UTF-16 without a byte-order mark",
        "save it as plain text in UTF-8",
    )


def _from_windows(data: bytes, path: object) -> str:
    try:
        text = data.decode("windows-1252")
    except UnicodeDecodeError:
        raise LengthgenError(
            f"{path} is neither Unicode nor Windows-1252", "save it as UTF-8"
        ) from None
    if first := re.search(r"[^\0-\x7f\xa0]+", text):
        line = text.count("\n", 0, first.start()) + 1
        warn(
            f"{path} is not UTF-8, so is read as Windows-1252: line {line} has {first[0][:20]!r}",
            "if that is not what you wrote, save the file as UTF-8",
        )
    return text


def normalize_text(text: str) -> str:
    """With `\\n` for line ends, plain spaces, nothing invisible, and accents on their letters."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _TYPESET_SPACE.sub(" ", _INVISIBLE.sub("", text)))


def read_lines(path: str | os.PathLike[str], *, max_bytes: int) -> list[tuple[str, str]]:
    """Each line that is not blank, stripped, after its place as `file:line`."""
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
) -> list[tuple[str, str]]:
    """`read_lines` for one column, without its header if that is among the `headers`."""
    lines = read_lines(path, max_bytes=max_bytes)
    lines = [(place, line) for place, line in lines if not line.startswith(comments)]
    if not lines:
        raise LengthgenError(f"{path} has only comments")
    (place, first), *rest = lines
    name = first.strip('"#: ').casefold()
    is_named = not {name, name.removesuffix("s"), name.removesuffix("es")}.isdisjoint(headers)
    # If other lines have all of its letters, it may well be one of them.
    if rest and is_named and set(first).difference(*(line for _, line in rest)):
        warn(f"{place}: `{first}` is skipped as a header")
        return rest
    return lines
