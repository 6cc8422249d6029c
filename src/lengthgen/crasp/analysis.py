"""What can be said of a program without running it."""

import math
from dataclasses import dataclass

from lengthgen.core.errors import LengthgenError
from lengthgen.crasp import operators as op
from lengthgen.crasp.program import Program


@dataclass(frozen=True)
class Shape:
    """Measures of the part of a program on which its output depends."""

    size: int
    operations: int
    depth: int
    period: int
    look_back: int
    tests_current_letter: bool

    @property
    def needs(self) -> tuple[str, ...]:
        """The position features used."""
        used = {"periodic": self.period > 1, "local": self.look_back > 0}
        return tuple(feature for feature, is_used in used.items() if is_used)

    @property
    def fragment(self) -> str:
        return f"C-RASP[{', '.join(self.needs)}]" if self.needs else "C-RASP"


def measure(program: Program) -> Shape:
    order = program.steps_needed(program.outputs)
    depth: dict[int, int] = {}
    look_back: dict[int, int] = {}
    reads_letter: dict[int, bool] = {}
    moduli = []
    for index in order:
        operator, operands = program.steps[index].operator, program.steps[index].operands
        depth[index] = max((depth[each] for each in operands), default=0)
        look_back[index] = max((look_back[each] for each in operands), default=0)
        reads_letter[index] = any(reads_letter[each] for each in operands)
        match operator:
            case op.Letter():
                reads_letter[index] = True
            case op.Periodic(modulus):
                moduli.append(modulus)
            case op.Count():
                depth[index] += 1
                reads_letter[index] = False
            case op.Window(far=far):
                depth[index] += 1
                look_back[index] = max(look_back[index], far)
    outputs = [program.step_of[name] for name in program.outputs]
    bodies = (program.rules[name].body for name in program.rules_needed())
    parts = (part for body in bodies for part in body.walk())
    return Shape(
        size=sum(op.size(part.operator, len(part.operands)) for part in parts),
        operations=len(order),
        depth=max(depth[index] for index in outputs),
        period=math.lcm(*moduli),
        look_back=max(look_back[index] for index in outputs),
        tests_current_letter=any(reads_letter[index] for index in outputs),
    )


def warnings(program: Program) -> list[LengthgenError]:
    """Things that are legal but probably not meant."""
    needed = program.rules_needed()
    found = [
        LengthgenError(f"the output does not depend on `{name}`", "use it or remove it", rule.span)
        for name, rule in program.rules.items()
        if name not in needed
    ]
    return [*found, *program.surprises]
