"""Explains a no: two inputs that need different answers, and why counting confuses them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, NamedTuple

from lengthgen.automata.dfa import Labelling
from lengthgen.automata.graph import ABSENT, Letters, follow
from lengthgen.core.vocabulary import EMPTY_WORD, Vocabulary
from lengthgen.core.wording import listing

_LONGEST_SPELT_RUN = 12
_RUNS = (
    "however long the runs marked `+` are. The runs can outlast any look-back, and can all end at "
    "the same position modulo any period, which leaves only counting."
)


class Piece(NamedTuple):
    """A word, then a run of one or more copies of a pad."""

    word: Letters
    pad: Letters


@dataclass(frozen=True)
class Witness:
    """`prefix + first + suffix` and `prefix + second + suffix` have different labels."""

    kind: Literal["rearrangement", "cycle", "loops"]
    prefix: Letters
    first: Letters
    second: Letters
    suffix: Letters
    groups: tuple[tuple[Letters, ...], ...]
    """The stuck region's states, as their shortest words, grouped as far as counting can."""
    loops: tuple[Letters, ...] = ()
    period: int = 1
    pieces: tuple[Piece, ...] = ()
    """What the letters past the end of the alphabet stand for, in a witness against positions."""

    def made_of(self, pieces: Sequence[Piece]) -> "Witness":
        return replace(self, pieces=tuple(pieces))

    def words(self, letters: int, repeats: int = 1) -> tuple[Letters, Letters]:
        """The two words, with `repeats` copies of the pad in each run."""
        spellings = [(letter,) for letter in range(letters)]
        padded = [*spellings, *(piece.word + piece.pad * repeats for piece in self.pieces)]
        first, second = (
            tuple(letter for each in self.prefix + middle + self.suffix for letter in padded[each])
            for middle in (self.first, self.second)
        )
        return first, second

    def labels(self, labelling: Labelling) -> tuple[str, str]:
        """Of the two words. If they are no witness, that is a bug in the search, and raises."""
        ends = {
            tuple(follow(labelling.table, w) for w in self.words(len(labelling.alphabet), repeats))
            for repeats in (1, 2, 3)
        }
        found = {(labelling.labels[first], labelling.labels[second]) for first, second in ends}
        first, second = found.pop()
        if (
            found
            or first is None
            or second is None
            or first == second
            or any(ABSENT in pair for pair in ends)
        ):
            raise AssertionError(f"bug in lengthgen: the DFA does not bear out {self}")
        return first, second

    def explain(self, labelling: Labelling) -> str:
        def quote(word: Letters) -> str:
            return f"`{self._spell(word, labelling.alphabet)}`"

        def answer(middle: Letters, label: str) -> str:
            word = quote(self.prefix + middle + self.suffix)
            if None in labelling.outputs:
                return f"{word} is {'accepted' if label in labelling.outputs[None] else 'rejected'}"
            return f"{word} has the label `{label}`"

        answers = " but ".join(map(answer, (self.first, self.second), self.labels(labelling)))
        if self.pieces:
            return f"{answers}, {_RUNS} {self._cause(quote, 'pieces')}"
        groups = ("{" + listing(map(quote, group), most=6) + "}" for group in self.groups)
        return (
            f"{answers}. {self._cause(quote, 'letters')} Counting narrows the state "
            f"down only to one of these groups, each state named by a shortest word: "
            f"{listing(groups, most=6)}."
        )

    def _cause(self, quote: Callable[[Letters], str], units: str) -> str:
        after = f"After {quote(self.prefix)}, " if self.prefix else "From the start, "
        if self.kind == "rearrangement":
            return (
                f"{after}{quote(self.first)} and {quote(self.second)} are the same {units} in "
                "another order, and nothing that can be counted separates them. Once the word has "
                "gone round the automaton's loops often enough, a fixed program treats both alike."
            )
        if self.kind == "cycle":
            return (
                f"{after}repeating {quote(self.loops[0])} cycles through {self.period} states, so "
                f"the answer depends on the number of repeats modulo {self.period}. Comparing "
                "counts cannot follow that: on a long enough run, every comparison stops changing."
            )
        loops = listing(map(quote, self.loops), most=6)
        return (
            "A count helps only if it returns to its value around every loop. "
            f"{after}the loops {loops} force each such count to be the same after "
            f"{quote(self.first)} as after {quote(self.second)}."
        )

    def _spell(self, word: Letters, alphabet: Vocabulary) -> str:
        def run(pad: Letters) -> str:
            text = _with_runs(alphabet.decode(pad))
            return f"{text}+" if len(text) == 1 and text.isalnum() else f"({text})+"

        parts, plain = [], []
        for letter in word:
            if letter < len(alphabet):
                plain.append(letter)
                continue
            piece = self.pieces[letter - len(alphabet)]
            if plain := [*plain, *piece.word]:
                parts.append(_with_runs(alphabet.decode(plain)))
            parts.append(run(piece.pad))
            plain = []
        if plain or not parts:
            parts.append(_with_runs(alphabet.decode(plain)))
        return " ".join(parts)


def _with_runs(tokens: Sequence[str]) -> str:
    """The whole word, since any part may be where two words differ; long runs as `a{300}`."""
    pieces = []
    for token, run in groupby(tokens):
        repeats = len(list(run))
        pieces += [f"{token}{{{repeats}}}"] if repeats > _LONGEST_SPELT_RUN else [token] * repeats
    return ("" if all(len(token) == 1 for token in tokens) else " ").join(pieces) or EMPTY_WORD
