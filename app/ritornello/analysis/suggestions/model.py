"""The trained weights. They are a committee: each fold of the corpus has members that never saw it."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from ritornello.analysis.softmax import softmax
from ritornello.files import write_atomically
from ritornello.resources import RESOURCES

FOLDER = RESOURCES / "suggestions"
STRUCTURE_FILE = "structure.safetensors"

Tensors = Mapping[str, np.ndarray]
Task = Literal["edges", "same", "marker", "variation", "part", "chorus"]


def class_chances(classifier: Tensors, cues: NDArray[np.floating]) -> NDArray[np.float32]:
    """Rows by classes, from a softmax over the cues and one hidden layer."""
    standard = ((cues.astype(np.float32) - classifier["mean"]) / classifier["spread"]).clip(-4, 4)
    hidden = np.tanh(standard @ classifier["hidden.weight"] + classifier["hidden.bias"])
    scores = standard @ classifier["direct"] + hidden @ classifier["output"] + classifier["bias"]
    return softmax(scores)


def log_odds(chances: NDArray[np.floating]) -> NDArray[np.floating]:
    bounded = chances.clip(1e-3, 1 - 1e-3)
    return np.log(bounded / (1 - bounded))


@dataclass(frozen=True, eq=False)
class Model:
    members: Mapping[tuple[int, str], Tensors]
    """By the fold that a member didn't see, and its name: a task, or `network` and a number."""

    @classmethod
    def load(cls, path: Path) -> Model:
        members: dict[tuple[int, str], dict[str, np.ndarray]] = defaultdict(dict)
        for key, tensor in sorted(load_file(path).items()):
            fold, member, name = key.split("/")
            members[int(fold), member][name] = tensor.astype(np.float32)
        return cls(dict(members))

    def save(self, path: Path) -> None:
        tensors = {
            f"{fold}/{member}/{name}": np.ascontiguousarray(tensor, np.float16)
            for (fold, member), weights in self.members.items()
            for name, tensor in weights.items()
        }
        write_atomically(path, save(tensors))

    def blind_to(self, fold: int) -> Model:
        return Model({key: weights for key, weights in self.members.items() if key[0] == fold})

    def without_networks(self) -> Model:
        return Model({key: each for key, each in self.members.items() if not key[1].startswith("network")})

    @property
    def networks(self) -> list[Tensors]:
        return [weights for (_, name), weights in self.members.items() if name.startswith("network")]

    @cached_property
    def identity(self) -> str:
        """Follows the networks' weights, on which a project's habits are built."""
        return hashlib.sha256(b"".join(each["input.bias"].tobytes() for each in self.networks)).hexdigest()[
            :16
        ]

    def chances(self, task: Task, cues: NDArray[np.floating]) -> NDArray[np.float32]:
        """Rows by classes."""
        members = [weights for (_, name), weights in self.members.items() if name == task]
        return np.mean([class_chances(member, cues) for member in members], axis=0)


@cache
def shipped_model() -> Model:
    return Model.load(FOLDER / STRUCTURE_FILE)
