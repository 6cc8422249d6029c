"""Runs a search, confirms what it found, and says no more than it showed."""

from collections.abc import Sequence

from lengthgen.core.seeds import Stream, generator
from lengthgen.evaluation.subjects import Subject
from lengthgen.falsification.examiner import Budget, Examiner
from lengthgen.falsification.search import Error, Search
from lengthgen.results.records import Counterexample, Falsification
from lengthgen.task.base import Task
from lengthgen.task.distribution import describe_lengths
from lengthgen.task.domain import Case
from lengthgen.task.sources.examples.task import ExampleTask
from lengthgen.task.sources.python import PythonTask

_ONLY_DRAWN = (
    "Only examples that the task draws were tried, since nothing says which other prompts are "
    "valid."
)
_ONLY_THE_FILE = "The only inputs are the examples in the file, since no other answers are known."
_USERS_ANSWER = (
    "A prompt counts as valid if it has the tokens and a size that `sample` draws, and `answer` "
    "returns an answer for it."
)


def search_for_error(
    subject: Subject, longest: int, budget: Budget, seed: int, suspects: Sequence[Case] = ()
) -> Falsification:
    examiner, task = Examiner(subject, budget), subject.task
    search = Search(examiner, longest, generator(Stream.FALSIFY, seed))
    search.run(suspects)
    confirmed = (_confirmed(subject, error) for error in reversed(search.errors))
    found = next(filter(None, confirmed), None)
    shortest = bool(search.is_complete and found and found.length == search.errors[-1].case.length)
    right_up_to = longest if search.is_complete and not search.errors else search.right_up_to
    summary = _summary(found, shortest, right_up_to, longest, examiner)
    caveat = _caveat(task, has_domain=search.domain is not None)
    return Falsification(
        task=task.name,
        max_length=longest,
        counterexample=found,
        shortest=shortest,
        right_up_to=right_up_to,
        queries=examiner.queries.total(),
        searched=dict(+examiner.queries),
        first_error_after=examiner.first_error_after if found else None,
        seconds=round(examiner.seconds, 2),
        summary=f"{summary} {caveat}" if caveat else summary,
        caveat=caveat,
    )


def _caveat(task: Task, *, has_domain: bool) -> str | None:
    if isinstance(task, ExampleTask):
        return _ONLY_THE_FILE
    if not has_domain:
        return _ONLY_DRAWN
    return _USERS_ANSWER if isinstance(task, PythonTask) else None


def _confirmed(subject: Subject, error: Error) -> Counterexample | None:
    if (said := subject.mistake(error.case)) is None:
        return None
    decode = subject.task.vocabulary.decode
    return Counterexample(
        prompt=decode(error.case.prompt),
        answer=decode(error.case.answer),
        length=error.case.length,
        predicted=said.tokens,
        cut_off=said.cut_off,
        final_answer_right=said.final_answer_right,
        found_by=error.method,
        found_at=error.found_at,
    )


def _summary(
    found: Counterexample | None, shortest: bool, right_up_to: int, longest: int, examiner: Examiner
) -> str:
    # The empty word is never tried, as it is never trained or tested on.
    proved = f"is right on every input of {describe_lengths(range(1, right_up_to + 1))}"
    if found is None:
        if right_up_to == longest:
            return f"There is no error: the model {proved}."
        if not (queries := examiner.queries.total()):
            return "The time ran out before any input was tried."
        text = f"No error was found in {queries:,} queries up to length {examiner.longest_asked}."
        return f"{text} The model {proved}, and may be wrong beyond." if right_up_to else text
    text = f"The model is wrong on an input of length {found.length}"
    if shortest:
        return f"{text}. That is a shortest error: every shorter input was tried."
    if right_up_to:
        return f"{text}. It {proved}, and may be wrong in between."
    return f"{text}. A shorter error may exist."
