"""What every way of recognising a tune provides, so that one protocol can run them all."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.tunes.pitches import Floats
from ritornello.audio.sound import Sound
from ritornello.progress import Progress
from ritornello.project.cache import Cache


@dataclass(frozen=True, eq=False)
class Example:
    """One performance as a method hears it. Tunes are numbered from 0."""

    features: Floats
    tune: int


@dataclass(frozen=True, eq=False)
class Prediction:
    scores: Floats
    """For each tune."""
    window_tunes: NDArray[np.int64]
    """Each window's own answer."""
    neighbours: NDArray[np.int64] | None = None
    """For a method that retrieves: which example each window's nearest neighbour came from."""
    confident: bool | None = None
    """None for a method that never says."""


Predictor = Callable[[Floats], Prediction]


class Method(ABC):
    name: str
    embedding: str = ""

    @abstractmethod
    def features(self, sound: Sound, *, cache: Cache, progress: Progress) -> Floats:
        """They must depend on this sound alone."""

    @abstractmethod
    def fit(self, examples: Sequence[Example], *, progress: Progress) -> Predictor:
        """Any validation set comes out of `examples`."""

    def is_confident(self, features: Floats, examples: Sequence[Example]) -> bool | None:
        """With no fitting, which lets the protocol ask again without the true tune."""
        return None

    @property
    def feature_key(self) -> str:
        """Equal for methods that can share their features."""
        return self.embedding or self.name


def count_tunes(examples: Sequence[Example]) -> int:
    return 1 + max(example.tune for example in examples)
