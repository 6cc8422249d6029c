"""What a task knows about itself, for one position scheme. `predict` turns it into a verdict."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from lengthgen.automata.dfa import Labelling
from lengthgen.crasp import Program
from lengthgen.raspl.tracing import Function


@dataclass(frozen=True)
class Solved:
    program: Program
    defines_task: bool = False
    """The task's answers come from this program, so comparing the two would show nothing."""


@dataclass(frozen=True)
class SolvedInRaspl:
    program: Function
    source: str | None = None
    """What to show, if the program is made for this task and so has no file of its own."""


@dataclass(frozen=True)
class Impossible:
    basis: Literal["theorem", "outside-crasp"]
    argument: str
    source: str
    about: str = "it"
    """What the argument shows impossible, if that is not the task itself."""


@dataclass(frozen=True)
class Open:
    reason: str


@dataclass(frozen=True)
class Decidable:
    labelling: Labelling


@dataclass(frozen=True)
class Fittable:
    """Only labelled examples are known, to which a program may be fitted."""


Claim: TypeAlias = Solved | SolvedInRaspl | Impossible | Open | Decidable | Fittable
