from lengthgen.raspl import (
    BOS,
    EOS,
    SEP,
    Seq,
    aggr,
    equals,
    full,
    gt,
    index_select,
    kqv,
    lasts,
    lt,
    mask,
    select,
    shift_right,
    where,
)

PLUS, FIRST_HINT, NOTHING = 10, 20, -9


def column_sums(x: Seq, example: Seq) -> tuple[Seq, Seq]:
    """At each digit of the second operand: its column's hint, and the sum of that column."""
    hint = shift_right(x, 1)
    after_plus = lasts(x, full(x, PLUS)) > example
    after_prompt = lasts(x, full(x, SEP)) > example
    upper = kqv((example, mask(hint, ~after_plus, NOTHING)), (example, hint), x, equals)
    column = mask(hint, after_plus & ~after_prompt & (hint >= FIRST_HINT), NOTHING)
    return column, mask(x, column != NOTHING) + mask(upper, column != NOTHING)


def next_above(column: Seq, hint: Seq, example: Seq) -> Seq:
    """The example's least hint above `hint`. Hints may have gaps, so it need not be `hint + 1`."""
    above = select(example, example, equals) & select(column, hint, gt)
    return aggr(above, column, default=EOS, reduction="min")


def addition_reverse(x: Seq) -> Seq:
    example = lasts(x, full(x, BOS))
    column, sums = column_sums(x, example)
    before = shift_right(x, 1)
    own = kqv((example, column), (example, x), sums, equals)
    # The column before was written last, and its hint is two places back.
    lower = kqv((example, column), (example, shift_right(x, 2)), sums, equals)
    carry = (before != SEP) & ((lower > 9) | ((lower == 9) & (before == 0)))
    below = select(example, example, equals) & select(column, before, lt)
    next_hint = aggr(below, column, reduction="max")
    following = where(x >= FIRST_HINT, (own + carry) % 10, mask(next_hint, next_hint > 0, EOS))
    return where(x == SEP, shift_right(x, 2), following)


def addition_forward(x: Seq) -> Seq:
    example = lasts(x, full(x, BOS))
    column, sums = column_sums(x, example)
    own = kqv((example, column), (example, x), sums, equals)
    # A column that sums to 9 passes a carry on, so the nearest lower one that does not decides.
    nearest = next_above(mask(column, sums != 9, NOTHING), x, example)
    carry = kqv((example, column), (example, nearest), sums, equals) > 9
    next_hint = next_above(column, shift_right(x, 1), example)
    following = where(x >= FIRST_HINT, (own + carry) % 10, next_hint)
    return where(x == SEP, index_select(x, example + 1), following)
