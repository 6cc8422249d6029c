"""A file or a folder of examples as a task."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lengthgen.automata.dfa_file import MAX_DFA_BYTES
from lengthgen.core.data_options import DataOptions
from lengthgen.core.files import read_source
from lengthgen.core.options import TaskOptions
from lengthgen.results.data_spec import DataSpec
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.sources.base import TaskSource, chosen_format, written_answer
from lengthgen.task.sources.examples import files, store, tagging
from lengthgen.task.sources.examples.dataset import Dataset
from lengthgen.task.sources.examples.readers.json_files import looks_like_examples
from lengthgen.task.sources.examples.task import ExampleTask


class ExamplesSource(TaskSource):
    kind = "examples"
    suffixes = (*files.SUFFIXES, store.SUFFIX)
    options = ("alphabet", *DataOptions.__annotations__)

    def recognizes(self, given: object, options: TaskOptions) -> bool:
        if not isinstance(given, str) or not given:
            return False
        path = Path(given)
        with suppress(OSError, ValueError):
            if path.is_dir() or (options.get("reader") and path.is_file()):
                return True
            if path.suffix.lower() == ".json" and path.stat().st_size <= MAX_DFA_BYTES:
                return looks_like_examples(read_source(path, max_bytes=MAX_DFA_BYTES).text)
        return files.suffix_of(path) in self.suffixes

    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        return TaskSpec(kind=self.kind, name=str(given), data=DataSpec.from_options(options))

    def takes(self, option: str, value: object, task: Callable[[], Task]) -> bool:
        # Without a format, answers that could be labels make no task to ask.
        if option == "format" and value in ("plain", tagging.TAGGING):
            with suppress(tagging.FormatNeededError):
                return super().takes(option, value, task)
            return True
        return super().takes(option, value, task)

    def build(self, spec: TaskSpec, given: object = None, near: Path | None = None) -> Task:
        data = store.dataset_for(spec, near)
        formats, usual = _formats(data)
        if not (spec.format or usual):
            raise tagging.format_needed(spec.name)
        format = chosen_format(spec, formats)
        if format == "plain":
            spec = written_answer(spec, ["plain"])
        else:  # as for a C-RASP program, since a verdict rests on one
            place = "end" if format == tagging.TAGGING and tagging.extra_labels(data) else "last"
            spec = spec.model_copy(update={"format": format, "read_at": spec.read_at or place})
        if format == tagging.TAGGING:
            tagging.require_causal(spec.name, data)
        task = ExampleTask(spec, data, spec.name if format == usual else f"{spec.name}:{format}")
        task.formats = formats
        return task


def _formats(data: Dataset) -> tuple[tuple[str, ...], str | None]:
    """And the default, which comes first, unless the user has to choose."""
    if data.kind != "sequences":
        label = "recognition" if data.kind == "language" else "label"
        return (label, "plain"), label
    if tagging.extra_labels(data) is None:
        return ("plain",), "plain"
    usual = tagging.usual_format(data)
    return (("plain", tagging.TAGGING) if usual == "plain" else (tagging.TAGGING, "plain")), usual
