"""From what a user typed to the programs and automata that `equiv` and `bound` compare."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from lengthgen import crasp
from lengthgen.automata import dfa_file
from lengthgen.automata.regex import looks_like_regex, regex_to_dfa
from lengthgen.core.errors import LengthgenError, suggest
from lengthgen.core.files import read_source
from lengthgen.core.vocabulary import Vocabulary, Word, split_alphabet
from lengthgen.core.wording import shorten
from lengthgen.crasp.program import SUFFIXES
from lengthgen.verification.alphabets import Letters, letters_of, reconcile
from lengthgen.verification.question import Side

SideLike: TypeAlias = str | os.PathLike[str] | crasp.Program


@dataclass(frozen=True)
class Sides:
    names: tuple[str, ...]
    sides: tuple[Side, ...]
    letters: tuple[str, ...]
    takes_any: bool
    """No alphabet was declared or chosen, so the last letter stands for all not mentioned."""


def given_sides(
    a: SideLike | None, b: SideLike | None, regex: str | Sequence[str] | None
) -> tuple[list[SideLike], list[str]]:
    """The files, names and programs that were given, and the regexes."""
    patterns = [] if regex is None else [regex] if isinstance(regex, str) else regex
    if not isinstance(patterns, Sequence) or not all(isinstance(each, str) for each in patterns):
        raise LengthgenError(f"`regex` must be a string or a list of them: {shorten(repr(regex))}")
    return [each for each in (a, b) if each is not None], list(patterns)


def resolve_sides(
    named: Sequence[SideLike], patterns: Sequence[str], alphabet: Word | None
) -> Sides:
    """Files, names and programs, and then regexes, over one alphabet."""
    sides = [_load(each) for each in named]
    mentioned = [letters_of(side) for side in sides]
    is_fixed = alphabet is not None or any(each.closed for each in mentioned)
    mentioned += [_letters_of_regex(pattern, is_fixed=is_fixed) for pattern in patterns]
    chosen = None if alphabet is None else Vocabulary(split_alphabet(alphabet)).tokens
    letters = reconcile(mentioned, chosen)
    for pattern, own in zip(patterns, mentioned[len(sides) :], strict=True):
        sides.append(regex_to_dfa(pattern, list(dict.fromkeys([*letters, *own.tokens]))))
    takes_any = chosen is None and all(each.takes_any for each in mentioned)
    return Sides((*map(_name, named), *patterns), tuple(sides), letters, takes_any)


def _letters_of_regex(pattern: str, *, is_fixed: bool) -> Letters:
    try:
        return Letters(regex_to_dfa(pattern).alphabet.tokens, closed=False)
    except LengthgenError:
        # `.` and `[^a]` need an alphabet from elsewhere. If there is one, real faults show later.
        if not is_fixed:
            raise
    return Letters((), closed=False)


def _name(side: SideLike) -> str:
    if isinstance(side, crasp.Program):
        return side.source.name if side.source else "<program>"
    return os.fspath(side)


def _load(side: SideLike) -> Side:
    if isinstance(side, crasp.Program):
        return side
    if not isinstance(side, str | os.PathLike):
        raise LengthgenError(f"{shorten(repr(side))} is no path, name or C-RASP `Program`")
    suffix = Path(side).suffix.lower()
    if suffix in SUFFIXES:
        return crasp.load(side)
    if suffix in dfa_file.SUFFIXES:
        return dfa_file.parse_dfa(read_source(side, max_bytes=dfa_file.MAX_DFA_BYTES))
    return _catalogue_language(os.fspath(side))


def _catalogue_language(name: str) -> Side:
    # Deferred, because the catalogue takes longer to load than most comparisons to run.
    from lengthgen.task.catalogue import TASKS
    from lengthgen.task.resolve import resolve

    languages = [each for each, formats in TASKS.built_in.items() if "recognition" in formats]
    if name in languages and (decision := resolve(name, format="recognition").decision()):
        return decision.language
    if looks_like_regex(name):
        remedy = "for a regular expression, use `--regex`"
    else:
        files = ", ".join(SUFFIXES + dfa_file.SUFFIXES)
        remedy = f"give a file that ends in {files}, a language from `lengthgen tasks` or `--regex`"
        if name not in TASKS.built_in:
            remedy = suggest(name, languages, remedy)
    raise LengthgenError(f"`{shorten(name)}` is no C-RASP program, DFA file or language", remedy)
