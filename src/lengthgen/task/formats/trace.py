"""What the tasks of Hou et al. (2025) share: answers made of lines, of which the last counts."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import ClassVar

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import COMMUNICATION_BOUND, AlgorithmicTask
from lengthgen.task.claims import Impossible
from lengthgen.task.layout import Examples, padded
from lengthgen.task.recipes import Changes, Tuning, sized
from lengthgen.task.trace import Trace, require_room_for
from lengthgen.turing.lines import MAX_TRACE_TOKENS, NEWLINE

MAX_DRAWN_TOKENS = 50_000_000

ALL_INPUTS = (
    "The proof is for all inputs, those that repeat an n-gram included. Hou et al. (2025) assume "
    "that no line does, and a model can be right on most random inputs without being right on all."
)
MUST_COPY = Impossible(
    "theorem",
    f"{COMMUNICATION_BOUND} On some prompts of n tokens, this answer repeats about n of them.",
    "Huang et al. (2025), Theorem 12, which covers copying; the step to this task is our own",
)

REPEATS = {"repeats": "in most prompts, short stretches occur twice or repeat one token"}

# All formats of a task and all position schemes get the same model and steps, so that they can be
# compared. Windows and layers both lengthen the n-grams that a model can look up; on addition, more
# layers did better than more heads.
NGRAMS_FAST = Changes(
    layers=4,
    heads=4,
    windowed_heads=3,
    width=64,
    steps=9_000,
    batch_size=24,
    lengths_per_batch=2,
    muon_rate=0.01,
    curriculum=0.2,
    examples=300,
)
_LINES = Changes(log_scaling=False, jitter=True, weight_decay=0.05, lengths_per_batch=8)
"""Log scaling and the weight of an average both tell a model its place in the line. One that
copies by its place, and not by n-grams, fails on longer lines."""
# Never run, as it needs a GPU. About the settings of Hou et al., not checked against their text.
NGRAMS_PAPER = sized(12, 16, 1_024, 7e-5) | Changes(
    windowed_heads=6,
    steps=200_000,
    batch_size=16,
    lengths_per_batch=16,
    weight_decay=0.1,
    warmup_steps=100,
    check_fit_every=0,
    examples=288,
)
_PAPER_WINDOW = 500

_SIZING_LENGTHS, _SIZING_EXAMPLES = 8, 16
_TOKENS_PER_DRAW = 5_000_000
_SIZING_MARGIN = 1.25
_REPEATED_SIZES = (2, 4)
_SHARE_OF_RUNS = 0.3


class LinedTask(AlgorithmicTask):
    """The prompt is one line, and `|` stands between the lines of the answer."""

    FORMATS: ClassVar[Mapping[str, str]]
    """A remark on each format. The default comes first."""
    usual_pe = "hard_alibi"
    train_length = 12
    scores_final_answer = True
    tuning = Tuning(NGRAMS_FAST | _LINES, NGRAMS_PAPER)

    def __init__(
        self, spec: TaskSpec, summary: str, letters: Sequence[str], extra: Sequence[str] = ()
    ) -> None:
        super().__init__(spec, summary + self.FORMATS[str(spec.format)], letters, [*extra, NEWLINE])
        self.summary = summary
        self.formats = tuple(self.FORMATS)
        if spec.kind != "catalogue":
            is_default = spec.format == next(iter(self.FORMATS))
            self.name = spec.name if is_default else f"{spec.name}:{spec.format}"
        self._trace = Trace(
            vocabulary=self.vocabulary,
            newline=self.vocabulary[NEWLINE],
            longest_line=self.longest_line,
        )
        self.writes_every_line = spec.format == "turing"
        if self.writes_every_line:
            self.layout = self._trace
            self.tuning = self.tuning.changed(paper=Changes(window=_PAPER_WINDOW))
        if spec.format in ("turing", "step"):
            self.copies_by_ngrams = True
            self.assumptions = (ALL_INPUTS,)
        self._sizes = cache(self._measure_sizes)

    @abstractmethod
    def _lines(self, length: int, rng: np.random.Generator) -> Iterable[Sequence[str]]:
        """A prompt, and then the lines of its answer."""

    def _widest(self, length: int) -> Iterable[Sequence[str]] | None:
        """The example that has the most and the longest lines, if that is known."""
        return None

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        prompts, answers, longest = [], [], 0
        for _ in range(count):
            prompt, answer = self.encoded(self._lines(length, rng), length)
            prompts.append(prompt)
            answers.append(answer)
            longest = max(longest, len(answer))
            if longest * count > MAX_DRAWN_TOKENS:
                raise LengthgenError(
                    f"{count:,} traces of length {length:,} pass the limit of "
                    f"{MAX_DRAWN_TOKENS:,} tokens",
                    "draw fewer examples at a time, each time with another seed",
                )
        return Examples(padded(prompts), padded(answers))

    def encoded(self, lines: Iterable[Sequence[str]], length: int) -> tuple[Ints, Ints]:
        lines = iter(lines)
        prompt, answer = self.vocabulary.encode(next(lines)), list[str]()
        for line in lines:
            answer += line
            answer.append(NEWLINE)
            if len(answer) > MAX_TRACE_TOKENS:
                raise LengthgenError(
                    f"at length {length:,}, a trace of `{self.name}` passes the limit of "
                    f"{MAX_TRACE_TOKENS:,} tokens",
                    "use a smaller length",
                )
        return prompt, self.vocabulary.encode(answer[:-1])

    def final_answer(self, written: Ints) -> Ints:
        return self._trace.final_answer(written)

    def require_testable(self, lengths: range) -> None:
        super().require_testable(lengths)
        self._sizes(lengths[-1])

    def prompt_size(self, length: int) -> int:
        return self._sizes(length)[0]

    def longest_answer(self, length: int) -> int:
        return self._sizes(length)[1]

    def longest_line(self, length: int) -> int:
        return self._sizes(length)[2]

    def context_size(self, length: int, window: int = 0) -> int:
        if self.writes_every_line:
            return self._trace.context_size(length, window)
        return super().context_size(length, window)

    def require_room(self, length: int, window: int) -> None:
        if self.writes_every_line and window:
            whose = f"at length {length}, `{self.name}`"
            require_room_for(self.longest_line(length), window, whose)
        else:
            super().require_room(length, window)

    def _examples_per_draw(self, length: int) -> int:
        usual = super()._examples_per_draw(length)
        if self.writes_every_line:
            return max(1, min(usual, _TOKENS_PER_DRAW // self.input_size(length)))
        return usual

    def _measure_sizes(self, length: int) -> list[int]:
        """The longest prompt, answer and line. Where they vary, an estimate with room to spare."""
        length = max(1, length)
        if (widest := self._widest(length)) is not None:
            return self._sizes_of(widest, length)
        rng = generator(Stream.CHECK, length)
        sizes = np.array(
            [
                [self._sizes_of(self._lines(n, rng), n) for _ in range(_SIZING_EXAMPLES)]
                for n in islice(range(length, 0, -1), _SIZING_LENGTHS)
            ]
        )
        margins = np.where(np.ptp(sizes, axis=1).any(axis=0), _SIZING_MARGIN, 1)
        return [math.ceil(each) for each in sizes.max(axis=(0, 1)) * margins]

    def _sizes_of(self, lines: Iterable[Sequence[str]], length: int) -> list[int]:
        prompt, answer = self.encoded(lines, length)
        written = self._trace.lines(answer)
        return [len(prompt), len(answer), max(len(prompt), *map(len, written))]


def of_few_tokens(tokens: int, few: tuple[int, int], length: int, rng: np.random.Generator) -> Ints:
    """A word over a random choice of the tokens, whose size is log-uniform between two bounds."""
    size = int(few[0] * ((few[1] + 1) / few[0]) ** rng.random())
    return rng.permutation(tokens)[rng.integers(size, size=length)]


def plant_repeats(tokens: Ints, rng: np.random.Generator) -> Ints:
    """Copy up to two short stretches of the tokens to other places, or fill them with one token.

    They are short enough for a small model's n-grams to get past. Longer ones reward counting
    places, which fails on longer inputs.
    """
    shortest, longest = _REPEATED_SIZES[0], min(_REPEATED_SIZES[1], len(tokens) // 2)
    for _ in range(rng.integers(3) if shortest <= longest else 0):
        size = rng.integers(shortest, longest + 1)
        source, target = rng.integers(len(tokens) - size + 1, size=2)
        copied = 1 if rng.random() < _SHARE_OF_RUNS else size
        tokens[target : target + size] = tokens[source : source + copied].copy()
    return tokens
