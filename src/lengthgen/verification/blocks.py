"""Words made of a few blocks of any length, as linear arithmetic whose size ignores the lengths.

A block repeats a short pattern, most often one letter. While all counts grow evenly, a comparison
that is the same in the first and last repeat is, by linearity, the same in between. If such
comparisons fix every counted formula, the counts do grow evenly. So each model is a real witness.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

from lengthgen.results.programs import Runs
from lengthgen.verification import nodes as n
from lengthgen.verification import smt, symbolic
from lengthgen.verification.outcome import merged
from lengthgen.verification.question import Question
from lengthgen.verification.search import MAX_RUNS, Search, Turns
from lengthgen.verification.solver import Model, Query
from lengthgen.verification.symbolic import State, Values

MAX_STRIDE = 12
_SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_MOST_NODES = 100_000


@dataclass(frozen=True)
class Pattern:
    """What a block repeats: one letter, by its number or for the solver to choose, or several."""

    places: int = 1
    letter: int | None = None
    is_mixed: bool = False


def _stride(question: Question) -> int:
    """After so many letters, the periodic tests under a `#` repeat."""
    period = question.period(question.inner)
    return period if period <= MAX_STRIDE else 1


def search_blocks(search: Search) -> Turns:
    """Blocks of any one letter each, in growing numbers."""
    return _grow(search, [Pattern(_stride(search.question))], "blocks of one letter")


def search_sweeps(search: Search) -> Turns:
    """A block of each letter in turn, again and again, which suits a large alphabet."""
    letters = len(search.question.letters)
    if letters > 3:
        sweep = [Pattern(_stride(search.question), each) for each in range(letters)]
        yield from _grow(search, sweep, "sweeps of the alphabet")


def search_patterns(search: Search) -> Turns:
    """Blocks that repeat several letters, as in `(ab)^n`."""
    places = max(2, _stride(search.question))
    return _grow(search, [Pattern(places, is_mixed=True)], f"blocks that repeat {places} letters")


def decide_by_blocks(search: Search) -> Turns:
    """A decision, if all comparisons under a `#` are positive.

    Each of them flips at most once, and between flips the letters can be sorted.
    """
    question = search.question
    if not question.counts_only or not question.is_positive(question.inner):
        return
    sweep = [Pattern(letter=each) for each in range(len(question.letters))]
    shape = sweep + [Pattern(), *sweep] * len(question.all(n.Atom, question.inner))
    if not _fits(question, shape):
        return
    word = BlockWord(search, shape)
    while not word.find():
        yield
    search.none_left("blocks")


def _grow(search: Search, unit: list[Pattern], what: str) -> Turns:
    """Rule out ever more repeats of the unit. A witness can be easier to find among still more."""
    if not symbolic.has_small_states(search.question):
        return
    sizes = [size for size in _SIZES if _fits(search.question, unit * size)]
    while sizes:
        due = [size for size in sizes if size * size <= 9 * search.effort]
        for place, size in enumerate(due):
            if not BlockWord(search, unit * size).find():
                if size != due[-1] and search.ceiling is None:
                    BlockWord(search, unit * due[: place + 3][-1]).find()
                break
            sizes.remove(size)
            # Not every word of so many runs: a run takes a new block where a comparison flips.
            search.searched[what] = f"words of up to {size} {what}, however long"
            if search.settled:
                break
        yield


def _places(shape: Sequence[Pattern]) -> int:
    return sum(pattern.places for pattern in shape)


def _fits(question: Question, shape: Sequence[Pattern]) -> bool:
    return _places(shape) * len(question.order) <= _MOST_NODES


@dataclass(frozen=True)
class _Block:
    pattern: list[str]
    visits: list[str]
    """How often the block passes each place of its pattern. It may stop within a lap."""

    @property
    def length(self) -> str:
        return smt.total(self.visits)

    def at_end(self, options: Iterable[str]) -> str:
        """The first option if the block is empty, and else that after its last lap's last place."""
        before, *after = options
        chosen = after[-1]
        for place in reversed(range(1, len(after))):
            is_passed = smt.equal(self.visits[place], self.visits[0])
            chosen = smt.choose(is_passed, chosen, after[place - 1])
        return smt.choose(smt.at_most(1, self.visits[0]), chosen, before)


