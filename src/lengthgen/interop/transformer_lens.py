"""To TransformerLens's native model, in which every layer has the same shape."""

import json
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from lengthgen.core.errors import LengthgenError
from lengthgen.core.extras import import_extra
from lengthgen.core.memory import require_memory
from lengthgen.core.wording import enumerated
from lengthgen.interop.position_tables import PositionTables
from lengthgen.model.config import CompiledConfig
from lengthgen.model.positions import WAVELENGTH_BASE
from lengthgen.model.store import WEIGHTS_FILE
from lengthgen.model.transformer import Block, Transformer

_CONFIG_FILE, _NAMES_FILE = "config.json", "names.json"
_DIVISOR = 2.0
"""The library refuses unscaled attention, so it is given doubled queries and told to halve."""


def write_transformer_lens(model: Transformer, tables: PositionTables, directory: Path) -> None:
    _require_expressible(model, tables)
    config, blocks, context = model.config, model.config.blocks, tables.length
    compiled = isinstance(config, CompiledConfig)
    heads = max(1, *(block.heads for block in blocks))
    head_width = max(1, *(max(block.key_width, block.value_width) for block in blocks))
    hidden = max(1, *(block.hidden for block in blocks))
    per_layer = (4 * heads * head_width + 2 * hidden) * config.width * model.readout.dtype.itemsize
    needed = len(blocks) * (4 * per_layer + context**2)
    require_memory(needed, "the model with all layers of one shape", "lower `--max-length`")
    settings = {
        "n_layers": len(blocks),
        "n_heads": heads,
        "d_head": head_width,
        "d_mlp": hidden,
        "d_model": config.width,
        "n_ctx": context,
        "d_vocab": len(config.vocabulary),
        "d_vocab_out": len(model.readout),
        "act_fn": "relu" if compiled else "gelu",
        "normalization_type": None if compiled else "LN",
        "eps": 1e-5,
        "attn_scale": _DIVISOR if compiled else head_width**0.5,
        "positional_embedding_type": "standard",
    }
    tokens = model.embedding.weight * tables.token_scale
    weights = {"embed.weight": tokens, "unembed.weight": model.readout}
    if tables.rotations is not None:
        settings |= {
            "positional_embedding_type": "rotary",
            "rotary_dim": head_width // 2 * 2,
            "rotary_base": WAVELENGTH_BASE,
        }
    else:
        weights["pos_embed.weight"] = tables.vectors_or_zeros(tokens)
    weights |= model.final_norm.state_dict(prefix="ln_final.")
    for layer, block in enumerate(model.layers):
        own = _block_weights(block, heads, head_width, hidden, _DIVISOR if compiled else 1)
        weights |= {f"blocks.{layer}.{name}": each for name, each in own.items()}

    bridge = _booted(settings, model.readout.dtype)
    # The library adds tensors of its own, such as a bias for the logits. They do nothing at 0.
    state = {name: torch.zeros_like(each) for name, each in bridge.state_dict().items()}
    state |= {name: each.detach().contiguous().clone() for name, each in weights.items()}
    safetensors.torch.save_file(state, directory / WEIGHTS_FILE)
    names = {"tokens": config.vocabulary, "logits": config.vocabulary}
    if isinstance(config, CompiledConfig):
        names |= {"logits": config.outputs, "directions": config.directions}
    for file, content in ((_CONFIG_FILE, settings), (_NAMES_FILE, names)):
        (directory / file).write_text(json.dumps(content, indent=1) + "\n")


def _require_expressible(model: Transformer, tables: PositionTables) -> None:
    in_the_way = []
    if tables.biases is not None:
        in_the_way.append("positions that bias the attention scores")
    if tables.rotations is not None and not _is_plain_rope(tables.rotations, tables.vectors):
        in_the_way.append("rotary positions of its own kind")
    if model.config.log_scaling:
        in_the_way.append("attention scaled by the log of the length")
    if in_the_way:
        raise LengthgenError(
            f"this model has {enumerated(in_the_way)}, which TransformerLens cannot express",
            "use `--to huggingface`, or see its activations with `lengthgen inspect`",
        )


def _is_plain_rope(rotations: Tensor, vectors: Tensor | None) -> bool:
    count, pairs, _ = rotations.shape
    rates = WAVELENGTH_BASE ** -(torch.arange(pairs, dtype=torch.float64) / pairs)
    angles = torch.arange(count)[:, None] * rates
    plain = torch.stack([angles.cos(), angles.sin()], -1).to(rotations)
    return vectors is None and torch.allclose(rotations, plain, atol=1e-5)


def transformer_lens_logits(directory: Path, tokens: Tensor) -> Tensor:
    weights = safetensors.torch.load_file(directory / WEIGHTS_FILE)
    settings = json.loads((directory / _CONFIG_FILE).read_text())
    bridge = _booted(settings, weights["embed.weight"].dtype)
    bridge.load_state_dict(weights)
    logits: Tensor = bridge(tokens)
    return logits


def _booted(settings: dict[str, Any], dtype: torch.dtype) -> Any:
    library = import_extra("transformer_lens.model_bridge", "transformer-lens")
    with torch.random.fork_rng(devices=[]):
        return library.TransformerBridge.boot_native(dict(settings), device="cpu", dtype=dtype)


def _block_weights(
    block: Block, heads: int, head_width: int, hidden: int, query_factor: float
) -> dict[str, Tensor]:
    attention, shape = block.attention, block.shape

    def by_head(matrix: Tensor, own_width: int) -> Tensor:
        split = matrix.reshape(shape.heads, own_width, matrix.shape[1])
        padding = (0, 0, 0, head_width - own_width, 0, heads - shape.heads)
        return functional.pad(split, padding).flatten(0, 1)

    def by_unit(matrix: Tensor) -> Tensor:
        return functional.pad(matrix, (0, 0, 0, hidden - shape.hidden))

    matrices: dict[str, tuple[nn.Linear, Tensor]] = {
        "attn.q": (
            attention.query,
            query_factor * by_head(attention.query.weight, shape.key_width),
        ),
        "attn.k": (attention.key, by_head(attention.key.weight, shape.key_width)),
        "attn.v": (attention.value, by_head(attention.value.weight, shape.value_width)),
        "attn.o": (attention.output, by_head(attention.output.weight.T, shape.value_width).T),
        "mlp.in": (block.mlp_in, by_unit(block.mlp_in.weight)),
        "mlp.out": (block.mlp_out, by_unit(block.mlp_out.weight.T).T),
    }
    weights = block.attention_norm.state_dict(prefix="ln1.") | block.mlp_norm.state_dict(
        prefix="ln2."
    )
    for name, (layer, matrix) in matrices.items():
        weights |= layer.state_dict(prefix=f"{name}.") | {f"{name}.weight": matrix}
    return weights
