"""The smallest program that fits examples, or that equals a target."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from lengthgen.core.errors import LengthgenError, require_between, require_choice
from lengthgen.core.files import make_directory, write_atomically
from lengthgen.core.seeds import MAX_SEED, Stream, generator
from lengthgen.core.settings import Record
from lengthgen.core.vocabulary import Word
from lengthgen.core.wording import listing, shorten
from lengthgen.crasp import Program, parse
from lengthgen.crasp.analysis import measure
from lengthgen.crasp.program import SUFFIXES, is_cr
from lengthgen.synthesis.budget import Budget, OutOfBudgetError
from lengthgen.synthesis.example_files import MAX_LETTERS, labelled_words
from lengthgen.synthesis.exceptions import MAX_EXCEPTIONS, with_exceptions
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.ideal import ideal_length
from lengthgen.synthesis.local_search import MAX_SIZE
from lengthgen.synthesis.raspl_search import shortest_program
from lengthgen.synthesis.sample import Labelled, Letters, Sample
from lengthgen.synthesis.search import Search
from lengthgen.synthesis.teachers import Examples, Target, UndecidedError
from lengthgen.synthesis.trees import Tree, tree_of
from lengthgen.synthesis.writing import program_of, written_size
from lengthgen.task.formats import Recognition
from lengthgen.task.resolve import TaskLike, resolve
from lengthgen.workflows.arguments import require_other_than
from lengthgen.workflows.ideal_learner import SCHEMES, describe_length, language_of, one_line
from lengthgen.workflows.next_token_examples import next_tokens
from lengthgen.workflows.predict import predict
from lengthgen.workflows.programs import run

ExamplesLike: TypeAlias = str | os.PathLike[str] | Iterable[tuple[Any, Any]] | Mapping[Any, Any]

MAX_TIMEOUT = 86_400
_WORDS_TO_START_FROM, _LETTERS_TO_START_FROM = 1_500, 120_000
_LONGEST_DRAWN, _DRAWN_AT_EACH_LENGTH = 40, 12
_TIES_COMPARED = 50
_LEAST_SECONDS_FOR_A_RIVAL = 0.2


class Learned(Record):
    """What `learn` found. Sizes are those of `check` for C-RASP, and lines for RASP-L."""

    program: str | None
    """Source text, or None if no program was found."""
    minimal: bool
    """Whether it was proved that no smaller program would do."""
    kind: Literal["language", "rasp-l"] = "language"
    size: int | None
    size_at_least: int
    """All smaller sizes were ruled out."""
    exceptions: int = 0
    """Examples that the program fits only by spelling them out."""
    length: int | None = None
    """For a target, the least training length at which the ideal learner identifies it."""
    length_at_least: int | None = None
    rival: str | None = None
    """Another program that fits: all the examples, or a target's words below the length."""
    witness: tuple[str, ...] | None = None
    """A word on which the rival differs."""
    summary: str


def learn(
    examples: ExamplesLike | None = None,
    *,
    target: TaskLike | None = None,
    regex: str | None = None,
    alphabet: Word | None = None,
    pe: str = "learned",
    raspl: bool = False,
    timeout: float = 8,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
) -> Learned:
    """Find the smallest program that fits `examples`: a file, or pairs of a word and its label.

    Given a `target` or a `regex` instead, find the smallest program for that language, and the
    least training length at which the ideal learner identifies it. With `pe="none"` programs have
    no periodic tests or windows. With `raspl`, examples are pairs of a context and what follows it.

    >>> import lengthgen
    >>> learned = lengthgen.learn({"aab": 1, "bbaaa": 1, "a": 1, "abb": 0, "ba": 0, "bbaa": 0})
    >>> learned.program.splitlines()[-1], learned.minimal
    ('Out = #a > #b', True)
    """
    if sum(each is not None for each in (examples, target, regex)) != 1:
        raise LengthgenError("give one thing to learn: examples, `--target` or `--regex`")
    if raspl and (examples is None or alphabet is not None or pe != "learned"):
        raise LengthgenError("`--raspl` learns from examples, and takes no `--alphabet` or `--pe`")
    require_choice("position scheme for `learn`", pe, SCHEMES)
    require_between("the seed", seed, 0, MAX_SEED)
    if not isinstance(timeout, int | float) or not 0 < timeout <= MAX_TIMEOUT:
        raise LengthgenError(f"the timeout must be above 0 and at most {MAX_TIMEOUT:,} seconds")
    if out is not None:
        _require_writable(Path(out), examples or target)

    given = examples.items() if isinstance(examples, Mapping) else examples
    rng = generator(Stream.SEARCH, seed)
    if given is None:
        result = _from_target(target, regex, alphabet, pe, rng, timeout)
    elif raspl:
        result = _in_raspl(given, timeout)
    else:
        result = _from_examples(given, alphabet, pe, rng, timeout)
    if out is not None and result.program is not None:
        write_atomically(Path(out), result.program)
    return result


def _require_writable(out: Path, source: object) -> None:
    if out.is_dir():
        raise LengthgenError(f"{out} is a directory", "name a file for the program")
    if isinstance(source, str | os.PathLike):
        require_other_than(Path(source), out)
    make_directory(out.parent)


