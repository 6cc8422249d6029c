"""The transformer on one unpacked input, with attention and each scheme written out."""

import cmath
import math

import torch
from torch.nn import functional


def slow_logits(model, tokens, offset=0):
    shape, length = model.config.shape, len(tokens)
    stream = _embedded(model, tokens, offset)
    future = torch.ones(length, length).triu(1).bool()
    for block in model.blocks:
        attention, normed = block.attention, block.attention_norm(stream)
        projections = (attention.query, attention.key, attention.value)
        by_head = zip(*(each(normed).chunk(shape.heads, 1) for each in projections), strict=True)
        heads = []
        for head, (q, k, v) in enumerate(by_head):
            if model.config.pe == "rope":
                q, k = _rotated(q), _rotated(k)
            scores = q @ k.T / math.sqrt(q.shape[1])
            if shape.log_scaling:
                scores = scores * torch.arange(1, length + 1).log()[:, None]
            if model.config.pe in ("alibi", "hard_alibi", "t5"):
                biases = torch.stack([_bias(model, head, back) for back in range(length)])
                scores = (
                    scores + biases[(torch.arange(length)[:, None] - torch.arange(length)).abs()]
                )
            heads.append(scores.masked_fill(future, -math.inf).softmax(dim=1) @ v)
        stream = stream + attention.output(torch.cat(heads, dim=1))
        stream = stream + block.mlp_out(functional.gelu(block.mlp_in(block.mlp_norm(stream))))
    return model.final_norm(stream) @ model.embedding.weight.T


def _embedded(model, tokens, offset):
    stream, width = model.embedding.weight[torch.as_tensor(tokens)], model.config.width
    places = range(offset, offset + len(tokens))
    match model.config.pe:
        case "learned":
            return stream + model.positions.table.weight[list(places)]
        case "randomized":
            return stream + model.positions.table.weight[model.positions.chosen[: len(tokens)]]
        case "sinusoidal":
            waves = [
                [
                    (math.cos if k % 2 else math.sin)(i / 10_000 ** ((k - k % 2) / width))
                    for k in range(width)
                ]
                for i in places
            ]
            return stream * math.sqrt(width) + torch.tensor(waves)
    return stream


def _rotated(vectors):
    length, pairs = len(vectors), vectors.shape[1] // 2
    turns = [
        [cmath.exp(1j * i / 10_000 ** (k / pairs)) for k in range(pairs)] for i in range(length)
    ]
    as_complex = torch.view_as_complex(vectors.reshape(length, pairs, 2).contiguous())
    return torch.view_as_real(as_complex * torch.tensor(turns)).flatten(1)


def _bias(model, head, back):
    heads = model.config.shape.heads
    if model.config.pe == "alibi":
        return torch.tensor(-back * 2 ** (-8 * (head + 1) / heads))
    if model.config.pe == "hard_alibi":
        return torch.tensor(-math.inf if head < heads // 2 and back > head else 0.0)
    bucket = back if back < 16 else min(31, 16 + int(16 * math.log(back / 16) / math.log(8)))
    return model.positions.table.weight[bucket, head]
