"""Lowers C-RASP[periodic, local] to a circuit, after Theorem 9 of Huang et al. (2025)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, assert_never

import numpy as np

from lengthgen.compiler.circuit import Circuit, Lowered
from lengthgen.compiler.counts import Count, Counts, weighted
from lengthgen.compiler.linear import Linear
from lengthgen.compiler.rounding import ONCE, when_summed
from lengthgen.compiler.truths import Truth, Truths
from lengthgen.compiler.windows import Windows
from lengthgen.core.errors import require_between
from lengthgen.core.wording import shorten
from lengthgen.crasp import Program, interpreter
from lengthgen.crasp import operators as op
from lengthgen.model.config import Period

OTHER = "<other>"
"""Stands for every token that a program without an alphabet does not mention."""


def circuit_for(program: Program) -> Circuit:
    if program.declares_alphabet:
        return Circuit(program.alphabet.tokens)
    return Circuit([*dict.fromkeys([*program.alphabet.tokens, *program.predicted]), OTHER])


def lower_crasp(program: Program) -> Lowered:
    on_empty = on_empty_word(program)  # first, as it refuses constants that no float could hold
    circuit = circuit_for(program)
    lowering = _Lowering(program, circuit)
    results = [lowering.values[program.step_of[name]] for name in program.outputs]
    if program.kind != "count":
        truths = [lowering.truths.form(each) for each in results]
        return with_decisions(program, circuit, truths, on_empty)

    value, unit = lowering.counts.with_unit(results[0])
    (at_start,) = on_empty
    error = value.inherited_error + value.own_error + when_summed(value.size) + value.size
    circuit.demands.append(2 * (error + abs(at_start) * ONCE))
    numerator, denominator = value + at_start * circuit.start, unit + circuit.start
    return Lowered(circuit, {"numerator": numerator, "denominator": denominator})


def with_decisions(
    program: Program, circuit: Circuit, truths: Sequence[Linear], on_empty: Sequence[int]
) -> Lowered:
    """A logit for each of the program's outputs: 1 where it holds, and otherwise -1."""
    signs = [
        2 * (truth + held * circuit.start) - circuit.one - circuit.start
        for truth, held in zip(truths, on_empty, strict=True)
    ]
    if program.kind == "language":
        return Lowered(circuit, {"reject": -signs[0], "accept": signs[0]})
    return Lowered(circuit, dict(zip(program.predicted, signs, strict=True)))


def on_empty_word(program: Program) -> list[int]:
    """What the start token has to answer. No head or unit works that out, as all are 0 there."""
    return list(map(int, interpreter.outputs(program, np.zeros((1, 0), np.int64))[0, 0]))


class _Lowering:
    def __init__(self, program: Program, circuit: Circuit) -> None:
        self._alphabet = program.alphabet
        self._circuit = circuit
        self.truths = Truths(circuit)
        self.counts = Counts(circuit, self.truths)
        self._windows = Windows(circuit, self.counts)
        self.values: dict[int, Any] = {}
        names = {index: name for name, index in reversed(list(program.step_of.items()))}
        for index in program.steps_needed(program.outputs):
            step = program.steps[index]
            operand_names = [names[each] for each in step.operands]
            name = names.setdefault(index, shorten(_spelt(step.operator, operand_names)))
            operands = [self.values[each] for each in step.operands]
            value = self._lowered(step.operator, operands, name, operand_names)
            self.values[index] = replace(value, name=name) if isinstance(value, Truth) else value

    def _lowered(
        self, operator: op.Operator, operands: list[Any], name: str, operand_names: Sequence[str]
    ) -> Truth | Count:
        truths, counts = self.truths, self.counts
        match operator:
            case op.Letter(token):
                return Truth(1 << self._alphabet[token])
            case op.Truth(holds):
                return Truth() if holds else Truth(0)
            case op.Periodic(modulus, remainder):
                return Truth(forms=(self._periodic(name, modulus, remainder),))
            case op.Not():
                return truths.negation(operands[0])
            case op.And():
                return truths.conjunction(operands)
            case op.Or():
                return truths.disjunction(operands)
            case op.Compare(relation):
                return counts.compare(name, relation, weighted(zip((1, -1), operands, strict=True)))
            case op.Constant(value):
                return Count(whole=value * self._circuit.one)
            case op.Count():
                return Count(counted=truths.form(operands[0]))
            case op.Window(near, far):
                holds_there = truths.form(operands[0])
                return Count(whole=self._windows.count(operand_names[0], holds_there, near, far))
            case op.Choose():
                return counts.choose(name, *operands)
            case op.Sum(weights):
                return weighted(zip(weights, operands, strict=True))
            case op.Extreme(which):
                sign = 1 if which == "max" else -1
                flipped = [weighted([(sign, each)]) for each in operands]
                return weighted([(sign, counts.maximum(name if sign > 0 else f"-{name}", flipped))])
            case unknown:
                assert_never(unknown)

    def _periodic(self, name: str, modulus: int, remainder: int) -> Linear:
        require_between("a compiled modulus", modulus, 1, np.iinfo(np.int64).max)
        if modulus == 1:
            return self._circuit.one
        return self._circuit.of_period(name, Period(modulus, (remainder + 1) % modulus))


def _spelt(operator: op.Operator, operands: Sequence[str]) -> str:
    """A name for a step that no rule names."""
    tight = [f"({each})" if " " in each else each for each in operands]
    match operator:
        case op.Letter(token):
            return token
        case op.Truth(value) | op.Constant(value):
            return str(value).lower()
        case op.Periodic(modulus, remainder):
            return f"%{modulus}={remainder}"
        case op.Not() | op.Count():
            return op.symbol(operator) + tight[0]
        case op.Window(near, far):
            return f"#<({near},{far}){tight[0]}"
        case op.Choose():
            return "{} ? {} : {}".format(*tight)
        case op.Extreme(which):
            return f"{which}({', '.join(operands)})"
        case op.Sum(weights):
            signs = ({1: "+", -1: "-"}.get(w, f"{'-+'[w > 0]} {abs(w)} *") for w in weights)
            return " ".join(map("{} {}".format, signs, tight)).removeprefix("+ ")
        case op.Compare(relation):
            return f" {relation} ".join(operands)
    return f" {op.symbol(operator)} ".join(tight)
