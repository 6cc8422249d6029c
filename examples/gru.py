"""An architecture in a few lines: `lengthgen study parity --arch examples/gru.py:GRU`."""

from torch import nn


class GRU(nn.Module):
    def __init__(self, vocab_size, width=64):
        super().__init__()
        self.embedding = nn.Embedding(vocab_size, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.readout = nn.Linear(width, vocab_size)

    def forward(self, tokens):
        states, _ = self.gru(self.embedding(tokens))
        return self.readout(states)
