"""A model in fixed-point arithmetic, with rounding inside attention too (Yang et al., 2026)."""

import copy

import torch
from torch import Tensor

from lengthgen.core.errors import require_between
from lengthgen.model.base import SequenceModel
from lengthgen.model.transformer import Transformer, require_transformer

MAX_BITS = 24


def in_fixed_precision(model: SequenceModel, bits: int) -> Transformer:
    """Each weight and each named activation keeps `bits` bits on either side of the point.

    So a key whose share of the attention rounds to 0 is not seen at all. The sums between two
    roundings are taken in float64.
    """
    require_between("the precision", bits, 1, MAX_BITS)
    scale = 2.0**bits

    def rounded(values: Tensor) -> Tensor:
        steps = torch.round(values.double() * scale)
        return steps.clamp(1 - scale * scale, scale * scale - 1) / scale

    other = copy.deepcopy(require_transformer(model, "fixed precision")).cpu().double().eval()
    other.tap = None
    for each in other.state_dict().values():
        if each.is_floating_point():
            each.copy_(rounded(each))
    return other.tapped(lambda _, values: rounded(values))
