"""The tasks that a user's C-RASP program defines."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import compress, product

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import given_source
from lengthgen.core.options import MAX_MODEL_LENGTH, ReadAt
from lengthgen.core.vocabulary import Bools, Ints, Vocabulary
from lengthgen.core.wording import listing
from lengthgen.crasp import Program
from lengthgen.crasp import operators as op
from lengthgen.crasp.expression import Expression, Rule, as_expression, count
from lengthgen.crasp.interpreter import accepts, outputs
from lengthgen.crasp.printer import format_program
from lengthgen.crasp.program import MAX_PROGRAM_BYTES, is_cr
from lengthgen.crasp.reading import parse_source
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.claims import Claim, Solved
from lengthgen.task.formats.language import Language, PrefixLabels, next_symbol_labels
from lengthgen.task.sources.word_search import WordSearch
from lengthgen.verification.outcome import length_of, spell_out

MAX_NEXT_RULES = 10
_SOLVER_SECONDS = 10


class _ProgramDefined(Language):
    def __init__(self, program: Program, alphabet: Sequence[str] | None) -> None:
        self._program = program
        self.alphabet = program.alphabet if alphabet is None else Vocabulary(alphabet)
        if not len(self.alphabet):
            raise LengthgenError("the program has no letters", "add an `ALPHABET:` line")
        if program.declares_alphabet and set(self.alphabet.tokens) != set(program.alphabet.tokens):
            raise LengthgenError(
                f"the program declares its own alphabet: {listing(program.alphabet.tokens)}",
                "leave out `--alphabet`",
            )
        self._renumbered = program.alphabet.encode(self.alphabet.tokens, allow_foreign=True)

    def claim(self, format: str, read_at: ReadAt, *, positions: bool) -> Claim:
        return Solved(self._program, defines_task=True)


class ProgramLanguage(_ProgramDefined):
    """The words that `Out` accepts."""

    formats = ("recognition",)
    exact = False
    description = "the words that the program accepts"

    def __init__(self, program: Program, alphabet: Sequence[str] | None) -> None:
        super().__init__(program, alphabet)
        self._searches = {members: self._search_for(members) for members in (True, False)}

    def _search_for(self, members: bool) -> WordSearch:
        return WordSearch(
            len(self.alphabet),
            lambda words: self.accepts(words) == members,
            partial(self._shortest_word, members),
            _horizon(self._program),
        )

    def _shortest_word(self, members: bool, at_least: int) -> Ints | None:
        from lengthgen.verification.portfolio import compare  # few languages need the solver

        out = Expression(op.Name(self._program.outputs[0]))
        wanted = (out if members else ~out) & (count(True) >= at_least)
        rules = [*self._program.rules.values(), Rule("@wanted", wanted)]
        declared = self._program.alphabet if self._program.declares_alphabet else None
        sides = (
            Program(declared, rules, output="@wanted"),
            Program(declared, [Rule("Out", as_expression(False))]),
        )
        runs = compare(*sides, seconds=_SOLVER_SECONDS, letters=self.alphabet.tokens).witness
        if runs is None or length_of(runs) > MAX_MODEL_LENGTH:
            return None
        return self.alphabet.encode(spell_out(runs))

    def accepts(self, words: Ints) -> Bools:
        return accepts(self._program, self._renumbered[words])

    def has_words(self, length: int, *, members: bool) -> bool:
        return self._searches[members].has_words(length)

    def draw(self, length: int, count: int, rng: np.random.Generator, *, members: bool) -> Ints:
        return self._searches[members].draw(length, count, rng)

    def prefix_labels(self, format: str) -> PrefixLabels:
        raise LengthgenError("a program with `Out` labels whole words only")


class ProgramPredictions(_ProgramDefined):
    """All words, with each prefix labelled by the `NEXT` rules that hold after it."""

    formats = ("next",)
    description = "all words, with the next symbols that the program allows"

    def accepts(self, words: Ints) -> Bools:
        return np.ones(len(words), bool)

    def has_words(self, length: int, *, members: bool) -> bool:
        return members

    def draw(self, length: int, count: int, rng: np.random.Generator, *, members: bool) -> Ints:
        return rng.integers(len(self.alphabet), size=(count, length))

    def prefix_labels(self, format: str) -> PrefixLabels:
        tokens = self._program.predicted
        if len(tokens) > MAX_NEXT_RULES:
            raise LengthgenError(
                f"as a task, a program may have up to {MAX_NEXT_RULES} `NEXT` rules, not "
                f"{len(tokens)}: each set of them is one label"
            )
        sets = [list(compress(tokens, held)) for held in product((0, 1), repeat=len(tokens))]
        weights = 2 ** np.arange(len(tokens))[::-1]

        def label(words: Ints) -> Ints:
            return np.asarray(outputs(self._program, self._renumbered[words]) @ weights)

        return next_symbol_labels(tokens, sets, label)


def _horizon(program: Program) -> int:
    """A length by which the program's thresholds and periods should all have come into play."""
    numbers = set()
    for index in program.steps_needed(program.outputs):
        match program.steps[index].operator:
            case op.Constant(number) | op.Periodic(modulus=number) | op.Window(far=number):
                numbers.add(abs(number))
            case op.Sum(weights):
                numbers.update(map(abs, weights))
    numbers.discard(0)
    return len(program.steps) + min(24 + 4 * math.prod(numbers), 200 + 2 * sum(numbers))


def program_of(spec: TaskSpec) -> Program:
    """With the grouping that the task had when the spec was made."""
    source = given_source(spec.text or "", spec.name, max_bytes=MAX_PROGRAM_BYTES)
    return parse_source(source, cr_grouping=spec.cr_grouping)


def needs_cr_grouping(name: str, text: str) -> bool:
    """Whether this is a `.cr` file that the precedence of `.crasp` files would read otherwise."""
    source = given_source(text, name, max_bytes=MAX_PROGRAM_BYTES)
    if not is_cr(source):
        return False
    meant = parse_source(source, cr_grouping=True)
    try:
        usual = parse_source(source, cr_grouping=False)
    except LengthgenError:
        return True
    return format_program(None, meant.rules.values()) != format_program(None, usual.rules.values())


def language_of(program: Program, alphabet: Sequence[str] | None) -> Language:
    if program.kind == "count":
        raise LengthgenError(
            f"`{program.outputs[0]}` is a count, but a task needs a truth value",
            "compare it with something, as in `Out = Total > 0`",
            program.rules[program.outputs[0]].span,
        )
    kind = ProgramLanguage if program.kind == "language" else ProgramPredictions
    return kind(program, alphabet)
