"""A study's own way of cutting loops: a correction to the shipped boundary model, kept in its project."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ritornello.analysis.suggestions.barwise import Floats
from ritornello.analysis.suggestions.cues import LONGEST_BARS
from ritornello.analysis.suggestions.model import Model, shipped_model
from ritornello.analysis.suggestions.network import Style, loop_scores
from ritornello.errors import ModelError
from ritornello.files import write_atomically

FILE_NAME = "habits.safetensors"


class Habits(NamedTuple):
    styles: Floats
    """How much of each style's scores to add."""
    lengths: Floats
    """What to add for a loop of each length."""
    lines: Floats
    """What to add for each of the networks' hidden units, at a loop's start."""

    @classmethod
    def none(cls, model: Model) -> Habits:
        units = sum(len(network["input.bias"]) for network in model.networks)
        return cls(*(np.zeros(size, np.float32) for size in (len(Style), LONGEST_BARS, units)))

    def scores(self, by_style: Floats, units: Floats) -> Floats:
        """Lines by lengths, from lines by lengths by styles, and lines by units."""
        return loop_scores(by_style) + by_style @ self.styles + self.lengths + (units @ self.lines)[:, None]


def adopt(project_folder: Path, habits: Habits) -> None:
    content = save(habits._asdict(), metadata={"model": shipped_model().identity})
    write_atomically(project_folder / FILE_NAME, content)


def forget(project_folder: Path) -> None:
    (project_folder / FILE_NAME).unlink(missing_ok=True)


def adopted(project_folder: Path) -> Habits | None:
    path = project_folder / FILE_NAME
    if not path.exists():
        return None
    remedy = "Learn the project's habits again, or delete the file."
    try:
        with safe_open(path, "numpy") as file:
            learned_on = (file.metadata() or {}).get("model")
            habits = Habits(*(file.get_tensor(name) for name in Habits._fields))
    except (SafetensorError, OSError) as error:
        raise ModelError(f"{path}: the file is damaged. {remedy}") from error
    if learned_on != shipped_model().identity:
        raise ModelError(f"{path}: these habits were learned with another version of the model. {remedy}")
    for tensor, blank in zip(habits, Habits.none(shipped_model()), strict=True):
        if tensor.shape != blank.shape or not (np.abs(tensor) < 1e3).all():
            raise ModelError(f"{path}: the file is damaged. {remedy}")
    return habits
