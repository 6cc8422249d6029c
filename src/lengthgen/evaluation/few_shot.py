"""Putting a task to a language model, after some solved examples.

Its answer is the line that greedy generation writes, split at spaces. One pass over the right
answer finds the first token at which generation would depart from it. Generating goes on from there
only if the text can still come out right in other tokens, or a scratchpad's final answer can.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from lengthgen.core.errors import LengthgenError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.wording import listing
from lengthgen.evaluation.foreign import Exam, Question, Reply
from lengthgen.evaluation.huggingface import CausalModel, require_context
from lengthgen.interop.pretrained import Pretrained
from lengthgen.interop.spelling import Spelling
from lengthgen.results.records import Example
from lengthgen.task.distribution import describe_lengths

MAX_SHOTS = 1_000
_INPUT, _OUTPUT = "\nInput:", "\nOutput:"
_POOL, _POOL_PER_SHOT = 500, 8
_SPARE_TOKENS = 16
_HALF_A_CHARACTER = "\ufffd"


class _Line(NamedTuple):
    symbols: tuple[str, ...]
    ended: bool


class FewShot:
    writes_in_full = True
    _model: CausalModel

    def __init__(self, model: Pretrained, exam: Exam, shots: int) -> None:
        self._pretrained, self._task, self._shots = model, exam.task, shots
        self._among = range(1, exam.train_length + 1)
        self._spelling = Spelling(model)
        self._start = self._spelling.start()
        self._pool = list(exam.solved(_POOL + _POOL_PER_SHOT * shots)) if shots else []
        self._symbols: set[str] = set()
        self._tokenizer_agrees = True

    def shots_for(self, question: Question) -> list[Example]:
        """New ones for each question. No two have the same input, and none has the question's."""
        found: dict[tuple[str, ...], Example] = {}
        for place in generator(Stream.TRAINING, *question.keys).permutation(len(self._pool)):
            if (shot := self._pool[place]).prompt != question.example.prompt:
                found.setdefault(shot.prompt, shot)
            if len(found) == self._shots:
                break
        if len(found) < self._shots:
            raise LengthgenError(
                f"{len(self._pool):,} draws at {describe_lengths(self._among)} gave only "
                f"{len(found)} inputs other than the one tested, too few for {self._shots} shots",
                "lower `--shots`, or raise `--train-length`",
            )
        return list(found.values())

    def prepare(self, questions: Iterable[Question]) -> None:
        for question in questions:
            pieces = self._pieces(question) + _spaced(question.example.answer)
            tokens = self._spelling.tokens(pieces)
            remedy = "test shorter lengths" + ", or lower `--shots` or `--train-length`" * bool(
                self._shots
            )
            require_context(self._pretrained, len(self._start + tokens), question.length, remedy)
            self._symbols.update(each[1:] for each in pieces if each.startswith(" "))
            self._tokenizer_agrees &= tokens == self._spelling.whole("".join(pieces))
        self._model = CausalModel(self._pretrained)
        self._model.require_causal(*list(dict.fromkeys(tokens))[:2])

    def reply(self, question: Question) -> Reply:
        answer = question.example.answer
        given = self._start + self._spelling.tokens(self._pieces(question))
        spelt = [self._spelling.piece(each) for each in _spaced(answer)]
        right = [token for tokens in spelt for token in tokens]
        chosen = self._model.choices(given + right, len(right) + 1)
        agreed = next((n for n, token in enumerate(right) if chosen[n] != token), len(right))
        written = chosen[: agreed + 1]

        def is_settled(more: list[int]) -> bool:
            line = self._line(written + more)
            so_far = " ".join(line.symbols).rstrip(_HALF_A_CHARACTER)
            is_wrong = not " ".join(answer).startswith(so_far)
            return line.ended or (is_wrong and not self._task.scores_final_answer)

        more = []
        if not is_settled([]):
            # Room for the right answer byte by byte, and for a scratchpad that runs on.
            most = max(len(" ".join(answer).encode()), 2 * len(right)) + _SPARE_TOKENS
            more = self._model.continuation(given + written, most - len(written), is_settled)
        line = self._line(written + more)
        if line == (answer, True):
            return Reply(answer, [True] * (len(answer) + 1))
        bounds = pairwise(accumulate(map(len, spelt), initial=0))
        marks = [chosen[start:stop] == right[start:stop] for start, stop in bounds]
        return Reply(line.symbols, [*marks, self._line(chosen[-1:]) == ((), True)], line.ended)

    def prompt(self, question: Question) -> str:
        return "".join(self._pieces(question))

    def notes(self) -> list[str]:
        asked = "The model saw no solved example."
        if self._shots:
            asked = (
                f"Each input came after {self._shots} solved example{'s' * (self._shots > 1)} of "
                f"{describe_lengths(self._among)}, drawn anew each time and never the same as it."
            )
        split = sorted(each for each in self._symbols if len(self._spelling.piece(f" {each}")) > 1)
        sizes = f"These take several tokens: `{listing(split)}`." if split else "Each is one token."
        own = "the same tokens" if self._tokenizer_agrees else "other tokens in places"
        context = self._pretrained.context
        return [
            f"{asked} The answer is the line that greedy generation writes, split at spaces. Token "
            "accuracy counts symbols, each given the right ones before.",
            "Every symbol was tokenized alone, and every prompt was checked to read back as it was "
            f"written. {sizes} Given each whole text, the tokenizer chooses {own}.",
            "The model states no limit to its context, so none was checked."
            if context is None
            else f"Every prompt, with its right answer, fits the context of {context:,} tokens.",
        ]

    def _pieces(self, question: Question) -> list[str]:
        pieces = []
        for shot in self.shots_for(question):
            pieces += [_INPUT, *_spaced(shot.prompt), _OUTPUT, *_spaced(shot.answer)]
        pieces += [_INPUT, *_spaced(question.example.prompt), _OUTPUT]
        return [_INPUT.lstrip(), *pieces[1:]]

    def _line(self, tokens: Sequence[int]) -> _Line:
        size = next((n for n, each in enumerate(tokens) if each in self._model.ends), len(tokens))
        text, newline, _ = self._spelling.text(tokens[:size]).partition("\n")
        return _Line(tuple(text.split()), bool(newline) or size < len(tokens))


def _spaced(symbols: Iterable[str]) -> list[str]:
    return [f" {each}" for each in symbols]
