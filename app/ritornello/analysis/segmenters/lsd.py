"""Laplacian structural decomposition (McFee and Ellis 2014): boundaries are where a bar changes cluster.

The graph joins each bar to its neighbours in time and to its mutual nearest neighbours by cosine, as in MSAF.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.segmenters.foote import running_median
from ritornello.analysis.segmenters.partition import Boundaries
from ritornello.analysis.segmenters.similarity import Matrix, SelfSimilarity
from ritornello.errors import RitornelloError

MOST_BARS = 4000  # Finding eigenvectors is cubic.

_RESTARTS = 50
_TINY = 1e-12


@dataclass(frozen=True, kw_only=True)
class Lsd:
    name: ClassVar[str] = "lsd"
    title: ClassVar[str] = "LSD"

    clusters: int = 9
    """Also the length in bars of the median filter on the eigenvectors."""

    @property
    def settings(self) -> str:
        return f"{self.clusters} clusters"

    def boundaries(self, similarity: SelfSimilarity) -> Boundaries:
        bars = len(similarity)
        if bars > MOST_BARS:
            raise RitornelloError(f"LSD takes at most {MOST_BARS} bars, and this track has {bars}. Use CBM.")
        if bars <= max(self.clusters, 2) or similarity.matrix("cosine").min() > 1 - 1e-9:
            return np.unique([0, bars])
        points = running_median(eigenvectors(similarity)[:, : self.clusters], self.clusters)
        points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-5
        changes = 1 + np.flatnonzero(np.diff(_k_means(points, self.clusters)))
        return np.concatenate(([0], changes, [bars]))


def eigenvectors(similarity: SelfSimilarity) -> Matrix:
    """Of the graph's normalised Laplacian, as columns, the smoothest first."""
    repeats, sequence = _repeats(similarity), _sequence(similarity.vectors)
    sequence_degrees = sequence.sum(axis=1)
    degrees = sequence_degrees + repeats.sum(axis=1)
    balance = sequence_degrees @ degrees / (degrees @ degrees)
    graph = balance * repeats + (1 - balance) * sequence
    scale = 1 / np.sqrt(np.maximum(graph.sum(axis=1), _TINY))
    return np.linalg.eigh(np.eye(len(graph)) - scale[:, None] * graph * scale).eigenvectors


def _repeats(similarity: SelfSimilarity) -> Matrix:
    distances = np.maximum(1 - similarity.matrix("cosine"), 0)
    np.fill_diagonal(distances, np.inf)
    bars = len(distances)
    count = min(2 * int(np.ceil(np.sqrt(bars - 1))), bars - 1)
    near = np.zeros((bars, bars), bool)
    np.put_along_axis(near, np.argpartition(distances, count - 1)[:, :count], True, axis=1)
    mutual = near & near.T
    bandwidth = np.median(np.where(mutual, distances, 0).max(axis=1)[mutual.any(axis=1)])
    return np.where(mutual, np.exp(-distances / max(bandwidth, _TINY)), 0)


def _sequence(vectors: NDArray[np.floating]) -> Matrix:
    steps = np.square(np.diff(vectors, axis=0)).sum(axis=1, dtype=np.float64)
    links = np.exp(-steps / max(np.median(steps), _TINY))
    return np.diag(links, 1) + np.diag(links, -1)


def _k_means(points: Matrix, clusters: int) -> NDArray[np.int64]:
    """The tightest of many seeded k-means++ starts. All run at once, as the problems are tiny."""
    random = np.random.default_rng(0)
    squares = np.square(points).sum(axis=1)
    between = np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0)
    seeds = [random.integers(len(points), size=_RESTARTS)]
    nearest = between[seeds[0]]
    while len(seeds) < clusters:
        weights = np.cumsum(nearest + _TINY, axis=1)
        seeds.append((weights >= random.random((_RESTARTS, 1)) * weights[:, -1:]).argmax(axis=1))
        nearest = np.minimum(nearest, between[seeds[-1]])

    centres = points[np.transpose(seeds)]
    labels = np.full((_RESTARTS, len(points)), -1)
    for _ in range(300):
        costs = np.square(centres).sum(axis=2)[:, None, :] - 2 * points @ centres.transpose(0, 2, 1)
        previous, labels = labels, costs.argmin(axis=2)
        if np.array_equal(previous, labels):
            break
        members = (labels[:, None, :] == np.arange(clusters)[:, None]).astype(np.float64)
        counts = members.sum(axis=2, keepdims=True)
        centres = np.where(counts > 0, members @ points / np.maximum(counts, 1), centres)
    return labels[costs.min(axis=2).sum(axis=1).argmin()]
