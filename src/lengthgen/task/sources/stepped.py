"""A user's step function as a task."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.user_code import UserCode, blaming
from lengthgen.core.wording import listing
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.claims import Claim, Open
from lengthgen.task.formats.trace import LinedTask
from lengthgen.task.sources.probing import identified, sampled
from lengthgen.turing.lines import shown
from lengthgen.turing.program import TuringProgram


class SteppedTask(LinedTask):
    FORMATS: ClassVar = {"turing": " Every line is written out.", "plain": ""}

    def __init__(self, spec: TaskSpec, program: TuringProgram, code: UserCode) -> None:
        self.code = code
        self.definition, self.formats = program, tuple(self.FORMATS)
        names = [str(token) for token in program.tokens]
        self._names = dict(zip(program.tokens, names, strict=True))
        summary = f"The last line of a Turing Program in Python, over the tokens {listing(names)}."
        super().__init__(spec, summary, names)
        self.token_values = {name: token for token, name in self._names.items()}
        self.train_length = program.train_length
        self.scores_final_answer = spec.format == "turing"
        self.spec = identified(self, self.code, program.sample)

    def _lines(self, length: int, rng: np.random.Generator) -> Sequence[Sequence[str]]:
        self.code.require_held_data()
        first = sampled(self.definition.sample, length, rng)
        with blaming(self.definition.sample, f"sampling at length {length}"):
            lines = self.definition.trace(first)
        if len(lines) == 1:
            raise LengthgenError(
                f"`step` returned None for `{shown(lines[0])}`, which `sample` drew, so the "
                "answer would be empty",
                "let the first line differ from a final one, for instance by a state token",
            )
        kept = lines if self.spec.format == "turing" else [lines[0], lines[-1]]
        return [[self._names[token] for token in line] for line in kept]

    def claim(self, *, positions: bool) -> Claim:
        return Open("A step function in Python has no RASP program that could be checked.")
