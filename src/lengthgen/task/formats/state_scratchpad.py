"""For any regular language, a format in which the model writes out the run of the automaton."""

import inspect

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.catalogue.programs import state_scratchpad as program
from lengthgen.task.claims import Claim, SolvedInRaspl
from lengthgen.task.formats.language import ACCEPT, REJECT
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.task.formats.rewritten import HintedRewrite, HintSource, interleaved, unused
from lengthgen.task.layout import Examples


class StateScratchpad(HintedRewrite):
    """`h3 a h8 b` is answered by `q0 h3 q1 h8 q0 accept`."""

    train_length = 20

    def __init__(self, spec: TaskSpec, recognition: Task, language: RegularLanguage) -> None:
        if spec.read_at == "last":
            raise LengthgenError(
                "in the format `scratchpad` the model writes its answer after an end marker",
                "leave out `--read-at`",
            )
        dfa, letters = language.dfa, language.alphabet.tokens
        states = unused([f"q{state}" for state in range(len(dfa))], letters)
        answers = unused([REJECT, ACCEPT], letters)
        description = (
            "Whether a word is in the language, with a hint before each letter. The model first "
            "writes the start state of the minimal DFA, then each hint and the state after its "
            f"letter. The language: {language.description}."
        )
        super().__init__(spec, recognition, description, [*states, *answers])
        self._dfa = dfa
        self._states = self.vocabulary.encode(states)
        self._answers = self.vocabulary.encode(answers)[dfa.accepting.astype(int)]
        in_order = [*self.hints, *answers, *letters, *states]
        self.raspl_codes = {token: code for code, token in enumerate(in_order)}
        self._accepting = set(np.flatnonzero(dfa.accepting).tolist())
        self.raspl_program = program.scratchpad_program(dfa.table, self._accepting)

    def prompt_size(self, length: int) -> int:
        return 2 * length

    def longest_answer(self, length: int) -> int:
        return 2 * length + 2

    def rewrite(self, examples: Examples, hints_for: HintSource) -> Examples:
        words = examples.prompts
        hints = hints_for(words.shape[1], len(words))
        run = self._dfa.states(words)
        states = self._states[run]
        answers = [states[:, :1], interleaved(hints, states[:, 1:]), self._answers[run[:, -1:]]]
        return Examples(interleaved(hints, words), np.hstack(answers))

    def final_answer(self, written: Ints) -> Ints:
        return written[-1:]

    def claim(self, *, positions: bool) -> Claim:
        assert self.raspl_program
        source = (
            f"{inspect.getsource(program)}\n\n"
            f"# The letters: {list(self._dfa.alphabet.tokens)}\n"
            f"program = scratchpad_program({self._dfa.table}, {self._accepting})\n"
        )
        return SolvedInRaspl(self.raspl_program, source)
