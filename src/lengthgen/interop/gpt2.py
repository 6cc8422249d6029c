"""To and from Hugging Face's GPT-2, whose matrices are the transposes of ours."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor

from lengthgen.core.errors import LengthgenError
from lengthgen.core.extras import import_extra
from lengthgen.core.vocabulary import BOS, EOS
from lengthgen.interop.embeddings import embeddings
from lengthgen.interop.pretrained import Pretrained, quiet_transformers
from lengthgen.model.config import ModelConfig
from lengthgen.model.transformer import Transformer, with_weights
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


def write_gpt2(model: Transformer, context: int, directory: Path) -> None:
    config, ours = model.config, model.state_dict()
    assert isinstance(config, ModelConfig)
    tokens, positions = embeddings(model, context)
    weights = {"transformer.wte.weight": tokens, "transformer.wpe.weight": positions}
    for theirs, parts in _names(config.shape.layers):
        weights[theirs] = torch.cat([ours[part] for part in parts]).t().contiguous()
    numbers = {token: number for number, token in enumerate(config.vocabulary)}

    with quiet_transformers() as transformers, torch.random.fork_rng(devices=[]):
        settings = transformers.GPT2Config(
            vocab_size=len(numbers),
            n_positions=context,
            n_embd=config.width,
            n_layer=config.shape.layers,
            n_head=config.shape.heads,
            activation_function="gelu",
            **dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), config.dropout),
            bos_token_id=numbers[BOS],
            eos_token_id=numbers.get(EOS),
            tie_word_embeddings=model.positions.token_scale == 1,
            **_OUR_SETTINGS,
        )
        exported = transformers.GPT2LMHeadModel(settings)
        exported.load_state_dict(weights | {"lm_head.weight": model.readout})
        exported.save_pretrained(directory)

        tokenizers = import_extra("tokenizers", "huggingface")
        by_word = tokenizers.Tokenizer(tokenizers.models.WordLevel(numbers))
        by_word.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
        transformers.PreTrainedTokenizerFast(tokenizer_object=by_word).save_pretrained(directory)


def gpt2_logits(directory: Path, tokens: Tensor) -> Tensor:
    with quiet_transformers() as transformers:
        logits: Tensor = transformers.AutoModelForCausalLM.from_pretrained(directory)(tokens).logits
    return logits


def read_gpt2(name: str) -> tuple[Transformer, Any]:
    """The model of that name or folder, and its tokenizer. No code of the model's is run."""
    pretrained = Pretrained(name)
    settings, tokenizer = pretrained.settings, pretrained.tokenizer
    _require_like_ours(name, settings)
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
