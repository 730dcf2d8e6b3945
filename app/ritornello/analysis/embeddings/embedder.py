"""What an embedding is, and how its vectors are cached."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ritornello.audio.sound import Sound
from ritornello.errors import ModelError
from ritornello.model.grid import Grid
from ritornello.model.time import Span, Ticks
from ritornello.progress import Progress, no_progress
from ritornello.project.cache import Cache

Vectors = NDArray[np.float32]
"""A row for each span."""


class Embedder(ABC):
    """Making one is cheap: weights are loaded by the first batch that the cache doesn't hold."""

    name: str
    identity: str = ""
    """Changes whenever the vectors would, since it keys the cache. If empty, nothing is cached."""
    batch_size: int = 8

    @abstractmethod
    def embed_batch(self, sound: Sound, spans: Sequence[Span]) -> Vectors:
        """A span's vector must not depend on the others in its batch."""

    def across_track(self, vectors: Vectors) -> Vectors:
        """A last step that sees all the spans together. It isn't cached."""
        return vectors


def bar_spans(grid: Grid, duration: Ticks) -> list[Span]:
    """From each downbeat to the next. A pickup is no bar, nor is less than half a bar at the end."""
    lines = grid.downbeats[grid.downbeats < duration].tolist()
    if len(lines) < 2 or 2 * (duration - lines[-1]) >= np.median(np.diff(lines)):
        lines.append(duration)
    return [Span(*edges) for edges in pairwise(lines)]


def embed(
    embedder: Embedder,
    sound: Sound,
    spans: Sequence[Span],
    *,
    cache: Cache | None = None,
    progress: Progress = no_progress,
) -> Vectors:
    """Only spans that the cache lacks are computed, and what was done before a cancellation is kept."""
    if not spans:
        return np.zeros((0, 0), np.float32)
    key = (sound.content_hash if embedder.identity else "", "embedding", embedder.name, embedder.identity)
    cache = cache or Cache(None)
    known: dict[Span, Vectors] = {}
    if stored := cache.load(key):
        known = dict(zip(map(Span._make, stored["spans"].tolist()), stored["vectors"], strict=True))
    # By length, so that a batch holds spans that a network can take together.
    missing = sorted(set(spans).difference(known), key=lambda span: (span.end - span.start, span))
    held = len(known)
    try:
        for first in range(0, len(missing), embedder.batch_size):
            progress(first / len(missing))
            batch = missing[first : first + embedder.batch_size]
            vectors = checked_vectors(embedder, embedder.embed_batch(sound, batch), len(batch))
            known.update(zip(batch, vectors, strict=True))
    finally:
        if len(known) > held and key[0] and cache.folder:
            kept = _worth_keeping(known, spans)
            cache.store(key, {"spans": np.array(kept), "vectors": np.stack([known[span] for span in kept])})
    progress(1.0)
    return embedder.across_track(np.stack([known[span] for span in spans]))


def checked_vectors(embedder: Embedder, given: ArrayLike, count: int) -> Vectors:
    vectors = np.asarray(given, np.float32)
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size:
        raise ModelError(f"{embedder.name}: gave an array of shape {vectors.shape} for {count} spans.")
    if not np.isfinite(vectors).all():
        raise ModelError(f"{embedder.name}: gave values that aren't finite numbers.")
    return vectors


def _worth_keeping(known: dict[Span, Vectors], wanted: Sequence[Span]) -> list[Span]:
    """Today's spans and the latest others: enough to undo a change of grid, without growing for ever."""
    current = set(wanted)
    others = [span for span in known if span not in current]
    return others[-max(2 * len(current), 256) :] + [span for span in known if span in current]
