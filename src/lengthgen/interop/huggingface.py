"""To Hugging Face: a plain GPT-2 where that is exact, and otherwise a model file of our own."""

import shutil
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from lengthgen.core.extras import import_extra
from lengthgen.core.vocabulary import BOS, EOS
from lengthgen.interop.gpt2 import as_gpt2
from lengthgen.interop.position_tables import PositionTables
from lengthgen.interop.pretrained import (
    OWN_MODEL_FILE,
    OWN_MODEL_VERSION,
    Pretrained,
    code_digest,
    quiet_transformers,
)
from lengthgen.model.config import ModelConfig
from lengthgen.model.transformer import Transformer


def fits_gpt2(model: Transformer, tables: PositionTables) -> bool:
    return not model.config.log_scaling and tables.rotations is None and tables.biases is None


def write_huggingface(
    model: Transformer, tables: PositionTables, directory: Path, window: int
) -> None:
    """A model with a `window` was trained on no more than the last so many tokens of a trace."""
    numbers = {token: number for number, token in enumerate(model.config.vocabulary)}
    common = {
        "bos_token_id": numbers[BOS],
        "eos_token_id": numbers.get(EOS),
        "pad_token_id": numbers.get(EOS),
    }
    if window:
        common["lengthgen_window"] = window
    with quiet_transformers() as transformers, torch.random.fork_rng(devices=[]):
        if fits_gpt2(model, tables):
            as_gpt2(model, tables, common).save_pretrained(directory)
        else:
            _as_own_model(model, tables, common).save_pretrained(directory)
            shutil.copyfile(OWN_MODEL_FILE, directory / OWN_MODEL_FILE.name)

        tokenizers = import_extra("tokenizers", "huggingface")
        by_word = tokenizers.Tokenizer(tokenizers.models.WordLevel(numbers))
        by_word.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=by_word,
            bos_token=BOS,
            eos_token=EOS if EOS in numbers else None,
            pad_token=EOS if EOS in numbers else BOS,
            padding_side="left",
            model_input_names=["input_ids", "attention_mask"],
        ).save_pretrained(directory)


def huggingface_logits(directory: Path, tokens: Tensor) -> Tensor:
    logits: Tensor = Pretrained(str(directory)).weights(torch.float32)(tokens).logits
    return logits


def _as_own_model(model: Transformer, tables: PositionTables, common: dict[str, Any]) -> Any:
    from lengthgen.interop.modeling_lengthgen import LengthgenConfig, LengthgenForCausalLM

    config = model.config
    assert isinstance(config, ModelConfig)
    biases = buckets = None
    if tables.biases is not None:
        # Distances with one bias share it, as in T5, and still do after fine-tuning.
        biases, buckets = torch.unique(tables.biases, dim=0, return_inverse=True)
    settings = LengthgenConfig(
        vocab_size=len(config.vocabulary),
        hidden_size=config.width,
        num_hidden_layers=config.shape.layers,
        num_attention_heads=config.shape.heads,
        max_position_embeddings=tables.length,
        dropout=config.dropout,
        log_scaling=config.log_scaling,
        token_scale=tables.token_scale,
        position_vectors=tables.vectors is not None,
        rotary_pairs=0 if tables.rotations is None else tables.rotations.shape[1],
        distance_buckets=0 if biases is None else len(biases),
        trainable_positions=tables.trainable,
        auto_map={
            "AutoConfig": f"{OWN_MODEL_FILE.stem}.{LengthgenConfig.__name__}",
            "AutoModelForCausalLM": f"{OWN_MODEL_FILE.stem}.{LengthgenForCausalLM.__name__}",
        },
        format_version=OWN_MODEL_VERSION,
        code_sha256=code_digest(OWN_MODEL_FILE),
        **common,
    )
    own = {
        "vectors": tables.vectors,
        "rotations": tables.rotations,
        "biases": biases,
        "buckets": buckets,
    }
    weights = {k: v for k, v in model.state_dict().items() if not k.startswith("positions.")}
    weights |= {f"positions.{name}": each for name, each in own.items() if each is not None}
    exported = LengthgenForCausalLM(settings)
    exported.load_state_dict(weights)
    return exported
