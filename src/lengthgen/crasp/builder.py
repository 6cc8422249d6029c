"""Writing programs in Python."""

import re

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Vocabulary, Word, split_alphabet
from lengthgen.core.wording import listing
from lengthgen.crasp import operators as op
from lengthgen.crasp.expression import Expression, Rule, as_expression
from lengthgen.crasp.printer import KEYWORDS, next_rule_name
from lengthgen.crasp.program import Program


class Builder:
    """Collects rules, then checks them as a program.

    >>> from lengthgen.crasp import Builder, count
    >>> builder = Builder("ab")
    >>> a, b = builder.letter("a"), builder.letter("b")
    >>> lead = builder.rule("Lead", count(a) - count(b))
    >>> out = builder.rule("Out", lead > 0)
    >>> print(builder.build(), end="")
    ALPHABET: a b
    Lead = #a - #b
    Out = Lead > 0
    """

    def __init__(self, alphabet: Word) -> None:
        self._alphabet = Vocabulary(split_alphabet(alphabet))
        self._rules: list[Rule] = []

    def letter(self, token: str) -> Expression:
        """Holds where the word has this token."""
        if token not in self._alphabet:
            raise LengthgenError(
                f"`{token}` is not in the alphabet",
                f"the alphabet is: {listing(self._alphabet.tokens)}",
            )
        return Expression(op.Letter(token))

    def rule(self, name: str, body: Expression | int, *, comment: str | None = None) -> Expression:
        """Add `name = body`, and return the name for use in later rules.

        A name that is also a letter is respelt: `Out` as `OUT`, and any other with a `_` after it.
        """
        if not re.fullmatch(r"[A-Z_][A-Za-z0-9_]*", name) or name in KEYWORDS:
            raise LengthgenError(
                f"`{name}` cannot name a rule",
                "start with a capital or `_`, and go on with letters, digits and `_`",
            )
        while name in self._alphabet:
            name = "OUT" if name == "Out" else f"{name}_"
        self._rules.append(Rule(name, as_expression(body), comment=comment))
        return Expression(op.Name(name))

    def next(self, token: str, condition: Expression | bool) -> None:
        """Add `NEXT token = condition`: the token may follow wherever the condition holds."""
        self._rules.append(Rule(next_rule_name(token), as_expression(condition), predicts=token))

    def build(self, *, prune: bool = False) -> Program:
        """Check the rules. `prune` leaves out those on which the output does not depend."""
        program = Program(self._alphabet, self._rules)
        if prune and len(needed := program.rules_needed()) < len(self._rules):
            return Program(self._alphabet, [rule for rule in self._rules if rule.name in needed])
        return program
