"""A RASP-L program as a predictor."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from lengthgen import raspl
from lengthgen.core.errors import LengthgenError, located, require_between
from lengthgen.core.typography import EPSILONS
from lengthgen.core.vocabulary import BOS, EOS, SEP, Ints, Word
from lengthgen.core.wording import shorten
from lengthgen.evaluation.batching import batches, require_traceable
from lengthgen.evaluation.predictor import Words
from lengthgen.evaluation.program import ProgramPredictor
from lengthgen.raspl.engine import evaluate, outputs
from lengthgen.raspl.graph import VALUE_LIMIT, Graph
from lengthgen.raspl.stepper import continuation
from lengthgen.raspl.tracing import statements
from lengthgen.results.records import WordResult
from lengthgen.task.base import Task

MAX_GENERATED = 1_000_000
_MARKERS = {BOS: raspl.BOS, EOS: raspl.EOS, SEP: raspl.SEP}


class RasplPredictor(ProgramPredictor):
    kind = "rasp-l"

    def __init__(self, graph: Graph, task: Task | None) -> None:
        super().__init__(task)
        self._graph = graph

    def encode(self, tokens: Sequence[str]) -> Ints:
        return numbers_of(tokens)

    def outputs(self, words: Ints) -> Ints:
        return np.pad(outputs(self._graph, words), ((0, 0), (1, 0)))[..., None]

    def continuation(self, prompt: Ints, most: int, stop: str | None) -> Sequence[str]:
        written = []
        for token in islice(continuation(self._graph, prompt.tolist()), most):
            written.append(str(token))
            if written[-1] == stop:
                break
        return written

    def run(
        self, words: Words, *, trace: bool, generate: int | None, stop: int | str | None
    ) -> list[WordResult]:
        graph, encoded = self._graph, []
        for place, word in words:
            with located(place):
                encoded.append(numbers_of(word))
                if generate is not None and not len(encoded[-1]):
                    raise LengthgenError("generating takes a prompt of at least one token")
        shown = statements(graph) if trace else {}
        require_traceable(len(shown), encoded)
        last = None if stop is None else str(number_of(stop))
        if generate is not None:
            require_between("the number of tokens to generate", generate, 1, MAX_GENERATED)

        results = {}
        # Only equal lengths share a batch: a user's function might choke on padding.
        for indices, batch in batches(encoded, len(graph.nodes), int):
            values = evaluate(graph, batch, {graph.output, *shown.values()})
            for row, index in enumerate(indices):
                table = {name: tuple(values[node][row].tolist()) for name, node in shown.items()}
                written = self.continuation(batch[row], generate, last) if generate else None
                results[index] = WordResult.model_construct(
                    word=tuple(map(str, batch[row].tolist())),
                    output=tuple(values[graph.output][row].tolist()),
                    generated=None if written is None else tuple(map(int, written)),
                    trace=table if trace else None,
                )
        return [results[index] for index in range(len(words))]


def numbers_of(word: Word) -> Ints:
    if isinstance(word, str):
        word = [] if word.strip() in EPSILONS else word.replace("\N{MINUS SIGN}", "-").split()
    if not np.iterable(word):
        raise LengthgenError(f"a word is a sequence, not {word!r}", "pass a list of words")
    return np.array([number_of(token) for token in word], np.int64)


def number_of(token: object) -> int:
    if isinstance(token, str) and re.fullmatch(r"[-+]?[0-9]{1,10}", token):
        token = int(token)
    elif isinstance(token, str):
        token = _MARKERS.get(token, token)
    if not isinstance(token, int | np.integer) or abs(int(token)) >= VALUE_LIMIT:
        raise LengthgenError(
            f"`{shorten(str(token))}` is not a whole number below 2^31",
            "a RASP-L program reads numbers separated by spaces, and `<bos>`, `<sep>` and `<eos>`",
        )
    return int(token)
