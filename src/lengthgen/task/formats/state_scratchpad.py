"""For any finite-state task, a format in which the model writes out the run of the automaton."""

import inspect

import numpy as np

from lengthgen.automata.dfa import Labelling, run_table
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.catalogue.programs import state_scratchpad as program
from lengthgen.task.claims import Claim, SolvedInRaspl
from lengthgen.task.formats.hints import HINTS
from lengthgen.task.formats.rewritten import HintedRewrite, HintSource, interleaved, unused
from lengthgen.task.layout import Examples


class StateScratchpad(HintedRewrite):
    """`h3 a h8 b` is answered by `q0 h3 q1 h8 q0 accept`."""

    train_length = 20

    def __init__(self, spec: TaskSpec, plain: Task, labelling: Labelling, description: str) -> None:
        if spec.read_at == "last":
            raise LengthgenError(
                "in the format `scratchpad` the model writes its answer after an end marker",
                "leave out `--read-at`",
            )
        table, letters = labelling.table, labelling.alphabet.tokens
        labels = sorted(set(filter(None, labelling.labels)), reverse=True)
        states = unused([f"q{state}" for state in range(len(table))], [*letters, *labels])
        answers = unused(labels, [*letters, *unused(HINTS, letters)])
        super().__init__(spec, plain, description, [*states, *answers])
        self._transitions = np.array(table)
        self._states = self.vocabulary.encode(states)
        # No input ends in a state without a label.
        chosen = [labels.index(each) if each else 0 for each in labelling.labels]
        self._answers = self.vocabulary.encode(answers)[chosen]
        in_order = [*self.hints, *answers, *letters, *states]
        self.raspl_codes = {token: code for code, token in enumerate(in_order)}
        codes = [self.raspl_codes[answers[each]] for each in chosen]
        self._arguments = list(map(list, table)), codes, self.raspl_codes[letters[0]]
        self.raspl_program = program.scratchpad_program(*self._arguments)

    def prompt_size(self, length: int) -> int:
        return 2 * length

    def longest_answer(self, length: int) -> int:
        return 2 * length + 2

    def rewrite(self, examples: Examples, hints_for: HintSource) -> Examples:
        words = examples.prompts
        hints = hints_for(words.shape[1], len(words))
        run = run_table(self._transitions, words)
        states = self._states[run]
        answers = [states[:, :1], interleaved(hints, states[:, 1:]), self._answers[run[:, -1:]]]
        return Examples(interleaved(hints, words), np.hstack(answers))

    def final_answer(self, written: Ints) -> Ints:
        return written[-1:]

    def claim(self, *, positions: bool) -> Claim:
        assert self.raspl_program
        source = (
            f"{inspect.getsource(program)}\n\n"
            f"# The letters: {list(self.plain.alphabet.tokens)}\n"
            f"program = scratchpad_program{self._arguments}\n"
        )
        return SolvedInRaspl(self.raspl_program, source)
