"""Our own JSON, and that of automata-lib and PySimpleAutomata."""

import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from lengthgen.automata.diagram import Arc, Diagram, Weights
from lengthgen.automata.moore import Output
from lengthgen.core.errors import LengthgenError, suggest
from lengthgen.core.source import Source, Span
from lengthgen.core.typography import EPSILONS, parse_typeset
from lengthgen.core.vocabulary import BOS, EOS, SEP, split_alphabet
from lengthgen.core.wording import shorten

VERSION = 1

_KEYS = (
    *("version", "description", "alphabet", "states", "start"),
    *("accept", "outputs", "transitions", "inputs"),
)
_OTHER_SPELLINGS = {
    "input_symbols": "alphabet",
    "initial_state": "start",
    "initial_states": "start",
    "final_states": "accept",
    "accepting_states": "accept",
}
_SHAPE = (
    'a DFA file looks like {"start": "even", "accept": ["even"], '
    '"transitions": {"even": {"a": "odd"}, "odd": {"a": "even"}}}'
)


def read_json(source: Source) -> Diagram:
    fields = parse_typeset(_fields, source)
    transitions = fields["transitions"]
    arcs = list(_triples(transitions) if isinstance(transitions, list) else _rows(transitions))
    starts, accepting = _one_or_more(fields["start"]), _names(fields.get("accept", []), "accept")
    outputs = _outputs(fields["outputs"]) if "outputs" in fields else None
    if not starts:
        raise LengthgenError("there is no start state", _SHAPE)

    ends = [state for arc in arcs for state in (arc.source, arc.target)]
    if "states" in fields:
        declared = _names(fields["states"], "states")
    else:
        declared = ends if isinstance(transitions, list) else list(transitions)
    _require_declared([*starts, *accepting, *(outputs or ()), *ends], set(declared))

    alphabet = fields.get("alphabet")
    if isinstance(alphabet, str):
        alphabet = split_alphabet(alphabet)
    elif alphabet is not None:
        alphabet = [letter for letter in _names(alphabet, "alphabet") if _letter(letter)]
    inputs = _mapping(fields.get("inputs", {}), "inputs").items()
    weights = {name: _weights(name, each) for name, each in inputs}
    description = _name(fields.get("description", ""))
    return Diagram(starts, accepting, arcs, alphabet, weights, outputs, description or None)


def _outputs(given: object) -> dict[str, Output | dict[str, Output]]:
    def output(value: object) -> Output:
        tokens = tuple(_one_or_more(value))
        if "" in tokens:
            raise LengthgenError("an output is empty text", "leave it out where no answer is due")
        if reserved := {BOS, SEP, EOS}.intersection(tokens):
            raise LengthgenError(f"`{reserved.pop()}` is a marker, so it cannot be an output")
        return tokens

    return {
        state: {a: output(each) for a, each in value.items()}
        if isinstance(value, dict)
        else output(value)
        for state, value in _mapping(given, "outputs").items()
    }


def _rows(transitions: object) -> Iterator[Arc]:
    for state, row in _mapping(transitions, "transitions").items():
        for letter, targets in _mapping(row, state).items():
            yield from (Arc(state, _letter(letter), each) for each in _one_or_more(targets))


def _triples(transitions: list[object]) -> Iterator[Arc]:
    for each in transitions:
        if not isinstance(each, list) or len(each) != 3:
            raise LengthgenError(
                f"{shorten(json.dumps(each))} is not a transition",
                'in a list, write each as ["from", "letter", "to"]',
            )
        source, letter, target = map(_name, each)
        yield Arc(source, _letter(letter), target)


def _letter(label: str) -> str | None:
    """JSON has the empty string, so `λ` and `<eps>` are letters like any other."""
    return None if not label or label in EPSILONS else label


def _weights(name: str, given: object) -> Weights:
    weights = _mapping(given, name)
    for value in weights.values():
        for each in value.values() if isinstance(value, dict) else [value]:
            if type(each) not in (int, float) or not 0 <= each <= sys.float_info.max:
                raise LengthgenError(
                    f"the inputs `{shorten(name)}` have the weight {shorten(json.dumps(each))}",
                    'a weight is a number from 0 up, as in "inputs": {"mostly_a": {"a": 9}}',
                )
    return weights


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
        raise LengthgenError("this is a list, not a DFA", _SHAPE)
    pairs = _mapping(document, "the file").items()
    fields = _without_repeats([(_OTHER_SPELLINGS.get(k.lower(), k.lower()), v) for k, v in pairs])
    fields.pop("allow_partial", None)  # automata-lib's; here a missing transition always rejects
    if fields.get("version", VERSION) != VERSION:
        raise LengthgenError(f"this lengthgen reads DFA files of version {VERSION} only")
    for key in fields:
        if key not in _KEYS:
            raise LengthgenError(f"unknown key `{shorten(key)}`", suggest(key, _KEYS, _SHAPE))
    if "outputs" in fields and (clash := sorted(fields.keys() & {"accept", "inputs"})):
        raise LengthgenError(f"a machine with `outputs` takes no `{clash[0]}`")
    for key in ("start", "outputs" if "outputs" in fields else "accept", "transitions"):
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
        return "a file holds one automaton"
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
                "give each state one row, and in it each letter once, with a target or a list",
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


def _one_or_more(value: object) -> list[str]:
    return [_name(each) for each in (value if isinstance(value, list) else [value])]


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
