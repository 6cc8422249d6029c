"""Long short-term memory (LSTM)."""

from collections.abc import Iterable

from torch import Tensor, nn

from lengthgen.model.cache import Cache
from lengthgen.model.config import ModelConfig
from lengthgen.model.recurrent import RecurrentModel
from lengthgen.model.traits import ArchitectureTraits


class Lstm(RecurrentModel):
    """Hochreiter and Schmidhuber (1997), with forget gates: an embedding, cells and a readout."""

    traits = ArchitectureTraits(
        theory="nonlinear recurrence",
        uses=("layers", "width"),
        muon=True,
        model={"layers": 1, "heads": 1, "width": 64},
        training={"learning_rate": 0.01, "muon_rate": 0.02, "weight_decay": 0.01},
    )

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        width, tokens = config.width, len(config.vocabulary)
        self.embedding = nn.Embedding(tokens, width)
        self.cells = nn.LSTM(width, width, config.shape.layers, batch_first=True)
        self.readout = nn.Linear(width, tokens)

    def forward(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        state = None
        if cache and cache.length:  # torch wants the layers first, and a cache the rows
            state = [cache.state[name].transpose(0, 1).contiguous() for name in ("hidden", "cell")]
        outputs, (hidden, cell) = self.cells(self.embedding(tokens), state and tuple(state))
        if cache:
            cache.state.update(hidden=hidden.transpose(0, 1), cell=cell.transpose(0, 1))
        logits: Tensor = self.readout(outputs)
        return logits

    def hidden_matrices(self) -> Iterable[nn.Parameter]:
        return (each for each in self.cells.parameters() if each.ndim == 2)
