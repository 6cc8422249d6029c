"""The baseline: Hugging Face's GPT-2 on padded batches, as Huang et al. (2025) ran it.

Its examples come from our own vectorised sampler, and it has no dropout and no `Trainer`. Each of
these makes it quicker than theirs.
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch
import transformers

from lengthgen.core.options import RunOptions
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, padded
from lengthgen.training.backends.autograd import batch_loss
from lengthgen.training.data import TrainingData
from lengthgen.training.optimizer import Optimizer
from lengthgen.training.settings import plan_run
from lengthgen.training.setup import new_model

Step = Callable[[], object]


def like_the_paper(task: Task, shape: tuple[int, int, int], longest: int = 50) -> RunSettings:
    """Batches of 64, lengths uniform up to `longest`, learned positions and AdamW."""
    model = dict(zip(("layers", "heads", "width"), shape, strict=True))
    choices = RunOptions(
        recipe="paper", train_length=longest, model=model, training={"lengths_per_batch": 4}
    )
    return plan_run(task, "learned", 0, choices)


def stock_model(task: Task, settings: RunSettings) -> transformers.GPT2LMHeadModel:
    shape = settings.model
    config = transformers.GPT2Config(
        vocab_size=len(task.vocabulary),
        n_positions=task.input_size(settings.test_length),
        n_embd=shape.width,
        n_layer=shape.layers,
        n_head=shape.heads,
        **dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), 0.0),
        **dict.fromkeys(("bos_token_id", "eos_token_id", "pad_token_id")),
    )
    return transformers.GPT2LMHeadModel(config)


def padded_batches(task: Task, settings: RunSettings) -> Iterator[tuple[torch.Tensor, ...]]:
    """Each example has a length of its own."""
    training = settings.training
    mixed = training.model_copy(update={"lengths_per_batch": training.batch_size})
    data = TrainingData(task, settings.model_copy(update={"training": mixed}))
    for groups in data.steps(0, training.steps):
        rows = [row for batch, offsets in groups for row in zip(*batch, offsets, strict=True)]
        tokens, targets, offsets = zip(*rows, strict=True)
        inputs = padded(tokens)
        positions = (np.array(offsets)[:, None] + np.arange(inputs.shape[1])) * (inputs >= 0)
        yield tuple(map(torch.from_numpy, (inputs.clip(0), positions, padded(targets))))


def stock_step(task: Task, settings: RunSettings) -> Step:
    model, batches = stock_model(task, settings), padded_batches(task, settings)
    optimizer = torch.optim.AdamW(model.parameters(), settings.training.learning_rate, fused=True)

    def step() -> None:
        tokens, positions, targets = next(batches)
        everything = torch.ones_like(tokens)  # or it would take the offsets for packed sequences
        logits = model(tokens, position_ids=positions, attention_mask=everything).logits
        loss = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), targets.flatten(), ignore_index=UNSCORED
        )
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return step


def our_step(task: Task, settings: RunSettings) -> Step:
    model, data = new_model(task, settings), TrainingData(task, settings)
    optimizer = Optimizer(model, settings.training)
    batches = enumerate(data.steps(0, settings.training.steps))

    def step() -> None:
        number, groups = next(batches)
        batch_loss(model, data.as_fed(groups, number)).backward()
        optimizer.step(number)

    return step
