"""A network that was trained elsewhere on a task's own tokens, as with `lengthgen.dataset`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor, nn

from lengthgen.core.errors import LengthgenError
from lengthgen.core.user_code import blaming
from lengthgen.core.vocabulary import MAX_TOKENS
from lengthgen.evaluation.huggingface import require_causal, weights_of
from lengthgen.evaluation.trained import NeuralPredictor, require_known_tokens
from lengthgen.interop.pretrained import Pretrained
from lengthgen.model.base import SequenceModel
from lengthgen.model.plain import PlainModel
from lengthgen.task.base import Task

_MOST_IDS = 2 * MAX_TOKENS
"""More than any task has, with padding, and fewer than the tokenizer of a language model."""


class ModulePredictor(NeuralPredictor):
    @contextmanager
    def computing(self) -> Iterator[None]:
        with super().computing(), _without_dropout(self.model):
            yield

    def notes(self) -> list[str]:
        return [
            "The model was given the ids of the task's own tokens, as lengthgen's models are: "
            "after `<bos>`, and without few-shot examples."
        ]


def reads_own_tokens(pretrained: Pretrained, task: Task) -> bool:
    if pretrained.tokenizer is None:
        return True
    known = pretrained.tokenizer.get_vocab()
    return len(known) <= _MOST_IDS and known.keys() >= set(task.vocabulary.tokens)


def from_pretrained(pretrained: Pretrained, task: Task) -> ModulePredictor:
    names, is_from_trainer = None, Path(pretrained.name, "training_args.bin").is_file()
    if pretrained.tokenizer is not None:
        names = pretrained.tokenizer.convert_ids_to_tokens(range(len(pretrained.tokenizer)))
    model = _checked(weights_of(pretrained), pretrained.name, task, names, pretrained.context)
    if names is None and model.outputs > _MOST_IDS and not is_from_trainer:
        raise _language_model(pretrained.name, "save its tokenizer in the same folder")
    return ModulePredictor(model, task, None, getattr(pretrained.settings, "lengthgen_window", 0))


def from_module(module: nn.Module, name: str, task: Task) -> ModulePredictor:
    if isinstance(module, SequenceModel):
        require_known_tokens(module, task)
        return ModulePredictor(module, task, None)
    context = getattr(getattr(module, "config", None), "max_position_embeddings", None)
    model = _checked(module, name, task, None, context)
    if model.outputs > _MOST_IDS:
        raise _language_model(name, "save it with its tokenizer, and give that folder")
    return ModulePredictor(model, task, None)


class _Logits(nn.Module):
    """Hugging Face wraps them in an object."""

    def __init__(self, module: nn.Module, name: str) -> None:
        super().__init__()
        self.module, self._name = module, name

    def forward(self, tokens: Tensor) -> Tensor:
        with blaming(self.module.forward, f"reading token ids of shape {tuple(tokens.shape)}"):
            returned = self.module(tokens)
        logits = getattr(returned, "logits", returned)
        if not isinstance(logits, Tensor) or logits.shape[:-1] != tokens.shape:
            raise LengthgenError(
                f"`{self._name}` does not return logits of shape (batch, length, vocab_size)",
                "to call it with a list of tokens, wrap it in a function",
            )
        if logits.isnan().any():
            raise LengthgenError(f"`{self._name}` gives NaN on {tokens.shape[1]:,} tokens")
        return logits.float()


def _checked(
    module: nn.Module, name: str, task: Task, names: Sequence[str] | None, context: int | None
) -> SequenceModel:
    """Without `names`, its ids are those of the task's vocabulary."""
    if (weight := next(module.parameters(), None)) is None:
        raise LengthgenError(f"`{name}` has no parameters", "wrap it in a function of tokens")
    wrapped = _Logits(module, name)

    def logits(tokens: list[int]) -> Tensor:
        with torch.no_grad(), _without_dropout(wrapped):
            return torch.as_tensor(wrapped(torch.tensor([tokens], device=weight.device))[0])

    names, ids = names or task.vocabulary.tokens, logits([0]).shape[-1]
    if ids < len(names):
        raise LengthgenError(
            f"`{name}` has {ids} token ids, and `{task.name}` has {len(names)} tokens",
            "name the task that it was trained on",
        )
    require_causal(name, logits, weight.dtype, 0, 1)
    spare = (f"<id {number}>" for number in range(len(names), ids))
    return PlainModel.around(wrapped, [*names, *spare], context)


def _language_model(name: str, remedy: str) -> LengthgenError:
    return LengthgenError(
        f"`{name}` has the vocabulary of a language model, and no tokenizer", remedy
    )


@contextmanager
def _without_dropout(module: nn.Module) -> Iterator[None]:
    """The caller may be in the middle of training it."""
    modes = {each: each.training for each in module.modules()}
    module.eval()
    try:
        yield
    finally:
        for each, mode in modes.items():
            each.training = mode