class BlockWord:
    """The witnesses that have these blocks, any of which may be empty, and then one letter."""

    def __init__(self, search: Search, shape: Sequence[Pattern]) -> None:
        self._search = search
        self._question = search.question
        self._script = script = smt.Script()
        self._most_laps = MAX_RUNS // (1 + _places(shape))
        self._blocks = [self._block(pattern) for pattern in shape]
        self._last = self._letter(None)
        state = symbolic.start_of(self._question)
        for block in self._blocks:
            search.budget.spend()
            state = self._after(block, state)
        _, values = symbolic.step(script, self._question, state, self._last)
        length = script.variable()
        script.require(values[self._question.goal])
        script.require(smt.equal(length, smt.total([*(each.length for each in self._blocks), 1])))
        self._query = Query(search, script, length)

    def find(self) -> bool:
        """Report witnesses. Says whether none of this shape is left under the ceiling."""
        return self._query.shorten(
            lambda model: self._search.found(self._word(model), "blocks"),
            to_the_end=self._search.shorten,
        )

    def _letter(self, number: int | None) -> str:
        last = len(self._question.letters) - 1
        return self._script.between(0, last) if number is None else str(number)

    def _block(self, pattern: Pattern) -> _Block:
        script = self._script
        letters = [self._letter(pattern.letter)]
        visits = [script.between(0)]
        for _ in range(1, pattern.places):
            letters.append(self._letter(None) if pattern.is_mixed else letters[0])
            visits.append(script.between(0, visits[-1]))
        if pattern.places > 1:
            script.require(smt.at_most(visits[0], smt.total([visits[-1], 1])))
        is_one_run = smt.all_of(smt.equal(letters[0], each) for each in letters)
        script.require(smt.any_of([is_one_run, smt.at_most(visits[0], self._most_laps)]))
        return _Block(letters, visits)

    def _after(self, block: _Block, start: State) -> State:
        script, question = self._script, self._question
        states, first_lap = [start], []
        for letter in block.pattern:
            state, values = symbolic.step(script, question, states[-1], letter)
            states.append(state)
            first_lap.append(values)
        for place in range(len(first_lap)):
            self._require_even_growth(block, place, first_lap)
        script.require(smt.implies(smt.at_most(2, block.visits[0]), *self._repeats(block, states)))

        def counted(index: int, node: n.Count) -> str:
            gains = (
                smt.choose(values[node.operand], block.visits[place], "0")
                for place, values in enumerate(first_lap)
            )
            total = smt.total([start.counts[index], *gains])
            return (
                total if total == start.counts[index] else self._fresh(total, start.counts[index])
            )

        final = block.at_end
        phases = {
            m: smt.remainder(smt.total([p, block.length]), m) for m, p in start.phases.items()
        }
        return State(
            {index: counted(index, node) for index, node in question.all(n.Count).items()},
            {modulus: self._fresh(phase) for modulus, phase in phases.items()},
            {key: self._fresh(final(s.automata[key] for s in states)) for key in start.automata},
            {key: script.named("Bool", final(s.pasts[key] for s in states)) for key in start.pasts},
        )

    def _fresh(self, term: str, least: str = "0") -> str:
        name = self._script.between(least)
        self._script.require(smt.equal(name, term))
        return name

    def _require_even_growth(self, block: _Block, place: int, first_lap: list[Values]) -> None:
        script, question = self._script, self._question
        first = first_lap[place]
        later_laps = script.named("Int", smt.total([block.visits[place], -1]))

        def in_last_lap(index: int, node: symbolic.Leaf, _: Values) -> str:
            if not isinstance(node, n.Count):
                return first[index]
            gains = (smt.choose(values[node.operand], later_laps, "0") for values in first_lap)
            return smt.total([first[index], *gains])

        last = symbolic.evaluate(script, question, question.inner, in_last_lap)
        steady = _steadiness(script, question, first, last)
        script.require(smt.implies(smt.at_most(1, later_laps), *steady))

    def _repeats(self, block: _Block, states: list[State]) -> Iterator[str]:
        """What it takes for windows, automata and periods to be the same in every lap."""
        before, after = states[0], states[-1]
        yield from (smt.equal(before.pasts[key], after.pasts[key]) for key in before.pasts)
        yield from (smt.equal(before.automata[key], after.automata[key]) for key in before.automata)
        for test in self._question.all(n.Periodic, self._question.inner).values():
            if len(block.pattern) % test.modulus:
                ahead = smt.minus(test.remainder, before.phases[test.modulus])
                yield smt.at_most(block.length, smt.remainder(ahead, test.modulus))

    def _word(self, model: Model) -> Runs:
        letters = self._question.letters
        runs: list[tuple[str, int]] = []
        for block in self._blocks:
            pattern = [letters[model(each)] for each in block.pattern]
            length = sum(map(model, block.visits))
            if len(set(pattern)) == 1:
                runs.append((pattern[0], length))
            else:
                runs += [(letter, 1) for letter in islice(cycle(pattern), length)]
        return merged([*runs, (letters[model(self._last)], 1)])


def _steadiness(script: smt.Script, question: Question, first: Values, last: Values) -> list[str]:
    """Enough for each counted formula to be the same in all laps, given the first and the last."""
    steady: dict[int, str] = {}
    needed = [tally.operand for tally in question.tallies]
    for index in question.inner:
        text = smt.TRUE
        match question.nodes[index]:
            case n.Atom():
                text = smt.equal(first[index], last[index])
            case n.Not(operand):
                text = steady[operand]
            case n.And(operands):
                stays_false = (smt.all_of([steady[f], smt.negation(first[f])]) for f in operands)
                text = smt.any_of([smt.all_of(steady[f] for f in operands), *stays_false])
            case n.Choice(condition):
                needed.append(condition)
        steady[index] = script.named("Bool", text)
    return [steady[formula] for formula in dict.fromkeys(needed)]
