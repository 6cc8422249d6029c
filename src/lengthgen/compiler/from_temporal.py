"""Lowers a C-RASP+ program by way of its temporal formula, so that no margin shrinks with length.

Four bits on either side of the point are enough at every length (Yang et al., 2026).
"""

from dataclasses import replace

from lengthgen.compiler.circuit import Circuit, Lowered
from lengthgen.compiler.from_crasp import circuit_for, on_empty_word, with_decisions
from lengthgen.compiler.linear import Linear
from lengthgen.compiler.rounding import ONCE, PER_SUMMAND
from lengthgen.compiler.truths import Truth, Truths
from lengthgen.constructions import Formula, to_temporal
from lengthgen.core.errors import LengthgenError
from lengthgen.crasp import Program

MAX_PASTS = 200
_FAVOUR = 32
_MOST_FORMS = 15
"""With a letter test too, a conjunction's threshold is 15.5, and four bits hold less than 16."""


def lower_temporal(program: Program) -> Lowered:
    formula = to_temporal(program)
    parts = formula.subformulas()
    if (pasts := sum(part.kind == "past" for part in parts)) > MAX_PASTS:
        raise LengthgenError(
            f"the formula has {pasts:,} `P`s, and the limit is {MAX_PASTS}",
            "a threshold k takes k layers: use smaller constants, or leave out `--via temporal`",
        )
    circuit = circuit_for(program)
    truths = Truths(circuit, _MOST_FORMS)
    known: dict[Formula, Truth] = {}
    for number, part in enumerate(parts):
        operands, name = [known[each] for each in part.operands], f"{part.kind} {number}"
        match part.kind:
            case "letter":
                name = str(part.token)
                truth = Truth(1 << program.alphabet[name])
            case "not":
                truth = truths.negation(operands[0])
            case "and":
                truth = truths.conjunction(operands)
            case "or":
                truth = truths.disjunction(operands)
            case "past":
                truth = Truth(forms=(_held_before(circuit, name, truths.form(operands[0])),))
        known[part] = replace(truth, name=name)
    return with_decisions(program, circuit, [truths.form(known[formula])], on_empty_word(program))


def _held_before(circuit: Circuit, name: str, holds: Linear) -> Linear:
    """The start token ties with the w places where it held, and gets 1/(w + 1) of the attention.
    All that matters is whether that is 1, 1/2 or less, so it may round to 0."""
    pairs = [(circuit.one, _FAVOUR * (holds + circuit.start))]
    share = circuit.attend(f"share of start in {name}", circuit.start, ONCE, pairs=pairs)
    circuit.demands.append(256 * ONCE + 16 * PER_SUMMAND)
    return circuit.steps(name, [(12 / 16 * circuit.one - share - 5 / 16 * holds, 1)])
