"""Loads the widest build of the kernel that this CPU can run."""

import shlex
import sys
from ctypes import CDLL, POINTER, c_double, c_int64, c_void_p
from functools import cache
from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.model.fused import build
from lengthgen.model.fused.interface import Batch, Extent, Model, Optimizer

_PASS = (POINTER(Model), POINTER(Batch), POINTER(Extent), c_void_p)
_SIGNATURES = {
    "supported_lanes": (c_int64, ()),
    "measure_batch": (None, (POINTER(Batch), POINTER(Extent))),
    "workspace_bytes": (c_int64, (POINTER(Model), POINTER(Optimizer), c_int64)),
    "logits": (None, (*_PASS, c_void_p)),
    "train_step": (c_double, (*_PASS, POINTER(Optimizer), c_double, c_double)),
}


@cache
def open_library(path: Path) -> CDLL:
    library = CDLL(str(path))
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def runnable_variants() -> list[build.Variant]:
    """From the narrowest to the widest. The others are never even opened."""
    lanes = open_library(build.library_path(build.BASELINE)).supported_lanes()
    return [variant for variant in build.VARIANTS if variant.lanes <= lanes]


def load_library() -> CDLL:
    if reason := unavailable():
        raise LengthgenError(reason)
    return open_library(build.library_path(runnable_variants()[-1]))


def unavailable() -> str | None:
    """Why there is no kernel to load, if there is none."""
    if all(build.library_path(variant).exists() for variant in build.VARIANTS):
        try:
            open_library(build.library_path(runnable_variants()[-1]))
            return None
        except OSError as error:
            cause = f"does not load on this machine ({error})"
    elif build.failure_path().exists():
        cause = f"was not built ({build.failure_path().read_text(encoding='utf-8')})"
    else:
        cause = "has not been built from its present sources for this kind of machine"
    command = shlex.join([sys.executable, "-m", build.__name__])
    return f"the compiled kernel {cause}; with a C++ compiler installed, run `{command}`"
