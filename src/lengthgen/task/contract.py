"""What a task in Python must do, as checks that its author can run."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.user_code import error_at
from lengthgen.results.records import Problem
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Examples
from lengthgen.task.sources.made_up import ValidPrompts, require_valid
from lengthgen.task.sources.probing import SamplerFailedError, spaced
from lengthgen.task.sources.python import PythonTask
from lengthgen.task.sources.python_source import task_of
from lengthgen.task.sources.stepped import SteppedTask

Check: TypeAlias = Callable[[Task], None]
"""Raises a `LengthgenError` if the task is at fault."""

_LENGTHS = 24
_EXAMPLES_PER_LENGTH = 24


class _DoubtError(LengthgenError):
    """The task can be trained on, but is perhaps not what its author meant."""


def check_task(task: PythonTask | SteppedTask, others: Sequence[Check] = ()) -> list[Problem]:
    """The problems of the task in each of its formats and on each of its inputs.

    `others` are further checks for each of those, such as that of its programs.
    """
    problems: dict[tuple[str, int | None], Problem] = {}
    for label, error in _faults(task, others):
        key = (error.message, error.span.line if error.span else None)
        labelled = LengthgenError(label + error.message, error.remedy, error.span)
        is_doubt = isinstance(error, _DoubtError)
        problems.setdefault(key, problem_of("warning" if is_doubt else "error", labelled))
    return list(problems.values())


def problem_of(severity: Literal["error", "warning"], error: LengthgenError) -> Problem:
    span = error.span
    return Problem(
        severity=severity,
        message=error.message,
        remedy=error.remedy,
        file=span.source.name if span else None,
        line=span.line if span else None,
        column=span.column if span else None,
        text=str(error),
    )


def _faults(
    task: PythonTask | SteppedTask, others: Sequence[Check]
) -> Iterator[tuple[str, LengthgenError]]:
    for format, inputs in _variants(task):
        label = "" if format == task.formats[0] else f"in the format `{format}`: "
        label += f"on the inputs `{inputs}`: " if inputs else ""
        spec = task.spec.model_copy(update={"format": format, "inputs": inputs})
        try:
            variant = task_of(task.code, spec).identified()
            drawn = _draw(variant)
        except LengthgenError as error:
            yield label, error
            continue
        own = _OF_CUSTOM_TASKS if isinstance(variant, PythonTask) else ()
        checks = [partial(check, variant, drawn) for check in (_reaches_test_length, *own)]
        for check in (*checks, *(partial(each, variant) for each in others)):
            try:
                check()
            except LengthgenError as error:
                yield label, error


def _variants(task: PythonTask | SteppedTask) -> Iterator[tuple[str, str | None]]:
    for format in task.formats:
        yield format, None
        if isinstance(task, PythonTask):
            yield from ((format, name) for name in task.given.in_format(format).inputs)


def _draw(task: Task) -> dict[int, Examples]:
    """Drawing checks the tokens and the answers. Building the task has checked that it repeats."""
    rng, drawn = generator(Stream.CHECK), {}
    longest = task.usual_test_length(task.train_length)
    for length in sorted({*range(1, task.train_length + 1)[:_LENGTHS], *spaced(longest, _LENGTHS)}):
        try:
            drawn[length] = task.draw(length, _EXAMPLES_PER_LENGTH, rng, range(0))
        except SamplerFailedError:
            if length <= task.train_length:
                raise
            break
    return drawn


def _rows(drawn: dict[int, Examples]) -> Iterator[tuple[int, list[int], list[int]]]:
    for length, examples in drawn.items():
        for prompt, answer in zip(*examples, strict=True):
            yield length, prompt[prompt != UNSCORED].tolist(), answer[answer != UNSCORED].tolist()


def _reaches_test_length(task: PythonTask | SteppedTask, drawn: dict[int, Examples]) -> None:
    if max(drawn) < (longest := task.usual_test_length(task.train_length)):
        message = f"sampling fails before the usual test length, {longest}"
        raise _doubt(task.definition.sample, message, f"use `--test-length {max(drawn)}`")


def _grows_with_length(task: PythonTask, drawn: dict[int, Examples]) -> None:
    shortest, longest = (
        sum(part.shape[1] for part in drawn[length]) for length in (min(drawn), max(drawn))
    )
    if longest <= shortest:
        raise _doubt(
            task.sampler,
            f"the examples of length {max(drawn)} are no longer than those of length {min(drawn)}",
            "let the prompt or the answer grow with the length that `sample` is given",
        )


def _answers_vary(task: PythonTask, drawn: dict[int, Examples]) -> None:
    tokens = {token for _, _, answer in _rows(drawn) for token in answer}
    answers = {tuple(answer) for _, _, answer in _rows(drawn)}
    if task.spec.inputs is None and len(tokens if task.definition.labels else answers) == 1:
        raise _doubt(task.answerer, "every prompt that was drawn has the same answer")


def _answers_are_a_function(task: PythonTask, drawn: dict[int, Examples]) -> None:
    """Asked again and in another order, which shows an answer that depends on earlier calls."""
    for _, prompt, answer in reversed(list(_rows(drawn))):
        if task.answer_to(prompt) != answer:
            raise error_at(
                task.answerer,
                f"`{task.shown(prompt)}` got two different answers",
                "compute the answer from the prompt alone",
            )


def _labels_need_no_later_token(task: PythonTask, drawn: dict[int, Examples]) -> None:
    if not task.definition.labels:
        return
    seen: dict[tuple[int, ...], tuple[int, list[int]]] = {}
    for _, prompt, labels in _rows(drawn):
        for end, label in enumerate(labels[:_LENGTHS], start=1):
            first, other = seen.setdefault(tuple(prompt[:end]), (label, prompt))
            if first != label:
                raise error_at(
                    task.answerer,
                    f"`{task.shown(other)}` and `{task.shown(prompt)}` agree up to token {end}, "
                    "but their labels there differ",
                    "a model gives each label before it sees the later tokens; use `answer`",
                )


def _scratchpads_end_in_an_answer(task: PythonTask, drawn: dict[int, Examples]) -> None:
    if (mark := task.definition.answer_after) is not None:
        for _, prompt, answer in _rows(drawn):
            if len(task.final_answer(np.array(answer))) in (0, len(answer)):
                message = (
                    f"the answer to `{task.shown(prompt)}` has no `{mark}` with tokens after it"
                )
                raise error_at(task.answerer, message, "`answer_after` says that it has")


def _drawn_prompts_are_valid(task: PythonTask, drawn: dict[int, Examples]) -> None:
    for length, prompt, _ in _rows(drawn):
        require_valid(task, prompt, length)


def _valid_prompts_have_answers(task: PythonTask, drawn: dict[int, Examples]) -> None:
    if task.definition.valid and task.spec.inputs is None:
        domain, rng = ValidPrompts(task, max(drawn)), generator(Stream.CHECK)
        for length in list(drawn)[:_LENGTHS]:
            for size in filter(None, domain.sizes(length)[:1]):
                domain.cases(domain.structured(size, _EXAMPLES_PER_LENGTH, rng))


def _recipe_names_own_inputs(task: PythonTask, drawn: dict[int, Examples]) -> None:
    if (inputs := task.tuning.fast.get("inputs", "usual")) != "usual":
        task.with_inputs(inputs)


_OF_CUSTOM_TASKS = (
    _recipe_names_own_inputs,
    _grows_with_length,
    _answers_vary,
    _answers_are_a_function,
    _labels_need_no_later_token,
    _scratchpads_end_in_an_answer,
    _drawn_prompts_are_valid,
    _valid_prompts_have_answers,
)


def _doubt(function: object, message: str, remedy: str | None = None) -> _DoubtError:
    return _DoubtError(message, remedy, error_at(function, message).span)
