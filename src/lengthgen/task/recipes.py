"""The model and the training that a task gets unless the user says otherwise."""

from typing import Any, NamedTuple

from lengthgen.core.errors import require_choice
from lengthgen.core.model_options import ModelOptions, TrainingOptions
from lengthgen.results.settings import ModelSettings, TrainingSettings

RECIPES = ("fast", "paper")


class Recipe(NamedTuple):
    model: ModelSettings
    training: TrainingSettings
    examples: int
    lengths: tuple[int, int] | None = None
    """The training and the test length, where they are not the task's usual ones."""


class Changes(ModelOptions, TrainingOptions, total=False):
    """The settings in which a task's recipe differs from the default."""

    steps: int
    examples: int
    lengths: tuple[int, int]


# Muon, a length curriculum and log-length scaling. It never stops early, because accuracy on long
# inputs goes on rising as the rate decays, well after short ones are perfect.
_FAST = Changes(
    layers=2,
    heads=2,
    width=32,
    log_scaling=True,
    steps=4_000,
    batch_size=32,
    lengths_per_batch=4,
    learning_rate=3e-3,
    muon_rate=0.005,
    weight_decay=0.1,
    warmup_steps=50,
    curriculum=0.4,
    check_fit_every=0,
    examples=1_000,
)
# The protocol of Huang et al. (2025), with the model in the middle of their grid.
_PAPER = Changes(
    layers=2,
    heads=2,
    width=64,
    log_scaling=False,
    steps=30_000,
    batch_size=64,
    lengths_per_batch=64,
    learning_rate=1e-3,
    muon_rate=0,
    weight_decay=0.01,
    warmup_steps=0,
    curriculum=0,
    check_fit_every=3_000,
    examples=2_000,
)


class Tuning(NamedTuple):
    """A task's changes to each recipe."""

    fast: Changes = Changes()
    paper: Changes = Changes()
    paper_without_positions: Changes | None = None
    """In place of `paper`, where the paper chose another model for NoPE."""

    def changed(self, fast: Changes | None = None, paper: Changes | None = None) -> "Tuning":
        return self._replace(fast=self.fast | (fast or {}), paper=self.paper | (paper or {}))

    def recipe(self, name: str, *, positions: bool) -> Recipe:
        require_choice("recipe", name, RECIPES)
        published = self.paper if positions else self.paper_without_positions or self.paper
        settings: dict[str, Any] = {**(_FAST | self.fast if name == "fast" else _PAPER | published)}
        examples, lengths = settings.pop("examples"), settings.pop("lengths", None)
        model = {key: settings.pop(key) for key in ModelSettings.model_fields if key in settings}
        return Recipe(ModelSettings(**model), TrainingSettings(**settings), examples, lengths)


UNTUNED = Tuning(fast=Changes(layers=4, learning_rate=2e-3, muon_rate=0.004, jitter=True))
"""For a task that nobody has tuned a recipe for. Depth lets it fit most of those."""


VOTING = Changes(
    layers=1,
    heads=1,
    width=64,
    batch_size=128,
    learning_rate=2e-3,
    position_decay=100,
    curriculum=0,
    jitter=True,
)
"""For the commonest of many tokens. One head attends uniformly, and position vectors would only
add noise to its average. An example has one answer, hence the large batch."""

FEW_STATES = Changes(
    learning_rate=6e-3, muon_rate=0.01, position_decay=1, curriculum=0, jitter=True
)
"""For a small automaton. Decay leaves position vectors of low rank, whose periods carry on."""


def sized(layers: int, heads: int, width: int, learning_rate: float) -> Changes:
    """A row of a paper's table of models."""
    return Changes(layers=layers, heads=heads, width=width, learning_rate=learning_rate)


def huang_large(learning_rate: float) -> Changes:
    """The model to which Huang et al. (2025) turn when none in their grid fits."""
    return sized(12, 12, 768, learning_rate) | Changes(steps=60_000, warmup_steps=3_000)


def zhou(model: Changes, steps: int = 10_000) -> Changes:
    """Zhou et al. (2024) train on packed contexts, and never stop early. Their models are given
    approximately: they were not checked against the paper's text."""
    return model | Changes(steps=steps, packed=True, check_fit_every=0)
