"""All that training, scoring and generation know of a model."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from lengthgen.core.errors import LengthgenError
from lengthgen.model.cache import Cache
from lengthgen.model.config import Config
from lengthgen.model.packing import Group, Numbering, Packed, pack
from lengthgen.model.registry import ModelCode
from lengthgen.model.traits import ArchitectureTraits

_ASSUMED_FLOATS_PER_TOKEN = 1_024
_ASSUMED_HEADS = 4


class SequenceModel(nn.Module):
    """A causal model of tokens. A subclass needs only `__init__(config)` and `forward`."""

    traits: ClassVar[ArchitectureTraits] = ArchitectureTraits()
    uses_cache: ClassVar[bool] = False
    """Whether `forward` can go on from a cache. If not, generation reads each prefix afresh."""
    plug_ins: ModelCode | None = None
    """Its code, if some of that is a user's, at whose line an exception is then shown."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config

    def forward(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        """From token ids (batch, length) to logits (batch, length, outputs).

        With a cache, the tokens follow the `cache.length` that earlier calls were given.
        """
        raise NotImplementedError(f"{type(self).__name__} defines no `forward`")

    def initialize(self, seed: int) -> None:
        """Set the initial weights, if not to those that `__init__` drew under the same seed."""

    def hidden_matrices(self) -> Iterable[nn.Parameter]:
        """The matrices that Muon may train. AdamW trains all other parameters."""
        return ()

    def use_position_numbers(self, numbering: Numbering | None) -> None:
        """Is offered the task's own numbers for positions, if it has any."""

    @property
    def max_positions(self) -> int | None:
        """The most tokens that it can read, if that is finite."""
        return None

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """The token of each id."""
        return self.config.vocabulary

    @property
    def outputs(self) -> int:
        return len(self.config.vocabulary)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def dtype(self) -> torch.dtype:
        return next(self.parameters()).dtype

    def require_positions(self, needed: int) -> None:
        limit = self.max_positions
        if limit is not None and needed > limit:
            raise LengthgenError(
                f"this input takes {needed} positions, and the model has learned only {limit}",
                "use shorter inputs, or train with a larger `--test-length`",
            )

    def pack(self, groups: Sequence[Group]) -> Packed:
        return pack(groups, self.device)

    def packed_logits(self, packed: Packed, cache: Cache | None = None) -> Tensor:
        """For rows of several lengths, the logits that are read: (tokens read, outputs)."""
        self.require_positions(1 + max(int(group.columns[-1]) for group in packed.shapes))
        # One call on padded rows, since a recurrent model pays for each call by its length. A
        # causal model cannot tell that its rows were padded at the end.
        lengths = [len(group.columns) for group in packed.shapes for _ in range(group.rows)]
        padded = pad_sequence(list(torch.split(packed.tokens, lengths)), batch_first=True)
        starts = np.arange(len(lengths)) * padded.shape[1] - np.cumsum([0, *lengths[:-1]])
        places = torch.from_numpy(np.repeat(starts, lengths) + np.arange(sum(lengths)))
        logits: Tensor = self(padded, cache) if self.uses_cache else self(padded)
        return logits.flatten(0, 1).index_select(0, places.to(self.device)[packed.read])

    # These three only size the pieces in which many rows are read.

    def activations_per_token(self) -> int:
        return max(_ASSUMED_FLOATS_PER_TOKEN, self.outputs)

    def scores_per_row(self, length: int) -> int:
        return _ASSUMED_HEADS * length**2

    def cached_per_token(self) -> int:
        return _ASSUMED_FLOATS_PER_TOKEN
