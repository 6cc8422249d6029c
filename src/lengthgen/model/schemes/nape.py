"""NAPE: steep linear biases on some heads, and no positions on the rest."""

from lengthgen.model.config import ModelConfig
from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.schemes.alibi import Alibi
from lengthgen.model.traits import SchemeTraits


class Nape(Alibi):
    """Vasylenko et al. (2025): local head h has the slope 1/h, and the others have none."""

    traits = SchemeTraits(
        least_heads=4,
        windowed=True,
        # Few, steep local heads. Planted repeats would teach them to count positions.
        recipes={
            "copying": {
                "heads": 4,
                "windowed_heads": 2,
                "width": 64,
                "steps": 8_000,
                "weight_decay": 0.01,
                "jitter": True,
                "inputs": None,
            }
        },
        published={
            "copying": "Vasylenko et al. (2025) copy 64 times their training length with it"
        },
    )

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        heads, local = config.shape.heads, config.shape.windows
        self._slopes = [1 / head for head in range(1, local + 1)] + [0.0] * (heads - local)

    def effects(self) -> PositionEffects:
        return PositionEffects(slopes=self._slopes)
