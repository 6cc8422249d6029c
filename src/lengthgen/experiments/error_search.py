"""The short search that a study makes on its models. It is kept in each run's directory."""

import os
from contextlib import suppress
from pathlib import Path

from lengthgen.core.errors import LengthgenError, warn
from lengthgen.results.record import Record
from lengthgen.results.records import Falsification, RunResult
from lengthgen.results.storage import StoredFormat
from lengthgen.task.base import Task
from lengthgen.task.domain import Case
from lengthgen.task.layout import Continuation, Labels

_SEEDS_SEARCHED = 5
_QUERIES = 4_000
_WORK = 6e9
"""A large model or a long answer gets fewer queries, so that no search takes much over a second."""


class _Stored(Record):
    result: str
    """The fingerprint of the run's result, which a model that was trained again does not share."""
    search: Falsification


STORED = StoredFormat("falsify.json", _Stored, version=1, sealed_from=1)


def stored_search(directory: Path, result: RunResult) -> Falsification | None:
    """A file that is damaged, or from another run, counts as none."""
    with suppress(LengthgenError):
        stored = STORED.read(directory)
        if stored.result == result.fingerprint():
            return stored.search
    return None


def search_once(task: Task, directory: Path, result: RunResult) -> None:
    if result.settings.seed >= _SEEDS_SEARCHED or stored_search(directory, result):
        return
    # These load torch, which a finished study does without.
    from lengthgen.evaluation.trained import NeuralPredictor
    from lengthgen.falsification.examiner import Budget
    from lengthgen.falsification.summary import search_for_error
    from lengthgen.model.device import pick_device
    from lengthgen.model.store import load_model

    try:
        _require_replaceable(directory / STORED.file_name)
        model = load_model(directory, pick_device(), planned=True)
        model.use_position_numbers(task.position_numbers)
        predictor, budget = (
            NeuralPredictor(model, task, result.settings),
            Budget(queries=_QUERIES, work=_WORK),
        )
        longest, suspects = result.settings.test_length, _shortest_mistake(task, result)
        with predictor.computing():
            search = search_for_error(predictor, longest, budget, 0, suspects)
    except LengthgenError as error:  # the scores stand, say after the weights were deleted
        warn(f"{directory} was not searched for errors: {error.message}", error.remedy)
    else:
        STORED.write(directory, _Stored(result=result.fingerprint(), search=search))


def _require_replaceable(path: Path) -> None:
    """Only an intact file of our own is: a user may have kept `falsify --json` under this name."""
    if os.path.lexists(path):
        try:
            STORED.read(path.parent)
        except LengthgenError:
            raise LengthgenError(
                f"its {path.name} was edited, or is not a study's", "move that file away"
            ) from None


def _shortest_mistake(task: Task, result: RunResult) -> list[Case]:
    """From the run's test. The search starts there, so that it never shows less than the curve."""
    mistakes = [mistake for each in result.bins for mistake in each.mistakes]
    if not mistakes:
        return []
    shortest = min(mistakes, key=lambda each: each.length)
    prompt = task.vocabulary.encode(shortest.prompt)
    if isinstance(task.layout, Labels) and (domain := task.domain(shortest.length)):
        # A stored mistake does not say which places have no label.
        return list(filter(None, domain.cases(domain.word_of(tuple(prompt.tolist()))[None])))
    # A test scores the `<eos>` after a written answer too.
    answer = shortest.answer[:-1] if isinstance(task.layout, Continuation) else shortest.answer
    return [Case.of(shortest.length, prompt, task.vocabulary.encode(answer))]
