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

# Tokens in order: the hints from 0, the answers, the letters, and then the states.
FIRST_ANSWER = 64


def scratchpad_program(
    table: list[list[int]], answers: list[int], first_letter: int
) -> Callable[[Seq], Seq]:
    """`answers` has the token of each state's answer. A target of -1 never occurs."""
    start = first_letter + len(table[0])
    answer_in = dict(enumerate(answers, start))
    moves = {
        (start + state, first_letter + letter): start + target
        for state, row in enumerate(table)
        for letter, target in enumerate(row)
    }

    def state_scratchpad(x: Seq) -> Seq:
        example = lasts(x, full(x, BOS))
        before = shift_right(x, 1)
        hint_of_letter = mask(before, (x >= first_letter) & (x < start), SEP)
        # After a hint: look up its letter, and move on from the state that was written last.
        letter = kqv((example, hint_of_letter), (example, x), x, equals)
        state = seq_map(before, letter, lambda state, letter: moves.get((state, letter), start))
        # After a state: the next hint or, if there is none, the answer.
        later = select(example, example, equals) & select(hint_of_letter, before, gt)
        next_hint = aggr(later, hint_of_letter, default=EOS, reduction="min")
        answer = tok_map(x, lambda state: answer_in.get(state, EOS))
        after_state = where(next_hint == EOS, answer, next_hint)
        following = where(x >= start, after_state, where(x >= FIRST_ANSWER, EOS, state))
        return where(x == SEP, start, following)

    return state_scratchpad
