"""Resolves names, checks sorts, and flattens rules into a list of distinct steps."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

from lengthgen.core.errors import LengthgenError, suggest
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.core.wording import listing, shorten
from lengthgen.crasp import operators as op
from lengthgen.crasp.expression import Expression, Rule
from lengthgen.crasp.operators import Sort
from lengthgen.crasp.printer import format_token


@dataclass(frozen=True)
class Step:
    """An operator applied to earlier steps, given by their indices."""

    operator: op.Operator
    operands: tuple[int, ...]


class Checker:
    """Checks the rules as it is built. Equal subexpressions become one step."""

    def __init__(self, alphabet: Vocabulary | None, rules: Sequence[Rule]) -> None:
        self.steps: list[Step] = []
        self.step_of: dict[str, int] = {}
        self._index_of: dict[Step, int] = {}
        self._alphabet = alphabet
        self.rules: dict[str, Rule] = {}
        self._names_ignoring_case: dict[str, list[str]] = {}
        for rule in rules:
            self._declare(rule)
        self.uses = {rule.name: self._rules_used(rule) for rule in rules}
        for name in self._dependency_order():
            self.step_of[name] = self._add_rule(self.rules[name])

    def _declare(self, rule: Rule) -> None:
        if earlier := self.rules.get(rule.name):
            place = f", first on line {earlier.span.line}" if earlier.span else ""
            raise LengthgenError(
                f"`{rule.name}` is defined twice{place}", "rename or remove one of them", rule.span
            )
        if self._is_declared_letter(rule.name):
            raise LengthgenError(
                f"`{rule.name}` is a letter, so it cannot name a rule", "rename the rule", rule.span
            )
        if rule.predicts is not None:
            try:
                Vocabulary([rule.predicts])
            except LengthgenError as error:
                raise LengthgenError(error.message, error.remedy, rule.span) from None
        self.rules[rule.name] = rule
        self._names_ignoring_case.setdefault(rule.name.lower(), []).append(rule.name)

    def _is_declared_letter(self, token: str) -> bool:
        return self._alphabet is not None and token in self._alphabet

    def _rule_named(self, name: str) -> str | None:
        if name in self.rules:
            return name
        # The published tool ignores the case of names. That must never capture a letter.
        if self._is_declared_letter(name) or name[0].islower():
            return None
        matches = self._names_ignoring_case.get(name.lower(), [])
        return matches[0] if len(matches) == 1 else None

    def _rules_used(self, rule: Rule) -> list[str]:
        names = (p.operator.text for p in rule.body.walk() if isinstance(p.operator, op.Name))
        return [used for name in dict.fromkeys(names) if (used := self._rule_named(name))]

    def _dependency_order(self) -> list[str]:
        try:
            return list(TopologicalSorter(self.uses).static_order())
        except CycleError as error:
            cycle = error.args[1][::-1]
            raise LengthgenError(
                f"`{cycle[0]}` depends on itself: {shorten(' -> '.join(cycle), 200)}",
                "C-RASP has no recursion; to look at earlier positions, count with `#`",
                self.rules[cycle[0]].span,
            ) from None

    def _add_rule(self, rule: Rule) -> int:
        if (token := self._digit_letter(rule.body)) and rule.predicts is None:
            raise LengthgenError(
                f"`{token}` could be the letter or the number here",
                f'write `"{token}"` for the letter, or `0 + {token}` for the number',
                rule.body.span,
            )
        if self._chooses_by_a_digit(rule.body):
            index = self._add_first_that_fits(rule, rule.other_readings())
            if index is not None:
                return index
        try:
            return self._add_reading(rule, rule.body)
        except LengthgenError:
            if (index := self._add_first_that_fits(rule, rule.other_readings())) is None:
                raise
            return index

    def _chooses_by_a_digit(self, body: Expression) -> bool:
        """In `#a > 1 ? x : y` the 1 is meant as a number, even if it is a letter too."""
        choices = (part for part in body.walk() if isinstance(part.operator, op.Choose))
        return any(self._digit_letter(choice.operands[0]) for choice in choices)

    def _add_first_that_fits(self, rule: Rule, readings: Iterable[Expression]) -> int | None:
        for body in readings:
            with suppress(LengthgenError):
                return self._add_reading(rule, body)
        return None

    def _add_reading(self, rule: Rule, body: Expression) -> int:
        if rule.predicts is None:
            index = self._add(body)
        else:
            index = self._add_operand(body, Sort.TRUTH, "NEXT")
        self.rules[rule.name] = replace(rule, body=body, other_readings=tuple)
        return index

    def _add(self, expression: Expression) -> int:
        operator = expression.operator
        if isinstance(operator, op.Name):
            if name := self._rule_named(operator.text):
                return self.step_of[name]
            operator = self._unquoted_letter(operator.text, expression)
        self._check_parameters(operator, expression)
        operands = tuple(
            self._add_operand(operand, op.operand_sort(operator, index), op.symbol(operator))
            for index, operand in enumerate(expression.operands)
        )
        step = Step(operator, operands)
        index = self._index_of.setdefault(step, len(self.steps))
        if index == len(self.steps):
            self.steps.append(step)
        return index

    def _add_operand(self, operand: Expression, needed: Sort, user: str) -> int:
        if needed is Sort.TRUTH and (token := self._digit_letter(operand)):
            return self._add(Expression(op.Letter(token)))
        index = self._add(operand)
        if op.result_sort(self.steps[index].operator) is not needed:
            raise _wrong_sort(operand, needed, user)
        return index

    def _digit_letter(self, expression: Expression) -> str | None:
        """The letter that a number spells, as in `#1` over the alphabet `0 1`."""
        if isinstance(expression.operator, op.Constant) and expression.span:
            digits = expression.span.text.strip("() ")
            if digits.isdigit() and self._is_declared_letter(digits):
                return digits
        return None

    def _unquoted_letter(self, name: str, expression: Expression) -> op.Letter:
        if self._is_declared_letter(name):
            return op.Letter(name)
        if self._alphabet is None:
            remedy = f'define it; for a letter, write `"{name}"` or start with an `ALPHABET:` line'
        else:
            remedy = f"define it, or add it to the alphabet: {listing(self._alphabet.tokens)}"
        known = [*self.rules, *(self._alphabet.tokens if self._alphabet else ())]
        raise LengthgenError(
            f"`{shorten(name)}` is neither a rule nor a letter of the alphabet",
            suggest(name, known, remedy),
            expression.span,
        )

    def _check_parameters(self, operator: op.Operator, expression: Expression) -> None:
        match operator:
            case op.Letter(token) if self._alphabet is not None and token not in self._alphabet:
                message = f"`{format_token(token)}` is not in the alphabet"
                remedy = f"add it to the alphabet: {listing(self._alphabet.tokens)}"
            case op.Periodic(modulus, remainder) if not 0 <= remainder < modulus:
                message = f"no position leaves the remainder {remainder} modulo {modulus}"
                remedy = "in `%m=r`, r runs from 0 to m - 1"
            case op.Window(near, far) if not 0 <= near <= far:
                message = f"a window from {near} to {far} places back is not valid"
                remedy = "give distances from 0 up, the nearer one first, as in `#<(1,3) a`"
            case _:
                return
        raise LengthgenError(message, remedy, expression.span)


def _wrong_sort(operand: Expression, needed: Sort, user: str) -> LengthgenError:
    text = shorten(operand.span.text, 40) if operand.span else None
    subject = f"`{text}`" if text else "an operand"
    text = text or "x"
    if needed is Sort.TRUTH:
        found = Sort.COUNT
        remedy = f"compare it first, as in `{text} > 0`"
        if isinstance(operand.operator, op.Count) and user in "&|":
            remedy += f"; to count a longer formula, bracket it: `#(a {user} b)`"
    elif isinstance(operand.operator, op.Compare) and user in op.RELATIONS:
        found = Sort.TRUTH
        remedy = "comparisons do not chain: write `1 < x & x < 3`"
    else:
        found = Sort.TRUTH
        atom = f"({text})" if operand.operands and not text.startswith("(") else text
        remedy = f"count it with `#{atom}`, or turn it into a number with `({atom} ? 1 : 0)`"
    return LengthgenError(
        f"{subject} is {found.value}, but `{user}` needs {needed.value}", remedy, operand.span
    )
