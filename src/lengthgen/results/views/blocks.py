"""What a view is made of. A module with a view for some record registers it on `view`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import Any, NamedTuple, TypeAlias

from pydantic import BaseModel

from lengthgen.core.vocabulary import EMPTY_WORD


class Code(NamedTuple):
    """A user's name for something."""

    text: str


class Badge(NamedTuple):
    """A verdict, an outcome or an answer, in one word."""

    text: str


class Share(NamedTuple):
    value: float


class Lit(NamedTuple):
    """A cell that stands out."""

    text: str


class Tokens(NamedTuple):
    tokens: Sequence[object]
    marked: int | None = None
    """The place of an error. A page shows the tokens around it."""
    cut_off: bool = False


Cell: TypeAlias = str | Code | Badge | Share | Lit | Tokens


@dataclass(frozen=True)
class Line:
    """Never wrapped."""

    cells: Sequence[Cell]


@dataclass(frozen=True)
class Paragraph:
    """Prose, in which `this` is code."""

    text: str
    label: str = ""
    style: str = ""


@dataclass(frozen=True)
class Listing:
    """A program, or with `indented` off, a command."""

    text: str
    indented: bool = True


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[Cell]]
    header: Sequence[str] = ()
    left: int | None = None
    """If only the first few columns are flush left, how many."""
    style: str = ""


@dataclass(frozen=True)
class Group:
    """Blocks without space between them. A terminal indents all but the first if asked to."""

    blocks: "View"
    indented: bool = False


@dataclass(frozen=True)
class Details:
    """What a page shows on request, and a terminal leaves to `--json` and the report."""

    summary: Sequence[Cell]
    blocks: "View"


@dataclass(frozen=True)
class Each:
    """Records that are viewed only as they are drawn, since a page draws few."""

    records: Sequence[object]


Block: TypeAlias = Line | Paragraph | Listing | Table | Group | Details | Each
View: TypeAlias = Sequence[Block | None]
"""None stands for a part that this record lacks."""


def line(*cells: Cell) -> Line:
    return Line(cells)


def facts(values: Mapping[str, Cell]) -> Table:
    return Table(list(values.items()))


def paragraphs(label: str, texts: Iterable[str], style: str = "") -> list[Paragraph]:
    return [Paragraph(text, label, style) for text in texts]


def spell(value: object) -> str:
    """A token, or what a program computes at one position."""
    if isinstance(value, bool):
        return "T" if value else "."
    return "{" + ",".join(value) + "}" if isinstance(value, tuple) else str(value)


def spell_word(tokens: Iterable[object]) -> str:
    return " ".join(map(spell, tokens)) or EMPTY_WORD


@singledispatch
def view(record: Any) -> View:
    """A record without a view of its own shows its fields."""
    fields = _present(record)
    plain = {name: _cell(value) for name, value in fields.items() if not _holds_records(value)}
    nested = (Details([name], view(value)) for name, value in fields.items() if name not in plain)
    return [facts(plain), *nested]


@view.register(list)
@view.register(tuple)
def _view_of_many(records: Sequence[BaseModel]) -> View:
    return view_of_list(records[0], records) if records else []


@singledispatch
def view_of_list(first: BaseModel, records: Sequence[Any]) -> View:
    """Chosen by the kind of the first record."""
    if view.dispatch(type(first)) is not view.dispatch(BaseModel):
        return [Each(records)]
    columns = [name for name, value in _present(first).items() if not _holds_records(value)]
    return [Table([[_cell(getattr(each, name)) for name in columns] for each in records], columns)]


def _present(record: BaseModel) -> dict[str, Any]:
    return {name: value for name, value in record if value not in (None, (), {})}


def _holds_records(value: object) -> bool:
    return isinstance(value[0] if isinstance(value, tuple) else value, BaseModel)


def _cell(value: object) -> Cell:
    if isinstance(value, tuple):
        return Tokens([str(each) for each in value])
    return f"{value:.4g}" if isinstance(value, float) else str(value)
