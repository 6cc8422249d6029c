"""`lengthgen bound`."""

from typing import Annotated, TypeAlias

from cyclopts import Group, Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.terminal import show_result

_SHAPE = Group("A transformer instead", sort_key=4)
_Measure: TypeAlias = Annotated[int | None, Parameter(group=_SHAPE)]


def bound(
    a: p.Side = None,
    b: p.Side = None,
    /,
    *,
    regex: p.SideRegexes = None,
    alphabet: p.SideAlphabet = None,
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
    show_result(result, json=json)
