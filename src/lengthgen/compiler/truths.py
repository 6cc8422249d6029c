"""C-RASP's truth values in a circuit.

They stay symbolic for as long as they can. So a formula about the current letter costs no layer,
and nested conjunctions, or nested disjunctions, cost one.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import and_

import numpy as np

from lengthgen.compiler.circuit import Circuit
from lengthgen.compiler.linear import Linear, total

_ANY_LETTER = -1


@dataclass(frozen=True)
class Truth:
    """That the letter is in a set and that some forms are all 1; or the negation of that."""

    letters: int = _ANY_LETTER
    """A bit for each token."""
    forms: tuple[Linear, ...] = ()
    negated: bool = False
    name: str = field(default="", compare=False)


class Truths:
    def __init__(self, circuit: Circuit, most_forms: int | None = None) -> None:
        """A conjunction of k forms takes a weight of about k, which `most_forms` bounds."""
        self._circuit = circuit
        self._most_forms = most_forms
        self._tokens = circuit.vocabulary[:-1]
        self._every_letter = (1 << len(self._tokens)) - 1
        self._known: dict[Truth, Linear] = {}

    def negation(self, truth: Truth) -> Truth:
        if not truth.forms:
            return Truth(~truth.letters)
        if len(truth.forms) == 1 and self._any_letter(truth):
            return Truth(forms=(self._circuit.one - truth.forms[0],))
        return replace(truth, negated=not truth.negated)

    def conjunction(self, parts: Iterable[Truth]) -> Truth:
        plain = [Truth(forms=(self.form(part),)) if part.negated else part for part in parts]
        letters = reduce(and_, (part.letters for part in plain), _ANY_LETTER)
        forms = dict.fromkeys(form for part in plain for form in part.forms)
        forms.pop(self._circuit.one, None)
        if Linear() in forms or not letters & self._every_letter:
            return Truth(0)
        most, listed = self._most_forms, tuple(forms)
        if most is None or len(listed) <= most:
            return Truth(letters, listed)
        groups = (
            Truth(forms=listed[k : k + most], name="part") for k in range(0, len(listed), most)
        )
        return self.conjunction([Truth(letters), *(Truth(forms=(self.form(g),)) for g in groups)])

    def disjunction(self, parts: Iterable[Truth]) -> Truth:
        return self.negation(self.conjunction(map(self.negation, parts)))

    def form(self, truth: Truth) -> Linear:
        """Exactly 0 or 1: a constant, a direction, or 1 minus a direction."""
        if truth not in self._known:
            self._known[truth] = self._built(truth)
        return self._known[truth]

    def _built(self, truth: Truth) -> Linear:
        one = self._circuit.one
        if not truth.forms:
            if self._any_letter(truth) or not truth.letters & self._every_letter:
                return self._any_letter(truth) * one
            members = np.array([truth.letters >> k & 1 for k in range(len(self._tokens))])
            name = truth.name or " | ".join(self._tokens[k] for k in np.flatnonzero(members))
            return self._circuit.of_token(name, members)
        forms = [
            *truth.forms,
            *([] if self._any_letter(truth) else [self.form(Truth(truth.letters))]),
        ]
        if len(forms) == 1:
            return forms[0]
        all_hold = self._circuit.exactly(total(forms) - (len(forms) - 0.5) * one)
        return self._circuit.steps(truth.name, [(-all_hold if truth.negated else all_hold, 1)])

    def _any_letter(self, truth: Truth) -> bool:
        return truth.letters & self._every_letter == self._every_letter
