"""A model's input as two plain tables, which is all that other libraries have."""

from torch import Tensor

from lengthgen.model.transformer import Transformer


def embeddings(model: Transformer, context: int) -> tuple[Tensor, Tensor]:
    """A vector for each token, and one for each position: zeros, if the scheme adds none."""
    tokens = model.embedding.weight.detach() * model.positions.token_scale
    positions = model.positions.vectors(context)
    if positions is None:
        return tokens, tokens.new_zeros(context, model.config.width)
    return tokens, positions.detach().to(tokens).clone()
