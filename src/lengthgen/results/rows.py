"""Lists that a notebook shows as tables. In every other way they are plain lists."""

from typing import TypeVar

T = TypeVar("T")


class Rows(list[T]):
    """Records of one kind."""

    def _repr_html_(self) -> str:
        from lengthgen.results.views import html, view

        return html.for_notebook(view(self))


class Trace(list[tuple[T, ...]]):
    """The lines of a Turing Program."""

    def _repr_html_(self) -> str:
        from lengthgen.results.views import html, tasks

        return html.for_notebook(tasks.trace(self))
