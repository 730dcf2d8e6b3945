"""The base of every embedding that listens to each span alone, as the paper's models do."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ritornello.analysis.embeddings.embedder import Embedder, Vectors, checked_vectors
from ritornello.audio.sound import Samples, Sound
from ritornello.model.time import Span, to_seconds

_STEPS_A_SECOND = 50  # Lengths are rounded to these, so that the bars of a steady tempo can share a batch.


class ClipEmbedder(Embedder):
    """Cuts, resamples and batches the sound. A subclass gives `identity`, `rate` and `embed_clips`."""

    rate: int
    batch_size = 4
    shortest_s = 0.1
    """A shorter span is padded with silence."""
    longest_s = 30.0
    """A longer span is cut into equal clips, whose vectors are averaged."""

    @abstractmethod
    def embed_clips(self, clips: Samples) -> Vectors:
        """From clips by samples, mono at `rate`, to a vector for each clip."""

    def embed_batch(self, sound: Sound, spans: Sequence[Span]) -> Vectors:
        by_length: dict[float, list[tuple[int, float]]] = defaultdict(list)
        for row, span in enumerate(spans):
            length_s = to_seconds(span.end - span.start)
            count = max(math.ceil(length_s / self.longest_s), 1)
            clip_s = max(round(length_s / count * _STEPS_A_SECOND), 1) / _STEPS_A_SECOND
            by_length[clip_s] += [(row, to_seconds(span.start) + index * clip_s) for index in range(count)]

        heard: list[list[Vectors]] = [[] for _ in spans]
        for clip_s, places in by_length.items():
            for first in range(0, len(places), self.batch_size):
                rows, starts_s = zip(*places[first : first + self.batch_size], strict=True)
                clips = np.stack([self._clip(sound, start_s, clip_s) for start_s in starts_s])
                vectors = checked_vectors(self, self.embed_clips(clips), len(rows))
                for row, vector in zip(rows, vectors, strict=True):
                    heard[row].append(vector)
        return np.stack([np.mean(vectors, axis=0) for vectors in heard])

    def _clip(self, sound: Sound, start_s: float, length_s: float) -> Samples:
        clip = np.zeros(round(max(length_s, self.shortest_s) * self.rate), np.float32)
        samples = sound.mono(self.rate, start_s, start_s + length_s)[: len(clip)]
        clip[: len(samples)] = samples
        return clip
