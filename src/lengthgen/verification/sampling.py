"""Random words. They reach far look-backs and deep automata, where the exact methods are slow."""

from contextlib import suppress

import numpy as np

from lengthgen.automata.dfa import Dfa
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.crasp.interpreter import Values, outputs
from lengthgen.verification.outcome import merged
from lengthgen.verification.question import Side
from lengthgen.verification.search import MAX_RUNS, Search, Turns

_VALUES_PER_BATCH = 2_000_000
_MOST_WORDS = 64


def sample_words(search: Search) -> Turns:
    rng = np.random.default_rng(0)
    steps = sum(20 if isinstance(side, Dfa) else len(side.steps) for side in search.sides)
    longest = min(MAX_RUNS, max(64, 4 * _VALUES_PER_BATCH // steps))
    tried = reached = 0
    with suppress(LengthgenError):  # the counts could pass 64 bits
        while search.ceiling is None:
            length = min(longest, 64 * search.effort**2)
            count = max(1, min(_MOST_WORDS, _VALUES_PER_BATCH // (steps * length)))
            for _ in range(min(search.effort, 8)):
                words = [_draw(len(search.question.letters), length, rng) for _ in range(count)]
                if (witness := _shortest_prefix(search, np.stack(words))) is not None:
                    _shrink(search, witness)
                    return
                tried, reached = tried + count, length
            search.searched["sampling"] = f"{tried:,} random words of up to {reached:,} letters"
            yield


def _draw(letters: int, length: int, rng: np.random.Generator) -> Ints:
    """Runs of a typical length that is itself random, on a logarithmic scale."""
    typical = length ** max(0, rng.uniform(-0.3, 1))
    run = np.cumsum(rng.random(length) < 1 / typical)
    return np.take(rng.choice(letters, run[-1] + 1, p=rng.dirichlet(np.ones(letters))), run)


def _shortest_prefix(search: Search, words: Ints) -> Ints | None:
    """The shortest non-empty prefix of any of the words that is a witness."""
    search.budget.spend()
    left, right = (_answers(side, search.question.letters, words) for side in search.sides)
    fails: Bools = np.zeros((len(words), words.shape[1] + 1), bool)
    for key in left | right:
        first, second = left.get(key, False), right.get(key, False)
        fails |= np.not_equal(first, second) if search.relation == "equal" else first > second
    places = np.argwhere(fails[:, 1:].T)
    return words[places[0, 1], : places[0, 0] + 1] if len(places) else None


def _answers(side: Side, letters: list[str], words: Ints) -> dict[str | None, Values]:
    own = side.alphabet.encode(letters, allow_foreign=True)[words]
    if isinstance(side, Dfa):
        return {None: side.accepting[side.states(own)]}
    return dict(zip(side.predicted or [None], np.moveaxis(outputs(side, own), 2, 0), strict=True))


def _shrink(search: Search, witness: Ints) -> None:
    """Report the witness, and again whenever cutting a stretch out of it leaves one."""
    shorter: Ints | None = witness
    cut = len(witness)
    while cut:
        if shorter is not None:
            witness = shorter
            search.found(merged((search.question.letters[each], 1) for each in witness), "sampling")
        cut = min(cut, len(witness) // 2) if shorter is not None else cut // 2
        if search.settled or not cut:
            return
        most = max(2, min(_MOST_WORDS, 20_000 // len(witness)))
        places = np.unique(np.linspace(0, len(witness) - cut, most, dtype=int))
        cuts = [np.delete(witness, slice(place, place + cut)) for place in places]
        shorter = _shortest_prefix(search, np.stack(cuts))
