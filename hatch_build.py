"""Compiles the fused kernel while lengthgen is installed, if there is a compiler."""

from pathlib import Path
from runpy import run_path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PACKAGE = "src/lengthgen/model/fused"


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        builder = run_path(str(Path(self.root, _PACKAGE, "build.py")))
        try:
            builder["build"]()
        except (builder["BuildError"], OSError) as error:
            self.app.display_warning(f"Training will use autograd, which is slower: {error}")
        # Git ignores these. They are the libraries, or the reason that there are none.
        build_data["artifacts"].append(f"/{_PACKAGE}/lib/*")
        if any(builder["LIBRARIES"].glob("*.so")):
            build_data.update(pure_python=False, infer_tag=True)
