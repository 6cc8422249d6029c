"""The 17 regular languages of Huang et al. (2025), taken from Bhattamishra et al. (2020)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lengthgen.automata.dfa import Dfa
from lengthgen.automata.regex import regex_to_dfa
from lengthgen.core.vocabulary import Ints, Vocabulary
from lengthgen.task.catalogue import Entries, Entry
from lengthgen.task.claims import Impossible
from lengthgen.task.formats.labels import language_entry
from lengthgen.task.formats.language import Language
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.task.recipes import FEW_STATES, Changes, Tuning, sized


def _regex(pattern: str, alphabet: str, description: str | None = None) -> RegularLanguage:
    return RegularLanguage(regex_to_dfa(pattern, alphabet), description or f"`{pattern}`")


def _bounded_dyck(depth: int) -> RegularLanguage:
    description = f"balanced brackets `a` and `b`, nested at most {depth} deep"
    return _regex("(a" * depth + "b)*" * depth, "ab", description)


def _over_bits(
    table: list[list[int]], accepting: set[int], description: str, argument: str, source: str
) -> RegularLanguage:
    dfa = Dfa(Vocabulary("01"), table, [state in accepting for state in range(len(table))])
    return RegularLanguage(dfa, description, Impossible("outside-crasp", argument, source))


def _tomita_3() -> RegularLanguage:
    return _over_bits(
        [[0, 1], [3, 0], [3, 1], [2, 4], [4, 4]],
        {0, 1, 2},
        "bit strings with no odd run of 1s directly before an odd run of 0s",
        "The answer depends on where the current run began, which can lie beyond any look-back, "
        "and counts do not say which of two distant events came last.",
        "Huang et al. (2025), who give this case as a proof sketch",
    )


def _tomita_5() -> RegularLanguage:
    return _over_bits(
        [[1, 2], [0, 3], [3, 0], [2, 1]],
        {0},
        "bit strings with an even number of 0s and an even number of 1s",
        "On words of even length this is parity. Padding with 0s makes periodic and local tests "
        "useless, and counting alone cannot keep a parity.",
        "Huang et al. (2025), Lemma 41",
    )


def _tomita_6() -> RegularLanguage:
    return _over_bits(
        [[1, 2], [2, 0], [0, 1]],
        {0},
        "bit strings whose numbers of 0s and 1s are equal modulo 3",
        "Writing `001` for 1 and `000` for 0 turns this into counting the 1s modulo 3, which "
        "fails for the same reason as parity.",
        "Huang et al. (2025), Lemmas 41 and 42",
    )


class _LastNonTwoIsZero(RegularLanguage):
    def __init__(self) -> None:
        proof = Impossible(
            "outside-crasp",
            "The answer depends on the last letter before a run of 2s. The run can be longer "
            "than any look-back, and counts do not say whether a 0 or a 1 came last.",
            "Huang et al. (2025), Lemma 36",
        )
        super().__init__(regex_to_dfa("[012]*02*"), "`[012]*02*`", proof)

    def draw(self, length: int, count: int, rng: np.random.Generator, *, members: bool) -> Ints:
        """The final run of 2s has uniform length, as in the paper.

        In uniform words it is so short that a look-back of a few places would pass every test.
        """
        if length == 0:
            return super().draw(length, count, rng, members=members)
        words = rng.integers(3, size=(count, length))
        deciding = rng.integers(length, size=count)
        words[np.arange(count), deciding] = 0 if members else 1
        return np.where(np.arange(length) > deciding[:, None], 2, words)


def _entry(make: Callable[[], Language], tuning: Tuning) -> Entry:
    """The default format is the one that the paper trains."""
    return language_entry(
        make, ("next", "recognition", "state", "scratchpad", "transitions"), tuning
    )


def _published(learned: Changes, nope: Changes | None = None) -> Tuning:
    return Tuning(FEW_STATES, learned, nope)


_DEPTH = FEW_STATES | Changes(
    layers=1,
    heads=1,
    width=16,
    log_scaling=False,
    steps=16_000,
    batch_size=64,
    muon_rate=0.02,
    weight_decay=0,
    position_decay=50,
)
"""One head weighs the brackets against the start token. Log scaling would change that weight with
the length, and weight decay would trade it for a threshold that drifts."""

_LARGEST = sized(6, 4, 256, 1e-4) | Changes(steps=60_000)
_LOCAL = _published(sized(1, 1, 16, 1e-3))
_OUTSIDE_CRASP = _published(sized(6, 4, 128, 1e-3), _LARGEST)
_RUNS = _published(sized(4, 2, 128, 1e-3), sized(4, 2, 64, 1e-3))
_BRACKETS = Tuning(_DEPTH, sized(1, 4, 128, 1e-4))
_PERIODIC = _published(sized(4, 4, 128, 1e-4) | Changes(steps=40_000), _LARGEST)
_BLOCKS = _published(sized(4, 4, 64, 1e-4), sized(6, 4, 64, 1e-4))

ENTRIES: Entries = {
    "tomita_1": _entry(partial(_regex, "1*", "01"), _LOCAL),
    "tomita_2": _entry(partial(_regex, "(10)*", "01"), _LOCAL),
    "tomita_3": _entry(_tomita_3, _OUTSIDE_CRASP),
    "tomita_4": _entry(
        partial(_regex, "(1|01|001)*0{0,2}", "01", "bit strings without `000`"), _RUNS
    ),
    "tomita_5": _entry(_tomita_5, _OUTSIDE_CRASP),
    "tomita_6": _entry(_tomita_6, _OUTSIDE_CRASP),
    "tomita_7": _entry(partial(_regex, "0*1*0*1*", "01"), _RUNS),
    **{f"d_{depth}": _entry(partial(_bounded_dyck, depth), _BRACKETS) for depth in (2, 3, 4, 12)},
    "aa_star": _entry(partial(_regex, "(aa)*", "a"), _PERIODIC),
    "aaaa_star": _entry(partial(_regex, "(aaaa)*", "a"), _PERIODIC),
    "abab_star": _entry(partial(_regex, "(abab)*", "ab"), _PERIODIC),
    "abcde_plus": _entry(partial(_regex, "a+b+c+d+e+", "abcde"), _BLOCKS),
    "ab_star_d_bc_star": _entry(partial(_regex, "[ab]*d[bc]*", "abcd"), _BLOCKS),
    "012_star_0_2_star": _entry(_LastNonTwoIsZero, _OUTSIDE_CRASP),
}
