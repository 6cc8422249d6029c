"""C-RASP by its definition, and random programs to compare the interpreter on."""

from functools import cache

from hypothesis import strategies as st

from lengthgen import crasp
from lengthgen.crasp import operators as op


def slow_values(program, word, name):
    """A rule at positions -1 (the empty word) to len(word) - 1."""

    @cache
    def rule(name, i):
        return value(program.rules[name].body, i)

    def value(expression, i):
        def operand(number, at=i):
            return value(expression.operands[number], at)

        def operands():
            return [operand(number) for number in range(len(expression.operands))]

        match expression.operator:
            case op.Name(text) if text in program.rules:
                return rule(text, i)
            case op.Name(token) | op.Letter(token):
                return i >= 0 and word[i] == token
            case op.Truth(constant) | op.Constant(constant):
                return constant
            case op.Periodic(modulus, remainder):
                return i % modulus == remainder
            case op.Not():
                return not operand(0)
            case op.And():
                return all(operands())
            case op.Or():
                return any(operands())
            case op.Compare(relation):
                left, right = operands()
                return ("<" if left < right else "=" if left == right else ">") in {"!=": "<>"}.get(
                    relation, relation
                )
            case op.Count():
                return sum(operand(0, j) for j in range(i + 1))
            case op.Window(near, far):
                return sum(operand(0, j) for j in range(i + 1) if near <= i - j <= far)
            case op.Choose():
                return operand(1) if operand(0) else operand(2)
            case op.Sum(weights):
                return sum(w * each for w, each in zip(weights, operands(), strict=True))
            case op.Extreme(which):
                return (min if which == "min" else max)(operands())

    return [rule(name, i) for i in range(-1, len(word))]


@st.composite
def programs(draw, letters="abc"):
    builder = crasp.Builder(letters)
    formulas = [builder.letter(letter) for letter in letters]
    counts = [crasp.count(formulas[0])]
    small = st.integers(0, 4)

    def formula():
        return draw(st.sampled_from(formulas[::-1]))

    def term():
        return draw(st.sampled_from(counts[::-1]))

    def periodic():
        modulus = draw(small) + 1
        return crasp.position_mod(modulus, draw(small) % modulus)

    def window():
        near = draw(small)
        return crasp.count(formula(), back=(near, near + draw(small)))

    new_formula = [
        lambda: ~formula(),
        lambda: formula() & formula(),
        lambda: formula() | formula(),
        lambda: formula() & draw(st.booleans()),
        lambda: draw(st.sampled_from(list(op.RELATIONS.values())))(term(), term()),
        lambda: term() <= draw(small) - 2,
        periodic,
    ]
    new_count = [
        lambda: crasp.count(formula()),
        lambda: crasp.where(formula(), term(), draw(small)),
        lambda: term() - draw(st.sampled_from([1, -3, 20_000, 10**9])) * counts[0],
        lambda: draw(small) - term() + term(),
        lambda: crasp.minimum(term(), -term()),
        lambda: crasp.maximum(term(), term(), 1),
        window,
    ]
    for number in range(draw(st.integers(1, 12))):
        pool, makers = draw(st.sampled_from([(formulas, new_formula), (counts, new_count)]))
        made = draw(st.sampled_from(makers))()
        named = made.nodes > 12 or draw(st.booleans())
        pool.append(builder.rule(f"R{number}", made) if named else made)
    builder.rule("Last", counts[-1])
    builder.rule("Out", formulas[-1])
    return builder.build()
