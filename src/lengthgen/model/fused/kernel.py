"""A transformer as the compiled kernel sees it. The kernel works on the module's own tensors."""

import math
from collections.abc import Iterable, Mapping
from ctypes import CDLL
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from lengthgen.core.errors import LengthgenError
from lengthgen.core.memory import require_memory
from lengthgen.core.vocabulary import Ints
from lengthgen.model.config import ModelConfig
from lengthgen.model.fused import interface
from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.fused.library import load_library, unavailable
from lengthgen.model.transformer import Transformer

Rows: TypeAlias = tuple[Ints, Ints, Ints]
"""Of one length: their tokens, their targets (-1 where unscored), and each row's offset."""

_UNSCORED = -1
_MAX_LENGTH = 2**24  # the kernel counts distances in float32
_LAYERS = (
    *("attention_norm", "attention.query", "attention.key", "attention.value", "attention.output"),
    *("mlp_norm", "mlp_in", "mlp_out"),
)


def unsupported(model: torch.nn.Module) -> str | None:
    """Why the kernel cannot compute what this model does, dropout aside, if it cannot."""
    if type(model) is not Transformer or type(model.config) is not ModelConfig:
        return "the kernel computes only lengthgen's own trainable transformer"
    if model.tap:
        return "the kernel does not show its activations"
    if model.config.entmax:
        return "the kernel has no entmax"
    if _effects_of(model) is None:
        return f"the kernel does not have the position scheme `{model.config.pe}`"
    for each in model.parameters():
        if not (each.is_cpu and each.dtype == torch.float32 and each.is_contiguous()):
            return "the kernel needs contiguous float32 weights on the CPU"
    return unavailable()


def _effects_of(model: Transformer) -> PositionEffects | None:
    scheme = model.positions
    if scheme.overrides("attend") or scheme.overrides("numbering"):
        return None
    # A subclass may do anything, so its parent's description says nothing about it.
    return scheme.effects() if "effects" in vars(type(scheme)) else None


