"""Which backend trains a run."""

from lengthgen.core.errors import LengthgenError, warn
from lengthgen.model.base import SequenceModel
from lengthgen.model.fused.library import unavailable
from lengthgen.results.settings import RunSettings
from lengthgen.training.backends.autograd import AutogradBackend
from lengthgen.training.backends.base import Backend
from lengthgen.training.backends.fused import FusedBackend

BACKENDS: dict[str, type[Backend]] = {"fused": FusedBackend, "autograd": AutogradBackend}
_WIDTH_FOR_THREADS = 128


def choose_backend(
    model: SequenceModel, settings: RunSettings, ranks: int, begun_on: str | None = None
) -> str:
    """The user's choice, else the one that began the run, else the fastest that can serve."""
    # The kernel uses one thread, and only wide models gain from more.
    is_wide = settings.model.width >= _WIDTH_FOR_THREADS
    fastest = "autograd" if settings.threads > 1 and is_wide else "fused"
    wanted = settings.backend or (begun_on if begun_on in BACKENDS else fastest)
    reason = BACKENDS[wanted].unsupported(model, settings, ranks)
    if reason is None:
        return wanted
    if settings.backend:
        raise LengthgenError(
            f"the backend `{wanted}` cannot train this run: {reason}", "leave out `--backend`"
        )
    if reason == unavailable():
        warn(f"training with autograd, which is slower, since {reason}")
    return "autograd"
