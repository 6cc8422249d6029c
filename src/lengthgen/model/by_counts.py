"""The logits of a one-layer transformer without positions, from how often each token occurs."""

import copy

import torch
from torch import Tensor
from torch.nn import functional

from lengthgen.core.vocabulary import Floats, Ints
from lengthgen.model.base import SequenceModel
from lengthgen.model.config import ModelConfig
from lengthgen.model.transformer import Transformer

_ROWS_AT_ONCE = 4_096


def depends_on_counts_only(model: SequenceModel) -> bool:
    """A subclass or a plug-in might do anything."""
    if type(model) is not Transformer or not isinstance(model.config, ModelConfig):
        return False
    scheme = model.positions
    has_no_positions = scheme.is_absolute and not scheme.overrides("embed")
    return len(model.layers) == 1 and has_no_positions and scheme.is_softmax


class CountModel:
    """Attention is a mean of the tokens' values, weighted by count and score. All is in float64."""

    def __init__(self, model: Transformer) -> None:
        self._model = copy.deepcopy(model).cpu().double().eval().requires_grad_(False)
        (self._block,) = self._model.layers
        attention, normed = self._block.attention, self._block.attention_norm(self._model.readout)
        self._queries, self._keys, self._values = (
            each(normed).unflatten(1, (attention.shape.heads, -1))  # (tokens, heads, head width)
            for each in (attention.query, attention.key, attention.value)
        )

    def logits(self, counts: Ints, last: Ints) -> Floats:
        """`counts` has a column for each token, and includes `<bos>` and the last token."""
        parts = (torch.split(torch.from_numpy(each), _ROWS_AT_ONCE) for each in (counts, last))
        return torch.cat(list(map(self._logits, *parts))).numpy()

    def _logits(self, counts: Tensor, last: Tensor) -> Tensor:
        model, block, counts = self._model, self._block, counts.double()
        scores = torch.einsum("rhw,thw->rht", self._queries[last], self._keys)
        scores *= block.attention.scale
        if model.config.log_scaling:
            scores *= counts.sum(1).log()[:, None, None]
        weights = (scores + counts.log()[:, None]).softmax(-1)  # (rows, heads, tokens)
        mixed = torch.einsum("rht,thw->rhw", weights, self._values).flatten(1)
        stream = model.readout[last] + block.attention.output(mixed)
        stream += block.mlp_out(block.activate(block.mlp_in(block.mlp_norm(stream))))
        return functional.linear(model.final_norm(stream), model.readout)
