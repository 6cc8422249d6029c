"""The smallest program that equals a target."""

from typing import Any

import numpy as np

from lengthgen.api.learn.outcome import learned_from, with_rival
from lengthgen.api.predict import predict
from lengthgen.core.budget import Budget
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Word
from lengthgen.core.wording import listing, shorten
from lengthgen.crasp import Program, parse
from lengthgen.crasp.analysis import measure
from lengthgen.crasp.program import is_cr
from lengthgen.results.programs import Learned
from lengthgen.synthesis.example_files import MAX_LETTERS
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.ideal import ideal_length
from lengthgen.synthesis.local_search import MAX_SIZE
from lengthgen.synthesis.sample import Labelled
from lengthgen.synthesis.search import Search, some_of
from lengthgen.synthesis.teachers import Target
from lengthgen.synthesis.trees import tree_of
from lengthgen.synthesis.writing import program_of
from lengthgen.task.formats.labels import Recognition
from lengthgen.task.resolve import TaskLike, resolve
from lengthgen.verdicts.ideal_learner import describe_length
from lengthgen.verdicts.model_class import model_class

_LONGEST_DRAWN, _DRAWN_AT_EACH_LENGTH = 40, 12


def from_target(
    target: TaskLike | None,
    regex: str | None,
    alphabet: Word | None,
    pe: str,
    rng: np.random.Generator,
    timeout: float,
) -> Learned:
    options: dict[str, Any] = {"regex": regex, "alphabet": alphabet}
    task = resolve(target, **options)
    if task.spec.kind == "examples":
        raise LengthgenError(f"{task.spec.name} holds examples", "leave out `--target`")
    if "recognition" in task.formats:
        options |= {"format": "recognition", "read_at": "last"}
        task = resolve(target, **options)
    if not isinstance(task, Recognition) or (decision := task.decision()) is None:
        raise LengthgenError(
            f"`{shorten(task.name)}` is not a language", "a target accepts or rejects each word"
        )
    if len(task.alphabet) > MAX_LETTERS:
        raise LengthgenError(f"a target may have up to {MAX_LETTERS} letters")
    language = decision.language
    known = language if isinstance(language, Program) else _known_program(target, pe, options)
    positions = model_class(pe).has_absolute_positions
    if known and not positions and measure(known).needs:
        known = None

    teacher = Target(task.alphabet, language)
    search = Search(Grammar(task.alphabet.tokens, positions), teacher)
    budget = Budget(timeout)
    if known and known is not language and teacher.compare(known, budget).verdict != "equivalent":
        known = None  # a verdict's program need not be right on the empty word
    if known and (tree := tree_of(known)).size <= MAX_SIZE and _is_over(known, task):
        search.prune(tree, budget.share(0.25))
    search.run(lambda: some_of(teacher.short_words | _drawn(task, rng), rng), rng, budget)
    length = ideal_length(search, teacher, budget)

    if known and not _stands_alone(known):
        known = None
    programs = [program_of(search.best, task.alphabet) if search.best else None, known]
    program = min(filter(None, programs), key=lambda each: measure(each).size, default=None)
    if program:  # the text may have been tidied since the proof
        assert teacher.compare(parse(str(program)), Budget(1)).verdict != "different"
    is_open = isinstance(language, Program) and not language.declares_alphabet
    scope = f" on words over {listing(task.alphabet.tokens)}" if is_open else ""
    found = learned_from(
        program,
        search,
        f"equals the target{scope}",
        length=length.at_least if length.exact else None,
        length_at_least=length.at_least,
    )
    return with_rival(found, search, length.rival, " " + describe_length(length, search))


def _known_program(target: TaskLike | None, pe: str, options: dict[str, Any]) -> Program | None:
    verdict = predict(target, pe=pe, **options)
    if verdict.prediction == "fails":
        kind = "" if model_class(pe).has_absolute_positions else " without positions"
        raise LengthgenError(
            f"`{shorten(verdict.task)}` has no C-RASP program{kind}",
            "`lengthgen predict` says why",
        )
    return parse(verdict.program) if verdict.program else None


def _is_over(program: Program, task: Recognition) -> bool:
    return all(letter in task.alphabet for letter in program.alphabet.tokens)


def _stands_alone(program: Program) -> bool:
    """Whether its text means the same in a `.crasp` file."""
    return program.declares_alphabet and not (program.source and is_cr(program.source))


def _drawn(task: Recognition, rng: np.random.Generator) -> Labelled:
    lengths = range(_LONGEST_DRAWN + 1)
    labelled: Labelled = {}
    for length in task.mixture(lengths):
        words = task.draw(length, _DRAWN_AT_EACH_LENGTH, rng, lengths).prompts
        labelled.update(
            zip(map(tuple, words.tolist()), task.language.accepts(words).tolist(), strict=True)
        )
    return labelled
