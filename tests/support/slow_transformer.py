"""The transformer on one unpacked input, with attention and each scheme written out."""

import cmath
import math

import torch
from torch.nn import functional


def slow_logits(model, tokens, offset=0):
    return slow_blocks(model, _embedded(model, tokens, offset)) @ model.embedding.weight.T


def slow_blocks(model, stream):
    shape, length = model.config.shape, len(stream)
    future = torch.ones(length, length).triu(1).bool()
    for layer, block in enumerate(model.blocks):
        attention, normed = block.attention, block.attention_norm(stream)
        projections = (attention.query, attention.key, attention.value)
        by_head = zip(*(each(normed).chunk(shape.heads, 1) for each in projections), strict=True)
        heads = []
        for head, (q, k, v) in enumerate(by_head):
            if model.config.pe == "rope":
                q, k = _rotated(q), _rotated(k)
            if model.config.pe == "periodic_rope":
                q, k = (_rotated(each, shape.options["periods"]) for each in (q, k))
            if model.config.pe == "threshold_relative":
                q, k = (each / (each.square().mean(1, True) + 1e-6).sqrt() for each in (q, k))
            scores = q @ k.T / math.sqrt(q.shape[1])
            if shape.log_scaling:
                scores = scores * torch.arange(1, length + 1).log()[:, None]
            if model.config.pe in ("alibi", "hard_alibi", "t5", "nape"):
                biases = torch.stack([_bias(model, head, back) for back in range(length)])
                scores = (
                    scores + biases[(torch.arange(length)[:, None] - torch.arange(length)).abs()]
                )
            scores = scores.masked_fill(future, -math.inf)
            if model.config.pe == "threshold_relative":
                gates = model.positions.gates[layer](normed)[:, head].sigmoid()
                heads.append(torch.stack(list(map(_thresholded, scores, gates))) @ v)
            else:
                heads.append((slow_entmax(scores) if shape.entmax else scores.softmax(dim=1)) @ v)
        stream = stream + attention.output(torch.cat(heads, dim=1))
        stream = stream + block.mlp_out(functional.gelu(block.mlp_in(block.mlp_norm(stream))))
    return model.final_norm(stream)


def slow_entmax(scores):
    """By bisection on the threshold."""
    halves = scores / 2
    low, high = halves.amax(1, True) - 1, halves.amax(1, True)
    for _ in range(50):
        middle = (low + high) / 2
        too_much = (halves - middle).relu().square().sum(1, True) > 1
        low, high = torch.where(too_much, middle, low), torch.where(too_much, high, middle)
    return (halves - low).relu().square()


def _thresholded(scores, gate):
    kept = [key for key, score in enumerate(scores.tolist()) if score > 0]
    distances = torch.arange(len(kept), 0, -1)
    weights = (scores[kept] + distances * gate.log()).softmax(0)
    return torch.zeros_like(scores).index_put((torch.tensor(kept, dtype=torch.long),), weights)


def _embedded(model, tokens, offset):
    stream, width = model.embedding.weight[torch.as_tensor(tokens)], model.config.width
    places = range(offset, offset + len(tokens))
    match model.config.pe:
        case "learned":
            return stream + model.positions.table.weight[list(places)]
        case "coupled":
            (numbers,) = model.positions.task_numbering(tokens[None])
            return stream + model.positions.table.weight[numbers + offset]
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


def _rotated(vectors, periods=None):
    length, pairs = len(vectors), vectors.shape[1] // 2
    speeds = [10_000 ** -(k / pairs) for k in range(pairs)]
    if periods:
        speeds = [*(2 * math.pi / int(each) for each in periods.split(",")), *[0] * pairs][:pairs]
    turns = [[cmath.exp(1j * i * speed) for speed in speeds] for i in range(length)]
    as_complex = torch.view_as_complex(vectors.reshape(length, pairs, 2).contiguous())
    return torch.view_as_real(as_complex * torch.tensor(turns)).flatten(1)


def _bias(model, head, back):
    heads = model.config.shape.heads
    if model.config.pe == "alibi":
        return torch.tensor(-back * 2 ** (-8 * (head + 1) / heads))
    if model.config.pe == "nape":
        return torch.tensor(-back / (head + 1) if head < heads // 2 else 0.0)
    if model.config.pe == "hard_alibi":
        return torch.tensor(-math.inf if head < heads // 2 and back > head else 0.0)
    bucket = back if back < 16 else min(31, 16 + int(16 * math.log(back / 16) / math.log(8)))
    return model.positions.table.weight[bucket, head]
