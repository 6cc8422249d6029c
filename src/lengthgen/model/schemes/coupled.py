"""Position coupling."""

from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.schemes.learned import LearnedPositions
from lengthgen.model.traits import SchemeTraits


class CoupledPositions(LearnedPositions):
    """Cho et al. (2024): learned positions, which tokens that belong together share."""

    traits = SchemeTraits(
        numbered_by_task=True,
        published={
            "addition": "Cho et al. (2024) add 70 digits with it, after training on 10",
            "copying": "Cho et al. (2024) copy and reverse past their training length with it",
            "reversal": "Cho et al. (2024) copy and reverse past their training length with it",
        },
    )

    def effects(self) -> PositionEffects:
        return PositionEffects(trained_table=self.table.weight)
