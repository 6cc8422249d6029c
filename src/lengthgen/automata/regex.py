"""From a regex in Python's syntax to a DFA.

Python's own parser reads the pattern, so it means what `re.fullmatch` takes it to mean.
"""

import re
import string
import warnings
from collections.abc import Iterator, Sequence
from re import _parser
from typing import Any, TypeAlias

from lengthgen.automata.dfa import Dfa, checked_alphabet
from lengthgen.automata.nfa import Nfa
from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import normalize_text
from lengthgen.core.source import Source, Span
from lengthgen.core.typography import EPSILONS
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.core.wording import listing

MAX_PATTERN_LENGTH = 100_000
MAX_GROUP_NESTING = 200

_Items: TypeAlias = Sequence[tuple[Any, Any]]

_CATEGORIES = {
    "CATEGORY_DIGIT": r"\d",
    "CATEGORY_NOT_DIGIT": r"\D",
    "CATEGORY_WORD": r"\w",
    "CATEGORY_NOT_WORD": r"\W",
    "CATEGORY_SPACE": r"\s",
    "CATEGORY_NOT_SPACE": r"\S",
}
_BACK_REFERENCE = (
    "the regex has a back-reference, and those can describe languages that are not regular",
    "spell the cases out, or write the language as a `.crasp` program",
)
_LOOK_AROUND = ("look-ahead and look-behind are not supported", "give the language as a DFA file")
_POSSESSIVE = (
    "possessive repeats (`*+`, `++`, `?+`) and atomic groups are not supported",
    "if `+` was meant as union, write `|`; to repeat a repeat, bracket it: `(a*)+`",
)
_REFUSED = {
    "GROUPREF": _BACK_REFERENCE,
    "GROUPREF_EXISTS": _BACK_REFERENCE,
    "ASSERT": _LOOK_AROUND,
    "ASSERT_NOT": _LOOK_AROUND,
    "FAILURE": _LOOK_AROUND,
    "POSSESSIVE_REPEAT": _POSSESSIVE,
    "ATOMIC_GROUP": _POSSESSIVE,
}

_TYPESET = {"\u2217": "*", "\u204e": "*", "\u207a": "+", "\u2223": "|", "\u2212": "-"}
# A paper's notation, unless the alphabet has it as a letter.
_NOTATION = {
    **dict.fromkeys(EPSILONS, "for the empty word write `()`, or put `?` after what is optional"),
    **dict.fromkeys("\u222a\u2228", "for union write `|`"),
    **dict.fromkeys("∩∧¬", "give an intersection or a complement as a DFA file"),
    **dict.fromkeys("·⋅∘", "to concatenate, write the parts side by side"),
    **dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ≤≥", "write a number of repeats as in `a{2}`, `a{,2}` or `a{2,}`"),
    "Σ": "for any letter write `.`, and name the letters with `--alphabet`",
    "∅": "leave out the part that matches nothing",
}


def regex_to_dfa(pattern: str, alphabet: Sequence[str] | None = None) -> Dfa:
    """The words that match in full, over the given letters or else those in the pattern."""
    signs = {sign: plain for sign, plain in _TYPESET.items() if sign not in (alphabet or ())}
    items = _parse(normalize_text(pattern).translate(str.maketrans(signs)))
    letters = _letters(items, alphabet)
    return Dfa(letters, *_Thompson(items, letters).determinize([0], [1]))


def uses_plus_like_union(pattern: str) -> bool:
    """Whether a reader used to `+` for union could take the pattern another way."""
    return "|" not in pattern and bool(re.search(r"(?<!\\)\+[\w(]", pattern))


def _parse(pattern: str) -> _Items:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise LengthgenError(f"the regex passes the limit of {MAX_PATTERN_LENGTH:,} characters")
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            items = _parser.parse(pattern)
    except re.error as error:
        position = error.pos or 0
        raise LengthgenError(
            error.msg,
            "regexes use Python's syntax: `|` is union, and `\\` goes before a literal `( [ * + ?`",
            Span(Source("<regex>", pattern), position, position + 1),
        ) from None
    except RecursionError:
        raise _too_deep() from None
    except (OverflowError, ValueError) as error:
        raise LengthgenError(f"the regex cannot be read: {error}") from None
    _refuse_flags(items.state.flags)
    return list(items)


def _too_deep() -> LengthgenError:
    return LengthgenError(
        f"the regex nests groups more than {MAX_GROUP_NESTING} deep",
        "give the language as a DFA file",
    )


def _refuse_flags(flags: int) -> None:
    if flags & re.IGNORECASE:
        raise LengthgenError("the flag `(?i)` is not supported", "list both cases, as in `[aA]`")
    if flags & re.ASCII:
        raise LengthgenError("the flag `(?a)` is not supported", "list the letters, as in `[0-9]`")


