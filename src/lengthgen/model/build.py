"""From a configuration and its code to a model."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from lengthgen.core.errors import LengthgenError
from lengthgen.model.base import SequenceModel
from lengthgen.model.config import CompiledConfig, Config, ModelConfig
from lengthgen.model.exact import ExactTransformer
from lengthgen.model.plain import PlainModel
from lengthgen.model.positions import PositionScheme
from lengthgen.model.registry import ModelCode
from lengthgen.model.transformer import Transformer


def build_model(config: ModelConfig, code: ModelCode, seed: int) -> SequenceModel:
    """With its initial weights, which depend on the seed alone."""
    with seeded(seed):
        model = _constructed(config, code)
        model.initialize(seed)
    model.plug_ins = code if code.has_plug_in else None
    return model


def with_weights(config: Config, weights: dict[str, Tensor]) -> Transformer:
    """A transformer with a built-in position scheme."""
    with torch.device("meta"):
        model = (
            ExactTransformer(config) if isinstance(config, CompiledConfig) else Transformer(config)
        )
    model.load_state_dict(weights, assign=True)
    return model.eval()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generators that a user's code may draw from, and put them back after."""
    python, numpy = random.getstate(), np.random.get_state()
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed)
        seed_python_and_numpy(seed)
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)


def seed_python_and_numpy(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)


def _constructed(config: ModelConfig, code: ModelCode) -> SequenceModel:
    make, scheme = code.arch.load(), code.pe.load()
    if not (isinstance(scheme, type) and issubclass(scheme, PositionScheme)):
        raise LengthgenError(
            f"`{code.pe.name}` is not a position scheme", "subclass `lengthgen.PositionScheme`"
        )
    if isinstance(make, type) and issubclass(make, SequenceModel):
        rich: Callable[..., SequenceModel] = make
        return rich(config, scheme) if code.arch.traits.takes_positions else rich(config)
    module = make(len(config.vocabulary))
    if not isinstance(module, nn.Module):
        raise LengthgenError(
            f"`{code.arch.name}` returns a {type(module).__name__}, not a `torch.nn.Module`"
        )
    return PlainModel(config, module)
