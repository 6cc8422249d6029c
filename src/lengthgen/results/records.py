"""What the commands return. Each record is also the JSON object that `--json` prints."""

from collections.abc import Sequence
from statistics import median
from typing import Any, Literal, TypeAlias

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from lengthgen.core.options import HARD, ProgramKind, ReadAt
from lengthgen.results.comparison import Comparison
from lengthgen.results.intervals import median_interval
from lengthgen.results.record import Record
from lengthgen.results.settings import RunSettings

Prediction: TypeAlias = Literal["generalizes", "fails", "unknown"]
Basis: TypeAlias = Literal["program", "raspl", "theorem", "outside-crasp", "expressivity", "none"]
Outcome: TypeAlias = Literal["generalizes", "fails", "inconclusive", "did not fit"]
SearchMethod: TypeAlias = Literal[
    "exhaustive", "random", "structured", "guided", "shrinking", "counts"
]
Value: TypeAlias = bool | int | tuple[str, ...]
Setting: TypeAlias = bool | int | float | str | None

FITS_AT_LEAST = 0.98
"""Exact match on the training lengths, below which a model did not fit."""
HOLDS_AT_LEAST = 0.95
"""Exact match on longer inputs, from which a model generalizes to them."""
FURTHEST = 10
"""Times the training length: how far a model's reach is probed."""
SCRATCHPAD_SCORES = {"step_accuracy": "steps right", "final_answer": "final answers right"}
"""The measures that only some tasks have, and what tables call them."""


class Verdict(Record):
    """What theory predicts for one task and one class of models, and on what evidence."""

    task: str
    pe: str
    format: str
    read_at: ReadAt | None
    description: str
    """The task as it was understood."""
    prediction: Prediction
    basis: Basis
    reason: str
    program: str | None = None
    witness: str | None = None
    assumptions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    arch: str = "transformer"
    track_record: str | None = None
    """How often verdicts of this kind came true on random tasks."""


class TaskInfo(Record):
    """One entry of the catalogue. The first format is the default."""

    name: str
    formats: tuple[str, ...]
    inputs: tuple[str, ...]
    description: str
    size: str | None = None
    """What `NAME@N` sets, if the task takes a size."""
    suites: tuple[str, ...] = ()


class Example(Record):
    """An input and its right answer, without the markers that a model sees around them."""

    prompt: tuple[str, ...]
    answer: tuple[str, ...]


class WordResult(Record):
    """What a program or a model says about one word. Fields that do not apply are None."""

    word: tuple[str, ...]
    accepted: bool | None = None
    output: tuple[Value | str, ...] | None = None
    generated: tuple[int | str, ...] | None = None
    trace: dict[str, tuple[bool | int, ...]] | None = None
    cut_off: bool | None = None
    """True if the model ran out of positions, or of its budget of tokens, before it had ended."""


class Problem(Record):
    severity: Literal["error", "warning"]
    message: str
    remedy: str | None
    file: str | None
    line: int | None
    column: int | None
    text: str
    """All of the above as it is shown in a terminal."""


class ProgramCheck(Record):
    """A program's problems and, if none is an error, its measures."""

    ok: bool
    problems: tuple[Problem, ...]
    kind: ProgramKind | None = None
    rules: int | None = None
    size: int | None = None
    depth: int | None = None
    needs: tuple[str, ...] | None = None
    period: int | None = None
    look_back: int | None = None


class _WithScratchpadScores(Record):
    """A task without a scratchpad has no scores for one, not even empty ones in JSON or CSV."""

    @model_serializer(mode="wrap")
    def _without_absent_scores(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in serialize(self).items() if value is not None}


class Score(_WithScratchpadScores):
    """One row of `results.csv`: a model's accuracy on one bin of lengths."""

    task: str
    pe: str
    seed: int
    length_min: int
    length_max: int
    examples: int
    exact_match: float
    token_accuracy: float
    prediction: Prediction
    step_accuracy: float | None = None
    final_answer: float | None = None
    settings: dict[str, Setting] | None = None
    """In a sweep, those that differ between the runs of a task and scheme."""
    arch: str = "transformer"
    """`unknown` for somebody else's model."""
    token_accuracy_counts_eos: bool = True
    """As in the bin that this row is from."""
    trained_on: str | None = None
    """The model's own task, if it was scored on another."""
    hard_exact_match: float | None = None
    """On hard inputs of these lengths, if the model was trained on such."""

    @classmethod
    def of(cls, measured: "Bin", **labels: Any) -> "Score":
        """`labels` say whose score it is."""
        shared = cls.model_fields.keys() & {*Bin.model_fields, "examples", "exact_match"}
        return cls(**{name: getattr(measured, name) for name in shared} | labels)

    @classmethod
    def of_run(cls, measured: "Bin", run: RunSettings, **labels: Any) -> "Score":
        own = {"pe": run.pe, "seed": run.seed, "arch": run.arch}
        counts_eos = _counts_eos(measured, run)
        return cls.of(measured, token_accuracy_counts_eos=counts_eos, **own, **labels)


