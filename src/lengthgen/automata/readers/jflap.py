"""JFLAP's XML."""

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element, ParseError

from lengthgen.automata.diagram import Arc, Diagram, letter_of
from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source
from lengthgen.core.wording import shorten

_RANGE = re.compile(r"\[([!-~])-([!-~])\]")
_LONGEST_LABEL = 100


def read_jflap(source: Source) -> Diagram:
    root = _parsed(source.text)
    if (kind := (root.findtext("type") or "").strip()).lower() != "fa":
        raise LengthgenError(
            f"this is not a finite automaton of JFLAP: its type is `{shorten(kind) or 'missing'}`"
        )
    states = {state.get("id", ""): state for state in root.iter("state")}
    starts, accepting = (
        [name for name, state in states.items() if state.find(mark) is not None]
        for mark in ("initial", "final")
    )
    if len(starts) != 1 or not accepting:
        raise LengthgenError(
            f"there are {len(starts)} initial states and {len(accepting)} final ones",
            "mark one state as initial, and at least one as final",
        )
    arcs: list[Arc] = []
    for number, transition in enumerate(root.iter("transition"), start=1):
        origin, target = ((transition.findtext(end) or "").strip() for end in ("from", "to"))
        label = transition.findtext("read")
        if origin not in states or target not in states or label is None:
            raise LengthgenError(
                f"transition {number} lacks `read`, or its `from` or `to` is no state's `id`"
            )
        arcs += _arcs(origin, label.strip() or label, target, number)
    return Diagram(starts, accepting, arcs)


def _parsed(text: str) -> Element:
    from defusedxml import DefusedXmlException, ElementTree  # only these files need it

    try:
        return ElementTree.fromstring(text.lstrip(), forbid_dtd=True)
    except ParseError as error:
        raise LengthgenError(f"this is not XML: {error}", "save it from JFLAP again") from None
    except DefusedXmlException:
        raise LengthgenError(
            "XML with a document type or entities is not read", "remove the `<!DOCTYPE ...>`"
        ) from None


def _arcs(origin: str, label: str, target: str, number: int) -> Iterator[Arc]:
    """In JFLAP a label is a string, read letter by letter, or a range such as `[0-9]`."""
    if letter_of(label) is None:
        yield Arc(origin, None, target)
    elif ends := _RANGE.fullmatch(label):
        for point in range(ord(ends[1]), ord(ends[2]) + 1):
            yield Arc(origin, chr(point), target)
    elif len(label) > 1 and "," in label:
        raise LengthgenError(
            f"JFLAP reads the label `{shorten(label)}` as one string, commas and all",
            "draw a transition for each letter",
        )
    elif len(label) > _LONGEST_LABEL:
        raise LengthgenError(f"a label may have up to {_LONGEST_LABEL} letters")
    else:
        # No `id` holds a NUL, so the states on the way get names of their own.
        between = (f"\0{number}.{place}" for place in range(1, len(label)))
        for letter, (before, after) in zip(
            label, pairwise([origin, *between, target]), strict=True
        ):
            yield Arc(before, letter, after)
