"""Files of examples that other libraries load, and that read back the same."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import normalize_text
from lengthgen.core.outputs import Outputs
from lengthgen.core.source import Source
from lengthgen.core.spreadsheets import escape_formula
from lengthgen.core.vocabulary import EMPTY_WORD
from lengthgen.core.wording import shorten
from lengthgen.results.data_spec import DataSpec
from lengthgen.results.records import Example
from lengthgen.task.sources.examples import files
from lengthgen.task.sources.examples.readers.paired import paired_rows
from lengthgen.task.sources.examples.readers.table import table_rows
from lengthgen.task.sources.examples.rows import Rows
from lengthgen.task.sources.examples.tokens import tokenized

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def files_to_write(out: Path) -> list[Path]:
    suffix = out.suffix.lower()
    if suffix not in (*files.JSON_LINES, *_SEPARATORS, *files.PAIRED):
        raise LengthgenError(
            f"the name {out} does not say which kind of file to write",
            "end it in .jsonl, .csv or .tsv, or in .src for a pair of files",
        )
    return [out, *files.target_files(out)[:1]] if suffix in files.PAIRED else [out]


def write_examples(examples: Sequence[Example], out: Path, *, overwrite: bool = False) -> None:
    suffix = out.suffix.lower()
    if suffix in files.JSON_LINES:
        records = ({"prompt": each.prompt, "answer": each.answer} for each in examples)
        texts = ["".join(json.dumps(each) + "\n" for each in records)]
    else:
        rows = [[" ".join(side) or EMPTY_WORD for side in (e.prompt, e.answer)] for e in examples]
        if suffix in files.PAIRED:
            texts = ["".join(f"{cell}\n" for cell in side) for side in zip(*rows, strict=True)]
            read = paired_rows(*(Source(str(out), normalize_text(text)) for text in texts))
        else:
            texts = [_table(rows, _SEPARATORS[suffix])]
            read = table_rows(Source(str(out), normalize_text(texts[0])), DataSpec())
        _require_same(examples, read, out)
    names = (path.name for path in files_to_write(out))
    Outputs(out.parent, overwrite).write(dict(zip(names, texts, strict=True)))


def _table(rows: list[list[str]], separator: str) -> str:
    text = io.StringIO()
    plain, quoted = (
        csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting)
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    for row in [["prompt", "answer"], *rows]:
        # Many spreadsheets also split at a semicolon, and would then run `a ; = b`.
        (quoted if any(";" in cell for cell in row) else plain).writerow(map(escape_formula, row))
    return text.getvalue()


def _require_same(examples: Sequence[Example], rows: Rows, out: Path) -> None:
    """Only spaces show where tokens end, so a cell with a single token can be misread."""
    remedy = "write a .jsonl file, which lists the tokens"
    try:
        _, prompts, answers = tokenized(rows, None, DataSpec())
    except LengthgenError as error:
        raise LengthgenError(f"{out} could not be read back: {error.message}", remedy) from None
    written = [each.prompt for each in examples], [each.answer for each in examples]
    for side, words in zip((prompts, answers), written, strict=True):
        if len(side.sizes) != len(words):
            raise LengthgenError(f"in {out}, an example would be taken for the header", remedy)
        for row, word in enumerate(words):
            if side.vocabulary.decode(side[row].tolist()) != word:
                shown = shorten(" ".join(word))
                raise LengthgenError(f"in {out}, `{shown}` would be read as other tokens", remedy)
