"""What a tracker hears, before any decision about tempo or metre."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

FPS = 50
PERIODS = np.geomspace(11, 99, 39)
"""Lengths of a beat in frames, from 273 to 30 beats a minute."""
TEMPO_FRAMES = 2 * FPS


@dataclass(frozen=True, eq=False)
class Evidence:
    """Chances from 0 to 1, at `FPS` frames a second. Frame `n` is centred on `n / FPS` seconds."""

    beat: NDArray[np.float32]
    """That a beat falls on this frame."""
    downbeat: NDArray[np.float32]
    """That a beat on this frame would be a downbeat."""
    tempo: NDArray[np.float32] = field(default_factory=lambda: np.zeros((0, len(PERIODS)), np.float32))
    """For every `TEMPO_FRAMES` frames, that each of `PERIODS` is the beat's. Not every tracker says."""

    def tempo_in(self, frames: slice) -> NDArray[np.float32]:
        return self.tempo[frames.start // TEMPO_FRAMES : -(-frames.stop // TEMPO_FRAMES)]


def moving_mean(values: NDArray[np.floating], reach: int) -> NDArray[np.float64]:
    """The mean of each value and up to `reach` neighbours on each side."""
    sums = np.concatenate(([0], np.cumsum(values, dtype=np.float64)))
    index = np.arange(len(values))
    first, last = np.maximum(index - reach, 0), np.minimum(index + reach + 1, len(values))
    return (sums[last] - sums[first]) / (last - first)


def runs_of(mask: NDArray[np.bool_]) -> list[slice]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [slice(start, end) for start, end in edges.reshape(-1, 2).tolist()]
