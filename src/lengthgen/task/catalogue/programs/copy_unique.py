from lengthgen.raspl import BOS, EOS, SEP, Seq, full, induct_kqv, lasts, where


def copy_unique(x: Seq) -> Seq:
    example = lasts(x, full(x, BOS))
    current = where(x == SEP, BOS, x)
    following = induct_kqv((example, x), (example, current), x, offset=1)
    return where(following == SEP, EOS, following)
