"""Reasoning about how often each letter occurs, whatever the order.

At depth 1 that decides the question. Deeper, it gives conditions that every witness meets: if a
counted formula ever holds, or ever fails, it does so for a first time, on a prefix with smaller
counts. That bounds a witness's length from below, and at times shows that there is none.
"""

from collections.abc import Iterator
from itertools import product

from lengthgen.verification import nodes as n
from lengthgen.verification import smt, symbolic
from lengthgen.verification.outcome import Runs, merged
from lengthgen.verification.question import Question
from lengthgen.verification.search import MAX_RUNS, Search, Turns
from lengthgen.verification.solver import Model, Query
from lengthgen.verification.symbolic import Leaf, Values

_MOST_PERIODIC_CELLS = 256
_MOST_FIRST_TIMES = 40
_MOST_NODES = 500_000


def count_letters(search: Search) -> Turns:
    question = search.question
    if len(question.letters) * len(question.order) > _MOST_NODES:
        return
    script = smt.Script()
    cells = _Cells(question)
    word = _Prefix(script, question, cells)
    script.require(*word.facts, word.values[question.goal])
    _require_first_times(script, search, cells, word)
    query = Query(search, script, word.length)
    is_possible = False

    def consider(model: Model) -> None:
        nonlocal is_possible
        is_possible = True
        if (guess := word.in_order(model)) is not None:
            search.consider(guess, "presburger")

    while True:
        is_done = query.shorten(consider)
        search.none_below(query.floor)
        if is_done:
            break
        yield
    if is_possible:
        search.searched["presburger"] = f"letter counts rule out lengths below {query.floor:,}"
    else:
        search.none_left("presburger")


class _Cells:
    """The kinds of position that are counted apart, and the formulas that depend on no more."""

    def __init__(self, question: Question) -> None:
        period = question.period(question.inner)
        self.period = period if period * len(question.letters) <= _MOST_PERIODIC_CELLS else 1
        self.all = list(product(range(len(question.letters)), range(self.period)))
        self.where = question.cells_of(question.letters, self.period)


class _Prefix:
    """The counts of some non-empty word. `facts` hold of every real one."""

    def __init__(self, script: smt.Script, question: Question, cells: _Cells) -> None:
        self._script, self._question, self._cells = script, question, cells
        self.length = script.between(1)
        self.facts: list[str] = []
        self.of_cell = {cell: script.between(0) for cell in cells.all}
        self.of_formula: dict[int, str] = {}
        """The counts that do not follow from those of the cells."""
        self._last = script.between(0, len(question.letters) - 1)
        self._position = script.named("Int", smt.total([self.length, -1]))
        self.facts += self._filling()
        self.values = symbolic.evaluate(script, question, question.order, self._leaf)

    def _filling(self) -> Iterator[str]:
        period = self._cells.period
        for phase in range(period):
            filled = smt.total(count for cell, count in self.of_cell.items() if cell[1] == phase)
            spare = smt.minus(
                smt.total([self._position, -phase + period]), smt.times(period, filled)
            )
            yield smt.all_of([smt.at_most(0, spare), smt.at_most(spare, period - 1)])
        last_phase = smt.remainder(self._position, period) if period > 1 else "0"
        for (letter, phase), count in self.of_cell.items():
            is_last = smt.all_of([smt.equal(self._last, letter), smt.equal(last_phase, phase)])
            yield smt.implies(is_last, smt.at_most(1, count))

    def _leaf(self, index: int, node: Leaf, values: Values) -> str:
        match node:
            case n.Letter(token):
                return smt.equal(self._last, self._question.number_of[token])
            case n.Periodic(modulus, remainder):
                return smt.equal(smt.remainder(self._position, modulus), remainder)
            case n.Accepts():
                return self._script.variable("Bool")
            case n.Window(_, near, far):
                hits = self._script.between(0, far - near + 1)
                within = smt.at_most(smt.total([hits, near]), self.length)
                self.facts.append(smt.any_of([smt.equal(hits, 0), within]))
                return hits
            case n.Count(operand) if operand in self._cells.where:
                return smt.total(self.of_cell[cell] for cell in sorted(self._cells.where[operand]))
            case n.Count(operand):
                earlier = self._script.between(0, self._position)
                count = smt.total([earlier, smt.choose(values[operand], "1", "0")])
                self.of_formula[operand] = self._script.named("Int", count)
                return self.of_formula[operand]

    def times(self, formula: int, holds: bool) -> str:
        count = self.of_formula[formula]
        return count if holds else smt.minus(self.length, count)

    def is_within(self, other: "_Prefix") -> Iterator[str]:
        yield from (smt.at_most(count, other.of_cell[cell]) for cell, count in self.of_cell.items())
        for event in product(self.of_formula, (True, False)):
            yield smt.at_most(self.times(*event), other.times(*event))

    def in_order(self, model: Model) -> Runs | None:
        """A word with these counts and this last letter, unless it could have too many runs."""
        letters, period, length = self._question.letters, self._cells.period, model(self.length)
        counts = {cell: model(count) for cell, count in self.of_cell.items()}
        last = model(self._last)
        counts[last, (length - 1) % period] -= 1
        if period == 1:
            runs = [(letters[letter], count) for (letter, _), count in counts.items()]
        elif length <= MAX_RUNS:
            runs = [("", 0)] * (length - 1)
            for phase in range(period):
                column = [(each, counts[number, phase]) for number, each in enumerate(letters)]
                runs[phase::period] = [(each, 1) for each, count in column for _ in range(count)]
        else:
            return None
        return merged([*runs, (letters[last], 1)])


def _require_first_times(script: smt.Script, search: Search, cells: _Cells, word: _Prefix) -> None:
    events = list(product(word.of_formula, (True, False)))[:_MOST_FIRST_TIMES]
    firsts = {}
    for event in events:
        search.clock.seconds_left()
        firsts[event] = _Prefix(script, search.question, cells)
    for (formula, holds), first in firsts.items():
        here = first.values[formula] if holds else smt.negation(first.values[formula])
        happens = smt.at_most(1, word.times(formula, holds))
        is_first = smt.equal(first.times(formula, holds), 1)
        script.require(smt.implies(happens, here, is_first, *first.facts, *first.is_within(word)))
        below = set(search.question.below([formula]))
        for event, earlier in firsts.items():
            if event[0] != formula and event[0] in below:
                has_happened = smt.all_of([happens, smt.at_most(1, first.times(*event))])
                script.require(smt.implies(has_happened, *earlier.is_within(first)))
