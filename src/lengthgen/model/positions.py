"""What a position scheme may do. The transformer calls one without knowing which."""

from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from lengthgen.core.errors import LengthgenError, UnsuitableMethodError
from lengthgen.model.config import Config
from lengthgen.model.entmax import entmax
from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.packing import Numbering, Packed
from lengthgen.model.traits import SchemeTraits

WAVELENGTH_BASE = 10_000


class AttentionInputs(NamedTuple):
    """Some queries of one layer, and all the keys of their rows."""

    layer: int
    query: Tensor
    """(rows, heads, queries, head width)"""
    key: Tensor
    """(rows, heads, keys, head width). Key j is the token in column j."""
    columns: Tensor
    """(queries,): the column of each query. They need not be all, or start at 0."""
    inputs: Tensor
    """(rows, keys, width): the layer's input, after its norm, at every key."""


class Table(nn.Embedding):
    """An embedding that the transformer initializes as it does that of the tokens."""


class PositionScheme(nn.Module):
    """Override any of `embed`, `rotate`, `bias` and `attend`. The defaults add no positions.

    A scheme may draw from torch's global generator while `self.training`: each step seeds it.
    """

    traits: ClassVar[SchemeTraits] = SchemeTraits()
    limit: int | None = None
    """The number of positions that the scheme can represent, if that is finite."""
    token_scale = 1.0
    """The factor by which `embed` multiplies the token embeddings."""
    task_numbering: Numbering | None = None

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        if config.entmax and self.overrides("attend"):
            raise UnsuitableMethodError(
                f"`{config.pe}` turns scores into weights in its own way, so it takes no entmax",
                "leave out `--model.entmax`",
            )

    def initialize(self, generator: torch.Generator) -> None:
        """Draw whatever is random but not trained."""

    def numbering(self) -> Numbering | None:
        """What gives `packed.positions` from the tokens, if they are not just counted."""
        if not self.traits.numbered_by_task:
            return None
        if self.task_numbering is None:
            raise LengthgenError(
                f"`{self.config.pe}` takes its position numbers from the task, which has none",
                "choose another `--pe`",
            )
        return self.task_numbering

    def embed(self, embedded: Tensor, packed: Packed) -> Tensor:
        """The token embeddings (tokens, width) with positions, which `packed.positions` holds."""
        return embedded

    def rotate(self, vectors: Tensor, columns: Tensor) -> Tensor:
        """Queries or keys, of shape (rows, heads, columns, head width)."""
        return vectors

    def bias(self, distances: Tensor) -> Tensor | None:
        """What to add to the scores, (heads or 1, queries, keys), given how far back each key is.

        It is computed once for all rows and layers, and keeps torch's fused attention.
        """
        return None

    def attend(self, scores: Tensor, at: AttentionInputs) -> Tensor:
        """The attention weights, from scores (rows, heads, queries, keys). Later keys have -inf."""
        return entmax(scores) if self.config.entmax else scores.softmax(-1)

    def vectors(self, count: int) -> Tensor | None:
        """What `embed` adds at the first `count` positions, if it adds anything."""
        return None

    def effects(self) -> PositionEffects | None:
        """What the scheme does, if the compiled kernel can do it too."""
        return None

    @property
    def is_softmax(self) -> bool:
        """Whether `attend` is a plain softmax, which fused attention can stand in for."""
        return not (self.config.entmax or self.overrides("attend"))

    @property
    def is_absolute(self) -> bool:
        """Whether it does no more than add `vectors` to the tokens."""
        if any(map(self.overrides, ("rotate", "bias", "attend", "numbering"))):
            return False
        return not self.traits.numbered_by_task and self.overrides("embed") == self.overrides(
            "vectors"
        )

    def overrides(self, hook: str) -> bool:
        return getattr(type(self), hook) is not getattr(PositionScheme, hook)


def wave_angles(positions: Tensor, width: int) -> Tensor:
    """(positions, width / 2), for sinusoids and rotations."""
    exponents = torch.arange(0, width, 2, dtype=torch.float64) / width
    angles: Tensor = positions[:, None] / WAVELENGTH_BASE**exponents
    return angles
