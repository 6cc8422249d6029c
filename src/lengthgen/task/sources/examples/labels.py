"""Answers that are labels: accepting or rejecting, or one of several classes."""

import re
import unicodedata

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.core.wording import shorten
from lengthgen.task.formats.language import ACCEPT, REJECT
from lengthgen.task.sources.examples.cutting import place_of_token
from lengthgen.task.sources.examples.rows import ACCEPTS, Rows

_MOST_CLASS_NAMES = 16
_ONLY_FOR_A_LANGUAGE = frozenset([ACCEPT, REJECT, "true", "false"])
_MISSING = frozenset(["nan", "n/a", "na", "<na>", "null"])
_ZEROS, _MINUS_ONES = frozenset(["0", "0.0"]), frozenset(["-1", "-1.0"])
_SIGNS = frozenset("+-\u2212\u2013")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


def spell_numbers_alike(rows: Rows) -> None:
    """`1` and `1.0` are one class. Tables mix them when some of their parts held floats."""
    answers = set(rows.answers.cells)
    are_classes = rows.labelled or len(answers) <= _MOST_CLASS_NAMES
    if not are_classes or not all(map(_NUMBER.fullmatch, answers)):
        return
    shortest = {answer: _shortest(answer) for answer in answers}
    if len(set(shortest.values())) < len(answers):
        rows.answers.cells = [shortest[answer] for answer in rows.answers.cells]


def _shortest(number: str) -> str:
    """Leading zeros stay, since `007` is not `7`."""
    return (number.rstrip("0").rstrip(".") if "." in number else number).removeprefix("+")


def is_language(answers: set[str], labelled: bool) -> bool:
    if len(answers) > 4 * len(ACCEPTS):
        return False
    others = answers - _ZEROS
    if others != answers and (others & _MINUS_ONES or (others - {"+"} and others <= _SIGNS)):
        return False  # the sign of a number, of which zero is a class of its own
    known = ACCEPTS.keys() if labelled else _ONLY_FOR_A_LANGUAGE
    return all(answer.lower() in known for answer in answers)


def are_class_names(answers: set[str], letters: Vocabulary) -> bool:
    """Like `even` and `odd`: a few words, which are not made of the prompts' letters."""
    return len(answers) <= _MOST_CLASS_NAMES and all(
        answer[:1].isalpha() and len(answer.split()) == 1 and not set(answer) <= set(letters.tokens)
        for answer in answers
    )


def require_distinct_classes(rows: Rows, classes: set[str]) -> None:
    spellings: dict[str, str] = {}
    for name in sorted(classes):
        plain = unicodedata.normalize("NFKC", name).casefold().removesuffix(".")
        plain = _shortest(plain) if _NUMBER.fullmatch(plain) else plain
        if plain in _MISSING:
            raise LengthgenError(
                f"{place_of_token(rows, rows.answers, name)}: `{name}` could be a class, or a "
                "missing answer",
                "remove its rows, or rename the class",
            )
        if (len(name) > 1 or plain.isdecimal()) and (
            other := spellings.setdefault(plain, name)
        ) != name:
            one, two = (
                f"`{shorten(n)}` at {place_of_token(rows, rows.answers, n)}" for n in (other, name)
            )
            raise LengthgenError(
                f"{one} and {two} could be one class or two", "spell them alike, or rename one"
            )
