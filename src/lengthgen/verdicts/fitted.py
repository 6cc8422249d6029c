"""A program fitted to the training part of a file's examples, and tried on the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from lengthgen.core.budget import Budget
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Ints
from lengthgen.core.wording import shorten
from lengthgen.crasp import Program
from lengthgen.crasp.interpreter import accepts
from lengthgen.synthesis.example_files import MAX_LETTERS, words_in
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.sample import Labelled
from lengthgen.synthesis.search import QUICK_WORK, Search
from lengthgen.synthesis.teachers import Examples
from lengthgen.synthesis.trees import Tree
from lengthgen.synthesis.writing import program_of
from lengthgen.task.sources.examples.dataset import Dataset
from lengthgen.task.sources.examples.task import LEAST_TESTS, ExampleTask

_WORDS_AT_HAND, _LETTERS_AT_HAND = 1_000, 30_000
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


class _TrainingPart(Examples):
    """Tries a program on some words first, and on all of them only if it gets those right."""

    def __init__(self, data: Dataset, spans: list[range], at_hand: Labelled) -> None:
        super().__init__(data.prompts.vocabulary, at_hand)
        self._data, self._spans = data, spans

    def mistakes(self, tree: Tree, budget: Budget) -> Labelled:
        if found := super().mistakes(tree, budget):
            return found
        wrong = _wrong_rows(
            program_of(tree, self._data.prompts.vocabulary), self._data, self._spans
        )
        return words_in(self._data, np.fromiter(islice(wrong, _MISTAKES_AT_ONCE), np.int64))


@lru_cache(maxsize=4)
def fit_program(task: ExampleTask, train_length: int, *, positions: bool) -> Fitted | NotFitted:
    """The search sees what a model is trained on, and no more."""
    data, trained = task.data, range(1, train_length + 1)
    if len(task.alphabet) > MAX_LETTERS:
        return NotFitted(f"A program is fitted to examples of up to {MAX_LETTERS} distinct tokens.")
    spans = [task.training_part(length) for length in trained]
    others = [task.tests(n, held_out=n in trained) for n in task.lengths if n > 0]
    longer = sum(len(task.tests(n, held_out=False)) for n in task.lengths if n > train_length)
    rows = np.concatenate([np.arange(span.start, span.stop) for span in spans])
    if len(np.unique(data.accepted(rows))) < 2:
        return NotFitted(f"The training examples, up to length {train_length}, lack one label.")
    if longer < LEAST_TESTS:
        return NotFitted(
            f"A fitted program could be tried on only {longer} examples longer than {train_length}."
        )

    part = f"the {len(rows):,} training examples, of up to length {train_length}"
    program = _search(data, spans, rows, positions=positions)
    if program is None:
        return NotFitted(
            f"A short search found no program that fits {part}. That is no proof that there is "
            "none: `lengthgen learn` can search for longer."
        )
    wrong, unseen = list(_wrong_rows(program, data, others)), sum(map(len, others))
    if wrong:
        rules = shorten("; ".join(str(program).splitlines()[1:]), 200)
        return NotFitted(
            f"A program fits {part}, but it is wrong on {len(wrong):,} of the other {unseen:,}. "
            "The training examples may not settle which language is meant.",
            f"`{rules}` is wrong on `{data.prompts.spell(wrong[0])}`, whose label is "
            f"`{data.answers.spell(wrong[0])}`.",
        )
    evidence = (
        f"It was fitted to {part}, and is right on all {unseen:,} others, up to length "
        f"{task.lengths[-1]}."
    )
    if data.kind != "language":
        evidence += f" `Out` holds where the label is `{data.accepting_class}`."
    return Fitted(program, evidence)


def _search(data: Dataset, spans: list[range], rows: Ints, *, positions: bool) -> Program | None:
    rng, letters = generator(Stream.SEARCH), data.prompts.vocabulary
    # Short words decide the most, so they take turns with words of any length.
    order = np.stack([rows, rng.permutation(rows)], axis=1).ravel()[:_WORDS_AT_HAND]
    room = np.searchsorted(data.prompts.sizes[order].cumsum(), _LETTERS_AT_HAND)
    at_hand = words_in(data, order[: room + 1])
    search = Search(Grammar(letters.tokens, positions), _TrainingPart(data, spans, at_hand))
    search.climb(Budget(_SECONDS_AT_MOST, QUICK_WORK))
    search.guess(lambda: at_hand, rng, Budget(_SECONDS_AT_MOST, steps=_LOCAL_STEPS))
    tree = search.likeliest or search.best
    return program_of(tree, letters) if tree else None


def _wrong_rows(program: Program, data: Dataset, spans: Iterable[range]) -> Iterator[int]:
    renumbered = program.alphabet.encode(data.prompts.vocabulary.tokens, allow_foreign=True)
    for span in filter(None, spans):
        step = max(1, _LETTERS_AT_ONCE // int(data.prompts.sizes[span.start]))
        for start in span[::step]:
            rows = np.arange(start, min(start + step, span.stop))
            said = accepts(program, renumbered[data.prompts.padded(rows)])
            yield from rows[said != data.accepted(rows)].tolist()