def _from_examples(
    examples: str | os.PathLike[str] | Iterable[object],
    alphabet: Word | None,
    pe: str,
    rng: np.random.Generator,
    timeout: float,
) -> Learned:
    if isinstance(examples, str | os.PathLike) and Path(examples).suffix.lower() in SUFFIXES:
        raise LengthgenError(f"{examples} is a program", "to minimize it, give it as `--target`")
    letters, labelled = labelled_words(examples, alphabet)
    search = Search(Grammar(letters.tokens, pe == "learned"), Examples(letters, labelled))
    budget = Budget(timeout)
    search.run(lambda: _some_of(labelled, rng), rng, budget)
    found = _best_fit(search, labelled, budget)
    if found.program:  # the very text that the user gets, by the interpreter and not the search
        results = run(parse(found.program), map(letters.decode, labelled))
        assert [each.accepted for each in results] == list(labelled.values())
    return found


def _best_fit(search: Search, labelled: Labelled, budget: Budget) -> Learned:
    letters, fits = search.alphabet, f"fits all {len(labelled):,} distinct examples"
    if search.best is not None:
        chosen = search.best if search.minimal else search.likeliest or search.best
        found = _result(program_of(chosen, letters), search, fits)
        return _with_other_fit(found, chosen, search, budget)
    mistakes = Sample(letters, labelled).mistakes(search.nearest)
    if len(mistakes) > MAX_EXCEPTIONS:
        return _result(None, search, fits)
    program = program_of(with_exceptions(search.nearest, mistakes, labelled, letters), letters)
    how = f"{fits}, but {len(mistakes):,} of them only as exceptions that it spells out"
    return _result(program, search, how if mistakes else fits, exceptions=len(mistakes))


def _some_of(labelled: Labelled, rng: np.random.Generator) -> Labelled:
    """As many words as the local search can score quickly."""
    words = sorted(labelled, key=len)
    order = [0, *rng.permutation(len(words))[:_WORDS_TO_START_FROM]]
    letters = np.cumsum([len(words[each]) for each in order])
    kept = order[: max(1, int(np.searchsorted(letters, _LETTERS_TO_START_FROM)))]
    return {words[each]: labelled[words[each]] for each in kept}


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
                    return _with_rival(found, search, (other, word), remark)
    return found


def _from_target(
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
    if hasattr(task, "language") and "recognition" in task.language.formats:
        options |= {"format": "recognition", "read_at": "last"}
        task = resolve(target, **options)
    if not isinstance(task, Recognition) or (language := language_of(task)) is None:
        raise LengthgenError(
            f"`{shorten(task.name)}` is not a language", "a target accepts or rejects each word"
        )
    if len(task.alphabet) > MAX_LETTERS:
        raise LengthgenError(f"a target may have up to {MAX_LETTERS} letters")
    known = language if isinstance(language, Program) else _known_program(target, pe, options)
    if known and pe == "none" and measure(known).needs:
        known = None

    teacher = Target(task.alphabet, language)
    search = Search(Grammar(task.alphabet.tokens, pe == "learned"), teacher)
    budget = Budget(timeout)
    if known and known is not language and teacher.compare(known, budget).verdict != "equivalent":
        known = None  # a verdict's program need not be right on the empty word
    if known and (tree := tree_of(known)).size <= MAX_SIZE and _is_over(known, task):
        search.prune(tree, budget.share(0.25))
    search.run(lambda: _some_of(teacher.short_words | _drawn(task, rng), rng), rng, budget)
    length = ideal_length(search, teacher, budget)

    if known and not _stands_alone(known):
        known = None
    programs = [program_of(search.best, task.alphabet) if search.best else None, known]
    program = min(filter(None, programs), key=lambda each: measure(each).size, default=None)
    if program:  # the text may have been tidied since the proof
        assert teacher.compare(parse(str(program)), Budget(1)).verdict != "different"
    is_open = isinstance(language, Program) and not language.declares_alphabet
    found = _result(
        program,
        search,
        "equals the target" + f" on words over {listing(task.alphabet.tokens)}" * is_open,
        length=length.at_least if length.exact else None,
        length_at_least=length.at_least,
    )
    return _with_rival(found, search, length.rival, " " + describe_length(length, search))


def _known_program(target: TaskLike | None, pe: str, options: dict[str, Any]) -> Program | None:
    verdict = predict(target, pe=pe, **options)
    if verdict.prediction == "fails":
        raise LengthgenError(
            f"`{shorten(verdict.task)}` has no C-RASP program"
            + " without positions" * (pe == "none"),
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


def _result(program: Program | None, search: Search, does: str, **fields: Any) -> Learned:
    size, at_least = measure(program).size if program else None, search.ladder.size
    assert size is None or size >= at_least
    minimal = size == at_least
    if size is None:
        summary = (
            f"No program that {does} was found in time. It would have size {at_least} at least."
        )
    elif minimal:
        summary = f"This program of size {size} {does}, and no smaller one does."
    else:
        proved = f"Only sizes below {at_least} were" if at_least > 1 else "No smaller size was"
        summary = f"This program of size {size} {does}. {proved} ruled out."
    return Learned(
        program=str(program) if program else None,
        minimal=minimal,
        size=size,
        size_at_least=at_least,
        summary=summary,
        **fields,
    )


def _with_rival(
    found: Learned, search: Search, rival: tuple[Tree, Letters] | None, remark: str
) -> Learned:
    changes: dict[str, Any] = {"summary": found.summary + remark}
    if rival:
        changes["rival"] = str(program_of(rival[0], search.alphabet))
        changes["witness"] = search.alphabet.decode(rival[1])
    return found.model_copy(update=changes)


def _in_raspl(examples: str | os.PathLike[str] | Iterable[object], timeout: float) -> Learned:
    following = next_tokens(examples)
    source, lines = shortest_program(following, Budget(timeout))
    fits = f"fits all {len(following):,} distinct examples"
    length = f"{lines} line{'s' * (lines > 1)}"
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
