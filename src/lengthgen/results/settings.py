"""Everything that determines a training run. Equal settings give equal numbers."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from lengthgen.core.model_options import BackendName, OptionValue
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.seeds import MAX_SEED
from lengthgen.core.user_code import Identity
from lengthgen.results.record import Record
from lengthgen.results.task_spec import TaskSpec

DEFAULT_ARCH = "transformer"
NO_POSITIONS = "none"
"""What a run has where it names no architecture, or takes no scheme."""
_MAX_PARAMETERS = 2_000_000_000


class ModelSettings(Record):
    layers: Annotated[int, Field(ge=1, le=256)]
    heads: Annotated[int, Field(ge=1)]
    width: Annotated[int, Field(ge=2)]
    log_scaling: bool
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0
    windowed_heads: Annotated[int, Field(ge=1)] | None = None
    entmax: bool = False
    options: dict[str, OptionValue] = Field(default_factory=dict)
    """The own settings of the architecture and the position scheme."""
    unused: tuple[str, ...] = ()
    """The settings above that do not reach the architecture, and so say nothing about it."""

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @property
    def windows(self) -> int:
        """How many heads are local, under a scheme that also has heads that see everything."""
        return self.windowed_heads or max(1, self.heads // 2)

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"the width {self.width} is not a multiple of the {self.heads} heads")
        if self.windows > self.heads:
            raise ValueError(f"{self.windows} of only {self.heads} heads cannot have a window")
        if 12 * self.layers * self.width**2 > _MAX_PARAMETERS:
            raise ValueError(f"this passes the limit of {_MAX_PARAMETERS:,} parameters")
        return self


class TrainingSettings(Record):
    steps: Annotated[int, Field(ge=1, le=100_000_000)]
    batch_size: Annotated[int, Field(ge=1, le=4_096)]
    lengths_per_batch: Annotated[int, Field(ge=1)]
    learning_rate: Annotated[float, Field(gt=0)]
    muon_rate: Annotated[float, Field(ge=0)]
    weight_decay: Annotated[float, Field(ge=0)]
    warmup_steps: Annotated[int, Field(ge=0)]
    curriculum: Annotated[float, Field(ge=0, le=1)]
    check_fit_every: Annotated[int, Field(ge=0)]
    packed: bool = False
    positional_penalty: Annotated[float, Field(ge=0)] = 0.0
    window: Annotated[int, Field(ge=0, le=100_000)] = 0
    inputs: str | None = None
    jitter: bool = False
    position_decay: Annotated[float, Field(ge=0)] = 0.0


class RunSettings(Record):
    task: TaskSpec
    pe: str
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)]
    train_length: Annotated[int, Field(ge=1, le=MAX_MODEL_LENGTH)]
    test_length: Annotated[int, Field(ge=1, le=MAX_MODEL_LENGTH)]
    recipe: str
    model: ModelSettings
    training: TrainingSettings
    examples: Annotated[int, Field(ge=1, le=1_000_000)]
    """Test examples in each bin."""
    threads: Annotated[int, Field(ge=1, le=1_024)]
    arch: str = DEFAULT_ARCH
    arch_code: Identity | None = None
    pe_code: Identity | None = None
    """These two identify a plug-in."""
    backend: BackendName | None = None
    """Only if the user chose one. The result says which was used."""
    task_digest: str | None = None
    """For a task in Python: of what it computes and reads at this run's lengths."""
    after: str | None = None
    """On a ladder, the fingerprint of the rung below, without its seed."""

    @property
    def without_seed(self) -> Self:
        """What the seeds of one experiment share."""
        return self.model_copy(update={"seed": 0})

    @property
    def is_portable(self) -> bool:
        """Whether another process can load all the code of this run."""
        plug_ins = filter(None, (self.arch_code, self.pe_code))
        return self.task.is_portable and all(code.portable for code in plug_ins)
