"""Finds the files that ship with the program, in a wheel or in a checkout."""

from functools import cache
from pathlib import Path

from ritornello.model.scheme import Scheme

_PACKAGE = Path(__file__).parent
_DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parents[1]

RESOURCES = _DATA / "resources"
SAMPLE_PROJECTS = _DATA / "sample_projects"


@cache
def default_scheme() -> Scheme:
    """Peeters and Deruty's 21 labels."""
    return Scheme.from_toml((RESOURCES / "scheme.toml").read_text("utf-8"))
