"""DeltaNet: `lengthgen study parity --arch examples/deltanet.py:DeltaNet`.

Each head keeps a matrix S <- (I - beta k k^T) S + beta k v^T, and outputs S^T q. With beta up to 2
an update can have the eigenvalue -1, which parity needs (Grazzi et al., 2025; arXiv 2411.12537).
`--model.options.max-beta 1` gives the original.
"""

import torch
from torch import nn
from torch.nn import functional

import lengthgen


class Block(nn.Module):
    def __init__(self, width, heads, max_beta):
        super().__init__()
        self.heads, self.max_beta = heads, max_beta
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))
        self.beta = nn.Linear(width, heads)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, stream, state):
        normed = self.norm(stream)
        query, key, value = (
            each(normed).unflatten(-1, (self.heads, -1))  # (batch, length, heads, head width)
            for each in (self.query, self.key, self.value)
        )
        query, key = functional.normalize(query, dim=-1), functional.normalize(key, dim=-1)
        beta = self.max_beta * self.beta(normed).sigmoid()  # (batch, length, heads)
        if state is None:
            state = key.new_zeros(len(key), self.heads, key.shape[-1], key.shape[-1])
        outputs = []
        for q, k, v, b in zip(*(each.unbind(1) for each in (query, key, value, beta)), strict=True):
            error = v - (k[..., None] * state).sum(-2)
            state = state + k[..., None] * (b[..., None] * error)[..., None, :]
            outputs.append((q[..., None] * state).sum(-2))
        stream = stream + self.output(torch.stack(outputs, 1).flatten(2))
        return stream + self.mlp(stream), state


class DeltaNet(lengthgen.SequenceModel):
    traits = lengthgen.ArchitectureTraits(
        uses=("layers", "heads", "width"),
        options={"max_beta": 2.0},
        training={"learning_rate": 3e-3, "weight_decay": 0.01},
    )
    uses_cache = True

    def __init__(self, config):
        super().__init__(config)
        shape, tokens = config.shape, len(config.vocabulary)
        self.embedding = nn.Embedding(tokens, shape.width)
        self.blocks = nn.ModuleList(
            Block(shape.width, shape.heads, shape.options["max_beta"]) for _ in range(shape.layers)
        )
        self.readout = nn.Sequential(nn.LayerNorm(shape.width), nn.Linear(shape.width, tokens))

    def forward(self, tokens, cache=None):
        states = cache.state if cache else {}
        stream = self.embedding(tokens)
        for layer, block in enumerate(self.blocks):
            stream, states[layer] = block(stream, states.get(layer))
        return self.readout(stream)
