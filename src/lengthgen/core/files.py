"""Reading the files that users write, and writing ours so that a crash leaves no half file."""

import codecs
import os
from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source

MEGABYTE = 1_000_000

# UTF-32's little-endian mark begins with UTF-16's, so it goes first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_source(path: str | os.PathLike[str], *, max_bytes: int) -> Source:
    """A text file with `\\n` for every line end, in UTF-8 or whatever its byte-order mark says."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise LengthgenError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > max_bytes:
        raise LengthgenError(f"{path} is larger than the limit of {max_bytes // MEGABYTE} MB")
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise LengthgenError(
            f"{path}:{line}: byte 0x{data[error.start]:02x} is not valid {encoding.upper()}",
            "save the file as UTF-8",
        ) from None
    if "\0" in text:
        raise LengthgenError(f"{path} holds NUL bytes, so it is not text", "save it as UTF-8")
    return Source(str(path), normalize_text(text))


def normalize_text(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: str | os.PathLike[str], *, max_bytes: int) -> list[tuple[str, str]]:
    """Each line that is not blank, stripped, after its place as `file:line`."""
    source = read_source(path, max_bytes=max_bytes)
    lines = enumerate(source.text.split("\n"), start=1)
    found = [(f"{source.name}:{number}", line.strip()) for number, line in lines if line.strip()]
    if not found:
        raise LengthgenError(f"{path} is empty")
    return found


def make_directory(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LengthgenError(f"cannot create the directory {path}: {error.strerror}") from None


def write_atomically(path: Path, content: str | bytes) -> None:
    """Afterwards `path` holds its old content or all of the new, whenever the process dies."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise LengthgenError(f"cannot write {path}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)
