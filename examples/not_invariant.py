"""Why Huang et al. (2025) demand translation invariance. This induction model has the same R(T)
for every context N. It is right at every offset up to length N/2, and wrong at length N.
"""

import numpy as np
import torch

from lengthgen import BlockShape, CompiledConfig, ExactTransformer, regularizer

TOKENS = 8
"""Token 0 is filler, and the last one starts the word."""
TOKEN, PREVIOUS, ANSWER = (slice(k * TOKENS, (k + 1) * TOKENS) for k in range(3))
POSITION = slice(3 * TOKENS, None)


def induction_model(context):
    names = tuple(map(str, range(TOKENS)))
    block = BlockShape(heads=1, key_width=context, value_width=TOKENS, hidden=0)
    model = ExactTransformer(
        CompiledConfig(
            directions=tuple(map(str, range(3 * TOKENS + context))),
            blocks=(block, block),
            pe="learned",
            context=context,
            log_scaling=True,
            dtype="float32",
            vocabulary=names,
            outputs=names,
        )
    )
    for weights in model.requires_grad_(False).parameters():
        weights.zero_()
    same, places = torch.eye(TOKENS), torch.eye(context)
    model.embedding.weight[:, TOKEN] = model.readout[:, ANSWER] = same
    model.positions.table.weight[:, POSITION] = places
    look_back, match = (block.attention for block in model.blocks)
    look_back.query.weight[:, POSITION] = 8 * places
    look_back.key.weight[1:, POSITION] = places[:-1]
    look_back.value.weight[:, TOKEN] = look_back.output.weight[PREVIOUS] = same
    match.query.weight[:TOKENS, TOKEN], match.key.weight[:TOKENS, PREVIOUS] = 8 * same, same
    match.value.weight[:, TOKEN] = match.output.weight[ANSWER] = same

    # The last position is drawn to the second. No short input holds both, and R(T) does not see
    # it, since its positional term measures the scores given to the first position only.
    match.query.weight[TOKENS, -1] = 16
    match.key.weight[TOKENS, POSITION.start + 1] = 1
    return model


def accuracy(model, length, rng):
    """On words of filler with `x y` somewhere and `x` last, whose answer is y. At every offset."""
    offsets = np.resize(np.arange(model.config.context - length + 1), 200)
    words = np.zeros((len(offsets), length), np.int64)
    words[:, 0] = TOKENS - 1
    x, y = rng.permuted(np.tile(np.arange(1, TOKENS - 1), (len(words), 1)), axis=1).T[:2]
    rows, place = np.arange(len(words)), rng.integers(1, length - 2, len(words))
    words[rows, place], words[rows, place + 1], words[:, -1] = x, y, x
    logits = model(torch.from_numpy(words), offsets=offsets)[:, -1]
    return (logits.argmax(-1).numpy() == y).mean()


print("  N    R(T)  up to N/2  at N")
for context in (16, 32, 64):
    model, rng = induction_model(context), np.random.default_rng(context)
    short = min(accuracy(model, length, rng) for length in range(4, context // 2 + 1))
    size = regularizer(model).total
    print(f"{context:3}{size:8.1f}{short:11.0%}{accuracy(model, context, rng):6.0%}")
