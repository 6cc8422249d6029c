"""A RASP program that writes the Turing Program of a sum, if no line repeats an n-gram."""

from lengthgen.raspl import (
    EOS,
    Seq,
    cumsum,
    equals,
    full,
    index_select,
    kqv,
    lasts,
    shift_right,
    where,
)
from lengthgen.turing.arithmetic import MARKED_DIGITS, USED_UP
from lengthgen.turing.copying import with_newlines

TOKENS = f"0123456789{MARKED_DIGITS}{USED_UP}+,|()"
"""The program sees each by its place here."""
MARK, NOTHING, PLUS, COMMA, NEWLINE, OPEN, CLOSE = map(TOKENS.index, f"a{USED_UP}+,|()")


def latest(condition: Seq, values: Seq) -> Seq:
    """The value where the condition last held, or 0."""
    return index_select(values, lasts(condition, full(values, 1)))


def in_number(x: Seq, n: int) -> list[Seq]:
    """The last n tokens, latest first. Whatever opens a number also stands for all before it."""
    ngram = [x]
    for back in range(1, n):
        ngram.append(where(ngram[-1] >= PLUS, ngram[-1], shift_right(x, back, NEWLINE)))
    return ngram


def add(x: Seq, n: int) -> Seq:
    x = with_newlines(x, NEWLINE)
    before = shift_right(x, 1, NEWLINE)
    line = cumsum(x == NEWLINE)

    # The column: the two marked digits of this line, and the carry of the one before.
    marked = where((before >= MARK) & (before < NOTHING), before - MARK, 0)
    carry = latest(before == OPEN, x)
    total = latest(x == PLUS, marked) + latest(x == OPEN, marked) + latest(x == CLOSE, carry)

    # Only the answer is left once both numbers start with a mark, and nothing is carried.
    first, second = latest(before == NEWLINE, x), latest(before == PLUS, x)
    answering = latest(x == NEWLINE, (first >= MARK) & (second >= MARK) & (carry == 0)) == 1

    # A number loses its marked digit, and the one before gets the mark. The result stays.
    is_last = (x >= MARK) & (x != CLOSE)
    unmarked = where(before == CLOSE, CLOSE, NOTHING)
    edited = where(before < MARK, where(is_last, before + MARK, before), unmarked)
    keys = in_number(shift_right(x, 2, OPEN), n)
    copies_result = (before == COMMA) | (answering & (x == NEWLINE))
    queries = in_number(where(copies_result, COMMA, x), n)
    meant_for = shift_right(line, 2) + 1
    following = kqv((*keys, meant_for), (*queries, line), edited, equals, CLOSE, "max")

    in_second = latest((x == NEWLINE) | (x == PLUS), x) == PLUS
    following = where((x >= MARK) & (x <= NOTHING), where(in_second, OPEN, PLUS), following)
    following = where(x == OPEN, total >= 10, following)
    following = where(before == OPEN, COMMA, following)
    following = where(x == COMMA, where(total >= 10, total - 10, total), following)
    following = where(x == CLOSE, NEWLINE, following)
    return where(answering & (following == CLOSE), EOS, following)
