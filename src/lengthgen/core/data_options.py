"""How a file of examples is read. Light to import, so that `--help` is quick."""

from typing import Literal, TypeAlias

from typing_extensions import TypedDict

ReaderName: TypeAlias = Literal[
    "table", "jsonl", "json", "paired", "in-out", "equations", "parquet", "xlsx"
]
Tokens: TypeAlias = Literal["characters", "words", "list"]


class DataOptions(TypedDict, total=False):
    """How to read a file of examples.

    Parameters
    ----------
    test:
        A file of test examples; may be repeated. The task's file is then the training set.
    reader:
        How the files are laid out, if their names and first lines do not show it.
    prompt_column:
        The column or JSON field that holds the prompts; without a header, its number from 1.
    answer_column:
        The same for the answers.
    split_column:
        The one that says `train` or `test`: by default `split`, and `none` ignores that.
    length_of:
        What a length counts: `prompt`, `answer`, `both`, or the name of a column.
    tokens:
        How text is cut into tokens: `characters`, `words`, or as a `list` with commas.
    answer_tokens:
        The same for the answers alone.
    """

    test: list[str] | None
    reader: ReaderName | None
    prompt_column: str | None
    answer_column: str | None
    split_column: str | None
    length_of: str | None
    tokens: Tokens | None
    answer_tokens: Tokens | None
