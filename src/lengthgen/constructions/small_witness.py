"""A satisfiable formula with m distinct `P`s holds on a word of at most m + 1 letters."""

from collections import deque
from collections.abc import Mapping, Sequence

from lengthgen.constructions.temporal import Formula, tested_letters, tokens_of, values_on
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Vocabulary, Word, split_alphabet
from lengthgen.verification.alphabets import Letters, reconcile

MAX_WORK = 30_000_000
"""Subformulas evaluated in one search."""


def shrink_witness(formula: Formula, word: Word) -> tuple[str, ...]:
    """Keep the last letter and, for each `P f`, the first at which `f` holds.

    Dropping the others changes no subformula at any position that is kept.

    >>> from lengthgen.constructions import letter, past
    >>> shrink_witness(letter("b") & past(letter("a")), "bbaaabbb")
    ('a', 'b')
    """
    tokens = tokens_of(formula, word)
    if not tokens:
        return ()
    values = values_on(formula, tokens)
    operands = (values[part.operands[0]] for part in values if part.kind == "past")
    kept = {int(holds.argmax()) for holds in operands if holds.any()} | {len(tokens) - 1}
    return tuple(tokens[position] for position in sorted(kept))


def small_witness(formula: Formula, alphabet: Word | None = None) -> tuple[str, ...] | None:
    """A shortest word that satisfies the formula, or None if none does.

    The search is over the sets of `P`s that hold. These only grow, so it ends within m + 1 letters.
    Without an alphabet, the letters are those of the formula and one more.
    """
    chosen = None if alphabet is None else Vocabulary(split_alphabet(alphabet)).tokens
    letters = reconcile([Letters(tested_letters(formula), closed=False, takes_any=True)], chosen)
    parts = formula.subformulas()
    bit_of = {part: 1 << n for n, part in enumerate(p for p in parts if p.kind == "past")}
    words: dict[int, tuple[str, ...]] = {0: ()}
    pending, work = deque([0]), 0
    while pending:
        seen = pending.popleft()
        word, words[seen] = words[seen], ()
        for token in letters:
            values = _at_position(parts, token, seen, bit_of)
            if values[formula]:
                return (*word, token)
            following = sum(bit for part, bit in bit_of.items() if values[part.operands[0]]) | seen
            if following not in words:
                words[following] = (*word, token)
                pending.append(following)
            if (work := work + len(parts)) > MAX_WORK:
                raise LengthgenError(
                    f"the search passed the limit of {MAX_WORK:,} steps at length {len(word) + 1}",
                    "ask `equiv` about the program itself, with `relation='empty'`",
                )
    return None


def _at_position(
    parts: Sequence[Formula], token: str, seen: int, bit_of: Mapping[Formula, int]
) -> dict[Formula, bool]:
    values: dict[Formula, bool] = {}
    for part in parts:
        match part.kind:
            case "past":
                values[part] = bool(seen & bit_of[part])
            case "and":
                values[part] = all(map(values.__getitem__, part.operands))
            case "or":
                values[part] = any(map(values.__getitem__, part.operands))
            case "not":
                values[part] = not values[part.operands[0]]
            case "letter":
                values[part] = part.token == token
    return values