class Mistake(Example):
    length: int
    predicted: tuple[str, ...]
    """The model's choice at each step, under teacher forcing where the model allows that."""


class LengthCount(Record):
    length: int
    examples: int
    correct: int


def share_correct(counts: Sequence[LengthCount]) -> float:
    return sum(each.correct for each in counts) / sum(each.examples for each in counts)


class Bin(_WithScratchpadScores):
    """Everything measured on one range of lengths."""

    length_min: int
    length_max: int
    by_length: tuple[LengthCount, ...]
    token_accuracy: float
    overlap: float
    """The share of these test examples that also occurred in training."""
    commonest_answer: float
    """The exact match of always giving the answer that is commonest in this bin."""
    mistakes: tuple[Mistake, ...]
    step_accuracy: float | None = None
    """For a Turing Program, the share of lines that are right under teacher forcing."""
    final_answer: float | None = None
    """For a scratchpad, the share of final answers that are right under greedy decoding."""
    token_accuracy_counts_eos: bool = True
    """Whether the `<eos>` after a written answer counted as one of its tokens. It did in results
    that were stored without this field, and does in no others."""

    @property
    def examples(self) -> int:
        return sum(each.examples for each in self.by_length)

    @property
    def exact_match(self) -> float:
        return share_correct(self.by_length)


def _counts_eos(measured: Bin, run: RunSettings) -> bool:
    return measured.token_accuracy_counts_eos and run.task.read_at is None  # labels have no `<eos>`


class StressTest(Record):
    """A model's accuracy on inputs of another kind than it was trained on."""

    inputs: str
    description: str
    bins: tuple[Bin, ...]
    baseline: str | None = None
    baseline_exact_match: float | None = None
    """That of another learner, at the training length."""


class Probe(Record):
    """A small test beyond the test length."""

    length_min: int
    length_max: int
    examples: int
    correct: int


class Reach(Record):
    """The end of the last bin or probe up to which a model holds on all."""

    length: int
    probes: tuple[Probe, ...] = ()
    limit: str | None = None
    """If nothing failed, why nothing longer was tried. The length is then a lower bound."""

    def __str__(self) -> str:
        return f"at least {self.length}" if self.limit else str(self.length)


class RunResult(Record):
    """A finished training run. Its first bin holds the training lengths."""

    settings: RunSettings
    bins: tuple[Bin, ...]
    steps_taken: int
    parameters: int
    seconds: float
    device: str
    versions: dict[str, str]
    stress_tests: tuple[StressTest, ...] = ()
    ranks: int = 1
    """The processes that trained it together."""
    backend: str = "autograd"
    validation: tuple[LengthCount, ...] = ()
    """On fresh draws of what it was trained on. Every choice among models goes by these."""
    reach: Reach | None = None

    @property
    def hard_bins(self) -> tuple[Bin, ...]:
        """The test on hard inputs, if the model was trained on those. Otherwise an error on them
        would show a shift of the distribution, and not of the length."""
        if self.settings.training.inputs != HARD:
            return ()
        tests = (test.bins for test in self.stress_tests if test.inputs == HARD)
        return next((bins for bins in tests if len(bins) == len(self.bins)), ())

    @property
    def harder_bins(self) -> tuple[Bin, ...]:
        """For each range of lengths, the test with the lower score. Outcomes go by these."""
        pairs = zip(self.bins, self.hard_bins or self.bins, strict=True)
        return tuple(min(pair, key=lambda each: each.exact_match) for pair in pairs)

    @property
    def fitted(self) -> bool:
        return self.harder_bins[0].exact_match >= FITS_AT_LEAST

    @property
    def token_accuracy_counts_eos(self) -> bool:
        return _counts_eos(self.bins[0], self.settings)


def medians_by_bin(runs: Sequence[RunResult], measure: str) -> tuple[float, ...]:
    """Empty if the runs lack the measure, or define it in different ways."""
    if measure == "token_accuracy" and len({run.token_accuracy_counts_eos for run in runs}) > 1:
        return ()
    by_seed = ([getattr(each, measure) for each in run.bins] for run in runs)
    return tuple(median(shares) for shares in zip(*by_seed, strict=True) if None not in shares)


