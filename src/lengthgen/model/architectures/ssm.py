"""A diagonal, selective state-space model (SSM) whose eigenvalues may be negative."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from lengthgen.model.cache import Cache
from lengthgen.model.config import ModelConfig
from lengthgen.model.recurrent import RecurrentModel
from lengthgen.model.traits import ArchitectureTraits


class SignedSsm(RecurrentModel):
    """In the manner of Mamba (Gu and Dao, 2024), with the eigenvalues of Grazzi et al. (2025)."""

    traits = ArchitectureTraits(
        theory="signed diagonal recurrence",
        uses=("layers", "width"),
        muon=True,
        model={"layers": 2, "heads": 1, "width": 32},
        training={"learning_rate": 0.01, "muon_rate": 0.02, "weight_decay": 0.01},
    )
    lowest_eigenvalue = -1

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        width, tokens = config.width, len(config.vocabulary)
        self.embedding = nn.Embedding(tokens, width)
        self.blocks = nn.ModuleList(
            _Block(width, self.lowest_eigenvalue) for _ in range(config.shape.layers)
        )
        self.final_norm = nn.LayerNorm(width)
        self.readout = nn.Linear(width, tokens)

    def forward(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        states = cache.state if cache else {}
        stream = self.embedding(tokens)  # (rows, length, width)
        for layer, block in enumerate(self.blocks):
            stream, states[layer] = block(stream, states.get(layer))
        logits: Tensor = self.readout(self.final_norm(stream))
        return logits

    def hidden_matrices(self) -> Iterable[nn.Parameter]:
        return (each for each in self.blocks.parameters() if each.ndim == 2)


class _Block(nn.Module):
    """h ← a h + Δ v for each channel, where Δ, v and so a depend on the token; then an MLP."""

    def __init__(self, width: int, lowest_eigenvalue: int) -> None:
        super().__init__()
        self.lowest_eigenvalue = lowest_eigenvalue
        self.norm = nn.LayerNorm(width)
        self.step, self.value, self.gate, self.output = (nn.Linear(width, width) for _ in range(4))
        self.log_rate = nn.Parameter(torch.linspace(math.log(0.1), math.log(10), width))
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, stream: Tensor, state: Tensor | None) -> tuple[Tensor, Tensor]:
        normed = self.norm(stream)
        step = functional.softplus(self.step(normed))
        decay = torch.exp(-step * self.log_rate.exp())
        eigenvalues = self.lowest_eigenvalue + (1 - self.lowest_eigenvalue) * decay
        inputs = step * self.value(normed)
        state = torch.zeros_like(inputs[:, 0]) if state is None else state
        states = []
        for eigenvalue, added in zip(eigenvalues.unbind(1), inputs.unbind(1), strict=True):
            state = torch.addcmul(added, eigenvalue, state)
            states.append(state)
        stream = stream + self.output(torch.stack(states, 1) * functional.silu(self.gate(normed)))
        return stream + self.mlp(stream), state
