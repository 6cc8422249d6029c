"""What planning knows of a position scheme or an architecture. Loads no torch.

A class states them as `traits = SchemeTraits(...)`. In a built-in class the arguments must be
literals, since the registry reads them without running the file.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lengthgen.core.model_options import OptionValue


@dataclass(frozen=True, kw_only=True)
class SchemeTraits:
    theory: str | None = None
    """What the theory takes it for. Verdicts believe this of built-in schemes only."""
    least_heads: int = 1
    """A recipe with fewer heads gets this many."""
    windowed: bool = False
    """Whether it needs local heads (`--model.windowed-heads`) and heads that see everything."""
    vector_per_position: bool = False
    """Whether it trains one. A recipe's `position_decay` is only for those that do."""
    numbered_by_task: bool = False
    """Whether positions are the task's `position_numbers`, in place of 0, 1, 2, ..."""
    options: Mapping[str, OptionValue] = field(default_factory=dict)
    """Its own settings, `--model.options.NAME`, with their defaults."""
    model: Mapping[str, OptionValue] = field(default_factory=dict)
    training: Mapping[str, OptionValue] = field(default_factory=dict)
    """Its changes to the default recipe. Those of the architecture outrank them."""
    recipes: Mapping[str, Mapping[str, OptionValue | None]] = field(default_factory=dict)
    """Its changes to the default recipe of one `family` of tasks."""
    published: Mapping[str, str] = field(default_factory=dict)
    """For `advise`: what its paper reports on each `family` of tasks."""


@dataclass(frozen=True, kw_only=True)
class ArchitectureTraits:
    theory: str | None = None
    """What the theory takes it for. Verdicts believe this of built-in architectures only."""
    takes_positions: bool = False
    """Whether it is built with a position scheme, as `Class(config, scheme)`."""
    uses: tuple[str, ...] = ()
    """The standard `--model.*` settings that it reads from `config.shape`."""
    options: Mapping[str, OptionValue] = field(default_factory=dict)
    """Its own settings, `--model.options.NAME`, with their defaults."""
    muon: bool = False
    """Whether its `hidden_matrices` are to be trained by Muon."""
    jitter: bool = False
    """Whether it is a `Transformer` whose attention may be jittered in training."""
    model: Mapping[str, OptionValue] = field(default_factory=dict)
    training: Mapping[str, OptionValue] = field(default_factory=dict)
    """Its changes to the default recipe."""
    published: Mapping[str, str] = field(default_factory=dict)
    """For `advise`: what its paper reports on each `family` of tasks."""


TRANSFORMER = ArchitectureTraits(
    theory="transformer",
    takes_positions=True,
    uses=("layers", "heads", "width", "log_scaling", "dropout", "windowed_heads", "entmax"),
    muon=True,
    jitter=True,
)
PLAIN_MODULE = ArchitectureTraits(training={"learning_rate": 3e-3, "weight_decay": 0.01})
"""For `name(vocab_size)`. A recipe's own rates are tuned for a transformer under Muon."""
