"""Proposition 54 of Huang et al. (2025): with weights drawn from N(0, 1/width) and a width in
proportion to the context N, the positional term stays bounded as N grows.
"""

import torch

from lengthgen import ModelConfig, ModelSettings, Transformer, positional_penalty


def positional_term(context, width):
    shape = ModelSettings(layers=1, heads=1, width=width, log_scaling=False)
    model = Transformer(ModelConfig(shape=shape, pe="learned", context=context, vocabulary=("a",)))
    generator = torch.Generator().manual_seed(context)
    for weights in model.requires_grad_(False).parameters():
        weights.normal_(std=width**-0.5, generator=generator)
    return float(positional_penalty(model))


print("   N  width = N  width = 32")
for context in (32, 64, 128, 256, 512):
    print(
        f"{context:4}{positional_term(context, context):11.2f}{positional_term(context, 32):12.2f}"
    )