def median_shares(by_seed: Sequence[Sequence[Bin]]) -> tuple[float, ...]:
    return tuple(median(each.exact_match for each in bins) for bins in zip(*by_seed, strict=False))


class TrainedModel(Record):
    """Where `train` left its model, and how the model scored."""

    directory: str
    scores: tuple[Score, ...]
    run: RunResult


class Counterexample(Example):
    """A valid input on which a model, run on it alone, gave a wrong answer."""

    length: int
    predicted: tuple[str, ...]
    """The model's labels, or what it writes under greedy decoding."""
    cut_off: bool
    """Whether that was stopped before it ended."""
    final_answer_right: bool | None
    """For a scratchpad that was written to its end, whether the final answer is right."""
    found_by: SearchMethod
    found_at: int
    """Its length before it was shrunk."""


class Falsification(Record):
    """The shortest error that a search found, if any, and what it tried."""

    task: str
    max_length: int
    counterexample: Counterexample | None
    shortest: bool
    """Whether every shorter input was tried."""
    right_up_to: int
    """Every input up to this length was tried, and the model was right on all."""
    queries: int
    searched: dict[SearchMethod, int]
    """The queries that each method made."""
    first_error_after: int | None
    """The queries up to the end of the batch that held the first error."""
    seconds: float
    summary: str
    caveat: str | None
    """What counts as an input, where the task does not settle that. The summary ends with it."""
    trained_on: str | None = None
    """The model's own task, if it was searched on another."""


class Rung(Record):
    """Settings that a study tried, and left because they did not fit."""

    settings: RunSettings
    parameters: int
    validation: float
    """The median exact match on the training lengths."""

    @classmethod
    def of(cls, runs: Sequence[RunResult]) -> "Rung":
        # A run that was stored without a validation set stands by its first bin.
        shares = (share_correct(run.validation or run.bins[0].by_length) for run in runs)
        first = runs[0]
        return cls(
            settings=first.settings.without_seed,
            parameters=first.parameters,
            validation=median(shares),
        )


class Finding(Record):
    """Prediction and measurement for one task and one method."""

    verdict: Verdict
    outcome: Outcome
    agrees: bool | None
    """None where the prediction is unknown, or the experiment does not settle the question."""
    exact_match: tuple[float, ...]
    """For each bin, the median over all seeds, on the task's plain inputs."""
    summary: str
    command: str
    runs: tuple[RunResult, ...]
    ideal_length: int | None = None
    """The least training length at which the ideal learner is right, if that was found."""
    ideal_program: str | None = None
    """A smallest right program, if one was found."""
    ideal_summary: str | None = None
    """What is known of that length. None where the question does not arise."""
    settings: dict[str, Setting] = Field(default_factory=dict)
    """In a sweep, those that differ between the findings of a task and scheme."""
    searches: dict[int, Falsification] = Field(default_factory=dict)
    """By seed, the search for a short error that a study made."""
    hard_exact_match: tuple[float, ...] = ()
    """As `exact_match`, on hard inputs."""
    reach: Reach | None = None
    """That of the median seed."""
    rungs: tuple[Rung, ...] = ()
    """What was tried before these runs, in order."""

    @property
    def shortest_errors(self) -> list[tuple[int, Counterexample]]:
        """Each seed for which a search found an error, with that error, the shortest first."""
        found = ((seed, search.counterexample) for seed, search in self.searches.items())
        return sorted(((seed, each) for seed, each in found if each), key=lambda x: x[1].length)

    @property
    def harder_exact_match(self) -> tuple[float, ...]:
        """For each bin, the median over all seeds on the harder test, which the outcome goes by."""
        return median_shares([run.harder_bins for run in self.runs])

    @property
    def intervals(self) -> tuple[tuple[float, float], ...]:
        """For each bin, where that median of all possible seeds is likely to lie."""
        by_bin = zip(*(run.harder_bins for run in self.runs), strict=True)
        return tuple(median_interval([each.exact_match for each in bins]) for bins in by_bin)

    def medians(self, measure: str) -> tuple[float, ...]:
        """For each bin, the median over all seeds of one of its measures, if the task has that."""
        return medians_by_bin(self.runs, measure)


class Study(Record):
    """A study's answer, its findings, and where its files are."""

    answer: str
    findings: tuple[Finding, ...]
    scores: tuple[Score, ...]
    command: str
    report: str
    unfinished: dict[str, str] = Field(default_factory=dict)
    """The runs that the findings leave out, each with the reason."""
    comparison: Comparison | None = None
    """If it has more than one method."""
