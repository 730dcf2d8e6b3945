"""Correlation block-matching (Marmoret, Cohen and Bimbot 2023): segments are blocks of similar bars.

A segment scores the sum of its block of the similarity matrix, without the diagonal and optionally only
within some bands of it, divided by its length. The partition with the highest total wins.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.segmenters.partition import Boundaries, SegmentScores, best_partition
from ritornello.analysis.segmenters.similarity import Band, Measure, SelfSimilarity, band_of

LONGEST_BARS = 32
_USUAL_BARS = 8


@dataclass(frozen=True, kw_only=True)
class Cbm:
    name: ClassVar[str] = "cbm"
    title: ClassVar[str] = "CBM"

    measure: Measure = "rbf"
    bands: int | None = 7
    """None is the full kernel."""
    penalty: float = 0.0
    """The weight of the preference for 8 bars, then multiples of 4, then of 2."""

    @property
    def settings(self) -> str:
        kernel = f"{self.bands} bands" if self.bands else "full kernel"
        return f"{self.measure}, {kernel}" + (f", penalty {self.penalty:g}" if self.penalty else "")

    @property
    def _reach(self) -> int:
        return min(self.bands or LONGEST_BARS, LONGEST_BARS - 1)

    def boundaries(
        self, similarity: SelfSimilarity, *, forced: Collection[int] = (), forbidden: Collection[int] = ()
    ) -> Boundaries:
        scores = self._scores(similarity.band(self._reach, self.measure))
        return best_partition(scores, forced=forced, forbidden=forbidden)

    def boundaries_of_matrix(self, matrix: NDArray[np.floating]) -> Boundaries:
        return best_partition(self.segment_scores(matrix))

    def segment_scores(self, matrix: NDArray[np.floating]) -> SegmentScores:
        """For adding other evidence before `best_partition`."""
        return self._scores(band_of(matrix, self._reach))

    def _scores(self, band: Band) -> SegmentScores:
        sums = _block_sums(band)
        lengths = np.maximum(np.arange(LONGEST_BARS + 1), 1)
        means = sums / lengths**2
        scores = means * lengths  # In the authors' order of operations, so that exact ties break alike.
        if self.penalty:
            # They leave the track's last 8 bars out of the scale.
            scale = means[_USUAL_BARS:-1, _USUAL_BARS].max(initial=0)
            costs = np.select([lengths == _USUAL_BARS, lengths % 4 == 0, lengths % 2 == 0], [0, 0.25, 0.5], 1)
            scores -= costs * self.penalty * scale
        return scores


def _block_sums(band: Band) -> SegmentScores:
    """Each block is the one a bar shorter, plus its last bar's row and column."""
    bars, reach = band.shape[0], band.shape[1] - 1
    added = 2 * np.cumsum(band[:, 1:], axis=1).T
    sums = np.zeros((LONGEST_BARS + 1, bars + 1))
    for length in range(2, LONGEST_BARS + 1):
        np.add(sums[length - 1, :-1], added[min(length - 1, reach) - 1], out=sums[length, 1:])
    return sums.T
