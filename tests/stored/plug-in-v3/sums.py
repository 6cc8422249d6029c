from torch import nn


class Sums(nn.Embedding):
    def __init__(self, vocab_size):
        super().__init__(vocab_size, vocab_size)

    def forward(self, tokens):
        return super().forward(tokens).cumsum(1)
