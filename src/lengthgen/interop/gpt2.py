"""To and from Hugging Face's GPT-2, whose matrices are the transposes of ours."""

from collections.abc import Iterator
from typing import Any, ClassVar

import torch

from lengthgen.core.errors import LengthgenError
from lengthgen.core.extras import import_extra
from lengthgen.interop.position_tables import PositionTables
from lengthgen.interop.pretrained import Pretrained
from lengthgen.model.build import with_weights
from lengthgen.model.config import ModelConfig
from lengthgen.model.transformer import Transformer
from lengthgen.results.settings import ModelSettings
from lengthgen.results.storage import validated

_PROJECTIONS = ("query", "key", "value")
_OUR_SETTINGS = {
    "layer_norm_epsilon": 1e-5,
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "add_cross_attention": False,
}


class _WithTanhGelu(ModelConfig):
    gelu_approximation: ClassVar[str] = "tanh"


_BY_ACTIVATION = {
    "gelu": ModelConfig,
    "gelu_new": _WithTanhGelu,
    "gelu_pytorch_tanh": _WithTanhGelu,
}


def as_gpt2(model: Transformer, tables: PositionTables, common: dict[str, Any]) -> Any:
    config, ours = model.config, model.state_dict()
    assert isinstance(config, ModelConfig)
    tokens = model.embedding.weight * tables.token_scale
    weights = {
        "transformer.wte.weight": tokens,
        "transformer.wpe.weight": tables.vectors_or_zeros(tokens),
        "lm_head.weight": model.readout,
    }
    for theirs, parts in _names(config.shape.layers):
        weights[theirs] = torch.cat([ours[part] for part in parts]).t().contiguous()

    transformers = import_extra("transformers", "huggingface")
    settings = transformers.GPT2Config(
        vocab_size=len(config.vocabulary),
        n_positions=tables.length,
        n_embd=config.width,
        n_layer=config.shape.layers,
        n_head=config.shape.heads,
        activation_function="gelu",
        **dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), config.dropout),
        tie_word_embeddings=tables.token_scale == 1,
        **common,
        **_OUR_SETTINGS,
    )
    exported = transformers.GPT2LMHeadModel(settings)
    exported.load_state_dict(weights)
    return exported


def read_gpt2(name: str) -> tuple[Transformer, Any]:
    """The model of that name or folder, and its tokenizer. No code of the model's is run."""
    pretrained = Pretrained(name)
    settings, tokenizer = pretrained.settings, pretrained.tokenizer
    _require_like_ours(name, settings)
    if tokenizer is None:
        raise LengthgenError(f"`{name}` has no tokenizer", "save the model with its tokenizer")
    stored = pretrained.weights(torch.float32).state_dict()
    weights = {
        "embedding.weight": stored["transformer.wte.weight"],
        "positions.table.weight": stored["transformer.wpe.weight"],
    }
    for joined, parts in _names(settings.n_layer):
        weights |= zip(parts, stored[joined].t().contiguous().chunk(len(parts)), strict=True)
    shape = {"layers": settings.n_layer, "heads": settings.n_head, "width": settings.n_embd}
    config = _BY_ACTIVATION[settings.activation_function](
        shape=validated(ModelSettings, shape | {"log_scaling": False}),
        pe="learned",
        context=settings.n_positions,
        vocabulary=tuple(map(str, tokenizer.convert_ids_to_tokens(range(settings.vocab_size)))),
    )
    return with_weights(config, weights), tokenizer


def _require_like_ours(name: str, settings: Any) -> None:
    if settings.model_type != "gpt2":
        raise LengthgenError(f"`{name}` is a model of type `{settings.model_type}`, not a GPT-2")
    allowed: dict[str, list[object]] = {key: [value] for key, value in _OUR_SETTINGS.items()}
    allowed["tie_word_embeddings"] = [True]
    allowed["n_inner"] = [None, 4 * settings.n_embd]
    allowed["activation_function"] = list(_BY_ACTIVATION)
    for key, values in allowed.items():
        if (found := getattr(settings, key)) not in values:
            raise LengthgenError(f"`{name}` has `{key}` = {found!r}, which our model lacks")


def _names(layers: int) -> Iterator[tuple[str, list[str]]]:
    """Each of their tensors, with those of ours that it stacks."""
    modules = {"ln_f": ["final_norm"]}
    for layer in range(layers):
        for theirs, ours in (
            ("ln_1", ["attention_norm"]),
            ("attn.c_attn", [f"attention.{each}" for each in _PROJECTIONS]),
            ("attn.c_proj", ["attention.output"]),
            ("ln_2", ["mlp_norm"]),
            ("mlp.c_fc", ["mlp_in"]),
            ("mlp.c_proj", ["mlp_out"]),
        ):
            modules[f"h.{layer}.{theirs}"] = [f"blocks.{layer}.{each}" for each in ours]
    for module, parts in modules.items():
        for kind in ("weight", "bias"):
            yield f"transformer.{module}.{kind}", [f"{part}.{kind}" for part in parts]
