"""Tokens, their numbers, and words as users type them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lengthgen.core.errors import LengthgenError
from lengthgen.core.typography import EPSILONS
from lengthgen.core.wording import listing, shorten

Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Word: TypeAlias = str | Sequence[str]

EMPTY_WORD = "ε"
BOS, SEP, EOS = "<bos>", "<sep>", "<eos>"
FOREIGN = -1
"""The number of a token that is in no vocabulary, and so passes no letter test."""
MAX_TOKENS = 10_000


class Vocabulary:
    """Distinct tokens, numbered from 0."""

    def __init__(self, tokens: Iterable[str], *, limit: int = MAX_TOKENS) -> None:
        self.tokens = tuple(tokens)
        for token in self.tokens:
            _require_typeable(token)
        self._numbers = {token: number for number, token in enumerate(self.tokens)}
        if len(self._numbers) < len(self.tokens):
            repeated = Counter(self.tokens).most_common(1)[0][0]
            raise LengthgenError(f"the alphabet lists `{repeated}` twice")
        if len(self.tokens) > limit:
            raise LengthgenError(
                f"{len(self.tokens):,} distinct tokens are more than the limit of {limit:,}"
            )
        self._single_characters = all(len(token) == 1 for token in self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def __contains__(self, token: str) -> bool:
        return token in self._numbers

    def __getitem__(self, token: str) -> int:
        return self._numbers[token]

    def split(self, word: Word, *, allow_foreign: bool = False) -> Sequence[str]:
        """The tokens of a typed word, whose spaces are optional if all tokens are one character."""
        if not isinstance(word, str):
            return word
        pieces = word.split()
        if len(pieces) == 1 and pieces[0] in EPSILONS and pieces[0] not in self:
            return []
        spaces_decide = not self._single_characters or (allow_foreign and len(pieces) > 1)
        return pieces if spaces_decide else "".join(pieces)

    def encode(self, tokens: Sequence[str], *, allow_foreign: bool = False) -> Ints:
        if isinstance(tokens, str) and self._single_characters:
            numbers = self._encode_characters(tokens)
        else:
            found = map(self._numbers.get, tokens, repeat(FOREIGN))
            numbers = np.fromiter(found, np.int64, len(tokens))
        if not allow_foreign and len(numbers) and numbers.min() == FOREIGN:
            position = int(numbers.argmin())
            remedy = f"the alphabet is: {listing(self.tokens)}"
            if not self._single_characters:
                remedy += "; separate tokens with spaces"
            raise LengthgenError(
                f"`{shorten(str(tokens[position]))}`, token {position + 1} of the word, "
                "is not in the alphabet",
                remedy,
            )
        return numbers

    def _encode_characters(self, characters: str) -> Ints:
        known = [ord(token) for token in self.tokens]
        table = np.full(max(known, default=0) + 2, FOREIGN)
        table[known] = np.arange(len(known))
        points = np.frombuffer(characters.encode("utf-32-le", "surrogatepass"), np.uint32)
        return table.take(points, mode="clip")

    def decode(self, numbers: Iterable[int] | Ints) -> tuple[str, ...]:
        return tuple(self.tokens[number] for number in numbers)

    def spell(self, numbers: Iterable[int] | Ints) -> str:
        """A word as a user would type it."""
        return ("" if self._single_characters else " ").join(self.decode(numbers)) or EMPTY_WORD


def split_alphabet(alphabet: Word) -> tuple[str, ...]:
    """The letters of `abc`, of `push pop`, or of a list."""
    if isinstance(alphabet, str) and re.search(r"\w,\s*\w", alphabet):
        raise LengthgenError(
            "the letters of an alphabet are not separated by commas",
            "write `abc` or `push pop`; if the comma is a letter, put spaces around it",
        )
    if isinstance(alphabet, str) and len(pieces := alphabet.split()) != 1:
        return tuple(pieces)
    return tuple(alphabet.strip() if isinstance(alphabet, str) else alphabet)


def _require_typeable(token: str) -> None:
    if not isinstance(token, str) or not token or " " in token or not token.isprintable():
        raise LengthgenError(
            f"{token!r} cannot be a token",
            "a token is printable text without spaces, because spaces separate tokens",
        )
    if token == EMPTY_WORD:
        raise LengthgenError(f"`{EMPTY_WORD}` cannot be a token: it stands for the empty word")
