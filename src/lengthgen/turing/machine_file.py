"""Turing machines written as text: some settings, and a transition on each line."""

import os
import re
from collections.abc import Iterator, Sequence
from types import MappingProxyType

from lengthgen.core.errors import LengthgenError, suggest
from lengthgen.core.files import MEGABYTE, given_source, read_source
from lengthgen.core.source import Source, Span
from lengthgen.core.vocabulary import BOS, EMPTY_WORD, EOS, MAX_TOKENS, SEP
from lengthgen.core.wording import shorten
from lengthgen.turing.lines import NEWLINE
from lengthgen.turing.machine import MOVES, VERSION, Machine, Rule

SUFFIX = ".tm"
MAX_MACHINE_BYTES = 2 * MEGABYTE

_KEYS = ("version", "input", "left", "right", "head", "start", "halt", "redraw_after")
_REQUIRED = {"input": "0 1", "start": "q0", "halt": "done"}
_HEADS = ("first", "last", "random")
_ARROW = "->"
_TYPESET_ARROWS = ("→", "⟶", "↦", "\N{MINUS SIGN}>")
_RESERVED = (NEWLINE, _ARROW, BOS, SEP, EOS, EMPTY_WORD)
_SHAPE = "write a setting as `start: q0`, and a transition as `q0 1 -> q1 0 R`"


def load(path: str | os.PathLike[str]) -> Machine:
    """Read a machine from a `.tm` file."""
    return parse(read_source(path, max_bytes=MAX_MACHINE_BYTES).text, name=str(path))


def parse(text: str, *, name: str = "<machine>") -> Machine:
    """Read a machine from text. `name` is what errors and results call it."""
    lines = list(_lines(given_source(text, name, max_bytes=MAX_MACHINE_BYTES)))
    settings = _settings([words for words in lines if words[0].text.endswith(":")], name)
    table = _table([words for words in lines if not words[0].text.endswith(":")])
    _require_known_states(settings, table)

    def names(key: str) -> tuple[str, ...]:
        return tuple(map(_name, settings.get(key, ())))

    machine = Machine(
        rules=MappingProxyType({case: _rule(words) for case, words in table.items()}),
        start=_name(_only(settings["start"])),
        halt=tuple(dict.fromkeys(names("halt"))),
        input=tuple(dict.fromkeys(names("input"))),
        left=names("left"),
        right=names("right"),
        head=_choice(_only(settings["head"]), _HEADS) if "head" in settings else _HEADS[0],
        redraw_after=_count(settings["redraw_after"]) if "redraw_after" in settings else None,
        name=name,
    )
    if (len(machine.states) + 1) * len(machine.symbols) >= MAX_TOKENS:
        raise LengthgenError(
            f"{name}: {len(machine.states):,} states on {len(machine.symbols):,} symbols pass the "
            f"limit of {MAX_TOKENS:,} distinct tokens"
        )
    return machine


def _lines(source: Source) -> Iterator[list[Span]]:
    """The words of each line that has some. A setting's first word ends at its colon."""
    for line in re.finditer(r"^(.*?)(?://.*)?$", source.text, re.MULTILINE):
        words = re.finditer(r"^\s*(\w+\s*:)|(->|(?:(?!->)\S)+)", line[1])
        spans = (word.span(word.lastindex or 0) for word in words)
        if found := [Span(source, line.start() + a, line.start() + b) for a, b in spans]:
            yield found


def _settings(lines: Sequence[list[Span]], name: str) -> dict[str, list[Span]]:
    keyed = [(first.text[:-1].strip().lower(), first, values) for first, *values in lines]
    # The version goes first, because a later one may have other settings.
    for key, first, values in keyed:
        if key == "version" and [value.text for value in values] != [str(VERSION)]:
            message = f"this lengthgen reads machine files of version {VERSION} only"
            raise LengthgenError(message, "upgrade lengthgen", first)
    settings = {}
    for key, first, values in keyed:
        if key not in _KEYS:
            remedy = suggest(key, _KEYS, f"the settings are: {', '.join(_KEYS)}")
            raise LengthgenError(f"unknown setting `{shorten(key)}`", remedy, first)
        if key in settings:
            raise LengthgenError(f"`{key}` is set twice", "keep one of the lines", first)
        if not values:
            raise LengthgenError(f"`{key}` has no value", _SHAPE, first)
        settings[key] = values
    for key, example in _REQUIRED.items():
        if key not in settings:
            raise LengthgenError(
                f"{name} does not set `{key}`", f"add a line like `{key}: {example}`"
            )
    return settings


def _table(lines: Sequence[list[Span]]) -> dict[tuple[str, str], list[Span]]:
    table: dict[tuple[str, str], list[Span]] = {}
    for words in lines:
        if len(words) != 6 or words[2].text not in (_ARROW, *_TYPESET_ARROWS):
            raise LengthgenError(
                "this is neither a setting nor a transition",
                f"{_SHAPE}; a title or a comment starts with `//`",
                words[0].through(words[-1]),
            )
        case = (_name(words[0]), _name(words[1]))
        if case in table:
            raise LengthgenError(
                f"line {table[case][0].line} already has a transition for this state and symbol",
                "keep one of the two",
                words[0].through(words[1]),
            )
        table[case] = words
    return table


def _rule(words: Sequence[Span]) -> Rule:
    return Rule(_name(words[3]), _name(words[4]), _choice(words[5], tuple(MOVES)))


def _require_known_states(
    settings: dict[str, list[Span]], table: dict[tuple[str, str], list[Span]]
) -> None:
    working = {state for state, _ in table}
    halts = set(map(_name, settings["halt"]))
    for word in settings["halt"]:
        if word.text in working:
            raise LengthgenError(
                f"`{shorten(word.text)}` halts, yet it has transitions", "remove them", word
            )
    start = _only(settings["start"])
    if start.text in halts:
        raise LengthgenError("a machine that starts in a halting state writes nothing", None, start)
    for word in [start, *(words[3] for words in table.values())]:
        if word.text not in working and word.text not in halts:
            raise LengthgenError(
                f"the state `{shorten(word.text)}` has no transitions, and does not halt",
                suggest(word.text, working | halts, "give it some, or list it under `halt:`"),
                word,
            )


def _name(word: Span) -> str:
    if word.text in _RESERVED or ":" in word.text or not word.text.isprintable():
        raise LengthgenError(
            f"`{shorten(word.text)}` cannot name a state or a symbol",
            f"a name is printable, has no colon, and is none of {' '.join(_RESERVED)}",
            word,
        )
    if len(word.text) > 1 and re.search("[,;]", word.text):
        message = "names are not separated by commas or semicolons"
        raise LengthgenError(message, "put spaces between them", word)
    return word.text


def _only(values: Sequence[Span]) -> Span:
    if len(values) > 1:
        raise LengthgenError("this setting takes one value", None, values[0].through(values[-1]))
    return values[0]


def _choice(word: Span, choices: Sequence[str]) -> str:
    for choice in choices:
        if word.text.lower() == choice.lower():
            return choice
    raise LengthgenError(
        f"expected one of {', '.join(choices)}, not `{shorten(word.text)}`", None, word
    )


def _count(values: Sequence[Span]) -> int:
    word = _only(values)
    if not re.fullmatch(r"[1-9][0-9]{0,5}", word.text):
        raise LengthgenError("expected a number of steps from 1 to 999999", None, word)
    return int(word.text)
