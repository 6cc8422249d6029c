"""Counts what a function has to remember of a prefix (Huang et al., 2025, Theorem 12).

A Limit Transformer tells only polynomially many prefixes of a length apart. Many counters look
exponential on short words too, so words have two or three letters, and long ones are tried as well.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, islice, permutations, product
from typing import NamedTuple

import numpy as np

from lengthgen.automata.graph import Letters
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.wording import enumerated
from lengthgen.task.black_box.function import Function

_MOST_SUBSETS, _MOST_LETTERS_PAIRED = 12, 8
_SHORT_LENGTHS = {2: (4, 6, 8, 10, 12), 3: (4, 5, 6, 7, 8)}
_LEAST_GROWTH, _STEADY = 1.4, 0.93
_LONG, _FREE_PLACES, _FREE_WIDTH = 400, 9, 3
_FOOLING_LENGTHS, _RIVALS = (4, 9, 32, 200), 24
_ANSWER_TO_PROMPT_AT_MOST = 16


class Growth(NamedTuple):
    proved: str
    tested: str


@lru_cache(maxsize=2)
def exponential_memory(function: Function) -> Growth | None:
    if function.is_finite:
        return None
    rng, letters = generator(Stream.CHECK), range(len(function.alphabet))
    if function.has_bounded_answers:
        found = (_fooling_set(function, *each, rng) for each in _mirrors(function))
    else:
        subsets = chain(*(islice(combinations(letters, n), _MOST_SUBSETS) for n in _SHORT_LENGTHS))
        found = (_distinct_answers(function, each, rng) for each in subsets)
    return next(filter(None, found), None)


def _distinct_answers(
    function: Function, letters: Sequence[int], rng: np.random.Generator
) -> Growth | None:
    """Prompts with different answers must be told apart."""
    word = rng.choice(letters, _LONG)
    answer = function([tuple(word.tolist())])[0]
    if not answer or len(answer) > _ANSWER_TO_PROMPT_AT_MOST * _LONG:
        return None
    if function.draws.avoids(tuple(word.tolist())):
        return None
    lengths = _SHORT_LENGTHS[len(letters)]
    counts = [len(set(function(list(product(letters, repeat=n)))) - {None}) for n in lengths]
    growth = (np.array(counts[1:]) / np.maximum(1, counts[:-1])) ** (1 / np.diff(lengths))
    if growth[-1] < max(_LEAST_GROWTH, _STEADY * growth[0]):
        return None

    # Changes at places all over a long word must not cancel, as they do in any count.
    starts = np.linspace(0, _LONG - _FREE_WIDTH, _FREE_PLACES).astype(int)
    places = (starts[:, None] + np.arange(_FREE_WIDTH)).ravel()
    words = np.tile(word, (300, 1))
    words[:, places] = rng.choice(letters, (len(words), len(places)))
    distinct = list(set(map(tuple, words.tolist())))
    if len(answers := set(function(distinct)) - {None}) < 0.97 * len(distinct):
        return None
    named = enumerated([f"`{function.alphabet.tokens[each]}`" for each in letters])
    return Growth(
        f"The words over {named} of lengths {enumerated(list(map(str, lengths)))} have "
        f"{enumerated([f'{each:,}' for each in counts])} different answers.",
        f"{len(distinct)} words of length {_LONG} that differ in a few places had {len(answers)} "
        "different answers.",
    )


class _Mirror(NamedTuple):
    """A way to go on from a word over two letters: a marker or none, and the word once more."""

    images: dict[int, int]
    marker: Letters
    step: int

    def of(self, word: Letters) -> Letters:
        return (*self.marker, *(self.images[letter] for letter in word[:: self.step]))


def _mirrors(function: Function) -> Iterator[tuple[Sequence[int], _Mirror]]:
    letters = range(min(len(function.alphabet), _MOST_LETTERS_PAIRED))
    for pair in combinations(letters, 2):
        others = [each for each in letters if each not in pair]
        for images in (pair, *permutations(others, 2)):
            for marker, step in product([(), *zip(others, strict=True)], (-1, 1)):
                yield pair, _Mirror(dict(zip(pair, images, strict=True)), marker, step)


def _fooling_set(
    function: Function, pair: Sequence[int], mirror: _Mirror, rng: np.random.Generator
) -> Growth | None:
    """If only its own mirror image gives a word some answer, all words must be told apart."""
    first, second = (pair[0], pair[0], pair[1]), (pair[0], pair[1], pair[1])
    match, other = function([first + mirror.of(first), first + mirror.of(second)])
    if match is None or other in (None, match):
        return None
    for length in _FOOLING_LENGTHS:
        own, crossed = [], []
        for _ in range(_RIVALS):
            word, place = rng.choice(pair, length), rng.integers(length - 3)
            # These two keep the count of each letter, and the sum of its places.
            rival = word.copy()
            word[place : place + 4] = pair[0], pair[1], pair[1], pair[0]
            rival[place : place + 4] = pair[1], pair[0], pair[0], pair[1]
            prefix = tuple(word.tolist())
            own.append(prefix + mirror.of(prefix))
            crossed.append(prefix + mirror.of(tuple(rival.tolist())))
        if set(function(own)) != {match} or {None, match} & set(function(crossed)):
            return None
    short = list(product(pair, repeat=_FOOLING_LENGTHS[0]))
    table = function([word + mirror.of(rival) for word, rival in product(short, repeat=2)])
    if None in table or table.count(match) != len(short):
        return None
    if function.draws.avoids(example := first + mirror.of(first)):
        return None
    return Growth(
        f"Each of {len(short)} words of length {len(short[0])} gets the answer `{' '.join(match)}` "
        f"with its own ending, as in `{function.spell(example)}`, and with that of no other.",
        f"The same held for {_RIVALS} pairs of nearly equal words at each of the lengths "
        f"{enumerated(list(map(str, _FOOLING_LENGTHS)))}.",
    )
