from lengthgen.raspl import BOS, EOS, SEP, Seq, equals, full, kqv, lasts, mask, num_prev, where


def mode(x: Seq) -> Seq:
    example = lasts(x, full(x, BOS))
    seen = mask(num_prev((example, x), (example, x)), x >= 0)
    most = kqv(example, example, seen, equals, reduction="max")
    winner = kqv((example, seen), (example, most), x, equals)
    return where(x == SEP, winner, EOS)
