"""A question as a deterministic machine, whose states forget all that cannot matter any more.

A state keeps one *register* for each weighted sum of counts that is compared with something, so
`#a - #b` takes one number and not two. A sum with positive weights stops at its largest threshold.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias, assert_never

from lengthgen.verification import nodes as n
from lengthgen.verification.question import Question

State: TypeAlias = tuple[int, ...]
_Flags: TypeAlias = tuple[bool, ...]


class Stepper:
    """Python source is generated for the step, which is some 20 times faster than walking nodes.

    The source holds only numbers and names of our own, never a user's text.
    """

    def __init__(self, question: Question, *, exact: bool = False) -> None:
        """With `exact`, the registers are the counts themselves, and nothing is forgotten."""
        self._question = question
        self._caps: dict[n.Terms, float] = {}
        self._register_of: dict[int, n.Terms] = {}
        capped = {} if exact else question.all(n.Atom)
        for index, atom in capped.items():
            self._plan_atom(index, atom)
        chosen = (each for node in question.all(n.Choice).values() for each in n.operands_of(node))
        for index in question.all(n.Count, question.order if exact else chosen):
            self._caps[((index, 1),)] = math.inf
        self._names = {terms: f"r{number}" for number, terms in enumerate(self._caps)}
        self._fields = [
            *self._names.values(),
            *(f"phase{modulus}" for modulus in question.moduli),
            *(f"state{index}" for index in question.all(n.Accepts)),
            *(f"past{formula}" for formula in question.look_backs),
        ]
        self.start: State = (0,) * len(self._fields)
        self._step = self._compile()
        self._forgets = not exact
        self._masks: dict[_Flags, _Flags | None] = {}

    def step(self, state: State, letter: int) -> tuple[bool, State | None]:
        """Whether the goal holds after the letter, and the next state, if it still can later."""
        holds, state, flags = self._step(state, letter)
        if not self._forgets:
            return holds, state
        if flags not in self._masks:
            self._masks[flags] = self._mask(flags)
        mask = self._masks[flags]
        if mask is None:
            return holds, None
        return holds, tuple(map(int.__mul__, state, mask)) if mask else state

    def _plan_atom(self, index: int, atom: n.Atom) -> None:
        nodes = self._question.nodes
        counts = tuple(term for term in atom.terms if isinstance(nodes[term[0]], n.Count))
        if counts:
            enough = self._question.saturation(atom)
            cap = math.inf if enough is None else enough
            self._register_of[index] = counts
            self._caps[counts] = max(cap, self._caps.get(counts, 0))

    def _compile(self) -> Callable[[State, int], tuple[bool, State, _Flags]]:
        question = self._question
        scope: dict[str, Any] = {}
        lines = [f"{_tuple(self._fields)} = state"]
        due: dict[int, list[n.Terms]] = {}
        for terms in self._caps:
            due.setdefault(terms[-1][0], []).append(terms)
        for index in question.order:
            node = question.nodes[index]
            if isinstance(node, n.Accepts):
                scope[f"table{index}"] = table = question.table(node.dfa)
                scope[f"accepting{index}"] = accepting = node.dfa.accepting.tolist()
                scope[f"sinks{index}"] = {
                    state: accepting[state]
                    for state, row in enumerate(table)
                    if set(row) == {state}
                }
                lines.append(f"state{index} = table{index}[state{index}][letter]")
            lines.append(f"v{index} = {self._value(index, node)}")
            lines += map(self._raised, due.get(index, ()))
        for formula, far in question.look_backs.items():
            lines.append(f"past{formula} = (past{formula} << 1 | v{formula}) & (1 << {far}) - 1")
        lines += (f"phase{each} = (phase{each} + 1) % {each}" for each in question.moduli)
        flags = [f"{self._names[terms]} == {cap:#x}" for terms, cap in self._finite_caps()]
        flags += [f"sinks{index}.get(state{index})" for index in question.all(n.Accepts)]
        lines.append(f"return v{question.goal}, {_tuple(self._fields)}, {_tuple(flags)}")
        exec("def step(state, letter):\n    " + "\n    ".join(lines), scope)
        return scope["step"]  # type: ignore[no-any-return]

    def _finite_caps(self) -> list[tuple[n.Terms, int]]:
        return [(terms, cap) for terms, cap in self._caps.items() if isinstance(cap, int)]

    def _raised(self, terms: n.Terms) -> str:
        name, cap = self._names[terms], self._caps[terms]
        total = _sum([name, *(f"{weight:#x} * v{index}" for index, weight in terms)])
        return f"{name} = min({total}, {cap:#x})" if isinstance(cap, int) else f"{name} = {total}"

    def _value(self, index: int, node: n.Node) -> str:
        """For a count, this is what the position adds to it."""
        match node:
            case n.Letter(token):
                return f"letter == {self._question.number_of[token]}"
            case n.Periodic(modulus, remainder):
                return f"phase{modulus} == {remainder}"
            case n.Not(operand):
                return f"not v{operand}"
            case n.And(operands):
                return " and ".join(f"v{each}" for each in operands) or "True"
            case n.Accepts():
                return f"accepting{index}[state{index}]"
            case n.Count(operand):
                return f"v{operand}"
            case n.Window(operand, near, far):
                recent = f"(past{operand} << 1 | v{operand})"
                return f"({recent} >> {near} & (1 << {far - near + 1}) - 1).bit_count()"
            case n.Atom(terms, threshold):
                counts = self._register_of.get(index, ())
                parts = [self._term(*term) for term in sorted(set(terms) - set(counts))]
                return f"{_sum([self._names.get(counts, '0'), *parts])} >= {threshold:#x}"
            case n.Choice(condition, then, otherwise):
                return f"{self._linear(then)} if v{condition} else {self._linear(otherwise)}"
            case unknown:
                assert_never(unknown)

    def _term(self, index: int, weight: int) -> str:
        is_count = isinstance(self._question.nodes[index], n.Count)
        return f"{weight:#x} * {self._names[((index, 1),)] if is_count else f'v{index}'}"

    def _linear(self, linear: n.Linear) -> str:
        return _sum([f"{linear.constant:#x}", *(self._term(*term) for term in linear.terms)])

    def _mask(self, flags: _Flags) -> _Flags | None:
        """Which fields to keep, given the full registers and trapped automata; empty for all."""
        question, caps = self._question, self._finite_caps()
        full = {terms for (terms, _), flag in zip(caps, flags, strict=False) if flag}
        sunk = zip(question.all(n.Accepts), flags[len(caps) :], strict=True)
        fixed = {index: accepts for index, accepts in sunk if accepts is not None}
        fixed |= {index: True for index, terms in self._register_of.items() if terms in full}
        for index in question.order:
            match question.nodes[index]:
                case n.Not(operand) if operand in fixed:
                    fixed[index] = not fixed[operand]
                case n.And(operands) if any(fixed.get(each) is False for each in operands):
                    fixed[index] = False
                case n.And(operands) if all(each in fixed for each in operands):
                    fixed[index] = True
        if fixed.get(question.goal) is False:
            return None
        kept = self._fields_read(fixed) | {self._names[terms] for terms in full}
        mask = tuple(field in kept or field.startswith("state") for field in self._fields)
        return () if all(mask) else mask

    def _fields_read(self, fixed: dict[int, bool]) -> set[str]:
        """The fields that can still sway the goal, if the fixed formulas never change."""
        question = self._question
        live, read = {question.goal}, set()
        for index in reversed(question.order):
            if index not in live or index in fixed:
                continue
            node = question.nodes[index]
            live.update(n.operands_of(node))
            match node:
                case n.Atom() if index in self._register_of:
                    read.add(self._names[self._register_of[index]])
                case n.Choice():
                    read.update(self._names.get(((each, 1),), "") for each in n.operands_of(node))
                case n.Window(operand):
                    read.add(f"past{operand}")
                case n.Periodic(modulus):
                    read.add(f"phase{modulus}")
        return read


def _tuple(items: list[str]) -> str:
    return "(" + "".join(f"{item}, " for item in items) + ")"


def _sum(parts: list[str]) -> str:
    # Python's compiler recurses on a long chain of `+`.
    return " + ".join(parts) if len(parts) < 20 else f"sum({_tuple(parts)})"
