"""One step of a question's machine, on states and letters that are terms of a solver."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from lengthgen.verification import nodes as n
from lengthgen.verification import smt
from lengthgen.verification.question import Question

Values: TypeAlias = dict[int, str]
Leaf: TypeAlias = n.Letter | n.Periodic | n.Accepts | n.Count | n.Window

MAX_LOOK_BACK = 200
MAX_TRANSITIONS = 2_000


@dataclass(frozen=True)
class State:
    counts: Mapping[int, str]
    phases: Mapping[int, str]
    """For each modulus, the remainder of the number of letters so far."""
    automata: Mapping[int, str]
    pasts: Mapping[tuple[int, int], str]
    """Whether a formula held so many places before the next position."""

    def integers(self) -> list[str]:
        return [*self.counts.values(), *self.phases.values(), *self.automata.values()]

    def terms(self) -> list[str]:
        return [*self.integers(), *self.pasts.values()]


def has_small_states(question: Question) -> bool:
    """Whether windows and automata are small enough to hand to a solver."""
    states = sum(len(node.dfa) for node in question.all(n.Accepts).values())
    return (
        sum(question.look_backs.values()) <= MAX_LOOK_BACK
        and states * len(question.letters) <= MAX_TRANSITIONS
    )


def state_of(question: Question, integer: Callable[[], str], truth: Callable[[], str]) -> State:
    places = [(f, back) for f, far in question.look_backs.items() for back in range(1, far + 1)]
    return State(
        {index: integer() for index in question.all(n.Count)},
        {modulus: integer() for modulus in question.moduli},
        {index: integer() for index in question.all(n.Accepts)},
        {place: truth() for place in places},
    )


def start_of(question: Question) -> State:
    return state_of(question, lambda: "0", lambda: smt.FALSE)


def evaluate(
    script: smt.Script,
    question: Question,
    order: Iterable[int],
    leaf: Callable[[int, Leaf, Values], str],
) -> Values:
    """The nodes at one position. `leaf` gives those that read the word, from the values so far."""
    values: Values = {}

    def linear(terms: n.Terms, constant: int = 0) -> str:
        return smt.total([*(smt.times(weight, values[each]) for each, weight in terms), constant])

    for index in order:
        match node := question.nodes[index]:
            case n.Not(operand):
                text = smt.negation(values[operand])
            case n.And(operands):
                text = smt.all_of(values[each] for each in operands)
            case n.Atom(terms, threshold):
                text = smt.at_most(threshold, linear(terms))
            case n.Choice(condition, then, otherwise):
                branches = (linear(each.terms, each.constant) for each in (then, otherwise))
                text = smt.choose(values[condition], *branches)
            case _:
                text = leaf(index, node, values)
        is_count = isinstance(node, n.Count | n.Window | n.Choice)
        values[index] = script.named("Int" if is_count else "Bool", text)
    return values


def step(script: smt.Script, question: Question, state: State, letter: str) -> tuple[State, Values]:
    """The state after one more letter, and the nodes at that letter."""
    automata = {
        index: script.named("Int", _moved(question.table(node.dfa), state.automata[index], letter))
        for index, node in question.all(n.Accepts).items()
    }

    def held(formula: int, back: int, values: Values) -> str:
        return state.pasts[formula, back] if back else values[formula]

    def leaf(index: int, node: Leaf, values: Values) -> str:
        match node:
            case n.Letter(token):
                return smt.equal(letter, question.number_of[token])
            case n.Periodic(modulus, remainder):
                return smt.equal(state.phases[modulus], remainder)
            case n.Accepts(dfa):
                accepting = dfa.accepting.nonzero()[0].tolist()
                return smt.any_of(smt.equal(automata[index], each) for each in accepting)
            case n.Count(operand):
                return smt.total([state.counts[index], smt.choose(values[operand], "1", "0")])
            case n.Window(operand, near, far):
                hits = (held(operand, back, values) for back in range(near, far + 1))
                return smt.total(smt.choose(hit, "1", "0") for hit in hits)

    values = evaluate(script, question, question.order, leaf)
    phases = {
        modulus: script.named(
            "Int", smt.choose(smt.equal(phase, modulus - 1), "0", smt.total([phase, 1]))
        )
        for modulus, phase in state.phases.items()
    }
    pasts = {(formula, back): held(formula, back - 1, values) for formula, back in state.pasts}
    return State({index: values[index] for index in state.counts}, phases, automata, pasts), values


def _select(index: str, options: Iterable[str]) -> str:
    """The option with this number, or the last."""
    *others, chosen = options
    for place, option in reversed(list(enumerate(others))):
        chosen = smt.choose(smt.equal(index, place), option, chosen)
    return chosen


def _moved(table: list[list[int]], state: str, letter: str) -> str:
    return _select(state, (_select(letter, map(str, row)) for row in table))
