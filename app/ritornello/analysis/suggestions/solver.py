"""Turns scores of possible loops into probabilities, and those into one partition.

A partition's probability is proportional to the exponential of its loops' total score (a semi-Markov
conditional random field). Scores are lines by lengths: `[i, n - 1]` is for the n bars from line i.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.segmenters.partition import Boundaries, best_partition

Scores = NDArray[np.floating]

_THRESHOLD = 0.4  # For the best expected F, a little under half of F.
_FIT_OF_WHOLE_LOOPS = 0.3


class Chances(NamedTuple):
    loops: NDArray[np.float64]
    """Lines by lengths: that the partition holds exactly this loop."""
    log_total: float
    """The logarithm of the sum over all partitions."""

    @property
    def boundaries(self) -> NDArray[np.float64]:
        """For each line, that a loop starts or ends there."""
        return np.append(self.loops[:-1].sum(axis=1), 1.0)


def chances_of(scores: Scores) -> Chances:
    """Forwards and backwards over the lines from the first to the last, in linear time."""
    lines, longest = scores.shape
    scores, arriving = scores.astype(np.float64), _by_end(scores)[:, :0:-1]
    before = np.full(longest + lines, -np.inf)  # before[longest + i] sums the partitions up to line i
    after = np.full(lines + longest, -np.inf)
    before[longest] = after[lines - 1] = 0
    total = np.logaddexp.reduce
    for line in range(1, lines):
        before[longest + line] = total(before[line : longest + line] + arriving[line])
        start = lines - 1 - line
        after[start] = total(after[start + 1 : start + 1 + longest] + scores[start])
    ends = np.arange(lines)[:, None] + np.arange(1, longest + 1)
    return Chances(np.exp(before[longest:, None] + scores + after[ends] - after[0]), float(after[0]))


def surest_partition(chances: Chances, *, forbidden: Collection[int] = ()) -> Boundaries:
    """The likely boundaries, favouring those that make likely loops together."""
    gains = chances.boundaries[:, None] - _THRESHOLD + _FIT_OF_WHOLE_LOOPS * (chances.loops - _THRESHOLD)
    return best_partition(_by_end(gains), forbidden=forbidden)


def _by_end(scores: Scores) -> NDArray[np.float64]:
    """`[i, n]` is for the n bars up to line i."""
    lengths = np.arange(scores.shape[1] + 1)
    starts = np.arange(len(scores))[:, None] - lengths
    return np.where((starts >= 0) & (lengths > 0), scores[starts.clip(0), lengths - 1], np.float64(-np.inf))
