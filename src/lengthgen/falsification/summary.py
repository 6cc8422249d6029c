"""Runs a search, confirms what it found, and says no more than it showed."""

from collections.abc import Sequence

from lengthgen.core.seeds import Stream, generator
from lengthgen.evaluation.predictor import Predictor, without_end
from lengthgen.evaluation.score import ends_right
from lengthgen.falsification.examiner import Budget, Examiner
from lengthgen.falsification.search import Error, Search
from lengthgen.results.records import Counterexample, Falsification
from lengthgen.task.distribution import describe_lengths
from lengthgen.task.domain import Case
from lengthgen.task.layout import UNSCORED

_ONLY_DRAWN = (
    "Only examples that the task draws were tried, since nothing says which other prompts are "
    "valid."
)
_ONLY_THE_FILE = "The only inputs are the examples in the file, since no other answers are known."


def search_for_error(
    predictor: Predictor, longest: int, budget: Budget, seed: int, suspects: Sequence[Case] = ()
) -> Falsification:
    examiner, task = Examiner(predictor, budget), predictor.task
    search = Search(examiner, longest, generator(Stream.FALSIFY, seed))
    search.run(suspects)
    confirmed = (_confirmed(examiner, error) for error in reversed(search.errors))
    found = next(filter(None, confirmed), None)
    shortest = bool(search.is_complete and found and found.length == search.errors[-1].case.length)
    right_up_to = longest if search.is_complete and not search.errors else search.right_up_to

    summary = [_summary(found, shortest, right_up_to, longest, examiner)]
    if examiner.queries["counts"]:
        summary.append(
            "The model has one layer and no positions, so one input stood for all with the same "
            "counts of letters. That is a numerical certificate, in float64."
        )
    if search.errors and not found:
        summary.append("Some answers were wrong at first, and right when asked again alone.")
    if search.obstacle and not found:
        summary.append(f"The task has no longer inputs to give: {search.obstacle}.")
    if predictor.trained_on:
        summary.append(f"The model was trained on another task, `{predictor.trained_on}`.")
    caveat = _ONLY_THE_FILE if task.total_examples else None if search.domain else _ONLY_DRAWN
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
        summary=" ".join(filter(None, [*summary, caveat])),
        caveat=caveat,
        trained_on=predictor.trained_on,
    )


def _confirmed(examiner: Examiner, error: Error) -> Counterexample | None:
    if (said := examiner.mistake(error.case)) is None:
        return None
    task, (_, (answer,)) = examiner.predictor.task, error.case.as_examples()
    predicted, cut_off = without_end(task, said)
    return Counterexample(
        prompt=task.vocabulary.decode(error.case.prompt),
        answer=task.vocabulary.decode(answer[answer != UNSCORED]),
        length=error.case.length,
        predicted=predicted,
        cut_off=cut_off,
        final_answer_right=(
            ends_right(task, said, answer) if task.scores_final_answer and not cut_off else None
        ),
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
