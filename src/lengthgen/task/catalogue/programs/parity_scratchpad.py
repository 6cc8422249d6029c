from lengthgen.raspl import (
    BOS,
    EOS,
    SEP,
    Seq,
    aggr,
    equals,
    full,
    gt,
    lasts,
    mask,
    select,
    shift_right,
    where,
)

EVEN, ODD, FIRST_HINT = 10, 11, 20


def parity_scratchpad(x: Seq) -> Seq:
    example = lasts(x, full(x, BOS))
    before = shift_right(x, 1)
    hint_of_one = mask(before, x == 1, SEP)
    later = select(example, example, equals) & select(hint_of_one, before, gt)
    next_hint = aggr(later, hint_of_one, default=EOS, reduction="min")
    flipped = where(before == EVEN, ODD, EVEN)
    following = where(x >= FIRST_HINT, flipped, next_hint)
    return where(x == SEP, EVEN, following)
