"""Commands that compare programs and bound their training length."""

from typing import Annotated, Literal, TypeAlias

from cyclopts import Group, Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.app import app
from lengthgen.cli.terminal import show_result

_SHAPE = Group("A transformer instead", sort_key=4)

_Side: TypeAlias = Annotated[
    str | None,
    Parameter(help="A `.crasp` or `.cr` file, a DFA file, or a language from `lengthgen tasks`."),
]
_Regexes: TypeAlias = Annotated[
    list[str] | None,
    Parameter(json_list=False, help="A regex in place of the last side. May be repeated."),
]
_Alphabet: TypeAlias = Annotated[
    str | None, Parameter(help="The letters to make words of, as in `abc`.")
]
_Measure: TypeAlias = Annotated[int | None, Parameter(group=_SHAPE)]


@app.command(sort_key=12)
def equiv(
    a: _Side = None,
    b: _Side = None,
    /,
    *,
    regex: _Regexes = None,
    relation: Literal["equal", "subset", "superset", "empty"] = "equal",
    alphabet: _Alphabet = None,
    ignore_empty: bool = False,
    timeout: float = 10,
    json: p.Json = False,
) -> None:
    """Prove two programs or languages equal, or find a word on which they differ.

    Parameters
    ----------
    relation:
        What to prove of A and B. `empty` takes A alone.
    ignore_empty:
        Leave out the empty word.
    timeout:
        Seconds for all methods together, after which the verdict is `unknown`.
    """
    result = lengthgen.equiv(
        a,
        b,
        regex=regex,
        relation=relation,
        alphabet=alphabet,
        ignore_empty=ignore_empty,
        timeout=timeout,
    )
    show_result(result, views.equivalence, json=json)


@app.command(sort_key=13)
def bound(
    a: _Side = None,
    b: _Side = None,
    /,
    *,
    regex: _Regexes = None,
    alphabet: _Alphabet = None,
    layers: _Measure = None,
    heads: _Measure = None,
    width: _Measure = None,
    bits: _Measure = None,
    exact_sums: Annotated[bool, Parameter(group=_SHAPE)] = False,
    json: p.Json = False,
) -> None:
    """Give a training length that is sure to tell A from B, or from all rivals of its size.

    Parameters
    ----------
    layers:
        Transformer blocks.
    heads:
        Attention heads in each block; by default 1.
    width:
        Size of the residual stream.
    bits:
        Bits of each fixed-point number.
    exact_sums:
        Leave the sums inside attention unrounded.
    """
    result = lengthgen.bound(
        a,
        b,
        regex=regex,
        alphabet=alphabet,
        layers=layers,
        heads=heads,
        width=width,
        bits=bits,
        exact_sums=exact_sums,
    )
    show_result(result, views.bound, json=json)
