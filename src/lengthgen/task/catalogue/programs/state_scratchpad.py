from collections.abc import Callable

from lengthgen.raspl import (
    BOS,
    EOS,
    SEP,
    Seq,
    aggr,
    equals,
    full,
    gt,
    kqv,
    lasts,
    mask,
    select,
    seq_map,
    shift_right,
    tok_map,
    where,
)

# Tokens in order: the hints from 0, these two, the letters, and then the states.
REJECT, ACCEPT, FIRST_LETTER = 64, 65, 66


def scratchpad_program(table: list[list[int]], accepting: set[int]) -> Callable[[Seq], Seq]:
    start = FIRST_LETTER + len(table[0])
    moves = {
        (start + state, FIRST_LETTER + letter): start + target
        for state, row in enumerate(table)
        for letter, target in enumerate(row)
    }

    def state_scratchpad(x: Seq) -> Seq:
        example = lasts(x, full(x, BOS))
        before = shift_right(x, 1)
        hint_of_letter = mask(before, (x >= FIRST_LETTER) & (x < start), SEP)
        # After a hint: look up its letter, and move on from the state that was written last.
        letter = kqv((example, hint_of_letter), (example, x), x, equals)
        state = seq_map(before, letter, lambda state, letter: moves.get((state, letter), start))
        # After a state: the next hint or, if there is none, the answer.
        later = select(example, example, equals) & select(hint_of_letter, before, gt)
        next_hint = aggr(later, hint_of_letter, default=EOS, reduction="min")
        answer = tok_map(x, lambda state: ACCEPT if state - start in accepting else REJECT)
        after_state = where(next_hint == EOS, answer, next_hint)
        following = where(x >= start, after_state, where(x >= REJECT, EOS, state))
        return where(x == SEP, start, following)

    return state_scratchpad
