"""How a file of examples is read. Light to import, so that `--help` is quick."""

from typing_extensions import TypedDict


class DataOptions(TypedDict, total=False):
    """How to read a file of examples.

    Parameters
    ----------
    prompt_column:
        The column or JSON field that holds the prompts.
    answer_column:
        The column or JSON field that holds the answers.
    """

    prompt_column: str | None
    answer_column: str | None
