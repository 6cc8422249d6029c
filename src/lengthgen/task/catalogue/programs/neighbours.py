"""C-RASP for the token beside the first occurrence of the current one."""

from collections.abc import Mapping, Sequence

from lengthgen.crasp import Builder, Expression, all_of, any_of, count


def neighbour_is(
    builder: Builder, tokens: Sequence[str], queries: Sequence[str], *, left: bool
) -> Mapping[str | None, Expression]:
    """For each of `tokens`, whether it stood to the left, or else to the right, of the place where
    the current token first occurred. `None` stands for any other token, and for the start.

    A rule for each pair of tokens would do, but binary codes need far fewer. Only the left
    neighbour needs a look-back: the right one is at the second place that has seen the query.
    """
    codes = {token: code for code, token in enumerate([None, *tokens])}
    places = {}
    for number, query in enumerate(queries):
        letter = builder.letter(query)
        seen = count(letter)
        there = letter & (seen == 1) if left else count(seen > 0) == 2
        places[query] = builder.rule(f"Place{number}", there)
    found = []
    for power in range(len(tokens).bit_length()):
        having_it = (builder.letter(token) for token in tokens if codes[token] >> power & 1)
        comment = None if power else "tokens have codes from 1 up"
        bit = builder.rule(f"Bit{power}", any_of(having_it), comment=comment)
        if left:
            bit = builder.rule(f"Before{power}", count(bit, back=1) == 1)
        cases = (builder.letter(each) & (count(at & bit) > 0) for each, at in places.items())
        found.append(builder.rule(f"Found{power}", any_of(cases)))
    return {
        token: all_of(bit if code >> power & 1 else ~bit for power, bit in enumerate(found))
        for token, code in codes.items()
    }
