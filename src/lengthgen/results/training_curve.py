"""Loss and accuracy by step, which a run keeps in `curve.json`."""

from pathlib import Path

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


def read_curve(directory: Path) -> tuple[CurvePoint, ...]:
    """Empty for a run that was trained before curves were kept."""
    if not CURVE.exists_in(directory):
        return ()
    curve = CURVE.read(directory)
    if curve.run != SETTINGS.read(directory).fingerprint():
        raise other_run(directory / CURVE.file_name)
    return curve.points
