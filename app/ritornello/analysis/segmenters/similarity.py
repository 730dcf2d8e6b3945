"""How alike the bars of one track are.

Cosine is that of the vectors. RBF is exp(−γ‖x−y‖²) on unit vectors, with γ = 1 / (2 × the standard
deviation of the distances between different bars), as in Marmoret, Cohen and Bimbot (2023).
"""

from __future__ import annotations

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Measure = Literal["rbf", "cosine"]
Matrix = NDArray[np.float64]
Band = NDArray[np.float64]
"""A matrix near its diagonal: `band[i, d]` compares bar i with bar i − d, and is 0 where there is none."""

MEASURES: tuple[Measure, ...] = ("rbf", "cosine")

_SAMPLED_BARS = 400  # Beyond this, γ comes from so many bars, which keeps a band's cost linear.
_BLOCK_BARS = 64
_SAME = 1e-6  # Distances that vary less than this are rounding noise.


class SelfSimilarity:
    """The similarities of one track's bars. Segmenters that share one share its products."""

    def __init__(self, vectors: NDArray[np.floating]) -> None:
        self.vectors = vectors
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        self._sounding = (lengths > 0).astype(np.float64)
        # Distances ignore a shift, and without it single precision would lose those of similar bars.
        self._centred = vectors / np.where(lengths > 0, lengths, 1)[:, None]
        self._centred -= self._centred.sum(axis=0) / max(len(vectors), 1)
        self._squares = np.einsum("ij,ij->i", self._centred, self._centred).astype(np.float64)

    def __len__(self) -> int:
        return len(self.vectors)

    def matrix(self, measure: Measure = "rbf") -> Matrix:
        """Every bar against every other. Time and memory are quadratic; `band` is linear."""
        return self._measured(self._all_distances, slice(None), measure)

    def band(self, reach: int, measure: Measure = "rbf") -> Band:
        """Each bar against itself and the `reach` bars before it."""
        if len(self) <= _SAMPLED_BARS:
            return band_of(self.matrix(measure), reach)
        blocks = []
        for start in range(0, len(self), _BLOCK_BARS):
            bars = slice(max(start - reach, 0), start + _BLOCK_BARS)
            block = self._measured(self._squared_distances(bars), bars, measure)
            blocks.append(band_of(block, reach)[start - bars.start :])
        return np.concatenate(blocks)

    def _measured(self, squared: Matrix, bars: slice, measure: Measure) -> Matrix:
        if measure == "rbf":
            return np.exp(-self._gamma * squared)
        return (self._sounding[bars, None] + self._sounding[None, bars] - squared) / 2

    def _squared_distances(self, bars: slice | NDArray[np.int64]) -> Matrix:
        vectors, squares = self._centred[bars], self._squares[bars]
        squared = np.maximum(squares[:, None] + squares[None, :] - 2 * (vectors @ vectors.T), 0)
        np.fill_diagonal(squared, 0)
        return squared

    @cached_property
    def _all_distances(self) -> Matrix:
        return self._squared_distances(slice(None))

    @cached_property
    def _gamma(self) -> float:
        if len(self) <= _SAMPLED_BARS:
            squared = self._all_distances
        else:
            squared = self._squared_distances(np.random.default_rng(0).permutation(len(self))[:_SAMPLED_BARS])
        distances = np.sqrt(squared[~np.eye(len(squared), dtype=bool)])
        spread = float(distances.std()) if distances.size else 0.0
        return 1 / (2 * spread) if spread > _SAME else 1.0


def self_similarity(vectors: NDArray[np.floating], measure: Measure = "rbf") -> Matrix:
    return SelfSimilarity(vectors).matrix(measure)


def band_of(matrix: NDArray[np.floating], reach: int) -> Band:
    """The band of a whole matrix, reading only that band. The two sides of the diagonal are averaged."""
    band = np.zeros((len(matrix), reach + 1))
    for offset in range(min(reach + 1, len(matrix))):
        band[offset:, offset] = matrix.diagonal(offset) + matrix.diagonal(-offset)
    return band / 2
