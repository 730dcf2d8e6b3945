import os
from typing import NamedTuple

import pytest
from hypothesis import settings

from ritornello.__main__ import main
from ritornello.resources import default_scheme

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Settings, caches and models of its own for each test."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("RITORNELLO_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def scheme():
    return default_scheme()


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run a command as the console script does."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
