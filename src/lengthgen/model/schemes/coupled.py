"""Position coupling."""

from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.schemes.learned import LearnedPositions
from lengthgen.model.traits import SchemeTraits


class CoupledPositions(LearnedPositions):
    """Cho et al. (2024): learned positions, which tokens that belong together share."""

    traits = SchemeTraits(
        numbered_by_task=True,
        # One wide layer has to use the shared numbers. Deeper models find ways that do not last.
        model={"layers": 1, "heads": 2, "width": 128},
        training={
            "steps": 6_000,
            "batch_size": 64,
            "learning_rate": 1e-3,
            "muon_rate": 2e-3,
            "weight_decay": 0,
        },
        published={
            "addition": "Cho et al. (2024) add 70 digits with it, after training on 10",
            "copying": "Cho et al. (2024) copy and reverse past their training length with it",
            "reversal": "Cho et al. (2024) copy and reverse past their training length with it",
        },
    )

    def effects(self) -> PositionEffects:
        return PositionEffects(trained_table=self.table.weight)
