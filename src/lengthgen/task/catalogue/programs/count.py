from lengthgen.raspl import BOS, EOS, SEP, Seq, full, index_select, lasts, where


def count(x: Seq) -> Seq:
    start = lasts(x, full(x, BOS))
    first = index_select(x, start + 1)
    last = index_select(x, start + 2)
    following = where(x == last, EOS, x + 1)
    return where(x == SEP, first, following)
