"""What can be checked of installing without a network. `check.sh` does the rest."""

import re
import shlex
import sys
import tomllib
from zipfile import ZipFile

import pytest
from support.samples import ROOT
from support.wheel import built_wheel

from lengthgen import LengthgenError
from lengthgen.core.extras import import_extra

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def test_the_wheel_holds_every_file_of_the_package():
    source = ROOT / "src"
    paths = (p for p in source.glob("lengthgen/**/*") if p.is_file() and p.suffix != ".pyc")
    expected = {path.relative_to(source).as_posix() for path in paths}
    assert {"lengthgen/py.typed", "lengthgen/reporting/report.css"} <= expected
    with ZipFile(built_wheel()) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.parametrize("extra", sorted(EXTRAS.keys() - {"dev"}))
def test_a_missing_extra_names_the_command_that_installs_it(extra):
    with pytest.raises(LengthgenError, match=rf"lengthgen\[{extra}\]") as refusal:
        import_extra("no_such_library", extra)
    (command,) = re.findall("`(.*)`", refusal.value.remedy)
    assert shlex.split(command) == [sys.executable, "-m", "pip", "install", *EXTRAS[extra]]
