"""The tasks that a machine with outputs offers, one for each layout."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from lengthgen.automata import layouts
from lengthgen.automata.graph import ABSENT
from lengthgen.automata.moore import Moore
from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import HARD
from lengthgen.core.vocabulary import EOS, MAX_TOKENS, Ints
from lengthgen.core.wording import listing
from lengthgen.crasp import Builder, any_of, count
from lengthgen.crasp.expression import weighted_sum
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task, refuse_read_at
from lengthgen.task.claims import Claim, Decidable, Open, Solved
from lengthgen.task.domain import Case, Domain, Numbers
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.task.formats.rewritten import interleaved, unused
from lengthgen.task.formats.state_scratchpad import StateScratchpad
from lengthgen.task.formats.words import Words
from lengthgen.task.layout import (
    UNSCORED,
    Continuation,
    Examples,
    Labels,
    Layout,
    left_justified,
    padded,
)
from lengthgen.task.recipes import UNTUNED
from lengthgen.task.sources.base import chosen_format

WordDrawer: TypeAlias = Callable[[int, int, np.random.Generator], Ints]
"""From a length and a count to that many inputs."""


_MOST_STATES_COUNTED = 32
"""A small model has no room to count the visits to more. A window shows it the last transition."""


class NamedInputs(NamedTuple):
    description: str
    draw: WordDrawer


@dataclass(frozen=True)
class Transducer:
    """A machine with outputs, and how its inputs are drawn."""

    machine: Moore
    description: str
    """A phrase in lower case, such as `the sum modulo 5`."""
    draw: WordDrawer | None = None
    """By default, uniformly. The verdict holds only if every input can be drawn."""
    inputs: Mapping[str, NamedInputs] = field(default_factory=dict)
    family: str | None = None
    typical: Callable[[range, np.random.Generator], Examples] | None = None
    """Its prompt is the word to show, where a random one would say little."""


class TransducerTask(Task):
    """The length is the number of letters, whatever is fed back between them."""

    question: ClassVar[str]
    train_length = 20
    tuning = UNTUNED

    def __init__(self, spec: TaskSpec, name: str, transducer: Transducer) -> None:
        self.transducer, self.family = transducer, transducer.family
        self.machine: Moore = transducer.machine
        self.labels = layouts.labelled(self.machine).labels
        self._language = RegularLanguage(self.machine.inputs, transducer.description)
        letters = self.machine.alphabet.tokens
        layout = self._layout(spec)
        place = {"end": ", read at an end marker", "last": ", read at the last letter", None: ""}
        super().__init__(
            spec.model_copy(update={"read_at": getattr(layout, "read_at", None)}),
            name=name,
            description=f"{self.question}{place[getattr(layout, 'read_at', None)]}. The machine: "
            f"{transducer.description}, over the letters {listing(f'`{a}`' for a in letters)}.",
            letters=list(dict.fromkeys([*letters, *self._fed_back()])),
            answer_tokens=self._answer_tokens(),
            layout=layout,
        )
        self.summary = f"{transducer.description[0].upper()}{transducer.description[1:]}."
        self._named = transducer.inputs
        if transducer.draw is None:
            varied = partial(self._language.hard.varied, members=True)
            self._named = {HARD: NamedInputs("varied words", varied), **self._named}
        self.inputs = {name: each.description for name, each in self._named.items()}
        self.stress_tests, self.has_hard_inputs = tuple(self.inputs), HARD in self.inputs
        self.description += self.remark_on(spec.inputs)

    @abstractmethod
    def _layout(self, spec: TaskSpec) -> Layout: ...

    @abstractmethod
    def examples(self, words: Ints) -> Examples:
        """For inputs of one length."""

    def _fed_back(self) -> Iterable[str]:
        """The tokens that prompts have besides the letters."""
        return ()

    def _answer_tokens(self) -> Iterable[str]:
        return filter(None, self.labels)

    @cached_property
    def _label_tokens(self) -> Ints:
        return np.array([self.vocabulary[each] if each else UNSCORED for each in self.labels])

    def word_of(self, prompt: Numbers) -> Numbers:
        return prompt

    def has_length(self, length: int) -> bool:
        return length > 0 and self._language.has_words(length, members=True)

    def draw(self, length: int, count: int, rng: np.random.Generator, among: range) -> Examples:
        if self.spec.inputs:
            return self.examples(self._named[self.spec.inputs].draw(length, count, rng))
        if self.transducer.draw:
            return self.examples(self.transducer.draw(length, count, rng))
        return self.examples(self._language.draw(length, count, rng, members=True))

    def typical_example(self, lengths: range, rng: np.random.Generator) -> Examples:
        if self.transducer.typical:
            return self.examples(self.transducer.typical(lengths, rng).prompts)
        return super().typical_example(lengths, rng)

    def domain(self, longest: int) -> Domain:
        return _Inputs(self, self._language)

    def rebuilt(self, spec: TaskSpec) -> Task:
        task = type(self)(spec, self.name, self.transducer)
        task.formats, task.tuning, task.usual_pe = self.formats, self.tuning, self.usual_pe
        task.train_length = self.train_length
        return task


class _Inputs(Words):
    """The word of an example is its letters alone."""

    def __init__(self, task: TransducerTask, language: RegularLanguage) -> None:
        super().__init__(language, lambda words: task.examples(words).answers, members_only=True)
        self._task, self._accepts = task, language.accepts

    def cases(self, words: Ints) -> list[Case | None]:
        found: list[Case | None] = [None] * len(words)
        if len(rows := np.flatnonzero(self._accepts(words))):
            examples = self._task.examples(words[rows])
            for row, prompt, answer in zip(rows, *examples, strict=True):
                found[row] = Case.of(words.shape[1], prompt, answer)
        return found

    def word_of(self, prompt: Numbers) -> Ints:
        return np.array(self._task.word_of(prompt), np.int64)


class EachLabel(TransducerTask):
    question = "A machine's output after each letter"

    def _layout(self, spec: TaskSpec) -> Layout:
        return Labels(spec.read_at or "last", every_prefix=True)

    def examples(self, words: Ints) -> Examples:
        assert isinstance(self.layout, Labels)
        states = self.machine.states(words)[:, self.layout.labelled_prefixes]
        return Examples(words, self._label_tokens[states])

    def claim(self, *, positions: bool) -> Claim:
        return Decidable(layouts.labelled(self.machine))


class LastLabel(EachLabel):
    question = "A machine's output after the whole word"

    def _layout(self, spec: TaskSpec) -> Layout:
        return Labels(spec.read_at or "end", every_prefix=False)


class _Written(TransducerTask):
    def _layout(self, spec: TaskSpec) -> Layout:
        refuse_read_at(spec)
        return Continuation()

    def _answer_tokens(self) -> Iterable[str]:
        return [*(token for output in self.machine.outputs for token in output or ()), EOS]

    @cached_property
    def _output_tokens(self) -> Ints:
        return padded([self.vocabulary.encode(output or ()) for output in self.machine.outputs])


class LastAnswer(_Written):
    question = "A machine's last output, written after the word"

    def examples(self, words: Ints) -> Examples:
        return Examples(words, self._output_tokens[self.machine.states(words)[:, -1]])

    def longest_answer(self, length: int) -> int:
        return int(self._output_tokens.shape[1])

    def claim(self, *, positions: bool) -> Claim:
        return Decidable(layouts.answered(self.machine))


class AllOutputs(_Written):
    question = "All of a machine's outputs, written after the word"

    def examples(self, words: Ints) -> Examples:
        written = self._output_tokens[self.machine.states(words)[:, 1:]].reshape(len(words), -1)
        return Examples(words, left_justified(written, written != UNSCORED))

    def longest_answer(self, length: int) -> int:
        return length * int(self._output_tokens.shape[1])

    def claim(self, *, positions: bool) -> Claim:
        return Open("The answer grows with the word, so the machine alone does not decide it.")


class _FedBack(TransducerTask):
    """With teacher forcing, all labels are right exactly when a model that is fed its own are."""

    def _layout(self, spec: TaskSpec) -> Layout:
        if spec.read_at == "end":
            raise LengthgenError(
                f"in the format `{spec.format}` the model answers at each letter",
                "leave out `--read-at`",
            )
        return Labels("last", every_prefix=True)

    def prompt_size(self, length: int) -> int:
        return 2 * length

    def word_of(self, prompt: Numbers) -> Numbers:
        return prompt[::2]


class FedBackOutputs(_FedBack):
    question = "A machine's output after each letter, which is fed back before the next"

    def _fed_back(self) -> Iterable[str]:
        return filter(None, self.labels)

    def examples(self, words: Ints) -> Examples:
        labels = self._label_tokens[self.machine.states(words)[:, 1:]]
        tokens = interleaved(words, labels)[:, :-1]
        targets = interleaved(labels, np.full_like(labels, UNSCORED))[:, :-1]
        # Where no output is due the letters close up, and the row is padded.
        present = tokens != UNSCORED
        return Examples(left_justified(tokens, present), left_justified(targets, present))

    def word_of(self, prompt: Numbers) -> Numbers:
        word, state, tokens = [], 0, iter(prompt)
        for letter in tokens:
            if (state := self.machine.table[state][letter]) == ABSENT:
                break
            word.append(letter)
            if self.labels[state]:
                next(tokens, None)
        return tuple(word)

    def claim(self, *, positions: bool) -> Claim:
        return Decidable(layouts.fed_back(self.machine))


class FedBackTransitions(_FedBack):
    """`a 0>1 b 1>1`: at a letter the model gives the transition, and at that the output."""

    question = "Each transition `p>q` of a machine, which is fed back, and then its output"

    def __init__(self, spec: TaskSpec, name: str, transducer: Transducer) -> None:
        super().__init__(spec, name, transducer)
        if len(self.machine) > _MOST_STATES_COUNTED:
            self.usual_pe = "hard_alibi"

    @cached_property
    def _transitions(self) -> dict[tuple[int, int], str]:
        table = self.machine.table
        pairs = sorted({(p, q) for p, row in enumerate(table) for q in row if q != ABSENT})
        if len(pairs) + len(table[0]) > MAX_TOKENS:
            raise LengthgenError(
                f"the machine has {len(pairs):,} kinds of transition, too many to give each a token"
            )
        taken = [*self.machine.alphabet.tokens, *filter(None, self.labels)]
        return dict(zip(pairs, unused([f"{p}>{q}" for p, q in pairs], taken), strict=True))

    @cached_property
    def _edge_tokens(self) -> Ints:
        numbers = {pair: self.vocabulary[name] for pair, name in self._transitions.items()}
        rows = enumerate(self.machine.table)
        return np.array([[numbers.get((p, q), UNSCORED) for q in row] for p, row in rows])

    def _fed_back(self) -> Iterable[str]:
        return self._transitions.values()

    def examples(self, words: Ints) -> Examples:
        states = self.machine.states(words)
        taken = self._edge_tokens[states[:, :-1], words]
        outputs = self._label_tokens[states[:, 1:]]
        return Examples(interleaved(words, taken), interleaved(taken, outputs))

    def claim(self, *, positions: bool) -> Claim:
        builder = Builder(self.alphabet.tokens)
        token = {pair: builder.letter(name) for pair, name in self._transitions.items()}
        letters = [builder.letter(letter) for letter in self.machine.alphabet.tokens]
        for state, row in enumerate(self.machine.table):
            moves = (pair for pair in token if state in pair and pair[0] != pair[1])
            balance = [(1 if to == state else -1, count(token[p, to])) for p, to in moves]
            comment = None if state else "the state is the one entered more often than left"
            here = weighted_sum(balance) == (1 if state else 0)
            is_here = builder.rule(f"In{state}", here, comment=comment)
            for target in sorted(set(row) - {ABSENT}):
                read = any_of(a for a, to in zip(letters, row, strict=True) if to == target)
                builder.next(self._transitions[state, target], is_here & read)
        for label in dict.fromkeys(filter(None, self.labels)):
            builder.next(label, any_of(token[p, q] for p, q in token if self.labels[q] == label))
        return Solved(builder.build(prune=True))


LAYOUTS: Mapping[str, type[TransducerTask]] = {
    "labels": EachLabel,
    "label": LastLabel,
    "answer": LastAnswer,
    "feedback": FedBackOutputs,
    "transitions": FedBackTransitions,
    "outputs": AllOutputs,
}
FORMATS = (*LAYOUTS, "scratchpad")


def in_layout(spec: TaskSpec, transducer: Transducer, formats: Sequence[str] = FORMATS) -> Task:
    """The task that the spec asks of this machine. The first of `formats` is the default."""
    format = chosen_format(spec, formats)
    spec = spec.model_copy(update={"format": format})
    name = spec.name if format == formats[0] else f"{spec.name}:{format}"
    task: Task = LAYOUTS.get(format, LastLabel)(spec, name, transducer)
    if format == "scratchpad":
        description = (
            "A machine's last output, with a hint before each letter. The model first writes the "
            "start state, then each hint and the state after its letter. The machine: "
            f"{transducer.description}."
        )
        labelling = layouts.labelled(transducer.machine)
        task = StateScratchpad(task.spec, task, labelling, description)
    task.formats = tuple(formats)
    return task
