"""The stretches that two performances share, and how time in one maps to the other."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.tunes.alignment import Costs, Path, chained_paths
from ritornello.analysis.tunes.chroma import Profile
from ritornello.analysis.tunes.ranking import PACES, paced_scores, signed_shift
from ritornello.model.time import Span, Ticks
from ritornello.progress import Progress, no_progress

_COSTS = Costs(threshold=0.3, restart=6, bend=0.07)
_LEAST_GAIN = 6.0
"""What a path must earn, in frames' worth of similarity, to be more than chance."""
_OTHER_KEY = 0.5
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


def shared_passages(query: Profile, reference: Profile, *, progress: Progress = no_progress) -> list[Passage]:
    """In the order of the query."""
    scores = paced_scores(query, [reference], progress)[:, 0]
    best = int(scores.max(axis=1).argmax())
    pace, shifts = list(PACES)[best], np.flatnonzero(scores[best] >= _OTHER_KEY * scores[best].max()).tolist()
    paced = Profile(query.coarser(pace), round(pace * query.frame_length), query.start)
    paths = chained_paths(paced.frames, reference.frames, _COSTS, shifts=shifts, progress=progress)
    return [
        _passage(path, paced, reference)
        for path in paths
        if (path.similarities - _COSTS.threshold).sum() >= _LEAST_GAIN
    ]


def _passage(path: Path, query: Profile, reference: Profile) -> Passage:
    # Averaging neighbours evens out the path's steps, and keeps both sides rising.
    frames = np.stack([np.arange(path.start, path.end), path.reference_frames]).astype(float)
    inner = (frames[:, :-2] + frames[:, 1:-1] + frames[:, 2:]) / 3 + 0.5
    here, there = np.hstack([frames[:, :1], inner, frames[:, -1:] + 1])
    likeness = min(float(path.similarities.mean()) / _SURE_SIMILARITY, 1.0)
    return Passage(query.times(here), reference.times(there), signed_shift(path.shift), likeness)
