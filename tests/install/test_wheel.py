"""What can be checked of installing without a network. `check.sh` does the rest."""

import re
import shlex
import shutil
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder
from support.samples import ROOT
from support.wheel import built_wheel

from lengthgen import LengthgenError
from lengthgen.core.extras import import_extra
from lengthgen.model.fused import build
from lengthgen.model.fused.library import unavailable

KERNEL = "lengthgen/model/fused"
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def test_the_wheel_holds_every_file_of_the_package_and_the_compiled_kernel():
    built, source = built_wheel(), ROOT / "src"
    paths = (p for p in source.glob("lengthgen/**/*") if p.is_file() and p.suffix != ".pyc")
    expected = {path.relative_to(source).as_posix() for path in paths}
    assert {"lengthgen/py.typed", "lengthgen/reporting/report.css"} <= expected
    assert {f"{KERNEL}/lib/{build.library_path(each).name}" for each in build.VARIANTS} <= expected
    assert not built.name.endswith("-any.whl")
    with ZipFile(built) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_without_a_compiler_the_wheel_is_pure_and_says_why(monkeypatch):
    shutil.copytree(
        ROOT / "src" / KERNEL, Path("src", KERNEL), ignore=shutil.ignore_patterns("lib")
    )
    Path("src/lengthgen/__init__.py").touch()
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, name)
    monkeypatch.setenv("CXX", "no-such-compiler")
    (built,) = WheelBuilder(str(Path.cwd())).build(directory="dist", versions=["standard"])
    assert built.endswith("-py3-none-any.whl")
    with ZipFile(built) as wheel:
        wheel.extractall("installed")
    monkeypatch.setattr(build, "LIBRARIES", Path("installed", KERNEL, "lib"))
    assert "`no-such-compiler` did not run" in unavailable()


@pytest.mark.parametrize("extra", sorted(EXTRAS.keys() - {"dev"}))
def test_a_missing_extra_names_the_command_that_installs_it(extra):
    with pytest.raises(LengthgenError, match=rf"lengthgen\[{extra}\]") as refusal:
        import_extra("no_such_library", extra)
    (command,) = re.findall("`(.*)`", refusal.value.remedy)
    assert shlex.split(command) == [sys.executable, "-m", "pip", "install", *EXTRAS[extra]]
