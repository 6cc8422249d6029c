"""What a position scheme does, in the terms that the compiled kernel knows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class PositionEffects:
    """As they stand, the fields do nothing. Any of them may be combined, but for the two tables."""

    trained_table: Tensor | None = None
    """The parameter (positions, width) whose rows are added to the token embeddings."""
    fixed_table: Callable[[int], Tensor] | None = None
    """The same for a table that is not trained: so many of its first rows."""
    token_scale: float = 1.0
    """The factor on the token embeddings, before a table is added."""
    angles: Callable[[int], Tensor] | None = None
    """For so many columns, the (columns, pairs) angles by which queries and keys are rotated."""
    slopes: Sequence[float] | None = None
    """For each head, how much a score falls with each step of distance."""
    windows: Sequence[float] | None = None
    """For each head, how many of the latest tokens it sees, or infinity."""
    bucket_biases: Tensor | None = None
    """The parameter (buckets, heads) that is added to scores, by the bucket of their distance."""
    buckets: Callable[[Tensor], Tensor] | None = None
    """The bucket of each distance."""
