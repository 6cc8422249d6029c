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
    shift_right,
    where,
)

# A digit is its value, and a digit with a carry is that plus the base.
PLUS, FIRST_HINT = 26, 30


def look_up(x: Seq, before: Seq, values: Seq) -> tuple[Seq, Seq, Seq]:
    """At a hint, the least and the greatest value that followed it. One place on, the next hint."""
    example = lasts(x, full(x, BOS))
    hint = mask(before, before >= FIRST_HINT, SEP)
    least = kqv((example, hint), (example, x), values, equals, reduction="min")
    greatest = kqv((example, hint), (example, x), values, equals, reduction="max")
    later = select(example, example, equals) & select(hint, hint, gt)
    return least, greatest, aggr(later, hint, default=EOS, reduction="min")


def hinted_copy(x: Seq) -> Seq:
    letter, _, next_hint = look_up(x, shift_right(x, 1), x)
    return where(x >= FIRST_HINT, letter, next_hint)


def hinted_sum(x: Seq, base: int = 10) -> Seq:
    before = shift_right(x, 1)
    one_digit, other_digit, next_hint = look_up(x, before, x.clip(0, base - 1))
    carry = before >= base
    return where(x >= FIRST_HINT, one_digit + other_digit + carry, next_hint)


def hinted_binary_sum(x: Seq) -> Seq:
    return hinted_sum(x, base=2)
