"""Barwise TF (Marmoret, Cohen and Bimbot 2023): each bar's log-mel spectrogram at 96 even steps, flattened.

The authors pick those steps from a spectrogram with a hop of 32 samples. Only they are computed here.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ritornello.analysis.embeddings.embedder import Embedder, Vectors
from ritornello.analysis.spectrogram import Frames, mel_filters
from ritornello.audio.sound import Sound
from ritornello.model.time import SECOND, Span

STEPS = 96
BANDS = 80

_THEIR_RATE, _THEIR_SIZE = 44_100, 2048
_RANGE_DB = 80
_READ_AT_ONCE = 20 * SECOND


class BarwiseTf(Embedder):
    """A vector reshapes to (`STEPS`, `BANDS`), in decibels."""

    name = "barwise-tf"
    identity = "1"
    batch_size = 32

    def embed_batch(self, sound: Sound, spans: Sequence[Span]) -> Vectors:
        power = np.stack([_mel_power(sound, span).ravel() for span in spans])
        return 10 * np.log10(np.maximum(power, 1e-10))

    def across_track(self, vectors: Vectors) -> Vectors:
        return np.maximum(vectors, vectors.max() - _RANGE_DB, out=vectors)


def _mel_power(sound: Sound, span: Span) -> Frames:
    window, filters = _analysis_at(sound.rate)
    size = len(window)
    times = np.linspace(span.start, span.end, STEPS, endpoint=False)
    firsts = np.rint(times * sound.rate / SECOND).astype(np.int64) - size // 2
    parts = []
    for group in np.array_split(firsts, min(1 + (span.end - span.start) // _READ_AT_ONCE, STEPS)):
        frames = sliding_window_view(sound.read_mono(group[0], group[-1] + size), size)[group - group[0]]
        frames *= window
        parts.append(np.square(np.abs(np.fft.rfft(frames, norm="forward"))) @ filters)
    return np.concatenate(parts)


@cache
def _analysis_at(rate: int) -> tuple[NDArray[np.float32], Frames]:
    """A window as long in time as the authors', and scaled like it, so that nothing need be resampled."""
    size = 32 * max(round(_THEIR_SIZE * rate / _THEIR_RATE / 32), 1)
    window = (_THEIR_SIZE * np.hanning(size + 1)[:-1]).astype(np.float32)
    return window, mel_filters(rate=rate, size=size, bands=BANDS, low_hz=80, high_hz=16_000, equal_area=True)