class Kernel:
    """For a model that is not `unsupported`. One thread may use it at a time."""

    def __init__(
        self,
        model: Transformer,
        *,
        gradients: Mapping[Tensor, Tensor] | None = None,
        optimizer: interface.Optimizer | None = None,
        library: CDLL | None = None,
    ) -> None:
        effects = _effects_of(model)
        assert effects is not None
        self._model, self._effects = model, effects
        self._gradients, self._optimizer = gradients or {}, optimizer
        self._library = library or load_library()
        self._held: dict[object, Tensor] = {}  # whatever the kernel has a pointer to
        self.jitters = np.ones((len(model.config.blocks), 2), np.float32)
        """Each layer's `Jitter`, to be changed in place."""
        self._description = self._describe()
        self._numbering = model.positions.numbering()
        self._batch = interface.Batch(has_places=self._numbering is not None)
        self._extent = interface.Extent()
        self._numbers = np.empty(0, np.int64)
        self._workspace: int | None = None
        self._longest = self._positions = 0

    def logits(self, tokens: Ints, columns: Ints) -> Tensor:
        """With shape (rows, columns, vocabulary), in memory that is linear in the length."""
        targets = np.full(tokens.shape, _UNSCORED)
        targets[:, columns] = 0
        self._load([(tokens, targets, np.zeros(len(tokens), np.int64))])
        read, order = np.unique(np.arange(tokens.shape[1])[columns], return_inverse=True)
        shape = len(tokens), len(read), self._description.vocabulary
        result = torch.empty(shape, dtype=torch.float32, device="cpu")
        self._library.logits(
            self._description, self._batch, self._extent, self._workspace, result.data_ptr()
        )
        return result if np.array_equal(read, columns) else result[:, order]

    def train_step(self, groups: Iterable[Rows], adamw_rate: float, muon_rate: float) -> float:
        """Update the weights, and return the mean loss of the scored tokens before that."""
        assert self._optimizer is not None
        self._load(groups)
        arguments = self._description, self._batch, self._extent, self._workspace, self._optimizer
        loss: float = self._library.train_step(*arguments, adamw_rate, muon_rate)
        return loss

    def _load(self, groups: Iterable[Rows]) -> None:
        """Lay out a batch, refuse it if it would reach outside a table, and make room for it."""
        parts: list[Ints | tuple[int, ...]] = []
        size = 0
        for tokens, targets, offsets in groups:
            rows, length = tokens.shape
            if targets.shape != tokens.shape or offsets.shape != (rows,):
                raise LengthgenError("a batch needs a target for each token and an offset a row")
            parts += tokens.shape, offsets, tokens, targets
            size += 2 + rows * (1 + 2 * length)
            if self._numbering:
                parts.append(places := self._numbering(tokens))
                assert places.shape == tokens.shape
                assert (places >= 0).all()
                size += places.size
        if size > len(self._numbers):
            self._numbers = np.empty(2 * size, np.int64)
            self._batch.numbers = self._numbers.ctypes.data
        np.concatenate(parts, axis=None, out=self._numbers[:size])
        self._batch.size = size

        extent, vocabulary = self._extent, self._description.vocabulary
        self._library.measure_batch(self._batch, extent)
        if extent.lowest_id < 0 or extent.highest_id >= vocabulary:
            number = extent.lowest_id or extent.highest_id
            raise LengthgenError(f"there is no token {number} in a vocabulary of {vocabulary}")
        if extent.lowest_offset < 0:
            raise LengthgenError(f"a row cannot start at position {extent.lowest_offset}")
        if extent.positions > self._positions:
            self._reserve_positions(extent.positions)
        if extent.longest > self._longest or self._workspace is None:
            self._reserve_columns(max(1, extent.longest))

    def _reserve_positions(self, count: int) -> None:
        self._model.require_positions(count)
        effects = self._effects
        if effects.trained_table is not None:
            assert count <= len(effects.trained_table)
        elif effects.fixed_table:
            needed = 32 * count * self._description.width  # while it is computed in float64
            require_memory(needed, f"a table of {count:,} positions", "use shorter inputs")
            table = effects.fixed_table(count).float()
            self._description.positions.table.values = self._hold("table", table)
        self._positions = count

    def _reserve_columns(self, count: int) -> None:
        if count > _MAX_LENGTH:
            raise LengthgenError(
                f"an input of {count:,} tokens passes the limit of {_MAX_LENGTH:,}"
            )
        description, effects = self._description, self._effects
        positions, columns = description.positions, torch.arange(count, device="cpu")
        scales = columns.double().log1p() if self._model.config.log_scaling else torch.ones(count)
        scales = scales / math.sqrt(description.width // description.heads)
        positions.query_scales = self._hold("query_scales", scales.float())
        if effects.angles:
            angles = effects.angles(count)
            positions.rotated_pairs = angles.shape[1]
            positions.cosines = self._hold("cosines", angles.cos().float())
            positions.sines = self._hold("sines", angles.sin().float())
        if effects.buckets:
            positions.buckets = self._hold("buckets", effects.buckets(columns).long())
        size = self._library.workspace_bytes(description, self._optimizer, count)
        require_memory(size, f"an input of {count:,} tokens", "use a shorter one")
        self._workspace = self._hold("workspace", torch.empty(size, dtype=torch.uint8))
        self._longest = count

    def _describe(self) -> interface.Model:
        config, effects = self._model.config, self._effects
        shape, layers = config.blocks[0], len(config.blocks)
        tensors = dict(self._model.named_parameters())

        def affine(name: str) -> interface.Affine:
            weight, bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
            return interface.Affine(self._parameter(weight), self._parameter(bias))

        def for_each_head(name: str, values: Iterable[float] | None, usual: float) -> int:
            listed = [usual] * shape.heads if values is None else list(values)
            assert len(listed) == shape.heads
            return self._hold(name, torch.tensor(listed, dtype=torch.float32))

        blocks = (
            interface.Block(*(affine(f"blocks.{layer}.{name}") for name in _LAYERS))
            for layer in range(layers)
        )
        return interface.Model(
            layers=layers,
            heads=shape.heads,
            width=config.width,
            hidden=shape.hidden,
            vocabulary=len(config.vocabulary),
            embedding=self._parameter(tensors["embedding.weight"]),
            blocks=(interface.Block * layers)(*blocks),
            jitters=self.jitters.ctypes.data,
            final_norm=affine("final_norm"),
            positions=interface.Positions(
                table=self._parameter(effects.trained_table),
                slopes=for_each_head("slopes", effects.slopes, 0.0),
                windows=for_each_head("windows", effects.windows, math.inf),
                bucket_biases=self._parameter(effects.bucket_biases),
                token_scale=effects.token_scale,
            ),
        )

    def _parameter(self, tensor: Tensor | None) -> interface.Parameter:
        if tensor is None:
            return interface.Parameter()
        gradient = self._gradients[tensor].data_ptr() if self._gradients else None
        return interface.Parameter(self._hold(id(tensor), tensor.detach()), gradient)

    def _hold(self, key: object, tensor: Tensor) -> int:
        held = self._held[key] = tensor.cpu().contiguous()
        return held.data_ptr()
