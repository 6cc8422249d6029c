import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from lengthgen.cli import main

settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("repeatable")


def pytest_configure(config):
    # transformers copies a folder's model file there, and reads the variable when it is imported.
    modules = tempfile.TemporaryDirectory()
    config.add_cleanup(modules.cleanup)
    os.environ["HF_MODULES_CACHE"] = modules.name


@pytest.fixture(autouse=True)
def _in_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _runs_analyse_no_function(monkeypatch):
    """That takes seconds for each run of a Python task, and `predict` has the tests of it."""
    monkeypatch.setattr("lengthgen.verdicts.verdict.DEFAULT_SECONDS", 0)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and gives its status, output and error output."""

    def call(*arguments):
        status = main([str(each) for each in arguments])
        return (status, *capsys.readouterr())

    return call
