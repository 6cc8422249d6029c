"""Lists that a notebook shows as tables. In every other way they are plain lists."""

from typing import TypeVar

T = TypeVar("T")


class Rows(list[T]):
    """Records of one kind."""

    def _repr_html_(self) -> str:
        from lengthgen.results.notebook import rows_html

        return rows_html(self)


class Trace(list[tuple[T, ...]]):
    """The lines of a Turing Program."""

    def _repr_html_(self) -> str:
        from lengthgen.results.notebook import trace_html

        return trace_html(self)
