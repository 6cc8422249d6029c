"""Loss and accuracy by step, which a run keeps in `curve.json`."""

import os
from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.results.record import Record
from lengthgen.results.storage import SETTINGS, StoredFormat, other_run


class CurvePoint(Record):
    step: int
    loss: float
    """The mean over the steps since the point before."""
    accuracy: float
    """Exact match on the rows of this step's batch, before the model trained on them."""
    token_accuracy: float


class TrainingCurve(Record):
    run: str
    """The fingerprint of its settings."""
    points: tuple[CurvePoint, ...]


CURVE = StoredFormat("curve.json", TrainingCurve, version=1, sealed_from=1)


def read_curve(directory: str | os.PathLike[str]) -> tuple[CurvePoint, ...]:
    """A run's loss and accuracy by step. Empty for a run from before curves were kept."""
    directory = Path(directory)
    if not directory.is_dir():
        raise LengthgenError(f"there is no directory {directory}")
    if not CURVE.exists_in(directory):
        return ()
    curve = CURVE.read(directory)
    if curve.run != SETTINGS.read(directory).fingerprint():
        raise other_run(directory / CURVE.file_name)
    return curve.points
