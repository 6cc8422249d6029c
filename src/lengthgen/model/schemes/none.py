"""No position scheme (NoPE)."""

from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.positions import PositionScheme
from lengthgen.model.traits import SchemeTraits


class NoPositions(PositionScheme):
    """Only the causal mask tells positions apart."""

    traits = SchemeTraits(theory="no positions")

    def effects(self) -> PositionEffects:
        return PositionEffects()
