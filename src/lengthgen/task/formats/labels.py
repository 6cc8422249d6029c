"""The tasks that a language offers: recognition, a label for each prefix, and a scratchpad."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial

import numpy as np

from lengthgen.automata.moore import Moore
from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import HARD
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.core.wording import listing
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Decision, Task
from lengthgen.task.catalogue import Entry
from lengthgen.task.claims import Claim, Solved
from lengthgen.task.distribution import describe_lengths
from lengthgen.task.domain import Domain
from lengthgen.task.edits import edited, first_that_passes, resized
from lengthgen.task.formats.language import ACCEPT, RECOGNITION_OUTPUTS, REJECT, Language
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.task.formats.state_scratchpad import StateScratchpad
from lengthgen.task.formats.transducer import FedBackTransitions, NamedInputs, Transducer
from lengthgen.task.formats.words import Words
from lengthgen.task.hard_inputs import mixed_words
from lengthgen.task.layout import Examples, Labels
from lengthgen.task.recipes import UNTUNED, Tuning
from lengthgen.task.sources.base import chosen_format

_NEAR_MISS_SHARE = 0.75
_NEAR_MISS_TRIES = 6
_NEAR_LENGTHS = (0, -1, 1, -2, 2, -3, 3)
_LENGTHS_SEARCHED = 24
"""For an error's advice, where each length costs a search for members."""
_QUESTIONS = {
    "recognition": "Whether a word is in the language",
    "state": "The state of the minimal DFA after each prefix of a member",
    "next": "The symbols that may follow each prefix of a member",
}


class _LanguageTask(Task):
    layout: Labels

    def __init__(
        self, spec: TaskSpec, name: str, language: Language, labels: Iterable[str]
    ) -> None:
        assert spec.format is not None
        assert spec.read_at is not None
        self.language = language
        self._format = spec.format
        place = "an end marker" if spec.read_at == "end" else "the last letter"
        description = (
            f"{_QUESTIONS[spec.format]}, read at {place}. The language: {language.description}, "
            f"over the letters {listing(f'`{each}`' for each in language.alphabet.tokens)}."
        )
        super().__init__(
            spec,
            name=name,
            description=description,
            letters=language.alphabet.tokens,
            answer_tokens=labels,
            layout=Labels(spec.read_at, every_prefix=spec.format != "recognition"),
        )
        self.summary = f"{language.description[0].upper()}{language.description[1:]}."
        hard = "varied words" if self.members_only else "varied words, and near misses of them"
        self.inputs = {HARD: hard, **language.inputs}
        self.stress_tests, self.has_hard_inputs = tuple(self.inputs), HARD not in language.inputs
        self.description += self.remark_on(spec.inputs)
        if not language.exact:
            self._lengths_searched = _LENGTHS_SEARCHED

    @abstractmethod
    def answers(self, words: Ints) -> Ints: ...

    def domain(self, longest: int) -> Domain:
        return Words(self.language, self.answers, members_only=self.members_only)

    def has_length(self, length: int) -> bool:
        return self.language.has_words(length, members=True)

    def claim(self, *, positions: bool) -> Claim:
        return self.language.claim(self._format, self.layout.read_at, positions=positions)

    def _absence(self, lengths: str) -> str:
        if self.language.exact:
            return f"the language `{self.name}` has no words of {lengths}"
        return f"the search found no words of {lengths} that `{self.name}` accepts; some may exist"


