"""Running a trained or compiled model on words."""

from collections.abc import Sequence
from pathlib import Path

from lengthgen.core.errors import LengthgenError, located, require_between
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.vocabulary import Word
from lengthgen.evaluation.compiled import run_compiled
from lengthgen.evaluation.decoding import answer
from lengthgen.evaluation.scratchpads import whole_trace
from lengthgen.evaluation.stored import open_compiled, open_trained
from lengthgen.model.device import repeatable
from lengthgen.results.records import WordResult
from lengthgen.task.formats.language import ACCEPT
from lengthgen.task.resolve import TaskLike


def run_model(
    directory: Path,
    words: Sequence[tuple[str, Word]],
    given: TaskLike | None,
    precision: int | None,
    generate: int | None,
    stop: int | str | None,
) -> list[WordResult]:
    if compiled := open_compiled(directory, precision):
        if given is not None:
            raise LengthgenError("a compiled model runs without a task", "leave out `--task`")
        return run_compiled(compiled, words, generate, stop)
    if generate is not None:
        raise LengthgenError(
            "`--generate` is for programs and compiled models", "a trained model answers in full"
        )
    model, task, settings = open_trained(directory, given, precision)
    most = task.input_size(settings.test_length)
    results = []
    with repeatable(model.device, settings.threads):
        for place, word in words:
            with located(place):
                tokens = tuple(map(str, task.alphabet.split(word)))
                require_between("the length", len(tokens), 0, MAX_MODEL_LENGTH)
                prompt = task.alphabet.encode(tokens)
                said = task.vocabulary.decode(
                    answer(model, task, prompt, most + 2 * len(prompt))
                    if task.newline is None
                    else whole_trace(model, task, prompt, settings)
                )
            if task.spec.format == "recognition":
                results.append(WordResult(word=tokens, accepted=said == (ACCEPT,)))
            else:
                results.append(WordResult(word=tokens, output=said))
    return results
