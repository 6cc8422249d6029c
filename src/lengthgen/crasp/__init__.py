"""C-RASP[periodic, local] (Huang et al., 2025): programs that count and compare."""

from lengthgen.crasp.builder import Builder
from lengthgen.crasp.expression import (
    Expression,
    all_of,
    any_of,
    count,
    maximum,
    minimum,
    position_mod,
    where,
)
from lengthgen.crasp.program import Program
from lengthgen.crasp.reading import load, parse

__all__ = [
    "Builder",
    "Expression",
    "Program",
    "all_of",
    "any_of",
    "count",
    "load",
    "maximum",
    "minimum",
    "parse",
    "position_mod",
    "where",
]
