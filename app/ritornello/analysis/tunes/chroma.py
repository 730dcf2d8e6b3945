"""Profiles: what two performances are compared by, and the plain chroma that needs no training.

A profile is an array of frames by 12 pitch classes by channels, with each frame of unit length, or zero in
silence. Rolling the pitch classes transposes it, and the dot product of two frames is their similarity.
"""

from __future__ import annotations

import numpy as np

from ritornello.analysis.tunes.pitches import NOTES, PITCH_FRAMES_A_SECOND, Floats
from ritornello.model.time import SECOND

FRAMES_A_SECOND = 2
FRAME = SECOND // FRAMES_A_SECOND
PITCH_FRAMES_A_FRAME = PITCH_FRAMES_A_SECOND // FRAMES_A_SECOND

_SILENCE = 2e-5
_NEIGHBOURS = (np.abs(NOTES[:, None] - NOTES) <= 6).astype(np.float32)
_NEIGHBOURS /= _NEIGHBOURS.sum(axis=0)
REGISTERS = np.stack(
    [
        np.interp(NOTES, [44, 56], [1, 0]),
        np.interp(NOTES, [46, 55, 62, 72], [0, 1, 1, 0]),
        np.interp(NOTES, [58, 68, 80, 100], [0, 1, 1, 0]),
    ],
    axis=1,
).astype(np.float32)
"""Notes by bass, middle and treble."""


def chroma_profile(pitches: Floats, *, pool: int = PITCH_FRAMES_A_FRAME) -> Floats:
    """Chroma of the bass, middle, treble and top voice, less most of the key's own colour."""
    peaks = above_neighbours(np.sqrt(pitches))
    top = (pitches * outer_voice(pitches)) ** 0.7 * REGISTERS[:, 2]
    voices = np.concatenate([peaks[..., None] * REGISTERS, top[..., None]], axis=2)
    chroma = pooled(moving_mean(voices.reshape(len(pitches), 6, 12, 4).sum(axis=1), pool), pool)
    chroma = unit(chroma - chroma.mean(axis=1, keepdims=True), axis=1)
    chroma -= 0.7 * moving_mean(chroma, 30 * PITCH_FRAMES_A_SECOND // pool)
    return unit(chroma * np.array([0.7, 0.8, 1, 0.7], np.float32)) * sounding(pitches, pool=pool)


def above_neighbours(levels: Floats) -> Floats:
    """What stands out from the octave around it, which leaves notes and drops drums and noise."""
    return np.maximum(levels - 0.7 * levels @ _NEIGHBOURS, 0)


def outer_voice(pitches: Floats) -> Floats:
    """Near 1 for a note with little above it. Reversing the notes finds the bass instead."""
    energy = pitches**2
    higher = np.cumsum(energy[:, ::-1], axis=1)[:, ::-1] - energy
    return energy / (energy + 4 * higher + 1e-14)


def sounding(pitches: Floats, *, pool: int) -> Floats:
    """1 for each frame of a profile that isn't silent, else 0."""
    return (pooled(pitches.max(axis=1), pool) > _SILENCE).astype(np.float32)[:, None, None]


def coarser(profile: Floats, factor: int) -> Floats:
    return unit(pooled(profile, factor))


def pooled(frames: Floats, count: int) -> Floats:
    """The mean of each `count` frames. A remainder is dropped."""
    whole = len(frames) // count
    return frames[: whole * count].reshape(whole, count, *frames.shape[1:]).mean(axis=1)


def moving_mean(frames: Floats, reach: int) -> Floats:
    """The mean of the frames within `reach` of each."""
    sums = np.zeros((len(frames) + 1, *frames.shape[1:]))
    np.cumsum(frames, axis=0, out=sums[1:])
    index = np.arange(len(frames))
    first, last = np.maximum(index - reach, 0), np.minimum(index + reach + 1, len(frames))
    return ((sums[last] - sums[first]).T / (last - first)).T.astype(np.float32)


def unit(frames: Floats, *, axis: int | tuple[int, int] = (1, 2)) -> Floats:
    return frames / np.sqrt((frames**2).sum(axis=axis, keepdims=True) + 1e-12)
