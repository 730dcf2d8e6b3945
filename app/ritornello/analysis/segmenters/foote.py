"""Foote's novelty (2000): boundaries are where a checkerboard fits the diagonal of the similarity matrix.

Kernel and peak picking follow MSAF (Nieto and Bello 2016), less its smoothing, which is for frames.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ritornello.analysis.segmenters.partition import Boundaries
from ritornello.analysis.segmenters.similarity import Band, Measure, SelfSimilarity

_NOISE = 1e-9


@dataclass(frozen=True, kw_only=True)
class Foote:
    name: ClassVar[str] = "foote"
    title: ClassVar[str] = "Foote"

    measure: Measure = "rbf"
    kernel_bars: int = 12
    """The checkerboard's whole width, rounded up to an even number."""
    median_bars: int = 12
    """A peak must pass the median of the novelty over so many bars."""

    @property
    def settings(self) -> str:
        return f"{self.measure}, kernel {self.kernel_bars}, median {self.median_bars}"

    def boundaries(self, similarity: SelfSimilarity) -> Boundaries:
        width = self.kernel_bars + self.kernel_bars % 2
        if len(similarity) < width:
            return np.unique([0, len(similarity)])
        curve = novelty(similarity.band(width - 1, self.measure))
        curve += curve.min()  # As MSAF does. It lowers the margin below when the curve dips under zero.
        threshold = running_median(curve, self.median_bars) + curve.mean() / 20
        rivals = np.maximum(np.maximum(curve[:-2], curve[2:]), threshold[1:-1])
        peaks = 1 + np.flatnonzero(curve[1:-1] > rivals + _NOISE)
        return np.concatenate(([0], peaks, [len(similarity)]))


def novelty(band: Band) -> NDArray[np.float64]:
    """For each bar's start, the fit of a tapered checkerboard as wide as the band; 0 where it overhangs."""
    bars, width = band.shape
    places = np.arange(width) - (width - 1) / 2
    side = np.sign(places) * np.exp(-0.5 * (places / max(width // 3, 1)) ** 2)
    curve = np.zeros(bars + 1)
    for offset in range(width):
        weights = side[offset:] * side[: width - offset] * (2 if offset else 1)
        curve[width // 2 : bars - width // 2 + 1] += np.correlate(band[offset:, offset], weights, "valid")
    return curve[:bars]


def running_median(values: NDArray[np.float64], size: int) -> NDArray[np.float64]:
    """Along the first axis, mirrored at the ends. An even window gives its upper middle, as in SciPy."""
    padding = [(size // 2, (size - 1) // 2)] + [(0, 0)] * (values.ndim - 1)
    windows = sliding_window_view(np.pad(values, padding, "symmetric"), size, axis=0)
    return np.partition(windows, size // 2)[..., size // 2]
