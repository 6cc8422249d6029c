"""Reasoning about how often each letter occurs, whatever the order.

At depth 1 that decides the question. Deeper, it gives conditions that every witness meets: if a
counted formula ever holds, or ever fails, it does so for a first time, on a prefix with smaller
counts. That bounds a witness's length from below, and at times shows that there is none.
"""

from collections.abc import Iterator
from itertools import pairwise, product

from lengthgen.results.programs import Runs
from lengthgen.verification import nodes as n
from lengthgen.verification import smt, symbolic
from lengthgen.verification.outcome import merged
from lengthgen.verification.question import Question
from lengthgen.verification.search import MAX_RUNS, Search, Turns
from lengthgen.verification.solver import Model, Query
from lengthgen.verification.symbolic import Leaf, Values

_MOST_PERIODIC_CELLS = 256
_MOST_STRETCH_COUNTS = 128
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
        self.by_letter = question.cells_of(question.letters, 1)
        windows = [w for w in question.all(n.Window).values() if w.operand in self.by_letter]
        ends = sorted({0, 1, *(end for w in windows for end in (w.near, w.far + 1))})
        if not windows or len(ends) * len(question.letters) > _MOST_STRETCH_COUNTS:
            self.by_letter, ends = {}, []
        self.stretches = [range(*pair) for pair in pairwise(ends)]
        """Places back from the last letter. Each window over letters alone is a union of these."""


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
        self.of_stretch = {
            stretch: [script.between(0) for _ in question.letters] for stretch in cells.stretches
        }
        self.facts += [*self._filling(), *self._filling_of_stretches()]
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

    def _filling_of_stretches(self) -> Iterator[str]:
        for stretch, counts in self.of_stretch.items():
            begun = smt.total([self.length, -stretch.start])
            partly = smt.choose(smt.at_most(0, begun), begun, "0")
            is_full = smt.at_most(stretch.stop, self.length)
            size = smt.choose(is_full, str(stretch.stop - stretch.start), partly)
            yield smt.equal(smt.total(counts), size)
        for letter, column in enumerate(zip(*self.of_stretch.values(), strict=True)):
            anywhere = (self.of_cell[letter, phase] for phase in range(self._cells.period))
            yield smt.at_most(smt.total(column), smt.total(anywhere))
            yield smt.implies(smt.equal(self._last, letter), smt.equal(column[0], 1))

    def _leaf(self, index: int, node: Leaf, values: Values) -> str:
        match node:
            case n.Letter(token):
                return smt.equal(self._last, self._question.number_of[token])
            case n.Periodic(modulus, remainder):
                return smt.equal(smt.remainder(self._position, modulus), remainder)
            case n.Accepts():
                return self._script.variable("Bool")
            case n.Window(operand, near, far) if operand in self._cells.by_letter:
                return smt.total(
                    counts[letter]
                    for stretch, counts in self.of_stretch.items()
                    for letter, _ in sorted(self._cells.by_letter[operand])
                    if near <= stretch.start <= far
                )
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
            # The nearest stretch is the last letter, and the others come just before it.
            recent = [list(map(model, each)) for each in self.of_stretch.values()][1:]
            rest = [count - sum(each[at] for each in recent) for (at, _), count in counts.items()]
            runs = [
                run for each in [rest, *recent[::-1]] for run in zip(letters, each, strict=True)
            ]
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
        search.budget.spend()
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
