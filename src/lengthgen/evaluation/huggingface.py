"""Greedy choices of a Hugging Face causal language model."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from lengthgen.core.errors import LengthgenError
from lengthgen.interop.pretrained import Pretrained, quiet_transformers
from lengthgen.model.device import pick_device

_CAUSAL_TOLERANCE = 1e-4
_ROUNDINGS_TOLERATED = 8


class CausalModel:
    def __init__(self, pretrained: Pretrained) -> None:
        self._name, self._context = pretrained.name, pretrained.context
        self._model = weights_of(pretrained)
        stated = self._model.generation_config.eos_token_id
        ends = [
            *(stated if isinstance(stated, list) else [stated]),
            pretrained.tokenizer.eos_token_id,
        ]
        self.ends: frozenset[int] = frozenset(each for each in ends if each is not None)
        """The tokens by which it ends a text."""
        with quiet_transformers() as transformers:
            # Its own settings may ask for sampling, beams or penalties.
            self._model.generation_config = transformers.GenerationConfig()
        self.dtype: torch.dtype = self._model.dtype
        self._trims_logits = "logits_to_keep" in inspect.signature(self._model.forward).parameters

    def choices(self, tokens: Sequence[int], count: int) -> list[int]:
        """The likeliest token after each of the last `count`."""
        return list(self.logits(tokens, count).argmax(dim=-1).tolist())

    def continuation(
        self, tokens: Sequence[int], most: int, is_done: Callable[[list[int]], bool]
    ) -> list[int]:
        """Up to `most` more tokens, or as many as the context has room for."""
        most = most if self._context is None else min(most, self._context + 1 - len(tokens))
        if most < 1:
            return []

        def stops(so_far: Tensor, *_: Any, **__: Any) -> Tensor:
            return torch.tensor([is_done(so_far[0, len(tokens) :].tolist())], device=so_far.device)

        given = torch.tensor([tokens], device=self._model.device)
        with quiet_transformers() as transformers:
            written = self._model.generate(
                given,
                attention_mask=torch.ones_like(given),
                do_sample=False,
                max_new_tokens=most,
                stopping_criteria=transformers.StoppingCriteriaList([stops]),
            )
        return list(written[0, len(tokens) :].tolist())

    def logits(self, tokens: Sequence[int], count: int = 0) -> Tensor:
        """After each of the last `count` tokens, or after all."""
        given = torch.tensor([tokens], device=self._model.device)
        trimming = {"logits_to_keep": count} if self._trims_logits else {}
        with quiet_transformers(), torch.no_grad():
            logits: Tensor = self._model(given, use_cache=False, **trimming).logits[0, -count:]
        if logits.isnan().any():
            raise LengthgenError(f"`{self._name}` gives NaN on an input of {len(tokens):,} tokens")
        return logits


def weights_of(pretrained: Pretrained) -> Any:
    """In float32 except on CUDA: on MPS, causal attention may leak in half precision."""
    device = pick_device()
    return pretrained.weights("auto" if device.type == "cuda" else torch.float32).to(device)


def require_causal(
    name: str, logits: Callable[[list[int]], Tensor], dtype: torch.dtype, one: int, other: int
) -> None:
    """Teacher forcing scores a whole answer only if no choice can see the tokens after it."""
    first, second = (logits([one, other, last, last])[:2].float() for last in (one, other))
    rounding = _ROUNDINGS_TOLERATED * torch.finfo(dtype).eps
    scale = first.nan_to_num(neginf=0).abs().max().item()
    if not torch.allclose(first, second, 0, max(_CAUSAL_TOLERANCE, rounding) * scale):
        raise LengthgenError(
            f"`{name}` is not a causal language model: it looks ahead",
            "give a function that asks it in the way that it was trained",
        )
