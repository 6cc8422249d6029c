"""What a user's architecture or position scheme must do for its scores to mean anything.

Above all it must be causal. Training and scoring show a model the whole answer at once, so one
that sees later tokens copies them, and looks perfect at every length.
"""

from collections.abc import Iterator
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from lengthgen.core.errors import LengthgenError
from lengthgen.model.base import SequenceModel
from lengthgen.model.blame import blamed, error_at
from lengthgen.model.build import build_model, seeded
from lengthgen.model.cache import Cache
from lengthgen.model.config import ModelConfig
from lengthgen.model.packing import Numbering
from lengthgen.model.registry import ModelCode

_Fault: TypeAlias = tuple[str, str]
"""What the model does wrong, and the remedy."""

_ROWS, _SHORT, _LONGEST = 3, 13, 2_048
_TOLERANCE = 1e-4
"""Of the largest logit. Sums in float32 differ by a hundredth of this when their order changes."""
_NOISE = 0.05


def contract_errors(
    config: ModelConfig, code: ModelCode, numbering: Numbering | None = None
) -> list[LengthgenError]:
    """The first breach of the contract, if any: the later checks would only repeat it."""
    try:
        with seeded(0), torch.inference_mode(False), torch.enable_grad():
            with blamed(code, "building the model"):
                model = build_model(config, code, 0)
                model.use_position_numbers(numbering)
            with blamed(code, "trying the model on random tokens", model):
                fault = next(_faults(model), None)
    except LengthgenError as error:
        return [error]
    return [error_at(code, model, *fault)] if fault else []


def _faults(model: SequenceModel) -> Iterator[_Fault]:
    if not any(each.requires_grad for each in model.parameters()):
        yield "has no parameters to train", "assign its layers to attributes of the module"
    for name, value in model.state_dict().items():
        if not isinstance(value, Tensor) or torch.nn.parameter.is_lazy(value):
            yield f"cannot be saved, since `{name}` is not a tensor yet", "give each layer its size"
    context = model.config.context
    short = torch.randint(model.outputs, (_ROWS, min(_SHORT, context)))
    long = torch.randint(model.outputs, (1, min(_LONGEST, context)))
    for tokens in (short, short[:1, :1], long):
        yield from _output_faults(model.eval(), tokens)
    yield from _gradient_faults(model.train(), short)

    with torch.no_grad():
        yield from _causality_faults(model, short, long)
        # A gate that starts at zero would hide a leak until training opens it.
        for each in model.parameters():
            if each.requires_grad:
                each.add_(torch.randn_like(each), alpha=_NOISE)
        yield from _causality_faults(model, short, long)


@torch.no_grad()
def _output_faults(model: SequenceModel, tokens: Tensor) -> Iterator[_Fault]:
    logits, wanted = model(tokens), (*tokens.shape, model.outputs)
    remedy = "return only the logits, with shape (batch, length, vocab_size)"
    if not isinstance(logits, Tensor):
        yield f"returns a {type(logits).__name__}, not a tensor", remedy
    elif logits.shape != wanted:
        found = f"{tuple(logits.shape)} for tokens of shape {tuple(tokens.shape)}"
        yield f"returns the shape {found}, not {wanted}", remedy
    elif not logits.is_floating_point():
        yield f"returns {logits.dtype}, not floats", remedy
    elif not logits.isfinite().all():
        yield "returns logits that are not finite", "look for a division by 0 or a log of 0"


def _gradient_faults(model: SequenceModel, tokens: Tensor) -> Iterator[_Fault]:
    for _ in range(2):  # a graph that is kept between calls fails the second time
        loss = functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten())
        if not loss.requires_grad:
            yield "returns logits that have no gradient", "do not detach them"
        loss.backward()  # type: ignore[no-untyped-call]
    for name, each in model.named_parameters():
        if each.grad is not None and not each.grad.to_dense().isfinite().all():
            yield f"gives `{name}` a gradient that is not finite", "look for a product with -inf"


def _causality_faults(model: SequenceModel, short: Tensor, long: Tensor) -> Iterator[_Fault]:
    model.eval()
    whole = model(short)
    if _differ(model(short), whole):
        yield (
            "gives other logits for the same tokens a second time, in eval mode",
            "keep no state between calls, and draw random numbers only if `self.training`",
        )
    for training in (False, True):
        model.train(training)
        yield from _leaks(model, short, range(1, short.shape[1]))
    model.eval()
    length = long.shape[1]
    yield from _leaks(model, long, range(length - 1, 0, -(length // 3 + 1)))

    for tokens, cuts in ((short, range(1, short.shape[1])), (long, [(length + 1) // 2])):
        whole = model(tokens)
        if any(_differ(model(tokens[:, :cut]), whole[:, :cut]) for cut in cuts):
            yield (
                "sees how many tokens follow, which gives away the length of the answer",
                "make each position's logits depend only on the tokens up to it",
            )
    if model.uses_cache and _differ(_through_cache(model, short), model(short)):
        yield (
            "gives other logits with a cache than without",
            "with a cache, the tokens given start at column `cache.length`, not at 0",
        )


def _leaks(model: SequenceModel, tokens: Tensor, cuts: range) -> Iterator[_Fault]:
    def logits(changed: Tensor) -> Tensor:
        with seeded(1):  # the same dropout each time
            result: Tensor = model(changed)
        return result

    whole = logits(tokens)
    others = (tokens + torch.randint_like(tokens, 1, max(2, model.outputs))) % model.outputs
    mode = " in training mode" if model.training else ""
    among_others, middle = others.clone(), len(tokens) // 2
    among_others[middle] = tokens[middle]
    if _differ(logits(among_others)[middle], whole[middle]):
        yield (
            f"mixes the rows of a batch{mode}, and so can see later tokens",
            "use LayerNorm in place of BatchNorm, and give recurrent and attention layers "
            "`batch_first=True`",
        )
    for cut in cuts:
        changed = torch.cat([tokens[:, :cut], others[:, cut:]], 1)
        if _differ(logits(changed)[:, :cut], whole[:, :cut]):
            yield (
                f"sees later tokens{mode}: changing those from column {cut} on changes the logits "
                "before it",
                "look for attention without a causal mask, a bidirectional layer, a convolution "
                "padded on the right, or a mean or norm over the length",
            )


def _through_cache(model: SequenceModel, tokens: Tensor) -> Tensor:
    """A prompt, then one token, then several; the rows change places between calls."""
    cache, logits = Cache(tokens.shape[1]), []
    order, turn = torch.arange(len(tokens)), torch.arange(len(tokens)).roll(1)
    for part in tokens.tensor_split([4, 5, 6], 1):
        if part.shape[1]:
            logits.append(model(part[order], cache)[order.argsort()])
            cache.length += part.shape[1]
            cache.keep_rows(turn)
            order = order[turn]
    return torch.cat(logits, 1)


def _differ(found: Tensor, expected: Tensor) -> bool:
    """Noise may push a weight out of its domain, so what is not finite is not compared."""
    tolerance = max(_TOLERANCE, 4 * torch.finfo(expected.dtype).eps)
    largest = expected.nan_to_num(0, 0, 0).abs().max()
    return bool(((found - expected).abs() > tolerance * largest).any())
