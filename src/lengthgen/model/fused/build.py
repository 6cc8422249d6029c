"""Compiles the kernel, once for each instruction set: `python -m lengthgen.model.fused.build`.

The build hook runs this file before lengthgen is installed, so it uses the standard library alone.
"""

import hashlib
import os
import platform
import shlex
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

SOURCES = Path(__file__).with_name("native")
LIBRARIES = Path(__file__).with_name("lib")

_FLAGS = (
    *("-std=c++17", "-O3", "-shared", "-fPIC", "-Wall", "-Wextra", "-fvisibility=hidden"),
    *("-fno-exceptions", "-fno-rtti", "-fno-math-errno", "-ffp-contract=fast"),
)


class Variant(NamedTuple):
    """Each is a library of its own, so that no function of one can end up in another."""

    name: str
    lanes: int
    flags: tuple[str, ...] = ()


BASELINE = Variant("baseline", 4)
"""SSE2 on x86-64 and NEON on arm64, which every such CPU has."""
_X86 = (
    Variant("avx2", 8, ("-mavx2", "-mfma")),
    Variant("avx512", 16, ("-mavx2", "-mfma", "-mavx512f")),
)
VARIANTS = (BASELINE, *_X86) if platform.machine() == "x86_64" else (BASELINE,)


class BuildError(Exception):
    pass


@cache
def _digest() -> str:
    """Part of each library's name, so that one built from other sources is never loaded."""
    digest = hashlib.sha256(repr((sys.platform, platform.machine(), _FLAGS, VARIANTS)).encode())
    for source in sorted([*SOURCES.glob("*.h"), *SOURCES.glob("*.cpp")]):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def library_path(variant: Variant) -> Path:
    return LIBRARIES / f"{variant.name}-{_digest()}.so"


def failure_path() -> Path:
    """Where a failed build leaves its reason."""
    return LIBRARIES / f"failure-{_digest()}.txt"


def compile_variant(variant: Variant, target: Path, extra_flags: Sequence[str] = ()) -> None:
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    flags = [*_FLAGS, f"-DLANES={variant.lanes}", *variant.flags, *extra_flags]
    command = [*compiler, *flags, str(SOURCES / "library.cpp"), "-o", str(target)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise BuildError(
            f"the C++ compiler `{compiler[0]}` did not run: {error.strerror}"
        ) from None
    if done.returncode:
        raise BuildError(f"`{compiler[0]}` failed: {done.stderr.strip()[:2_000]}")
    sys.stderr.write(done.stderr)


def build() -> None:
    """Leave the libraries of today's sources in `LIBRARIES`, or else the reason, and no more."""
    LIBRARIES.mkdir(exist_ok=True)
    wanted = {library_path(variant): variant for variant in VARIANTS}
    for stale in {*LIBRARIES.glob("*.so"), *LIBRARIES.glob("*.txt")} - wanted.keys():
        stale.unlink(missing_ok=True)

    def build_one(target: Path) -> None:
        with TemporaryDirectory(dir=LIBRARIES) as scratch:
            compile_variant(wanted[target], Path(scratch, target.name))
            Path(scratch, target.name).replace(target)  # so that half a library is never seen

    try:
        with ThreadPoolExecutor() as pool:
            list(pool.map(build_one, [path for path in wanted if not path.exists()]))
    except BuildError as error:
        failure_path().write_text(str(error), encoding="utf-8")
        raise


if __name__ == "__main__":
    try:
        build()
    except BuildError as error:
        sys.exit(f"The fused kernel was not built: {error}")
