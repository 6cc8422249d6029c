from lengthgen.raspl import BOS, EOS, SEP, Seq, aggr, equals, full, gt, lasts, mask, select


def sort(x: Seq) -> Seq:
    example = lasts(x, full(x, BOS))
    numbers = mask(x, x >= 0, SEP)
    larger = select(example, example, equals) & select(numbers, x, gt)
    return aggr(larger, x, default=EOS, reduction="min")
