"""The AT&T text of OpenFst, foma and HFST: an arc or an accepting state on each line."""

import re
from collections.abc import Sequence

from lengthgen.automata.diagram import Arc, Diagram, letter_of
from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source, Span
from lengthgen.core.wording import shorten

_SHAPE = "a line is `FROM TO LETTER`, or an accepting `STATE`, with numbers for the states"
_NO_WEIGHT = re.compile(r"-?0(\.0*)?")
_NUMBER = re.compile(r"-?\d+(\.\d*)?(e[-+]?\d+)?", re.IGNORECASE)
_SPECIAL_SYMBOL = re.compile(r"@.+@")


def read_att(source: Source) -> Diagram:
    """The first line's state is the start."""
    starts: list[str] = []
    accepting, arcs = [], []
    for line in re.finditer(r"\S.*", source.text):
        fields, span = line[0].split(), Span(source, *line.span())
        states = [_state(each, span) for each in fields[: 1 if len(fields) < 3 else 2]]
        starts = starts or states[:1]
        if len(states) == 2:
            arcs.append(Arc(states[0], _letter(fields[2:], span), states[1]))
        elif fields[-1].lower() != "infinity":  # the weight of a state that does not accept
            _require_unweighted(fields[1:], span)
            accepting.append(states[0])
    if not accepting:
        raise LengthgenError("no state accepts", _SHAPE)
    _require_clear_zero(arcs)
    return Diagram(starts, accepting, arcs)


def _state(field: str, line: Span) -> str:
    if not (field.isascii() and field.isdigit()):
        raise LengthgenError(f"`{shorten(field)}` is not the number of a state", _SHAPE, line)
    return field.lstrip("0")


def _letter(fields: Sequence[str], line: Span) -> str | None:
    """An acceptor may be printed as a transducer that writes what it reads."""
    label, *rest = fields
    letter = letter_of(label)
    if rest and letter_of(rest[0]) == letter:
        del rest[0]
    elif len(rest) > 1 or (rest and not _NUMBER.fullmatch(rest[0])):
        raise LengthgenError(
            f"this arc reads `{shorten(label)}` and writes `{shorten(rest[0])}`, as a transducer's",
            "keep one side, as `fstproject` does",
            line,
        )
    _require_unweighted(rest, line)
    if letter and _SPECIAL_SYMBOL.fullmatch(letter):
        raise LengthgenError(
            f"the special symbol `{shorten(letter)}` is not supported",
            "give an arc for each letter",
            line,
        )
    return letter


def _require_unweighted(fields: Sequence[str], line: Span) -> None:
    if len(fields) > 1 or not all(map(_NO_WEIGHT.fullmatch, fields)):
        raise LengthgenError(
            f"`{shorten(' '.join(fields))}` is a weight or an output, which a language lacks",
            f"{_SHAPE}; `fstmap --map_type=rmweight` removes weights",
            line,
        )


def _require_clear_zero(arcs: Sequence[Arc]) -> None:
    """Printed without a symbol table, labels are numbers, and 0 is the empty word."""
    letters = {arc.letter for arc in arcs}
    if "0" not in letters or not all(letter and letter.isdigit() for letter in letters):
        return
    has_a_loop = any(arc.letter == "0" and arc.source == arc.target for arc in arcs)
    is_deterministic = len({arc[:2] for arc in arcs}) == len(set(arcs))
    if not (has_a_loop or (letters == {"0", "1"} and is_deterministic)):
        raise LengthgenError(
            "the label `0` could be a letter, or OpenFst's number for the empty word",
            "write `<eps>` for the empty word; if it is a letter, give the automaton as JSON",
        )
