"""A pyramid of waveform peaks, so that drawing costs the same at any zoom and any length."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ritornello.audio.sound import Sound

VERSION = 1
BUCKET_FRAMES = 256
_FAN = 4
_LEVELS = 8
_READ_FRAMES = BUCKET_FRAMES * 4096

Envelope = NDArray[np.float32]
"""Three rows: the lowest sample, the highest, and the mean square."""


class Peaks:
    """One thread may `catch_up` with a growing sound while another draws."""

    def __init__(self, sound: Sound, base: NDArray[np.floating] | None = None) -> None:
        self.sound = sound
        self.loudest = 0.0
        self._levels: list[Envelope] = [np.zeros((3, 0), np.float32)] * _LEVELS
        self._buckets = 0
        if base is not None:
            self._write(0, base)

    @property
    def base(self) -> Envelope:
        """The finest level, from which the others are rebuilt."""
        return self._levels[0][:, : self._buckets]

    def catch_up(self) -> None:
        """Take in the frames that have been decoded since the last call."""
        frames = self.sound.frames
        for start in range(max(self._buckets - 1, 0) * BUCKET_FRAMES, frames, _READ_FRAMES):
            count = -(-min(_READ_FRAMES, frames - start) // BUCKET_FRAMES)
            samples = self.sound.read(start, start + count * BUCKET_FRAMES).reshape(count, -1)
            squares = np.einsum("ij,ij->i", samples, samples) / samples.shape[1]
            self._write(start // BUCKET_FRAMES, np.stack([samples.min(1), samples.max(1), squares]))

    def columns(self, first: int, count: int, frames_each: float) -> Envelope:
        """The envelope of `count` pixel columns, numbered from time zero so that scrolling is steady."""
        edges = np.arange(first, first + count + 1) * frames_each
        if frames_each < BUCKET_FRAMES:
            start = int(edges[0])
            samples = self.sound.read_mono(start, int(edges[-1]) + 2)
            envelope = _gathered(samples, samples, samples * samples, edges.astype(int) - start)
            following = samples[edges[1:].astype(int) - start]  # Joins each column to the next.
            return np.stack(
                [np.minimum(envelope[0], following), np.maximum(envelope[1], following), envelope[2]]
            )
        level = int(np.clip(np.log(frames_each / BUCKET_FRAMES / 2) / np.log(_FAN), 0, _LEVELS - 1))
        buckets = (edges / (BUCKET_FRAMES * _FAN**level)).astype(int)
        known = self._levels[level][:, buckets[0] : buckets[-1] + 1]
        padded = np.zeros((3, buckets[-1] + 1 - buckets[0]), np.float32)
        padded[:, : known.shape[1]] = known
        return _gathered(padded[0], padded[1], padded[2], buckets - buckets[0])

    def _write(self, start: int, envelope: NDArray[np.floating]) -> None:
        end = start + envelope.shape[1]
        if end > self._levels[0].shape[1]:
            unit = _FAN ** (_LEVELS - 1)
            room = -(-max(end, 2 * self._levels[0].shape[1]) // unit) * unit
            self._levels = [
                np.pad(level, ((0, 0), (0, room // _FAN**depth - level.shape[1])))
                for depth, level in enumerate(self._levels)
            ]
        self._levels[0][:, start:end] = envelope
        self._buckets = end
        self.loudest = max(self.loudest, float(np.abs(envelope[:2]).max(initial=0)))
        for finer, coarser in zip(self._levels, self._levels[1:], strict=False):
            start, end = start // _FAN, -(-end // _FAN)
            groups = finer[:, start * _FAN : end * _FAN].reshape(3, -1, _FAN)
            coarser[:, start:end] = groups[0].min(1), groups[1].max(1), groups[2].mean(1)


def _gathered(lows: NDArray, highs: NDArray, squares: NDArray, edges: NDArray) -> Envelope:
    counts = np.maximum(np.diff(edges), 1).astype(np.float32)
    return np.stack(
        [
            np.minimum.reduceat(lows, edges)[:-1],
            np.maximum.reduceat(highs, edges)[:-1],
            np.add.reduceat(squares, edges)[:-1] / counts,
        ]
    )
