"""The transformer on one unpacked input, with attention written out."""

import math

import torch
from torch.nn import functional


def slow_logits(model, tokens, offset=0):
    shape, length = model.config.shape, len(tokens)
    stream = model.embedding.weight[torch.as_tensor(tokens)]
    if model.config.pe == "learned":
        stream = stream + model.positions.table.weight[offset : offset + length]
    future = torch.ones(length, length).triu(1).bool()
    for block in model.blocks:
        attention, normed = block.attention, block.attention_norm(stream)
        projections = (attention.query, attention.key, attention.value)
        heads = []
        for q, k, v in zip(
            *(each(normed).chunk(shape.heads, 1) for each in projections), strict=True
        ):
            scores = q @ k.T / math.sqrt(q.shape[1])
            if shape.log_scaling:
                scores = scores * torch.arange(1, length + 1).log()[:, None]
            heads.append(scores.masked_fill(future, -math.inf).softmax(dim=1) @ v)
        stream = stream + attention.output(torch.cat(heads, dim=1))
        stream = stream + block.mlp_out(functional.gelu(block.mlp_in(block.mlp_norm(stream))))
    return model.final_norm(stream) @ model.embedding.weight.T
