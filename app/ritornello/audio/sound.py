"""Decoded sound, held on disk so that memory doesn't follow a track's length."""

from __future__ import annotations

import io
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soxr
from numpy.typing import NDArray

from ritornello.model.time import SECOND, Ticks

Samples = NDArray[np.float32]

FULL_SCALE = 32768


class Sound:
    """16-bit frames of one or two channels in a file. One thread may append while others read."""

    def __init__(self, file: BinaryIO, rate: int, channels: int) -> None:
        self.rate = rate
        self.channels = channels
        self.content_hash = ""
        """The hash of the audio file, which keys every cache. Empty for sound that isn't to be cached."""
        self.path: Path | None = None
        """The audio file, if there is one."""
        self._file = file
        self._lock = threading.Lock()
        self.frames = file.seek(0, io.SEEK_END) // (2 * channels)
        weakref.finalize(self, file.close)

    @classmethod
    def from_array(cls, samples: NDArray[np.floating], rate: int) -> Sound:
        """From floats between -1 and 1: mono, or frames by channels."""
        frames = samples[:, None] if samples.ndim == 1 else samples
        sound = cls(io.BytesIO(), rate, frames.shape[1])
        sound.append(np.clip(np.rint(frames * FULL_SCALE), -FULL_SCALE, FULL_SCALE - 1).astype(np.int16))
        return sound

    @property
    def duration(self) -> Ticks:
        return self.frames * SECOND // self.rate

    @property
    def duration_s(self) -> float:
        return self.frames / self.rate

    def append(self, frames: NDArray[np.int16]) -> None:
        with self._lock:
            self._file.seek(0, io.SEEK_END)
            self._file.write(np.ascontiguousarray(frames).data)
            self._file.flush()
            self.frames += len(frames)

    def read(self, start: int, end: int) -> Samples:
        """Frames by channels, with silence outside the track."""
        return np.multiply(self._stored(start, end), np.float32(1 / FULL_SCALE))

    def read_mono(self, start: int, end: int) -> Samples:
        frames = self._stored(start, end)
        samples = np.add(frames[:, 0], frames[:, -1], dtype=np.float32)
        samples *= np.float32(0.5 / FULL_SCALE)
        return samples

    def _stored(self, start: int, end: int) -> NDArray[np.int16]:
        block = np.zeros((max(end - start, 0), self.channels), np.int16)
        first, last = max(start, 0), min(end, self.frames)
        if first < last:
            with self._lock:
                self._file.seek(first * 2 * self.channels)
                self._file.readinto(block[first - start : last - start].data)  # type: ignore[attr-defined]
        return block

    def mono(self, rate: int, start_s: float = 0.0, end_s: float | None = None) -> Samples:
        """One stretch at another rate. For a whole track, `mono_blocks` keeps memory flat."""
        end = self.frames if end_s is None else round(end_s * self.rate)
        samples = self.read_mono(round(start_s * self.rate), end)
        return samples if rate == self.rate else soxr.resample(samples, self.rate, rate)

    def mono_blocks(self, rate: int, *, block_s: float = 30.0) -> Iterator[Samples]:
        """The whole track at another rate, in seamless blocks of about `block_s`."""
        resampler = soxr.ResampleStream(self.rate, rate, 1)
        step = round(block_s * self.rate)
        for start in range(0, self.frames, step):
            block = self.read_mono(start, min(start + step, self.frames))
            last = start + step >= self.frames
            yield block if rate == self.rate else resampler.resample_chunk(block, last=last)
