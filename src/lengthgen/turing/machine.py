"""Turing machines that work within a finite tape."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, product
from types import MappingProxyType
from typing import NamedTuple

from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.seeds import MAX_SEED, Stream, generator
from lengthgen.core.vocabulary import Vocabulary, Word
from lengthgen.results.rows import Trace
from lengthgen.turing.lines import MAX_TRACE_TOKENS, NEWLINE, Line, halting, shown

VERSION = 1
MOVES = MappingProxyType({"L": -1, "R": 1, "S": 0})

_MAX_RANDOM_SIZE = 90
_RULES_PER_HALT = 30
_LONGEST_RANDOM_RUN = 60


class Rule(NamedTuple):
    state: str
    symbol: str
    move: str


def under_head(state: str, symbol: str) -> str:
    """The one token that stands for the head, its state and its cell."""
    return f"{state}:{symbol}"


@dataclass(frozen=True, kw_only=True)
class Machine:
    """A Turing machine, from `load`, `parse` or `random_machine`. `str` gives its file."""

    rules: Mapping[tuple[str, str], Rule] = field(hash=False)
    start: str
    halt: tuple[str, ...]
    input: tuple[str, ...]
    left: tuple[str, ...] = ()
    right: tuple[str, ...] = ()
    head: str = "first"
    redraw_after: int | None = None
    name: str = field(default="<machine>", compare=False)

    @cached_property
    def states(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.start, *(state for state, _ in self.rules), *self.halt]))

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        used = (each for (_, read), rule in self.rules.items() for each in (read, rule.symbol))
        return tuple(dict.fromkeys([*self.input, *self.left, *self.right, *used]))

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        """Every token of a trace. A RASP program sees each by its place here."""
        heads = (under_head(*pair) for pair in product(self.states, self.symbols))
        return (*self.symbols, *heads, NEWLINE)

    def trace(self, word: Word, *, head: int | None = None, steps: int | None = None) -> list[Line]:
        """The tape at the start and after each step, until it halts or has taken `steps` steps.

        `head` is the letter, counted from 0, on which it starts, if not the file's.
        """
        alphabet = Vocabulary(self.input)
        letters = alphabet.decode(alphabet.encode([*map(str, alphabet.split(word))]))
        if not letters:
            raise LengthgenError("a machine's input needs a letter for the head to start on")
        if head is None:
            head = len(letters) - 1 if self.head == "last" else 0
        require_between("`head`", head, 0, len(letters) - 1)
        lines = self.run(letters, head, self.start)
        if steps is None:
            return Trace(halting(lines, "the machine"))
        cells = len(self.left) + len(letters) + len(self.right)
        require_between("`steps`", steps, 0, MAX_TRACE_TOKENS // cells)
        return Trace(islice(lines, steps + 1))

    def run(self, letters: Sequence[str], head: int, state: str) -> Iterator[Line]:
        tape = [*self.left, *letters, *self.right]
        head += len(self.left)
        first, step = None, 0
        while True:
            line = (*tape[:head], under_head(state, tape[head]), *tape[head + 1 :])
            first, step = first or line, step + 1
            yield line
            if state in self.halt:
                return
            if (state, tape[head]) not in self.rules:
                raise LengthgenError(
                    f"the machine has no transition for state `{state}` on `{tape[head]}`, which "
                    f"step {step} on `{shown(first)}` needs",
                    f"add a line `{state} {tape[head]} -> STATE SYMBOL MOVE`",
                )
            state, tape[head], move = self.rules[state, tape[head]]
            head += MOVES[move]
            if not 0 <= head < len(tape):
                side = "left" if head < 0 else "right"
                raise LengthgenError(
                    f"the machine leaves its tape on the {side}, at step {step} on "
                    f"`{shown(first)}`",
                    f"a tape never grows: give it end markers or spare cells with `{side}:`",
                )

    def __str__(self) -> str:
        settings = {
            "version": VERSION,
            "input": " ".join(self.input),
            "left": " ".join(self.left),
            "right": " ".join(self.right),
            "head": self.head,
            "start": self.start,
            "halt": " ".join(self.halt),
            "redraw_after": self.redraw_after,
        }
        header = [f"{key}: {value}" for key, value in settings.items() if value]
        table = [f"{' '.join(case)} -> {' '.join(rule)}" for case, rule in self.rules.items()]
        return "\n".join([*header, "", *table, ""])


def random_machine(seed: int, *, states: int = 10, symbols: int = 15) -> Machine:
    """A machine with uniformly random transitions, of which one in 30 halts.

    Markers at the ends of the tape turn the head back.
    """
    require_between("the seed", seed, 0, MAX_SEED)
    require_between("`states`", states, 1, _MAX_RANDOM_SIZE)
    require_between("`symbols`", symbols, 1, _MAX_RANDOM_SIZE)
    rng = generator(Stream.MACHINE, seed)
    names = [f"q{number}" for number in range(states)]
    letters = [str(number) for number in range(symbols)]

    def any_of(options: Sequence[str]) -> str:
        return options[int(rng.integers(len(options)))]

    cases = list(product(names, letters))
    rules = {case: Rule(any_of(names), any_of(letters), any_of("LR")) for case in cases}
    for number in rng.permutation(len(cases))[: -(-len(cases) // _RULES_PER_HALT)]:
        rules[cases[number]] = rules[cases[number]]._replace(state="halt")
    for name in names:
        rules[name, "<"] = Rule(any_of(names), "<", "R")
        rules[name, ">"] = Rule(any_of(names), ">", "L")
    return Machine(
        rules=MappingProxyType(rules),
        start=names[0],
        halt=("halt",),
        input=tuple(letters),
        left=("<",),
        right=(">",),
        head="random",
        redraw_after=_LONGEST_RANDOM_RUN,
        name=f"<random machine {seed}>",
    )
