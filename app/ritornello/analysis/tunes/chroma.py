"""Profiles: what two performances are compared by.

A profile's frames are 12 pitch classes by 4 voices, each of unit length, or zero in silence. Rolling the
pitch classes transposes it, and the dot product of two frames is their similarity. A frame is shorter where
the harmony moves faster, so a ballad and a fast take of one tune have about as many frames a chorus.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.tunes.pitches import NOTES, PITCH_FRAMES_A_SECOND, Floats
from ritornello.model.time import Span, Ticks, to_ticks

_SILENCE = 2e-5
_NEIGHBOURS = (np.abs(NOTES[:, None] - NOTES) <= 6).astype(np.float32)
_NEIGHBOURS /= _NEIGHBOURS.sum(axis=0)
_REGISTERS = np.stack(
    [
        np.interp(NOTES, [44, 56], [1, 0]),
        np.interp(NOTES, [46, 55, 62, 72], [0, 1, 1, 0]),
        np.interp(NOTES, [58, 68, 80, 100], [0, 1, 1, 0]),
    ],
    axis=1,
).astype(np.float32)
"""Notes by bass, middle and treble."""
_VOICE_WEIGHTS = np.array([0.7, 0.85, 1, 0.6], np.float32)
_KEY_SHARE, _KEY_FRAMES = 0.55, 180
"""This much of the mean of so many frames is taken off, or any two tunes in one key would look alike."""
_USUAL_CHANGE, _USUAL_FRAME_S = 0.85, 0.5
_FRAME_LIMITS_S = 0.25, 0.8
"""Longer frames would place an edge in the wrong bar."""


@dataclass(frozen=True, eq=False)
class Profile:
    frames: Floats
    frame_length: Ticks
    start: Ticks = 0

    @property
    def length(self) -> Ticks:
        return len(self.frames) * self.frame_length

    @property
    def sounding_length(self) -> Ticks:
        return int(self.frames.any(axis=(1, 2)).sum()) * self.frame_length

    @cached_property
    def halved(self) -> Floats:
        return self.coarser(2)

    @cached_property
    def quartered(self) -> Floats:
        return self.coarser(4)

    def times(self, frames: np.ndarray) -> NDArray[np.int64]:
        return self.start + (frames * self.frame_length).astype(np.int64)

    def within(self, span: Span) -> Profile:
        first, last = (max(round((time - self.start) / self.frame_length), 0) for time in span)
        return Profile(self.frames[first:last], self.frame_length, self.start + first * self.frame_length)

    def coarser(self, factor: float) -> Floats:
        """Frames that are `factor` times as long."""
        return unit(_means(self.frames, step=factor, width=factor))


def chroma_profile(pitches: Floats) -> Profile:
    voices, sounding = _voices(pitches), pitches.max(axis=1) > _SILENCE
    frame_s = _frame_seconds(voices, sounding)
    step = frame_s * PITCH_FRAMES_A_SECOND
    chroma = _centred(_means(voices, step=step, width=1.5 * step))
    chroma -= _KEY_SHARE * _means(chroma, step=1, width=_KEY_FRAMES)
    heard = _means(sounding[:, None, None], step=step, width=step) > 0.25
    return Profile(unit(chroma * _VOICE_WEIGHTS) * heard, to_ticks(frame_s))


def unit(frames: Floats, *, axis: int | tuple[int, int] = (1, 2)) -> Floats:
    return frames / np.sqrt((frames**2).sum(axis=axis, keepdims=True) + 1e-12)


def _voices(pitches: Floats) -> Floats:
    """Chroma of the bass, the middle, the treble and the top line."""
    levels, energy = np.sqrt(pitches), pitches**2
    peaks = np.maximum(levels - 0.7 * levels @ _NEIGHBOURS, 0)  # Notes stand out; drums and noise don't.
    higher = np.cumsum(energy[:, ::-1], axis=1)[:, ::-1] - energy
    top = (pitches * energy / (energy + 4 * higher + 1e-14)) ** 0.7 * _REGISTERS[:, 2]
    voices = (*(peaks * register for register in _REGISTERS.T), top)
    return np.stack([voice.reshape(-1, 6, 12).sum(axis=1) for voice in voices], axis=2)


def _frame_seconds(voices: Floats, sounding: np.ndarray) -> float:
    """From how much the harmony changes in half a second."""
    lag = PITCH_FRAMES_A_SECOND // 2
    harmony = unit(_centred(_means(voices[..., :3], step=1, width=lag + 1)))
    changes = np.sqrt(((harmony[lag:] - harmony[:-lag]) ** 2).sum(axis=(1, 2)))[
        sounding[lag:] & sounding[:-lag]
    ]
    change = changes.mean() if len(changes) else _USUAL_CHANGE
    return float(np.clip(_USUAL_FRAME_S * (_USUAL_CHANGE / (change + 0.01)) ** 2, *_FRAME_LIMITS_S))


def _centred(chroma: Floats) -> Floats:
    return unit(chroma - chroma.mean(axis=1, keepdims=True), axis=1)


def _means(frames: np.ndarray, *, step: float, width: float) -> Floats:
    """Means of `width` frames, every `step` frames. Either may be a fraction. A remainder is dropped."""
    sums = np.zeros((len(frames) + 1, *frames.shape[1:]))
    np.cumsum(frames, axis=0, out=sums[1:])
    centres = (np.arange(int(len(frames) / step)) + 0.5) * step
    edges = np.clip(centres + np.array([[-width], [width]]) / 2, 0, len(frames))
    whole = np.minimum(edges.astype(int), len(frames) - 1)
    before, after = sums[whole] + (edges - whole)[..., None, None] * frames[whole]
    return ((after - before) / (edges[1] - edges[0])[:, None, None]).astype(np.float32)
