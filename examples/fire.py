"""FIRE (Li et al., 2024; arXiv 2310.04418): `lengthgen study sort --pe examples/fire.py:Fire`.

Query i adds f(psi(i - j) / psi(max(L, i))) to the score of key j, where psi(x) = log(|c| x + 1).
Each layer learns its own c, L and network f. The initial c and L are ours, not the paper's.
"""

import torch
from torch import nn

import lengthgen


class Fire(lengthgen.PositionScheme):
    traits = lengthgen.SchemeTraits(options={"hidden": 32, "threshold": 16.0})

    def __init__(self, config):
        super().__init__(config)
        layers, heads, hidden = (
            config.shape.layers,
            config.shape.heads,
            config.shape.options["hidden"],
        )
        self.c = nn.Parameter(torch.full((layers,), 0.1))
        self.threshold = nn.Parameter(torch.full((layers,), config.shape.options["threshold"]))
        self.f = nn.ModuleList(
            nn.Sequential(
                nn.Linear(1, hidden),
                nn.ReLU(),
                nn.Linear(hidden, hidden),
                nn.ReLU(),
                nn.Linear(hidden, heads),
            )
            for _ in range(layers)
        )

    def attend(self, scores, at):
        c, threshold = self.c[at.layer].abs(), self.threshold[at.layer].abs()
        i = at.columns[:, None].to(scores)  # (queries, 1)
        j = torch.arange(scores.shape[-1], device=scores.device)
        distance = (i - j).clamp(min=0)  # (queries, keys); later keys are masked already
        progress = torch.log1p(c * distance) / (torch.log1p(c * torch.maximum(i, threshold)) + 1e-6)
        bias = self.f[at.layer](progress[..., None])  # (queries, keys, heads)
        return (scores + bias.permute(2, 0, 1)).softmax(-1)
