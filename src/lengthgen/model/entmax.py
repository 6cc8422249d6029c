"""1.5-entmax (Peters et al., 2019): a softmax that gives low scores a weight of exactly 0."""

import torch
from torch import Tensor


def entmax(scores: Tensor) -> Tensor:
    """max(0, score / 2 - τ)² along the last axis, with the τ at which these sum to 1."""
    # No weight passes 1, so τ is at least -1, and whatever lies below may as well be -1.
    halves = ((scores - scores.amax(-1, keepdim=True).detach()) / 2).clamp(min=-1)
    support = _support(halves.detach())
    size = support.sum(-1, keepdim=True)
    centred = (halves - (halves * support).sum(-1, keepdim=True) / size) * support
    lift = ((1 - centred.square().sum(-1, keepdim=True)) / size).sqrt()
    return (centred + lift).relu().square() * support


def _support(halves: Tensor) -> Tensor:
    """A score gets weight if the higher ones would have less than 1 in all, were τ that score."""
    ordered = halves.sort(-1, descending=True).values
    ranks = torch.arange(1, halves.shape[-1] + 1, device=halves.device)
    above = ordered.square().cumsum(-1) - 2 * ordered * ordered.cumsum(-1) + ranks * ordered**2
    lowest = torch.where((above < 1) & (ordered > -1), ordered, 0).amin(-1, keepdim=True)
    return halves >= lowest
