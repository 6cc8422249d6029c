"""Machines for a function on regular sets of its inputs. A no on any of them is a no for the task.

The other words are left out, and not rejected: the set itself may be outside C-RASP.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, islice, product

from lengthgen.automata.graph import ABSENT, Letters, Table
from lengthgen.automata.learner import Learned, learn_machine
from lengthgen.core.budget import Budget
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.wording import enumerated
from lengthgen.task.black_box.function import Function
from lengthgen.task.black_box.machine import oracle_of

_FEW_STATES, _MANY_STATES = 16, 90
_MOST_SUBSETS, _MOST_LETTERS_TOGETHER = 6, 6
_SHORT_SUFFIXES, _RANDOM_SUFFIXES, _SUFFIX_LENGTH = 40, 60, 30
_WORK, _LONGEST_TEST = 1_200_000, 300


def restricted_machines(function: Function, *, is_large: bool) -> Iterator[tuple[Learned, str]]:
    """Each with the words that it is for, as the start of a sentence."""
    letters = range(len(function.alphabet))
    subsets: list[Letters] = list(islice(combinations(letters, 2), _MOST_SUBSETS))
    if len(letters) != 2 and len(letters) <= _MOST_LETTERS_TOGETHER:
        subsets.insert(0, tuple(letters))
    size = _MANY_STATES if is_large else _FEW_STATES
    for subset in subsets[:1] if is_large else subsets:
        if learned := _learned(function, subset, size):
            named = enumerated([f"`{function.alphabet.tokens[each]}`" for each in subset])
            yield learned, f"on the words over {named} that stay among its first {size} states, "


@lru_cache(maxsize=2 * _MOST_SUBSETS)
def _learned(function: Function, letters: Sequence[int], size: int) -> Learned | None:
    found = learn_machine(
        oracle_of(function),
        function.alphabet,
        Budget(work=_WORK * (1 + size // 30)),
        max_states=2 * size,
        longest=_LONGEST_TEST,
        within=_first_states(function, letters, size),
    )
    return found if isinstance(found, Learned) else None


def _first_states(function: Function, letters: Sequence[int], size: int) -> Table:
    """Breadth first, with words taken for one state if some suffixes do not tell them apart."""
    oracle, suffixes = oracle_of(function), _suffixes(letters)

    def row(word: Letters) -> object:
        return tuple(oracle([word + suffix for suffix in suffixes]))

    words: list[Letters] = [()]
    states, table = {row(()): 0}, []
    for word in words:
        table.append([ABSENT] * len(function.alphabet))
        for letter in letters:
            if (seen := row((*word, letter))) not in states and len(words) < size:
                states[seen] = len(words)
                words.append((*word, letter))
            table[-1][letter] = states.get(seen, ABSENT)
    return table


def _suffixes(letters: Sequence[int]) -> list[Letters]:
    rng = generator(Stream.CHECK, len(letters))
    short = chain.from_iterable(product(letters, repeat=n) for n in range(_SHORT_SUFFIXES))
    suffixes = list(islice(short, _SHORT_SUFFIXES))
    for _ in range(_RANDOM_SUFFIXES):
        pattern = rng.choice(letters, rng.choice([1, 2, 3, _SUFFIX_LENGTH])).tolist()
        suffixes.append(tuple(pattern * _SUFFIX_LENGTH)[: rng.integers(1, _SUFFIX_LENGTH)])
    return suffixes
