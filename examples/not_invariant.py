"""Why Huang et al. (2025) demand translation invariance. This induction model has the same R(T)
for every context N. It is right at every offset up to length N/2, and wrong at length N.

This builds models by hand, with modules that are not part of the public interface.
"""

import numpy as np
import torch

from lengthgen.compiler.weights import blank_model, position_table
from lengthgen.inspection.products import Products
from lengthgen.inspection.regularizer import regularizer
from lengthgen.model.block_weights import weights_of
from lengthgen.model.config import BlockShape, CompiledConfig
from lengthgen.model.packing import Group, pack

TOKENS = 8
"""Token 0 is filler, and the last one starts the word."""
TOKEN, PREVIOUS, ANSWER = (slice(k * TOKENS, (k + 1) * TOKENS) for k in range(3))
POSITION = slice(3 * TOKENS, None)


def induction_model(context):
    names = tuple(map(str, range(TOKENS)))
    block = BlockShape(heads=1, key_width=context, value_width=TOKENS, hidden=0)
    model = blank_model(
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
    same = torch.eye(TOKENS)
    model.embedding.weight[:, TOKEN] = model.readout[:, ANSWER] = same
    position_table(model)[:, POSITION] = torch.eye(context)
    look_back, match = map(weights_of, model.layers)
    look_back.query[0, :, POSITION] = 8 * torch.eye(context)
    look_back.key[0, 1:, POSITION] = torch.eye(context)[:-1]
    look_back.value[0, :, TOKEN] = look_back.output[0, :, PREVIOUS] = same
    match.query[0, :TOKENS, TOKEN], match.key[0, :TOKENS, PREVIOUS] = 8 * same, same
    match.value[0, :, TOKEN] = match.output[0, :, ANSWER] = same

    # The last position is drawn to the second. No short input holds both, and R(T) does not see
    # it, since its positional term measures the scores given to the first position only.
    match.query[0, TOKENS, -1] = 16
    match.key[0, TOKENS, POSITION.start + 1] = 1
    return model


def accuracy(model, length, rng):
    """On words of filler with `x y` somewhere and `x` last, whose answer is y. At every offset."""
    offsets = np.resize(np.arange(model.config.context - length + 1), 200)
    words = np.zeros((len(offsets), length), np.int64)
    words[:, 0] = TOKENS - 1
    x, y = rng.permuted(np.tile(np.arange(1, TOKENS - 1), (len(words), 1)), axis=1).T[:2]
    rows, place = np.arange(len(words)), rng.integers(1, length - 2, len(words))
    words[rows, place], words[rows, place + 1], words[:, -1] = x, y, x
    logits = model.packed_logits(
        pack([Group(words, np.array([length - 1]), offsets)], model.device)
    )
    return (logits.argmax(-1).numpy() == y).mean()


print("  N    R(T)  up to N/2  at N")
for context in (16, 32, 64):
    model, rng = induction_model(context), np.random.default_rng(context)
    short = min(accuracy(model, length, rng) for length in range(4, context // 2 + 1))
    size = regularizer(model, Products(model)).total
    print(f"{context:3}{size:8.1f}{short:11.0%}{accuracy(model, context, rng):6.0%}")
