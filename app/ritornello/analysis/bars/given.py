"""Bars that the person gives in a folder of beats files, in place of a tracker's."""

from __future__ import annotations

from pathlib import Path

from ritornello.errors import FormatError
from ritornello.formats import registry
from ritornello.model.grid import Grid
from ritornello.resources import default_scheme


def given_grid(folder: Path, audio: Path) -> tuple[Grid, tuple[str, ...]]:
    """The grid, and a remark on each row that couldn't be read."""
    path = folder / f"{audio.stem}.beats"
    reading = registry.read(path, scheme=default_scheme())
    if not len((grid := reading.annotation.grid).downbeats):
        raise FormatError(f"{path}: it gives no downbeats.")
    return grid, tuple(f"{path}, line {each.line}: {each.message}." for each in reading.problems)
