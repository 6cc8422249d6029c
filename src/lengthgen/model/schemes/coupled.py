"""Position coupling."""

from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.schemes.learned import LearnedPositions
from lengthgen.model.traits import SchemeTraits


class CoupledPositions(LearnedPositions):
    """Cho et al. (2024): learned positions, which tokens that belong together share."""

    traits = SchemeTraits(numbered_by_task=True)

    def effects(self) -> PositionEffects:
        return PositionEffects(trained_table=self.table.weight)
