from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from support.samples import ROOT


def built_wheel():
    """In the working directory."""
    (path,) = WheelBuilder(str(ROOT)).build(directory=str(Path.cwd()), versions=["standard"])
    return Path(path)
