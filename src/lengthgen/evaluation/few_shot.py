"""Few-shot prompting of a language model.

Its answer is the line that greedy decoding writes, split at spaces. Teacher forcing finds the first
token at which decoding would depart from the right answer. Decoding goes on from there
only if the text can still come out right in other tokens, or a scratchpad's final answer can.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import EOS, Ints
from lengthgen.core.wording import listing
from lengthgen.evaluation.huggingface import CausalModel, require_causal
from lengthgen.evaluation.predictor import (
    SLACK,
    Marks,
    Predictor,
    Questions,
    Tokens,
    writes_answers,
)
from lengthgen.interop.pretrained import Pretrained
from lengthgen.interop.spelling import Spelling
from lengthgen.results.records import Example
from lengthgen.task.base import Task
from lengthgen.task.distribution import describe_lengths

MAX_SHOTS = 1_000
_INPUT, _OUTPUT = "\nInput:", "\nOutput:"
_POOL, _POOL_PER_SHOT = 500, 8
_SPARE_TOKENS, _TOKENS_PER_SYMBOL = 16, 4
_HALF_A_CHARACTER = "\ufffd"


class FewShotPredictor(Predictor):
    rows_at_once = 1
    _model: CausalModel
    """Loaded by `prepare`, since much can be refused before any weights are fetched."""

    def __init__(
        self, model: Pretrained, task: Task, shots: int, train_length: int, seed: int
    ) -> None:
        super().__init__(task)
        require_between("the number of shots", shots, 0, MAX_SHOTS)
        self._pretrained, self._shots, self._seed = model, shots, seed
        self._among = among = range(1, train_length + 1)
        self._spelling = Spelling(model)
        self._start = self._spelling.start()
        self._pool: list[Example] = []
        if shots:
            task.require_lengths(among)
            rng = generator(Stream.TRAINING, seed, among.start, among.stop)
            # Drawn as for training, and so never from a file's test rows.
            for _, drawn in task.draw_mixture(among, _POOL + _POOL_PER_SHOT * shots, rng):
                self._pool += map(task.decode, *drawn)
        self._symbols: set[str] = set()
        self._tokenizer_agrees = True
        self._first_prompt: str | None = None

    def shots_for(self, prompt: Tokens, keys: Sequence[int]) -> list[Example]:
        """No two have the same input, and none has this one."""
        found: dict[Tokens, Example] = {}
        for place in generator(Stream.TRAINING, *keys).permutation(len(self._pool)):
            if (shot := self._pool[place]).prompt != prompt:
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

    def prepare(self, pieces: Iterable[Questions]) -> None:
        for questions in pieces:
            self._look_through(questions)
        self._model, tokens = CausalModel(self._pretrained), self._spelling.whole(_INPUT + _OUTPUT)
        one, other, *_ = dict.fromkeys(tokens)
        require_causal(self.name, self._model.logits, self._model.dtype, one, other)

    def mark(self, questions: Questions) -> Marks:
        said, wrong = [], []
        for prompt, answer in self._prompts(questions):
            self._first_prompt = self._first_prompt or "".join(prompt)
            line, marks = self._reply(prompt, answer, questions.length)
            if not writes_answers(self.task):  # a label is right only if the line ends there
                line, marks = _symbols(line), [*marks[:-2], all(marks[-2:])]
            said.append(line)
            wrong += [not each for each in marks]
        return Marks(questions.spread(wrong), said.__getitem__)

    def answer(self, prompt: Ints) -> Tokens:
        text = self._prompt(self.task.vocabulary.decode(prompt), (self._seed,))
        given = self._start + self._spelling.tokens(text)
        self._require_context(len(given), "this input")
        most = SLACK * _TOKENS_PER_SYMBOL * self.task.input_size(max(1, len(prompt)))
        line = self._continued(given, [], most + _SPARE_TOKENS, lambda so_far: EOS in so_far)
        return line if writes_answers(self.task) else _symbols(line)

    def require_length(self, length: int) -> None:
        """A few examples may miss a bin's longest length, which its label still claims."""
        rng, among = generator(Stream.CHECK, self._seed), range(length, length + 1)
        if self.task.mixture(among):
            self._look_through(Questions(self.task, length, self.task.draw(length, 1, rng, among)))

    def _look_through(self, questions: Questions) -> None:
        for prompt, answer in self._prompts(questions):
            text = prompt + _spaced(answer)
            tokens = self._spelling.tokens(text)
            self._require_context(len(self._start + tokens), f"length {questions.length:,}")
            self._symbols.update(each[1:] for each in text if each.startswith(" "))
            self._tokenizer_agrees &= tokens == self._spelling.whole("".join(text))

    def _reply(self, prompt: list[str], answer: Tokens, length: int) -> tuple[Tokens, list[bool]]:
        """The line that it writes, and whether each symbol and then the end is right."""
        given = self._start + self._spelling.tokens(prompt)
        spelt = [self._spelling.piece(each) for each in _spaced(answer)]
        right = [token for tokens in spelt for token in tokens]
        self._require_context(len(given + right), f"length {length:,}")
        chosen = self._model.choices(given + right, len(right) + 1)
        agreed = next((n for n, token in enumerate(right) if chosen[n] != token), len(right))

        def is_settled(line: Tokens) -> bool:
            is_wrong = not " ".join(answer).startswith(" ".join(line).rstrip(_HALF_A_CHARACTER))
            return EOS in line or (is_wrong and not self.task.scores_final_answer)

        # Room for the right answer byte by byte, and for a scratchpad that runs on.
        most = max(len(" ".join(answer).encode()), SLACK * len(right)) + _SPARE_TOKENS
        line = self._continued(given, chosen[: agreed + 1], most, is_settled)
        if line == (*answer, EOS):
            return line, [True] * len(line)
        bounds = pairwise(accumulate(map(len, spelt), initial=0))
        marks = [chosen[start:stop] == right[start:stop] for start, stop in bounds]
        return line, [*marks, self._line(chosen[-1:]) == (EOS,)]

    def _continued(
        self, given: list[int], begun: list[int], most: int, is_done: Callable[[Tokens], bool]
    ) -> Tokens:
        if is_done(line := self._line(begun)):
            return line
        more = self._model.continuation(
            given + begun, most - len(begun), lambda more: is_done(self._line(begun + more))
        )
        return self._line(begun + more)

    def first_prompt(self) -> str | None:
        return self._first_prompt

    def notes(self) -> list[str]:
        asked = "The model saw no few-shot example."
        if self._shots:
            asked = (
                f"The prompts were {self._shots}-shot. The examples, of "
                f"{describe_lengths(self._among)}, were drawn anew for each input."
            )
        split = sorted(each for each in self._symbols if len(self._spelling.piece(f" {each}")) > 1)
        sizes = f"These take several tokens: `{listing(split)}`." if split else "Each is one token."
        own = "the same tokens" if self._tokenizer_agrees else "other tokens in places"
        context = self._pretrained.context
        return [
            f"{asked} The answer is the line that greedy decoding writes, split at spaces. Token "
            "accuracy counts symbols, under teacher forcing.",
            "Every symbol was tokenized alone, and every prompt was checked to read back as it was "
            f"written. {sizes} Given each whole text, the tokenizer chooses {own}.",
            "The model states no limit to its context, so none was checked."
            if context is None
            else f"Every prompt, with its right answer, fits the context of {context:,} tokens.",
        ]

    def _require_context(self, needed: int, what: str) -> None:
        if (context := self._pretrained.context) is not None and needed > context:
            fewer = ", or lower `--shots` or `--train-length`" if self._shots else ""
            raise LengthgenError(
                f"{what} needs {needed:,} tokens, and the context of `{self.name}` is {context:,}",
                f"test shorter lengths{fewer}",
            )

    def _prompts(self, questions: Questions) -> Iterator[tuple[list[str], Tokens]]:
        """For each row, the text in pieces and the right answer."""
        examples = map(self.task.decode, *questions.examples)
        for number, example in enumerate(examples, start=questions.first):
            keys = (*questions.keys, number) if questions.keys else (self._seed,)
            yield self._prompt(example.prompt, keys), example.answer

    def _prompt(self, prompt: Tokens, keys: Sequence[int]) -> list[str]:
        pieces = []
        for shot in self.shots_for(prompt, keys):
            pieces += [_INPUT, *_spaced(shot.prompt), _OUTPUT, *_spaced(shot.answer)]
        pieces += [_INPUT, *_spaced(prompt), _OUTPUT]
        return [_INPUT.lstrip(), *pieces[1:]]

    def _line(self, tokens: Sequence[int]) -> Tokens:
        """Its symbols, and `<eos>` if the line or the text has ended."""
        size = next((n for n, each in enumerate(tokens) if each in self._model.ends), len(tokens))
        text, newline, _ = self._spelling.text(tokens[:size]).partition("\n")
        symbols = (
            each.replace(EOS, f"'{EOS}'") for each in text.split()
        )  # as text, it ends nothing
        return (*symbols, EOS) if newline or size < len(tokens) else tuple(symbols)


def _symbols(line: Tokens) -> Tokens:
    return tuple(each for each in line if each != EOS)


def _spaced(symbols: Iterable[str]) -> list[str]:
    return [f" {each}" for each in symbols]
