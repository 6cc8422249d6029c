"""The smallest program that fits examples, in either language."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np

from lengthgen.api.learn.next_token_examples import next_tokens
from lengthgen.api.learn.outcome import learned_from, with_rival
from lengthgen.api.run import run
from lengthgen.core.budget import Budget, OutOfBudgetError
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Vocabulary, Word
from lengthgen.core.wording import shorten
from lengthgen.crasp import parse
from lengthgen.crasp.program import SUFFIXES
from lengthgen.results.data_spec import DataSpec
from lengthgen.results.programs import Learned
from lengthgen.synthesis.example_files import MAX_LETTERS, two_classes, words_in
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.raspl_search import shortest_program
from lengthgen.synthesis.sample import Labelled, Sample
from lengthgen.synthesis.search import Search, some_of
from lengthgen.synthesis.special_cases import MAX_EXCEPTIONS, with_exceptions
from lengthgen.synthesis.teachers import Examples, Target, UndecidedError
from lengthgen.synthesis.trees import Tree
from lengthgen.synthesis.writing import program_of, written_size
from lengthgen.verdicts.ideal_learner import one_line
from lengthgen.verdicts.model_class import model_class

_TIES_COMPARED = 50
_LEAST_SECONDS_FOR_A_RIVAL = 0.2


def from_examples(
    examples: str | os.PathLike[str] | Iterable[object],
    alphabet: Word | None,
    pe: str,
    rng: np.random.Generator,
    timeout: float,
    options: DataSpec | None = None,
) -> Learned:
    if isinstance(examples, str | os.PathLike) and Path(examples).suffix.lower() in SUFFIXES:
        raise LengthgenError(f"{examples} is a program", "to minimize it, give it as `--target`")
    data = two_classes(examples, alphabet, options)
    letters = Vocabulary(data.prompts.vocabulary.tokens, limit=MAX_LETTERS)
    labelled = words_in(data, np.arange(len(data)))
    positions = model_class(pe).has_absolute_positions
    search = Search(Grammar(letters.tokens, positions), Examples(letters, labelled))
    budget = Budget(timeout)
    search.run(lambda: some_of(labelled, rng), rng, budget)
    found = _best_fit(search, labelled, budget)
    if found.program:  # the very text that the user gets, by the interpreter and not the search
        results = run(parse(found.program), map(letters.decode, labelled))
        assert [each.accepted for each in results] == list(labelled.values())
        if data.kind != "language":
            remark = f" `Out` holds where the label is `{data.accepting_class}`."
            return found.model_copy(update={"summary": found.summary + remark})
    return found


def _best_fit(search: Search, labelled: Labelled, budget: Budget) -> Learned:
    letters, fits = search.alphabet, f"fits all {len(labelled):,} distinct examples"
    if search.best is not None:
        chosen = search.best if search.minimal else search.likeliest or search.best
        found = learned_from(program_of(chosen, letters), search, fits)
        return _with_other_fit(found, chosen, search, budget)
    mistakes = Sample(letters, labelled).mistakes(search.nearest)
    if len(mistakes) > MAX_EXCEPTIONS:
        return learned_from(None, search, fits)
    program = program_of(with_exceptions(search.nearest, mistakes, labelled, letters), letters)
    how = f"{fits}, but {len(mistakes):,} of them only as exceptions that it spells out"
    return learned_from(program, search, how if mistakes else fits, exceptions=len(mistakes))


def _with_other_fit(found: Learned, chosen: Tree, search: Search, budget: Budget) -> Learned:
    """Adds a program that fits as well but differs: the smallest, the likeliest, or a tie."""
    assert search.best is not None
    budget = Budget(max(_LEAST_SECONDS_FOR_A_RIVAL, budget.seconds_left / 2))
    answer = Target(search.alphabet, program_of(chosen, search.alphabet))
    ties = search.ladder.right_programs(budget) if search.minimal else ()
    others = chain(filter(None, [search.best, search.likeliest]), ties)
    with suppress(OutOfBudgetError):
        for other in islice(others, _TIES_COMPARED):
            with suppress(UndecidedError):
                if other != chosen and (words := answer.mistakes(other, budget.share(0.2))):
                    word, size = next(iter(words)), written_size(other, search.alphabet)
                    remark = (
                        f" The examples do not decide between it and `{one_line(other, search)}`, "
                        f"of size {size}: they differ on `{shorten(search.alphabet.spell(word))}`."
                    )
                    return with_rival(found, search, (other, word), remark)
    return found


def in_raspl(examples: str | os.PathLike[str] | Iterable[object], timeout: float) -> Learned:
    following = next_tokens(examples)
    source, lines = shortest_program(following, Budget(timeout))
    fits = f"fits all {len(following):,} distinct examples"
    length = f"{lines} lines" if lines > 1 else f"{lines} line"
    return Learned(
        program=source,
        minimal=source is not None,
        kind="rasp-l",
        size=lines if source else None,
        size_at_least=lines,
        summary=f"This program of {length} {fits}, and no shorter one of such lines does."
        if source
        else f"No program that {fits} was found in time. It would have {length} at least.",
    )
