"""Each command calls the Python function of its name, and shows what comes back."""

from lengthgen.cli.commands import (
    advice,
    equivalence,
    falsifying,
    learning,
    models,
    programs,
    reproducing,
    studies,
    sweeps,
    weights,
)

__all__ = [
    "advice",
    "equivalence",
    "falsifying",
    "learning",
    "models",
    "programs",
    "reproducing",
    "studies",
    "sweeps",
    "weights",
]