class Recognition(_LanguageTask):
    """Half members and half not, over any range of lengths.

    The label is drawn first, then a length at which it occurs. Leaving out the lengths without
    members would change the function: `(aa)*` would become "always accept".
    """

    def __init__(self, spec: TaskSpec, name: str, language: Language) -> None:
        super().__init__(spec, name, language, (REJECT, ACCEPT))
        self._lengths_with = cache(self._find_lengths_with)

    def program_outputs(self) -> Mapping[str | None, frozenset[str]]:
        return RECOGNITION_OUTPUTS

    def answers(self, words: Ints) -> Ints:
        return self._labelled(self.language.accepts(words))

    def _labelled(self, accepted: Bools) -> Ints:
        return np.where(accepted, self.vocabulary[ACCEPT], self.vocabulary[REJECT])[:, None]

    def decision(self) -> Decision | None:
        if isinstance(self.language, RegularLanguage):
            return Decision(self.language.dfa)
        claim = self.claim(positions=True)
        return Decision(claim.program) if isinstance(claim, Solved) else None

    def typical_example(self, lengths: range, rng: np.random.Generator) -> Examples:
        """A member: where the language is a file format, a non-member is a malformed input."""
        self.require_lengths(lengths)
        word = self.language.draw(next(filter(self.has_length, lengths)), 1, rng, members=True)
        return Examples(word, self.answers(word))

    def _find_lengths_with(self, members: bool, among: range) -> frozenset[int]:
        return frozenset(n for n in among if self.language.has_words(n, members=members))

    def _weight(self, length: int, members: bool, among: range) -> float:
        lengths = self._lengths_with(members, among)
        return 1 / len(lengths) if length in lengths else 0.0

    def mixture(self, lengths: range) -> dict[int, float]:
        weights = {
            n: self._weight(n, True, lengths) + self._weight(n, False, lengths) for n in lengths
        }
        total = sum(weights.values())
        return {length: weight / total for length, weight in weights.items() if weight}

    def require_testable(self, lengths: range) -> None:
        super().require_testable(lengths)
        if not self._lengths_with(False, lengths):
            words = "every word" if self.language.exact else "every word that the search tried"
            raise LengthgenError(
                f"`{self.name}` accepts {words} of {describe_lengths(lengths)}, "
                "so there is nothing to tell apart",
                "give it more letters with `--alphabet`, or use other lengths",
            )

    def draw(self, length: int, count: int, rng: np.random.Generator, among: range) -> Examples:
        yes, no = (self._weight(length, members, among) for members in (True, False))
        accepted = int(count * yes / (yes + no) + rng.random())
        parts = []
        if accepted:
            parts.append(self._words(length, accepted, rng, members=True))
        if accepted < count:
            parts.append(self._words(length, count - accepted, rng, members=False))
        order = rng.permutation(count)
        return Examples(np.vstack(parts)[order], self._labelled(order < accepted))

    def _words(self, length: int, count: int, rng: np.random.Generator, *, members: bool) -> Ints:
        if self.draws_hard_inputs:
            return mixed_words(self._plain_words, self.language.hard, length, count, rng, members)
        return self._plain_words(length, count, rng, members=members)

    def _plain_words(
        self, length: int, count: int, rng: np.random.Generator, *, members: bool
    ) -> Ints:
        if members:
            return self.language.draw(length, count, rng, members=True)
        return self._non_members(length, count, rng)

    def _non_members(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        """Mostly members spoilt by one edit, because random words are too easy to reject."""
        language, letters = self.language, len(self.alphabet)
        words = language.draw(length, count, rng, members=False)
        near = (length + gap for gap in _NEAR_LENGTHS if length + gap >= 0)
        source_length = next(filter(self.has_length, near), None)
        if source_length is None:
            return words
        rows = np.flatnonzero(rng.random(count) < _NEAR_MISS_SHARE)
        members = language.draw(source_length, len(rows), rng, members=True)

        def spoil(which: Ints) -> Ints:
            if source_length == length:
                return edited(members[which], letters, rng)
            return resized(members[which], length, letters, rng)

        words[rows] = first_that_passes(
            spoil, lambda tried: ~language.accepts(tried), words[rows], _NEAR_MISS_TRIES
        )
        return words


class PrefixLabelling(_LanguageTask):
    members_only = True

    def __init__(self, spec: TaskSpec, name: str, language: Language) -> None:
        assert spec.format is not None
        self._labels = language.prefix_labels(spec.format)
        super().__init__(spec, name, language, self._labels.names)
        self._tokens = self.vocabulary.encode(self._labels.names)

    def program_outputs(self) -> Mapping[str | None, frozenset[str]]:
        return self._labels.outputs

    def draw(self, length: int, count: int, rng: np.random.Generator, among: range) -> Examples:
        draw = self.language.hard.varied if self.draws_hard_inputs else self.language.draw
        words = draw(length, count, rng, members=True)
        return Examples(words, self.answers(words))

    def answers(self, words: Ints) -> Ints:
        return self._tokens[self._labels.of(words)[:, self.layout.labelled_prefixes]]


def in_format(
    spec: TaskSpec, language: Language, formats: Sequence[str] = (), tuning: Tuning = UNTUNED
) -> Task:
    """The task that the spec asks of this language.

    The first of `formats` is the default, and the one that `tuning.fast` is for.
    """
    formats = tuple(formats or language.formats)
    format = chosen_format(spec, formats)
    usual_place = "last" if format in ("next", "transitions") else "end"
    spec = spec.model_copy(update={"format": format, "read_at": spec.read_at or usual_place})
    name = spec.name if format == formats[0] else f"{spec.name}:{format}"
    task: Task
    if format in ("recognition", "scratchpad", "transitions"):
        task = Recognition(spec.model_copy(update={"format": "recognition"}), name, language)
    else:
        task = PrefixLabelling(spec, name, language)
    task.tuning = tuning if format == formats[0] else tuning._replace(fast=UNTUNED.fast)
    if format == "scratchpad":
        assert isinstance(language, RegularLanguage)
        description = (
            "Whether a word is in the language, with a hint before each letter. The model first "
            "writes the start state of the minimal DFA, then each hint and the state after its "
            f"letter. The language: {language.description}."
        )
        task = StateScratchpad(spec, task, language.labelling("recognition"), description)
    if format == "transitions":
        assert isinstance(language, RegularLanguage)
        task = FedBackTransitions(spec, name, _transducer(task, language))
    task.formats = formats
    return task


def _transducer(recognition: Task, language: RegularLanguage) -> Transducer:
    """The language's automaton, on the words that recognition draws."""
    hard = Recognition(recognition.spec.model_copy(update={"inputs": HARD}), "", language)

    def words(task: Task, length: int, count: int, rng: np.random.Generator) -> Ints:
        return task.draw(length, count, rng, range(length, length + 1)).prompts

    dfa = language.dfa
    machine = Moore(dfa.alphabet, dfa.table, [(ACCEPT if a else REJECT,) for a in dfa.accepting])
    inputs = {HARD: NamedInputs(hard.inputs[HARD], partial(words, hard))}
    plain, member = partial(words, recognition), recognition.typical_example
    return Transducer(machine, language.description, plain, inputs, typical=member)


def language_entry(
    make: Callable[[], Language], formats: Sequence[str], tuning: Tuning = UNTUNED
) -> Entry:
    """A language for the catalogue, which is made only when a task needs it."""
    return dict.fromkeys(formats, lambda spec: in_format(spec, make(), formats, tuning))
