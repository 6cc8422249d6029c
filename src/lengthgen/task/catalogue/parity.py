"""Parity, from Huang et al. (2025), and its two scratchpads, from Zhou et al. (2024)."""

import string
from dataclasses import replace
from types import MappingProxyType

import numpy as np

from lengthgen.automata.dfa import Dfa
from lengthgen.automata.moore import Moore
from lengthgen.core.vocabulary import Ints, Vocabulary
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import BITS, AlgorithmicTask, CountingTask, StringTask, bits_with
from lengthgen.task.base import Decision, Task
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.programs.parity_scratchpad import EVEN, ODD, parity_scratchpad
from lengthgen.task.claims import Claim, Impossible, SolvedInRaspl
from lengthgen.task.domain import Domain, Strings
from lengthgen.task.formats.hinted_words import HintedWords
from lengthgen.task.formats.hints import HINT_CODES, HINTS, hint_slices, rising_hints
from lengthgen.task.formats.rewritten import HINTED
from lengthgen.task.formats.transducer import FedBackTransitions, Transducer
from lengthgen.task.layout import UNSCORED, Examples, left_justified
from lengthgen.task.recipes import Changes, Tuning, huang_large, sized, zhou

_PROOF = Impossible(
    "outside-crasp",
    "On a long enough run of 1s every comparison of counts stops changing, yet the answer "
    "flips with each 1. Positions do not help: padding the bits with 0s makes every "
    "periodic and local test useless.",
    "Huang et al. (2025), Lemmas 37 and 41",
)
_TABLE = ((0, 1), (1, 0))
_ZHOU = zhou(sized(6, 8, 512, 1e-3))


def _bits(length: int, count: int, rng: np.random.Generator) -> Ints:
    """The number of 1s is uniform."""
    return bits_with(rng.integers(length + 1, size=count), length, rng)


class Parity(CountingTask):
    shortest = 0
    family = "parity"
    tuning = Tuning(
        fast=Changes(layers=3, heads=4, learning_rate=1e-3),
        paper=sized(4, 2, 256, 1e-4),
        paper_without_positions=huang_large(3e-5),
    )

    def __init__(self, spec: TaskSpec) -> None:
        description = "Whether the number of 1s in a bit string is even (`e`) or odd (`o`)."
        super().__init__(spec, description, BITS, extra="eo")

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        return _bits(length, count, rng)

    def answers(self, prompts: Ints) -> Ints:
        is_odd = prompts.sum(axis=1, keepdims=True) % 2
        return np.where(is_odd, self.vocabulary["o"], self.vocabulary["e"])

    def claim(self, *, positions: bool) -> Claim:
        return _PROOF

    def decision(self) -> Decision:
        return Decision(Dfa(self.alphabet, _TABLE, [False, True]))


class ParityScratchpad(AlgorithmicTask):
    usual_pe = "learned"
    train_length = 16
    tuning = Tuning(HINTED | Changes(steps=12_000), _ZHOU)
    longest = len(HINTS)
    scores_final_answer = True
    inputs = MappingProxyType({"consecutive_hints": "the hints are a run without gaps"})
    stress_tests = tuple(inputs)
    raspl_codes = MappingProxyType({"+": EVEN, "-": ODD, **HINT_CODES})

    def __init__(self, spec: TaskSpec) -> None:
        description = (
            "Parity with a hint before each bit. The answer starts at even (`+`), then gives the "
            "hint of each 1 and the parity so far."
        )
        super().__init__(spec, description, [*BITS, *HINTS], extra="+-")
        self.raspl_program = parity_scratchpad

    def prompt_size(self, length: int) -> int:
        return 2 * length

    def longest_answer(self, length: int) -> int:
        return 2 * length + 1

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        bits = _bits(length, count, rng)
        draw_hints = hint_slices if self.spec.inputs else rising_hints
        return self.worked(bits, draw_hints(self.vocabulary, length, count, rng))

    def worked(self, bits: Ints, hints: Ints) -> Examples:
        count = len(bits)
        signs = self.vocabulary.encode(["+", "-"])
        steps = np.stack([hints, signs[np.cumsum(bits, axis=1) % 2]], axis=2)
        steps = np.where(bits[:, :, None], steps, UNSCORED).reshape(count, -1)
        answers = np.hstack(
            [np.full((count, 1), signs[0]), left_justified(steps, steps != UNSCORED)]
        )
        return Examples(np.stack([hints, bits], axis=2).reshape(count, -1), answers)

    def domain(self, longest: int) -> Domain:
        bits, first = Strings(len(BITS), lambda bits: bits), self.vocabulary[HINTS[0]]
        return HintedWords(bits, first, lambda _, word, hints: self.worked(word[None], hints))

    def claim(self, *, positions: bool) -> Claim:
        return SolvedInRaspl(parity_scratchpad)


class ParityBySum(StringTask):
    usual_pe = "learned"
    train_length = ParityScratchpad.train_length
    tuning = Tuning(paper=_ZHOU)
    scores_final_answer = True

    def __init__(self, spec: TaskSpec) -> None:
        description = "The number of 1s modulo 10, a comma, and then their parity."
        super().__init__(spec, description, BITS, extra=[*string.digits, ","])

    def longest_answer(self, length: int) -> int:
        return 3

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        return _bits(length, count, rng)

    def answers(self, prompts: Ints) -> Ints:
        ones, digits = prompts.sum(axis=1), self.vocabulary.encode(string.digits)
        commas = np.full_like(ones, self.vocabulary[","])
        return np.stack([digits[ones % 10], commas, digits[ones % 2]], axis=1)

    def claim(self, *, positions: bool) -> Claim:
        argument = f"The answer's first digit gives the parity away. {_PROOF.argument}"
        return replace(_PROOF, argument=argument)


def parity_transitions(spec: TaskSpec) -> Task:
    machine = Moore(Vocabulary(BITS), _TABLE, [("e",), ("o",)])
    transducer = Transducer(machine, "whether the number of 1s is even or odd", _bits)
    return FedBackTransitions(spec, f"{spec.name}:{spec.format}", transducer)


ENTRIES: Entries = {
    "parity": {
        "plain": Parity,
        "scratchpad": ParityScratchpad,
        "scratchpad_hard": ParityBySum,
        "transitions": parity_transitions,
    }
}
