"""Between C-RASP+ and temporal logic. The two agree on every word but the empty one."""

import os
from collections.abc import Sequence

from lengthgen import crasp
from lengthgen.constructions import temporal
from lengthgen.constructions.temporal import TRUE, Formula, all_of, any_of, past
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Word
from lengthgen.verification import nodes as n
from lengthgen.verification.normal_form import Graph
from lengthgen.verification.question import Circuit

MAX_CASES = 200_000


def to_temporal(program: crasp.Program | str | os.PathLike[str]) -> Formula:
    """The formula of a C-RASP+ program, or of its file. A threshold k takes k nested `P`s.

    >>> print(to_temporal(crasp.parse("ALPHABET: a b\\nOut = #a >= 2")))
    P (a & P a) | (a & P a)
    """
    if not isinstance(program, crasp.Program):
        program = crasp.load(program)
    if program.kind != "language":
        raise LengthgenError(
            "a formula has one truth value, but this program has a count or `NEXT` rules",
            "pick one rule, as in `crasp.load(path, output='NEXT a')`",
        )
    graph = Graph()
    (root,) = graph.outputs_of(program)
    circuit = Circuit(graph, [root])
    if not circuit.counts_only:
        raise LengthgenError("temporal logic with `P` alone has no periods and no look-backs")
    if not circuit.is_positive():
        raise LengthgenError(
            "the program is not in C-RASP+: it compares one count with another",
            "only sums of counts can be compared with numbers, as in `#a + 2 * #b >= 5`",
        )
    return _Translation(circuit).formulas[root]


class _Translation:
    def __init__(self, circuit: Circuit) -> None:
        self.formulas: dict[int, Formula] = {}
        self._earlier: dict[Formula, list[Formula]] = {}
        self._cases = 0
        formulas = self.formulas
        for index in circuit.order:
            match circuit.nodes[index]:
                case n.Letter(token):
                    formulas[index] = temporal.letter(token)
                case n.Not(operand):
                    formulas[index] = ~formulas[operand]
                case n.And(operands):
                    formulas[index] = all_of(formulas[each] for each in operands)
                case n.Count(operand):
                    formulas[index] = formulas[operand]
                case n.Atom(terms, threshold):
                    weighted = [(weight, formulas[count]) for count, weight in terms]
                    formulas[index] = self._sum_reaches(weighted, threshold)

    def _spend(self, cases: int) -> None:
        self._cases += cases
        if self._cases > MAX_CASES:
            raise LengthgenError(
                f"the formula would have more than {MAX_CASES:,} cases",
                "it grows with the values of the program's constants: use smaller ones",
            )

    def _count_reaches(self, formula: Formula, hits: int) -> Formula:
        """`#formula >= hits`, by way of "it held at least so often before this position"."""
        if hits == 0:
            return TRUE
        earlier = self._earlier.setdefault(formula, [TRUE])
        self._spend(max(0, hits + 1 - len(earlier)))
        while len(earlier) <= hits:
            earlier.append(past(formula & earlier[-1]))
        return earlier[hits] | (formula & earlier[hits - 1])

    def _sum_reaches(self, terms: Sequence[tuple[int, Formula]], threshold: int) -> Formula:
        """Term by term, the ways to have each part of the threshold still to be made up."""
        ways = {threshold: [TRUE]}
        for place, (weight, counted) in enumerate(terms, start=1):
            following: dict[int, list[Formula]] = {}
            for missing, options in ways.items():
                so_far, enough = any_of(options), -(-missing // weight)
                fewest = enough if place == len(terms) else 0
                self._spend(enough + 1 - fewest)
                for hits in range(fewest, enough + 1):
                    way = so_far & self._count_reaches(counted, hits)
                    following.setdefault(max(0, missing - weight * hits), []).append(way)
            ways = following
        return any_of(ways[0])


def from_temporal(formula: Formula, alphabet: Word) -> crasp.Program:
    """A C-RASP+ program with a rule for each subformula. `P f` is `#f > (f ? 1 : 0)`.

    >>> print(from_temporal(past(temporal.letter("a")), "ab"), end="")
    ALPHABET: a b
    Out = #a > (a ? 1 : 0)
    """
    builder = crasp.Builder(alphabet)
    made: dict[Formula, crasp.Expression] = {}
    for part in formula.subformulas():
        operands = [made[each] for each in part.operands]
        match part.kind:
            case "letter":
                body = builder.letter(str(part.token))
            case "not":
                body = ~operands[0]
            case "and":
                body = crasp.all_of(operands)
            case "or":
                body = crasp.any_of(operands)
            case "past":
                body = crasp.count(operands[0]) > crasp.where(operands[0], 1, 0)
        if part is formula or operands:
            body = builder.rule("Out" if part is formula else f"F{len(made)}", body)
        made[part] = body
    return builder.build()
