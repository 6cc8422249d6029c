from lengthgen.raspl import BOS, EOS, SEP, Seq, equals, full, kqv, lasts, where


def boolean_and(x: Seq) -> Seq:
    example = lasts(x, full(x, BOS))
    conjunction = kqv((example, x), (example, full(x, 0)), x, equals, default=1)
    return where(x == SEP, conjunction, EOS)
