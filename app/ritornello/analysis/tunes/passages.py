"""The stretches that two performances share, and how time in one maps to the other."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.tunes.alignment import Costs, Path, chained_paths, chained_scores
from ritornello.analysis.tunes.chroma import FRAME, FRAMES_A_SECOND, coarser
from ritornello.analysis.tunes.pitches import Floats
from ritornello.analysis.tunes.ranking import SECOND_COSTS, signed_shift
from ritornello.model.time import Span, Ticks
from ritornello.progress import Progress, no_progress

_COSTS = Costs(threshold=0.15, restart=5, bend=0.08)
_SHORTEST_FRAMES = 6 * FRAMES_A_SECOND
_OTHER_KEY = 0.35
"""A second key is followed if it earns this share of what the best one does."""
_SURE_SIMILARITY = 0.7


@dataclass(frozen=True, eq=False)
class Passage:
    """`here` is in the performance that was asked about, and `there` in the other."""

    times_here: NDArray[np.int64]
    times_there: NDArray[np.int64]
    """Both rise, and correspond."""
    shift: int
    """Semitones by which here lies above there, from -5 to 6."""
    likeness: float
    """From 0 to 1."""

    @property
    def here(self) -> Span:
        return Span(int(self.times_here[0]), int(self.times_here[-1]))

    @property
    def there(self) -> Span:
        return Span(int(self.times_there[0]), int(self.times_there[-1]))

    def time_here(self, time_there: Ticks) -> Ticks:
        """Beyond its ends, the passage goes on at its mean pace."""
        here, there = self.here, self.there
        beyond = time_there - min(max(time_there, there.start), there.end)
        pace = (here.end - here.start) / (there.end - there.start)
        return round(np.interp(time_there, self.times_there, self.times_here) + beyond * pace)


def shared_passages(
    query: Floats, reference: Floats, *, start: Ticks = 0, progress: Progress = no_progress
) -> list[Passage]:
    """In the order of the query, whose first frame lies at `start`."""
    by_shift = chained_scores(coarser(query, 2), [coarser(reference, 2)], SECOND_COSTS)[0]
    by_shift -= np.median(by_shift)
    shifts = np.flatnonzero(by_shift >= _OTHER_KEY * by_shift.max()).tolist()
    paths = chained_paths(query, reference, _COSTS, shifts=shifts, progress=progress)
    return [_passage(path, start) for path in paths if path.end - path.start >= _SHORTEST_FRAMES]


def _passage(path: Path, start: Ticks) -> Passage:
    # Averaging neighbours evens out the path's steps, and keeps both sides rising.
    frames = np.stack([np.arange(path.start, path.end), path.reference_frames]).astype(float)
    inner = (frames[:, :-2] + frames[:, 1:-1] + frames[:, 2:]) / 3 + 0.5
    here, there = (np.hstack([frames[:, :1], inner, frames[:, -1:] + 1]) * FRAME).astype(np.int64)
    likeness = min(float(path.similarities.mean()) / _SURE_SIMILARITY, 1.0)
    return Passage(here + start, there, signed_shift(path.shift), likeness)
