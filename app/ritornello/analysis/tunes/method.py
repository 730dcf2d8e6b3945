"""What every way of recognising a tune provides, so that one protocol can run them all."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.tunes.pitches import Floats
from ritornello.audio.sound import Sound
from ritornello.progress import Progress
from ritornello.project.cache import Cache

Features = TypeVar("Features")


@dataclass(frozen=True, eq=False)
class Example(Generic[Features]):
    """One performance as a method hears it. Tunes are numbered from 0."""

    features: Features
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


Predictor = Callable[[Features], Prediction]


class Method(ABC, Generic[Features]):
    name: str
    embedding: str = ""

    @abstractmethod
    def features(self, sound: Sound, *, cache: Cache, progress: Progress) -> Features:
        """They must depend on this sound alone."""

    @abstractmethod
    def fit(self, examples: Sequence[Example[Features]], *, progress: Progress) -> Predictor[Features]:
        """Any validation set comes out of `examples`."""

    def is_confident(self, features: Features, examples: Sequence[Example]) -> bool | None:
        """With no fitting, which lets the protocol ask again without the true tune."""
        return None

    @property
    def feature_key(self) -> str:
        """Equal for methods that can share their features."""
        return self.embedding or self.name


def count_tunes(examples: Sequence[Example]) -> int:
    return 1 + max(example.tune for example in examples)