def _single_letter_items(items: _Items) -> Iterator[tuple[str, Any]]:
    """Every item that matches one letter. Raises on whatever we cannot turn into a DFA."""
    pending = [(items, 0, True, True)]
    while pending:
        sequence, nesting, at_start, at_end = pending.pop()
        if nesting > MAX_GROUP_NESTING:
            raise _too_deep()
        for index, (code, argument) in enumerate(sequence):
            first, last = at_start and index == 0, at_end and index == len(sequence) - 1
            match code.name:
                case "SUBPATTERN":
                    _refuse_flags(argument[1])
                    pending.append((argument[3], nesting + 1, first, last))
                case "BRANCH":
                    pending.extend((branch, nesting, first, last) for branch in argument[1])
                case "MAX_REPEAT" | "MIN_REPEAT":
                    pending.append((argument[2], nesting, False, False))
                case "AT":
                    starts, ends = "BEGINNING" in argument.name, "END" in argument.name
                    if not ((starts and first) or (ends and last)):
                        raise LengthgenError(
                            "an anchor is supported only as `^` at the start or `$` at the end",
                            "leave it out: the regex is matched against the whole word anyway",
                        )
                case "IN":
                    yield from ((member.name, value) for member, value in argument)
                case name if name in _REFUSED:
                    raise LengthgenError(*_REFUSED[name])
                case name:
                    yield name, argument


def _letters(items: _Items, given: Sequence[str] | None) -> Vocabulary:
    named: set[str] = set()
    implied: set[str] = set()
    for kind, argument in _single_letter_items(items):
        if kind == "LITERAL":
            named.add(chr(argument))
        elif given is not None:
            continue
        elif kind == "RANGE":
            implied.update(map(chr, range(argument[0], min(argument[1], argument[0] + 999) + 1)))
        elif kind == "CATEGORY" and argument.name == "CATEGORY_DIGIT":
            implied.update(string.digits)
        else:
            raise LengthgenError(
                "`.`, `[^...]` and `\\w` depend on the alphabet, and so can the verdict",
                "name the letters, as in `--alphabet abc`",
            )
    if any(letter.isspace() for letter in named):
        raise LengthgenError(
            "the regex has a space, which Python would read as a letter", "remove the space"
        )
    if signs := sorted(named.intersection(_NOTATION).difference(given or ())):
        raise LengthgenError(
            f"the regex has `{signs[0]}`, which Python would read as a letter",
            f"{_NOTATION[signs[0]]}; a letter of this kind must be named in `--alphabet`",
        )
    if given is None:
        return checked_alphabet(sorted(named | implied))
    if long := [letter for letter in given if len(letter) != 1]:
        raise LengthgenError(
            f"the letters of a regex are single characters, which `{long[0]}` is not",
            "for longer tokens, give the language as a DFA file",
        )
    if outside := sorted(named - set(given)):
        raise LengthgenError(
            f"the regex uses `{outside[0]}`, which is not in the alphabet",
            f"add it to the alphabet: {listing(given)}",
        )
    return checked_alphabet(given)


def _matches(kind: str, argument: Any, letter: str) -> bool:
    match kind:
        case "LITERAL":
            return bool(ord(letter) == argument)
        case "NOT_LITERAL":
            return bool(ord(letter) != argument)
        case "ANY":
            return True
        case "RANGE":
            return bool(argument[0] <= ord(letter) <= argument[1])
        case "CATEGORY":
            return bool(re.fullmatch(_CATEGORIES[argument.name], letter))
        case "IN":
            negated: bool = argument[0][0].name == "NEGATE"
            members = argument[1:] if negated else argument
            return negated != any(_matches(code.name, value, letter) for code, value in members)
    raise LengthgenError(f"the regex uses a feature that is not supported ({kind.lower()})")


class _Thompson(Nfa):
    """Thompson's construction, from state 0 to state 1."""

    def __init__(self, items: _Items, alphabet: Vocabulary) -> None:
        super().__init__(len(alphabet), "use smaller repeat counts")
        self._alphabet = alphabet
        self._matched: dict[tuple[str, int], list[int]] = {}
        self._pending = [(items, self.new_state(), self.new_state())]
        while self._pending:
            sequence, source, target = self._pending.pop()
            for code, argument in sequence:
                source = self._append(code.name, argument, source)
            self.free_moves[source].append(target)

    def _append(self, kind: str, argument: Any, source: int) -> int:
        """Add one item after `source`, and return the state that follows it."""
        target = self.new_state()
        match kind:
            case "SUBPATTERN":
                self._pending.append((argument[3], source, target))
            case "BRANCH":
                self._pending.extend((branch, source, target) for branch in argument[1])
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, body = argument
                self._repeat(least, most, body, source, target)
            case "AT":
                self.free_moves[source].append(target)
            case _:
                self.letter_moves[source] += [(n, target) for n in self._matching(kind, argument)]
        return target

    def _matching(self, kind: str, argument: Any) -> list[int]:
        """Remembered, since a repeat visits the same long class thousands of times."""
        if (key := (kind, id(argument))) not in self._matched:
            letters = enumerate(self._alphabet.tokens)
            self._matched[key] = [n for n, letter in letters if _matches(kind, argument, letter)]
        return self._matched[key]

    def _repeat(self, least: int, most: int, body: _Items, source: int, target: int) -> None:
        unbounded = most == _parser.MAXREPEAT
        # The loop serves as the last required copy, so that nested `+` does not double the NFA.
        for copies in range(max(least - 1, 0) if unbounded else most):
            if copies >= least:
                self.free_moves[source].append(target)
            following = self.new_state()
            self._pending.append((body, source, following))
            source = following
        if not unbounded or least == 0:
            self.free_moves[source].append(target)
        if unbounded:
            before, after = self.new_state(), self.new_state()
            self._pending.append((body, before, after))
            self.free_moves[source].append(before)
            self.free_moves[after] += [before, target]


def looks_like_regex(name: str) -> bool:
    """Whether what was given as a name or a file was probably meant as a pattern."""
    return any(sign in name for sign in "*+|([")
