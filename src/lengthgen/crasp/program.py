"""A checked C-RASP program."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from lengthgen.core.errors import LengthgenError, suggest
from lengthgen.core.files import MEGABYTE
from lengthgen.core.source import Source, Span
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.crasp import operators as op
from lengthgen.crasp.checker import Checker, Step
from lengthgen.crasp.expression import Rule
from lengthgen.crasp.printer import format_program

MAX_PROGRAM_BYTES = 2 * MEGABYTE
SUFFIXES = (".crasp", ".cr")


def is_cr(source: Source) -> bool:
    return source.name.lower().endswith(".cr")


class Program:
    """A C-RASP program that has passed the type check. `str(program)` is its source text.

    Get one from `parse`, `load` or a `Builder`, and give it to `lengthgen.run`, `check`,
    `predict` or `study`.
    """

    def __init__(
        self,
        alphabet: Vocabulary | None,
        rules: Sequence[Rule],
        *,
        output: str | None = None,
        source: Source | None = None,
        surprises: Sequence[LengthgenError] = (),
    ) -> None:
        checker = Checker(alphabet, rules)
        self.source = source
        self.surprises = surprises
        """The rules of a `.cr` file that do not mean what the usual precedence suggests."""
        self.rules: Mapping[str, Rule] = checker.rules
        self.steps: Sequence[Step] = tuple(checker.steps)
        self.step_of: Mapping[str, int] = {name: checker.step_of[name] for name in self.rules}
        self._uses = checker.uses
        self.declares_alphabet = alphabet is not None
        if alphabet is None:
            tested = (s.operator.token for s in self.steps if isinstance(s.operator, op.Letter))
            alphabet = Vocabulary(sorted(tested))
        self.alphabet = alphabet
        self.outputs = self._choose_outputs(output)
        """The names of the rules that give the answer: one rule, or all the `NEXT` rules."""
        self.predicted = tuple(t for name in self.outputs if (t := self.rules[name].predicts))
        """The token of each `NEXT` rule."""

    @property
    def kind(self) -> Literal["language", "next-token", "count"]:
        if self.predicted:
            return "next-token"
        operator = self.steps[self.step_of[self.outputs[0]]].operator
        return "language" if op.result_sort(operator) is op.Sort.TRUTH else "count"

    def answering_with(self, output: str) -> "Program":
        alphabet = self.alphabet if self.declares_alphabet else None
        rules = list(self.rules.values())
        return Program(alphabet, rules, output=output, source=self.source, surprises=self.surprises)

    def rules_needed(self) -> set[str]:
        """The outputs, and every rule on which they depend."""
        needed, pending = set(self.outputs), list(self.outputs)
        while pending:
            fresh = set(self._uses[pending.pop()]) - needed
            needed |= fresh
            pending.extend(fresh)
        return needed

    def steps_needed(self, names: Iterable[str]) -> list[int]:
        """The steps that the named rules depend on, in an order in which they can be run."""
        needed = {self.step_of[name] for name in names}
        for index in reversed(range(len(self.steps))):
            if index in needed:
                needed.update(self.steps[index].operands)
        return sorted(needed)

    def _choose_outputs(self, chosen: str | None) -> tuple[str, ...]:
        if chosen is not None:
            if chosen not in self.rules:
                remedy = suggest(chosen, self.rules, "name one of the program's rules")
                raise LengthgenError(f"the program has no rule `{chosen}`", remedy)
            return (chosen,)
        predictors = tuple(name for name, rule in self.rules.items() if rule.predicts is not None)
        if predictors and "Out" in self.rules:
            raise LengthgenError(
                "a program has either `Out` or `NEXT` rules, not both",
                "rename `Out`, or remove the `NEXT` rules",
                self.rules["Out"].span,
            )
        if predictors:
            return predictors
        last = next(reversed(list(self.rules)), None)
        if last and self.source and is_cr(self.source):
            return (last,)
        for name in ("Out", "OUT", "out"):
            if name in self.rules:
                return (name,)
        if last and self.source and not self.declares_alphabet:
            return (last,)
        start_of_file = Span(self.source, 0, 0) if self.source else None
        raise LengthgenError(
            "the program has no rule named `Out`",
            "add `Out = ...`, or `NEXT a = ...` rules for a next-token program",
            self.rules[last].span if last else start_of_file,
        )

    def __str__(self) -> str:
        if self.source:
            return self.source.text
        return format_program(self.alphabet.tokens, list(self.rules.values()))

    def __repr__(self) -> str:
        return f"<C-RASP program with {len(self.rules)} rules>"
