"""The `.cr` dialect by backtracking: the first parse, trying alternatives in its grammar's order.

A parse is a function from the variables and a word to the values at each position.
"""

import operator
from itertools import accumulate

RELATIONS = {
    "<": operator.lt,
    ">": operator.gt,
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
}
CONNECTIVES = {"&&": (7, lambda x, y: x and y), "||": (6, lambda x, y: x or y)}
SIGNS = {"+": (8, operator.add), "-": (7, operator.sub)}
NOT, TIMES, IF = 5, 6, 2


def slow_output(text, word):
    """The last rule at the last letter. Symbols must have spaces between them."""
    variables = {}
    for line in text.splitlines():
        if not line.startswith("#import"):
            name, _, *symbols = line.split()
            variables[name] = _meaning((*symbols, "$"))(variables, word)
    return variables[name][-1]


def _meaning(symbols):
    for expression in (_formula, _count):
        for meaning, rest in expression(symbols, 0):
            if rest == ("$",):
                return meaning
    raise SyntaxError(symbols)


def _each(function, *parts):
    return lambda variables, word: list(map(function, *(part(variables, word) for part in parts)))


def _after(symbol, parses):
    return ((meaning, rest[1:]) for meaning, rest in parses if rest[0] == symbol)


def _formula(symbols, level):
    for left, rest in _atom(symbols):
        yield from _more_formula(left, rest, level)


def _more_formula(left, symbols, level):
    binding, function = CONNECTIVES.get(symbols[0], (-1, None))
    if binding >= level:
        for right, rest in _formula(symbols[1:], binding + 1):
            yield from _more_formula(_each(function, left, right), rest, level)
    yield left, symbols


def _atom(symbols):
    first, rest = symbols[0], symbols[1:]
    if first[0] == '"':
        yield (lambda variables, word: [letter == first[1:-1] for letter in word]), rest
    lefts = list(_count(symbols, 0))
    for sign, relation in RELATIONS.items():
        for left, middle in _after(sign, lefts):
            yield from ((_each(relation, left, right), end) for right, end in _count(middle, 0))
    if first == "!":
        yield from ((_each(operator.not_, inner), end) for inner, end in _formula(rest, NOT))
    elif first in ("true", "false"):
        yield (lambda variables, word: [first == "true"] * len(word)), rest
    elif len(first) == 1 and first.isalpha():
        yield (lambda variables, word: variables[first]), rest
    elif first == "(":
        yield from _after(")", _formula(rest, 0))


def _count(symbols, level):
    for left, rest in _term(symbols):
        yield from _more_count(left, rest, level)


def _more_count(left, symbols, level):
    binding, function = SIGNS.get(symbols[0], (-1, None))
    if binding >= level:
        for right, rest in _count(symbols[1:], binding + 1):
            yield from _more_count(_each(function, left, right), rest, level)
    if symbols[0] == "if" and level <= IF:
        for test, middle in _after("else", _formula(symbols[1:], 0)):
            for right, rest in _count(middle, IF + 1):
                chosen = _each(lambda x, f, y: x if f else y, left, test, right)
                yield from _more_count(chosen, rest, level)
    yield left, symbols


def _term(symbols):
    first, rest = symbols[0], symbols[1:]
    if first in ("#", "#[pred]"):
        total = accumulate if first == "#" else lambda held: [0, *held[:-1]]
        for inner, end in _formula(rest, 0):
            held = _each(lambda value: int(bool(value)), inner)
            yield (lambda variables, word, held=held: list(total(held(variables, word)))), end
    elif len(first) == 1 and first.isalpha():
        yield (lambda variables, word: variables[first]), rest
    elif first.isdigit():
        yield (lambda variables, word: [int(first)] * len(word)), rest
        if rest[0] == "*":
            for inner, end in _count(rest[1:], TIMES):
                yield _each(lambda value: int(first) * value, inner), end
    elif first in ("min", "max"):
        for left, middle in _after(",", _count(rest[1:], 0)):
            for right, end in _after(")", _count(middle, 0)):
                yield _each(min if first == "min" else max, left, right), end
    elif first == "(":
        yield from _after(")", _count(rest, 0))


def random_program(rng, depth=3):
    """Well sorted as it is generated, and written with few brackets, so that grouping matters."""

    def bracketed(text):
        return f"( {text} )" if rng.random() < 0.2 else text

    def formula(depth):
        if depth == 0:
            return rng.choice(['"a"', '"b"', '"c"', "x", "y", "true"])
        kind, below = rng.random(), rng.randrange(depth)
        if kind < 0.2:
            return bracketed(f"! {formula(depth - 1)}")
        if kind < 0.6:
            return bracketed(f"{formula(depth - 1)} {rng.choice([*CONNECTIVES])} {formula(below)}")
        return bracketed(f"{count(below)} {rng.choice([*RELATIONS])} {count(depth - 1)}")

    def count(depth):
        if depth == 0:
            return rng.choice(["n", "m", "1", "2"])
        kind, below = rng.random(), rng.randrange(depth)
        if kind < 0.35:
            return bracketed(f"{rng.choice(['#', '#', '#[pred]'])} {formula(below)}")
        if kind < 0.7:
            return bracketed(f"{count(depth - 1)} {rng.choice([*SIGNS])} {count(below)}")
        if kind < 0.8:
            return bracketed(f"{rng.choice('23')} * {count(depth - 1)}")
        if kind < 0.93:
            return bracketed(f"{count(below)} if {formula(below)} else {count(depth - 1)}")
        return f"{rng.choice(['min', 'max'])} ( {count(depth - 1)} , {count(below)} )"

    opening = '#import pred\nx = "a" || "b"\ny = "b" || "c"\nn = # "a"\nm = # y\n'
    return f"{opening}z = {rng.choice([formula, count])(depth)}\n"
