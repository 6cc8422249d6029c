"""Threshold Relative Attention (TRA)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lengthgen.model.config import ModelConfig
from lengthgen.model.positions import AttentionInputs, PositionScheme
from lengthgen.model.traits import SchemeTraits

_EPSILON = 1e-6


class ThresholdRelative(PositionScheme):
    """Opper et al. (2025): keep the keys with a positive score, and count distance among those."""

    # The norm of the queries would undo their scaling.
    traits = SchemeTraits(
        model={"log_scaling": False},
        published={"flip-flop": "Opper et al. (2025) make no error on sparse flip-flop with it"},
    )

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        shape = config.shape
        self.gates = nn.ModuleList(nn.Linear(shape.width, shape.heads) for _ in range(shape.layers))

    def rotate(self, vectors: Tensor, columns: Tensor) -> Tensor:
        return functional.rms_norm(vectors, vectors.shape[-1:], eps=_EPSILON)

    def attend(self, scores: Tensor, at: AttentionInputs) -> Tensor:
        gates = self.gates[at.layer](at.inputs.index_select(1, at.columns))
        decay = functional.logsigmoid(gates).mT[..., None]  # (rows, heads, queries, 1)
        kept = (scores.detach() > 0).to(scores)
        before = kept.cumsum(-1)
        count = before[..., -1:]
        distances = count - before + kept  # the kept keys from this one to the query
        # A finite floor, so that a query that keeps no key gets 0 and not NaN.
        dropped = (1 - kept) * (torch.finfo(scores.dtype).min / 2)
        weights = torch.addcmul(scores.relu() + dropped, distances, decay).softmax(-1)
        return weights * count.clamp(max=1)
