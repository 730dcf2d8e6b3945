"""A small network that hears what performances of one tune share, and what they don't.

It looks at each note in its context, folds the octaves, then convolves over time and around the circle of
pitch classes, so a transposed performance gives a rolled profile. `forward` uses only operations that numpy
and torch share: training differentiates the very code that the product runs, and the product needs no torch.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ritornello.analysis.tunes.chroma import (
    PITCH_FRAMES_A_FRAME,
    REGISTERS,
    above_neighbours,
    chroma_profile,
    moving_mean,
    outer_voice,
    pooled,
    sounding,
)
from ritornello.analysis.tunes.pitches import Floats

Tensor = Any
"""A numpy array or a torch tensor."""

_CUES, _WIDTH, CHANNELS = 13, 12, 4
SHAPES = {
    "notes": (_CUES, _WIDTH),
    "chroma": (CHANNELS, _WIDTH),
    "near": (3, 12, _WIDTH, _WIDTH),
    "far": (3, 12, _WIDTH, _WIDTH),
    "out": (1, 12, _WIDTH, CHANNELS),
}
"""Of the weights. A convolution's are taps in time, by intervals, by channels in, by channels out."""

_INTERVALS = (np.arange(12)[:, None] - np.arange(12)) % 12
_KEY_REACH = 60
_BLOCK, _MARGIN = 2400, 320


def learned_profile(pitches: Floats, weights: Mapping[str, Floats]) -> Floats:
    """In overlapping blocks, so that working memory doesn't follow the track's length."""
    blocks = [np.zeros((0, 12, CHANNELS), np.float32)]
    for start in range(0, len(pitches) - PITCH_FRAMES_A_FRAME + 1, _BLOCK):
        first = max(start - _MARGIN, 0)
        heard = pitches[first : start + _BLOCK + _MARGIN]
        block = forward(note_cues(heard)[None], chroma_profile(heard)[None], weights)[0]
        blocks.append(block[(start - first) // PITCH_FRAMES_A_FRAME :][: _BLOCK // PITCH_FRAMES_A_FRAME])
    return np.concatenate(blocks) * sounding(pitches, pool=PITCH_FRAMES_A_FRAME)


def note_cues(pitches: Floats) -> Floats:
    """Quarter seconds by notes by cues, independent of the recording's level."""
    pitches = pooled(pitches[: len(pitches) // PITCH_FRAMES_A_FRAME * PITCH_FRAMES_A_FRAME], 2)
    power = (pitches**2).mean(axis=1)
    level = np.sqrt(pitches / np.sqrt(moving_mean(power, 4) + 1e-13)[:, None])
    peaks = above_neighbours(level)
    key = moving_mean(peaks.reshape(-1, 6, 12).mean(axis=1), _KEY_REACH)
    padded = np.pad(peaks, ((0, 0), (19, 12)))
    cues = np.empty((_CUES, *pitches.shape), np.float32)
    cues[0], cues[1] = level, peaks
    cues[2] = np.maximum(np.diff(level, axis=0, prepend=level[:1]), 0)
    cues[3], cues[4] = 2 * outer_voice(pitches), 2 * outer_voice(pitches[:, ::-1])[:, ::-1]
    cues[5], cues[6], cues[7] = padded[:, :72], padded[:, 7:79], padded[:, 31:]  # Whose overtone is it?
    cues[8] = np.tile(2 * key, 6)
    cues[9:12] = REGISTERS.T[:, None] * peaks
    cues[12] = 1
    return cues.transpose(1, 2, 0)


def forward(cues: Tensor, chroma: Tensor, weights: Mapping[str, Tensor]) -> Tensor:
    """From a batch of cues and chroma profiles to a batch of corrected profiles."""
    batch, quarters = cues.shape[:2]
    notes = (cues.reshape(-1, _CUES) @ weights["notes"]).clip(min=0)
    hidden = notes.reshape(batch, quarters // 2, 12, 12, _WIDTH).sum(2) / 4  # Two quarters of six octaves.
    hidden = hidden + 3 * chroma @ weights["chroma"]
    hidden = hidden + _convolved(hidden, weights["near"], spacing=1).clip(min=0)
    hidden = hidden + _convolved(hidden, weights["far"], spacing=2).clip(min=0)
    out = _convolved(hidden, weights["out"], spacing=1)
    out = 3 * chroma + out - out.mean(2)[:, :, None]
    return out / ((out**2).sum((2, 3)) + 1e-8)[:, :, None, None] ** 0.5


def _convolved(hidden: Tensor, kernel: Tensor, *, spacing: int) -> Tensor:
    batch, frames = hidden.shape[:2]
    taps = len(kernel)
    times = (np.arange(frames)[:, None] + spacing * (np.arange(taps) - taps // 2)).clip(0, frames - 1)
    matrix = kernel[:, _INTERVALS].swapaxes(2, 3).reshape(taps * 12 * _WIDTH, -1)
    return (hidden[:, times].reshape(batch * frames, -1) @ matrix).reshape(batch, frames, 12, -1)
