"""Tiles of a log-frequency spectrogram for the screen. A tile costs the same at any zoom."""

import numpy as np
from numpy.typing import NDArray

from ritornello.audio.sound import Sound

TILE_COLUMNS = 256
ROWS = 256
LOWEST_HZ, HIGHEST_HZ = 45.0, 11_000.0
_RANGE_DB = 66.0
_WINDOW_S = 0.08


def tile(sound: Sound, hop_frames: int, index: int, *, loudest: float) -> NDArray[np.uint8]:
    """Rows from high to low by columns `hop_frames` apart, from 0 (silent) to 255."""
    size = 1 << max(round(np.log2(sound.rate * _WINDOW_S)), 4)
    starts = (index * TILE_COLUMNS + np.arange(TILE_COLUMNS)) * hop_frames + (hop_frames - size) // 2
    frames = np.stack([sound.read_mono(start, start + size) for start in starts.tolist()])
    magnitudes = np.abs(np.fft.rfft(frames * np.hanning(size).astype(np.float32))) / (
        size * max(loudest, 1e-4)
    )
    row_hz = np.geomspace(LOWEST_HZ, HIGHEST_HZ, ROWS + 1)
    bins = np.minimum(np.rint(row_hz * size / sound.rate).astype(int), size // 2)
    rows = np.maximum.reduceat(magnitudes, bins, axis=1)[:, :-1]
    # Music falls by about 3 dB an octave; tilting it back keeps the treble in sight.
    decibels = 20 * np.log10(rows + 1e-9) + 10 * np.log10(row_hz[:-1] / 1000) + 26
    return np.ascontiguousarray((np.clip(decibels / _RANGE_DB + 1, 0, 1) * 255).astype(np.uint8).T[::-1])
