import json
from pathlib import Path

import torch
from safetensors.torch import load_file


def lens_logits(directory, tokens):
    from transformer_lens.model_bridge import TransformerBridge  # takes seconds to load

    weights = load_file(f"{directory}/model.safetensors")
    settings, names = (
        json.loads(Path(directory, f"{each}.json").read_text()) for each in ("config", "names")
    )
    bridge = TransformerBridge.boot_native(settings, dtype=weights["embed.weight"].dtype)
    bridge.load_state_dict(weights)
    numbers = torch.tensor([list(map(names["tokens"].index, row)) for row in tokens])
    return bridge(numbers).detach().numpy(), names["logits"]
