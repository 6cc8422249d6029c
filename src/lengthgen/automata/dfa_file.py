"""DFAs written as JSON."""

import json
import re
from typing import Any

from lengthgen.automata.dfa import MAX_STATES, Dfa, checked_alphabet
from lengthgen.core.errors import LengthgenError, located, suggest
from lengthgen.core.files import MEGABYTE
from lengthgen.core.source import Source, Span
from lengthgen.core.typography import EPSILONS, straightened
from lengthgen.core.vocabulary import split_alphabet
from lengthgen.core.wording import listing, shorten

SUFFIXES = (".json", ".dfa")
MAX_DFA_BYTES = 20 * MEGABYTE
VERSION = 1

_KEYS = ("version", "alphabet", "states", "start", "accept", "transitions")
_AUTOMATA_LIB_KEYS = {
    "input_symbols": "alphabet",
    "initial_state": "start",
    "final_states": "accept",
}
_SHAPE = (
    'a DFA file looks like {"start": "even", "accept": ["even"], '
    '"transitions": {"even": {"a": "odd"}, "odd": {"a": "even"}}}'
)
_NOT_FOR_EXAMPLES = "a .json file holds one DFA; examples go in a .jsonl file, one object a line"


def parse_dfa(source: Source) -> Dfa:
    """Missing transitions reject."""
    with located(source.name):
        fields = _fields(Source(source.name, straightened(source.text)))
        rows = {
            state: {letter: _name(target) for letter, target in _mapping(row, state).items()}
            for state, row in _mapping(fields["transitions"], "transitions").items()
        }
        start, accepting = _name(fields["start"]), _names(fields["accept"], "accept")
        used_letters = sorted({letter for row in rows.values() for letter in row})
        if not EPSILONS.isdisjoint(used_letters):
            raise LengthgenError(
                "a transition reads the empty word `ε`, so this is no DFA",
                "determinize the automaton, or give it as a regex",
            )
        alphabet = fields.get("alphabet", used_letters)
        letters = checked_alphabet(
            split_alphabet(alphabet) if isinstance(alphabet, str) else _names(alphabet, "alphabet")
        )
        if outside := [letter for letter in used_letters if letter not in letters]:
            raise LengthgenError(
                f"a transition reads `{shorten(outside[0])}`, which is not in the alphabet",
                f"the alphabet is: {listing(letters.tokens)}",
            )

        declared = _names(fields["states"], "states") if "states" in fields else list(rows)
        targets = [target for row in rows.values() for target in row.values()]
        _require_declared([start, *accepting, *rows, *targets], set(declared))
        states = list(dict.fromkeys([start, *declared]))
        if len(states) > MAX_STATES:
            raise LengthgenError(f"{len(states):,} states pass the limit of {MAX_STATES:,}")
        numbers = {name: number for number, name in enumerate(states)}
        dead = len(states)
        table = [[dead] * len(letters) for _ in range(dead + 1)]
        for state, row in rows.items():
            for letter, target in row.items():
                table[numbers[state]][letters[letter]] = numbers[target]
        final = {numbers[state] for state in accepting}
        return Dfa(letters, table, [number in final for number in range(dead + 1)])


def _fields(source: Source) -> dict[str, Any]:
    try:
        document = json.loads(source.text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        span = Span(source, error.pos, error.pos + 1)
        raise LengthgenError(
            f"this is not JSON: {error.msg.lower()}", _remedy(span), span
        ) from None
    except (RecursionError, ValueError):
        raise LengthgenError("this is nested too deeply or has too long a number", _SHAPE) from None
    if isinstance(document, list):
        raise LengthgenError("this is a list, not a DFA", _NOT_FOR_EXAMPLES)
    pairs = _mapping(document, "the file").items()
    fields = _without_repeats([(_AUTOMATA_LIB_KEYS.get(k.lower(), k.lower()), v) for k, v in pairs])
    if fields.get("version", VERSION) != VERSION:
        raise LengthgenError(f"this lengthgen reads DFA files of version {VERSION} only")
    for key in fields:
        if key not in _KEYS:
            raise LengthgenError(f"unknown key `{shorten(key)}`", suggest(key, _KEYS, _SHAPE))
    for key in ("start", "accept", "transitions"):
        if key not in fields:
            raise LengthgenError(f"the key `{key}` is missing", _SHAPE)
    return fields


def _remedy(fault: Span) -> str:
    before, after = fault.source.text[: fault.start], fault.source.text[fault.start :]
    if after.startswith(("/", "#")):
        return "JSON has no comments: remove it"
    if re.match(r",\s*[]}]", before.rstrip()[-1:] + after) or re.match(r",\s*[]}]", after):
        return "remove the comma after the last item"
    if before.rstrip().endswith("}") and after.startswith("{"):
        return _NOT_FOR_EXAMPLES
    if after.startswith("'"):
        return "JSON takes double quotes only"
    if before.endswith("0") and after[:1].isdigit():
        return 'a name with a leading zero goes in quotes, as in "007"'
    return _SHAPE if before.strip() else f"remove any title: {_SHAPE}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise LengthgenError(
                f"`{shorten(key)}` is given twice in one object",
                "a DFA has one row for each state, and in it one target for each letter",
            )
        mapping[key] = value
    return mapping


def _mapping(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise LengthgenError(f"`{shorten(what)}` must be a JSON object", _SHAPE)
    return value


def _names(value: object, key: str) -> list[str]:
    if not isinstance(value, list):
        raise LengthgenError(f"`{key}` must be a list", _SHAPE)
    return [_name(each) for each in value]


def _name(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise LengthgenError(
            f"expected the name of one state or letter, found {shorten(json.dumps(value))}", _SHAPE
        )
    return str(value)


def _require_declared(used: list[str], declared: set[str]) -> None:
    for state in used:
        if state not in declared:
            remedy = "list it under `states`, or give it a row (`{}` will do) under `transitions`"
            raise LengthgenError(
                f"the state `{shorten(state)}` is not declared",
                f"{suggest(state, declared, '')} {remedy}".strip(),
            )
