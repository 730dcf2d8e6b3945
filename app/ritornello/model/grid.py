"""The bar grid: every beat of a track, in arrays."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ritornello.errors import RefusedEdit
from ritornello.model.time import SECOND, Span, Ticks


class Snap(Enum):
    BAR = "bar"
    BEAT = "beat"
    FREE = "free"


@dataclass(frozen=True, slots=True)
class Hints:
    """What a person has said about the grid. Decoding it again obeys all of it."""

    anchors: tuple[Ticks, ...] = ()
    """Times that are downbeats."""
    metres: tuple[tuple[Ticks, int], ...] = ()
    """(from this time on, so many beats a bar)."""
    bar_length: Ticks | None = None
    """Roughly how long a bar is, once they have chosen the metrical level."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Beat times with their positions in the bar: 1 is a downbeat, and 0 is unknown."""

    times: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    positions: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    unsure: tuple[Span, ...] = ()
    """Stretches that the tracker would like a person to check."""
    hints: Hints = Hints()

    def __post_init__(self) -> None:
        for name in ("times", "positions"):
            array = np.array(getattr(self, name), dtype=np.int64)
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        if self.times.ndim != 1 or self.times.shape != self.positions.shape:
            raise RefusedEdit("Each beat needs one time and one position in its bar.")
        if np.any(np.diff(self.times) <= 0) or np.any(self.times < 0) or np.any(self.positions < 0):
            raise RefusedEdit("Beats must follow each other in time, from zero on.")

    @classmethod
    def from_seconds(cls, times_s: ArrayLike, positions: ArrayLike) -> Grid:
        return cls(np.rint(np.asarray(times_s, float) * SECOND).astype(np.int64), np.asarray(positions))

    def __len__(self) -> int:
        return len(self.times)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Grid)
            and np.array_equal(self.times, other.times)
            and np.array_equal(self.positions, other.positions)
            and (self.unsure, self.hints) == (other.unsure, other.hints)
        )

    @cached_property
    def downbeats(self) -> NDArray[np.int64]:
        return self.times[self.positions == 1]

    @cached_property
    def usual_bar(self) -> Ticks:
        """The median length, or 0."""
        return _median_step(self.downbeats)

    @cached_property
    def usual_beat(self) -> Ticks:
        return _median_step(self.times)

    def bar_at(self, time: Ticks) -> int:
        """The number of the bar that holds `time`. Bar 1 starts at the first downbeat; a pickup is bar 0."""
        return int(np.searchsorted(self.downbeats, time, side="right"))

    def lines(self, duration: Ticks, snap: Snap = Snap.BAR) -> NDArray[np.int64]:
        """The times where an edge may lie: bar lines or beats, and the track's two ends."""
        inner = self._snapping_to(snap)
        return np.concatenate(([0], inner[(inner > 0) & (inner < duration)], [duration]))

    def snap(self, time: Ticks, duration: Ticks, snap: Snap = Snap.BAR) -> Ticks:
        """The nearest valid edge. With no beats, all time is free."""
        time = min(max(time, 0), duration)
        if snap is Snap.FREE or not len(self):
            return time
        inner = self._snapping_to(snap)
        after = int(np.searchsorted(inner, time))
        nearby = [line for line in inner[max(after - 1, 0) : after + 1].tolist() if line < duration]
        return min((0, *nearby, duration), key=lambda line: abs(line - time))

    def _snapping_to(self, snap: Snap) -> NDArray[np.int64]:
        return self.downbeats if snap is Snap.BAR and len(self.downbeats) else self.times


def _median_step(times: NDArray[np.int64]) -> Ticks:
    return int(np.median(np.diff(times))) if len(times) > 1 else 0
