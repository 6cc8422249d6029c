"""A program fitted to the training part of a file's examples, and tried on the rest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from lengthgen.core.budget import Budget
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Ints
from lengthgen.core.wording import shorten
from lengthgen.crasp import Builder, Expression, Program, all_of
from lengthgen.crasp import operators as op
from lengthgen.crasp.interpreter import outputs
from lengthgen.synthesis.example_files import MAX_LETTERS
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.sample import Labelled
from lengthgen.synthesis.search import QUICK_WORK, Search
from lengthgen.synthesis.teachers import Examples
from lengthgen.synthesis.trees import Tree
from lengthgen.synthesis.writing import program_of
from lengthgen.task.layout import UNSCORED, Labels
from lengthgen.task.sources.examples.splits import LEAST_TESTS
from lengthgen.task.sources.examples.task import ExampleTask

_WORDS_AT_HAND, _LETTERS_AT_HAND = 1_000, 30_000
_SHORT_PREFIXES = 3
_LOCAL_STEPS = 1_000
_SECONDS_AT_MOST = 60
"""A guard. The search stops after a fixed amount of work, so that verdicts can be repeated."""
_MISTAKES_AT_ONCE = 100
_LETTERS_AT_ONCE = 500_000


class Fitted(NamedTuple):
    program: Program
    evidence: str


@dataclass(frozen=True)
class NotFitted:
    reason: str
    witness: str | None = None


class _Mistake(NamedTuple):
    """The shortest prefix of an example that a program gets wrong, and its label."""

    word: tuple[int, ...]
    label: int


class _TrainingPart(Examples):
    """Tries a program on some words first, and on all of them only if it gets those right."""

    def __init__(self, task: ExampleTask, rows: Ints, label: int, at_hand: Labelled) -> None:
        super().__init__(task.alphabet, at_hand)
        self._task, self._rows, self._label = task, rows, label

    def mistakes(self, tree: Tree, budget: Budget) -> Labelled:
        if found := super().mistakes(tree, budget):
            return found
        program = program_of(tree, self._task.alphabet)
        wrong = _mistakes(program, [self._label], self._task, self._rows)
        return {word: label == self._label for word, label in islice(wrong, _MISTAKES_AT_ONCE)}


@lru_cache(maxsize=4)
def fit_program(task: ExampleTask, train_length: int, *, positions: bool) -> Fitted | NotFitted:
    """The search sees what a model is trained on, and no more."""
    data, is_trained = task.data, task.trained_on(train_length)
    if len(task.alphabet) > MAX_LETTERS:
        return NotFitted(f"A program is fitted to examples of up to {MAX_LETTERS} distinct tokens.")
    rows, others = np.flatnonzero(is_trained), np.flatnonzero(~is_trained & (data.lengths > 0))
    seen = data.answers.counts(is_trained)
    if np.count_nonzero(seen) < max(2, len(seen)):
        return NotFitted(f"The training examples, up to length {train_length}, lack one label.")
    if (longer := int((data.lengths > train_length).sum())) < LEAST_TESTS:
        return NotFitted(
            f"A fitted program could be tried on only {longer} examples longer than {train_length}."
        )

    part = f"the {len(rows):,} training examples, of up to length {train_length}"
    names = [data.accepting_class] if data.accepting_class else data.answers.vocabulary.tokens
    program = _fitted(task, rows, names, positions=positions)
    if program is None:
        remark = ": `lengthgen learn` can search for longer" if data.accepting_class else ""
        return NotFitted(
            f"A short search found no program that fits {part}. That is no proof that there is "
            f"none{remark}."
        )
    if wrong := list(_mistakes(program, [task.vocabulary[name] for name in names], task, others)):
        rules = shorten("; ".join(str(program).splitlines()[1:]), 200)
        word, label = min(wrong, key=lambda mistake: len(mistake.word))
        return NotFitted(
            f"A program fits {part}, but it is wrong on {len(wrong):,} of the other "
            f"{len(others):,}. The training examples may not settle which language is meant.",
            f"`{rules}` is wrong on `{shorten(task.alphabet.spell(word))}`, whose label is "
            f"`{task.vocabulary.tokens[label]}`.",
        )
    evidence = (
        f"It was fitted to {part}, and is right on all {len(others):,} others, up to length "
        f"{data.lengths.max()}."
    )
    if data.accepting_class is None:
        evidence += " Each `NEXT` rule holds where a token has that label."
    elif data.kind != "language":
        evidence += f" `Out` holds where the label is `{data.accepting_class}`."
    return Fitted(program, evidence)


def _fitted(
    task: ExampleTask, rows: Ints, names: Sequence[str], *, positions: bool
) -> Program | None:
    """With `Out` for one label, or a `NEXT` rule for each of several."""
    if len(names) == 1:
        return _search(task, rows, task.vocabulary[names[0]], positions=positions)
    builder, tests = Builder(task.alphabet.tokens), []
    for number, name in enumerate(names[:-1], start=1):
        program = _search(task, rows, task.vocabulary[name], positions=positions)
        if program is None:
            return None
        tests.append(builder.rule(f"Label{number}", _inlined(program)))
    for name, test in zip(names, [*tests, all_of(~each for each in tests)], strict=True):
        builder.next(name, test)
    return builder.build()


def _inlined(program: Program) -> Expression:
    """Its output, with no names left in it."""
    bodies: dict[str, Expression] = {}
    for name, rule in program.rules.items():
        bodies[name] = _substituted(rule.body, bodies)
    return bodies[program.outputs[0]]


def _substituted(body: Expression, rules: Mapping[str, Expression]) -> Expression:
    if isinstance(body.operator, op.Name):
        return rules[body.operator.text]
    return Expression(body.operator, [_substituted(each, rules) for each in body.operands])


def _search(task: ExampleTask, rows: Ints, label: int, *, positions: bool) -> Program | None:
    rng = generator(Stream.SEARCH)
    at_hand = {word: own == label for word, own in _some_words(task, rows, rng).items()}
    teacher = _TrainingPart(task, rows, label, at_hand)
    search = Search(Grammar(task.alphabet.tokens, positions), teacher)
    search.climb(Budget(_SECONDS_AT_MOST, QUICK_WORK))
    search.guess(lambda: at_hand, rng, Budget(_SECONDS_AT_MOST, steps=_LOCAL_STEPS))
    tree = search.likeliest or search.best
    return program_of(tree, task.alphabet) if tree else None


def _some_words(
    task: ExampleTask, rows: Ints, rng: np.random.Generator
) -> dict[tuple[int, ...], int]:
    """Short words decide the most, so they take turns with words of any length."""
    words: dict[tuple[int, ...], int] = {}
    letters = 0
    for row in np.stack([rows, rng.permutation(rows)], axis=1).ravel()[:_WORDS_AT_HAND]:
        (word,), (labels,) = _labelled_prefixes(task, np.array([row]))
        sizes = np.flatnonzero(labels != UNSCORED).tolist()
        if len(sizes) > 1:
            sizes = [*sizes[:_SHORT_PREFIXES], int(rng.choice(sizes)), sizes[-1]]
        words |= {tuple(word[:size].tolist()): int(labels[size]) for size in sizes}
        if (letters := letters + sum(sizes)) >= _LETTERS_AT_HAND or len(words) >= _WORDS_AT_HAND:
            break
    return words


def _labelled_prefixes(task: ExampleTask, rows: Ints) -> tuple[Ints, Ints]:
    """Prompts of one size, and the label of each prefix from the empty one on, or `UNSCORED`."""
    assert isinstance(task.layout, Labels)
    words, answers = task.examples(rows)
    labels = np.full((len(rows), words.shape[1] + 1), UNSCORED)
    labels[:, task.layout.labelled_prefixes] = answers
    return words, labels


def _mistakes(
    program: Program, meanings: Sequence[int], task: ExampleTask, rows: Ints
) -> Iterator[_Mistake]:
    """`meanings` has, for each output of the program, the label for which it holds."""
    renumbered = program.alphabet.encode(task.alphabet.tokens, allow_foreign=True)
    sizes = task.data.prompts.sizes
    for same in np.split(rows, np.flatnonzero(np.diff(sizes[rows])) + 1):
        step = max(1, _LETTERS_AT_ONCE // max(1, int(sizes[same[0]])))
        for start in range(0, len(same), step):
            words, labels = _labelled_prefixes(task, same[start : start + step])
            differs = outputs(program, renumbered[words]) != (labels[..., None] == meanings)
            wrong = differs.any(axis=-1) & (labels != UNSCORED)
            for row in np.flatnonzero(wrong.any(axis=1)):
                size = wrong[row].argmax()
                yield _Mistake(tuple(words[row, :size].tolist()), int(labels[row, size]))
