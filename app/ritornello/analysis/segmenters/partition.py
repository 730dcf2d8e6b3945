"""The best way to cut a run of bars into segments, for any score that adds up over segments."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

Boundaries = NDArray[np.int64]
SegmentScores = NDArray[np.float64]
"""`scores[end, length]` is for the bars from `end - length` up to `end`.

The shape is (bars + 1, longest + 1). Row 0, column 0 and the cells where `length > end` are ignored.
"""


def best_partition(
    scores: SegmentScores, *, forced: Collection[int] = (), forbidden: Collection[int] = ()
) -> Boundaries:
    """The boundaries with the highest total score, in time linear in the number of bars.

    All of `forced` are among them, and none of `forbidden` unless it is forced or an end. Where every
    bar of a stretch is forbidden, the segment that covers it may be longer than the longest.
    """
    bars, longest = scores.shape[0] - 1, scores.shape[1] - 1
    fixed = np.array(sorted({0, bars, *(bar for bar in forced if 0 < bar < bars)}))
    banned = sorted({bar for bar in forbidden if 0 < bar < bars}.difference(forced))
    # Longest first, so that a row lines up with the totals at its starts, and a tie goes to the longer.
    rows = scores[:, :0:-1].copy()
    if banned:
        rows[banned] -= 2 * bars * (np.abs(rows[np.isfinite(rows)]).max() + 1)
    ends = np.arange(bars + 1)
    room = ends - fixed[np.searchsorted(fixed, ends) - 1]
    rows[np.arange(longest, 0, -1) > room[:, None]] = -np.inf

    totals = np.zeros(longest + bars + 1)  # totals[longest + end] is the best for the bars up to `end`
    starts = [0] * (bars + 1)
    for end in range(1, bars + 1):
        candidates = totals[end : end + longest] + rows[end]
        best = candidates.argmax()
        totals[longest + end] = candidates[best]
        starts[end] = max(end - longest + int(best), 0)

    path = [bars]
    while path[-1]:
        path.append(starts[path[-1]])
    return np.array(sorted(set(path).difference(banned)), np.int64)
