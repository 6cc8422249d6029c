"""Libraries that only some commands need."""

import os
import shlex
import sys
from importlib import import_module
from typing import Any

from lengthgen.core.errors import LengthgenError

EXTRAS = {
    "huggingface": "transformers>=5",
    "parquet": "pyarrow>=15",
    "slurm": "submitit>=1.5",
    "tensorboard": "tensorboard>=2.12",
    "transformer-lens": "transformer-lens>=4",
    "xlsx": "openpyxl>=3.1",
}


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise LengthgenError(
            f"this needs the library `{module.partition('.')[0]}`, "
            f"of the extra `lengthgen[{extra}]`: {error}",
            f"install it with `{_install_command(extra)}`",
        ) from None


def _install_command(extra: str) -> str:
    """It names the library, since no index has lengthgen, and this Python, which needs it."""
    python = sys.executable if os.name == "nt" else shlex.quote(sys.executable)
    return f'{python} -m pip install "{EXTRAS[extra]}"'
