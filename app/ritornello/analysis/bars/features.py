"""What the built-in network hears: a quick view for attacks, and a slow, sharp one for pitch."""

from __future__ import annotations

from functools import cache
from types import ModuleType
from typing import NamedTuple

import numpy as np

from ritornello.analysis.spectrogram import Frames, magnitude_blocks, mel_filters
from ritornello.audio.sound import Samples

RATE = 22_050
HOP = 441
STRIDE = 4
"""Attack frames to a pitch frame."""
ATTACK_BANDS = 64
OCTAVES = 7
CHANGE_SPANS = (3, 6, 12, 24, 48)
"""Pitch frames on each side, over which change is measured: a quarter of a second to four seconds."""

_ATTACK_SIZE = 1024
_PITCH_SIZE = 4096
_LOWEST_NOTE_HZ = 32.703
_LEVEL_FRAMES = 400
_QUIETEST_LEVEL = 2e-3  # About -75 dB: below this, sound is no longer turned up.


class Views(NamedTuple):
    """Linear magnitudes, so that training can mix and filter them. `attack` has `STRIDE` times the frames."""

    attack: Frames
    pitch: Frames


class Inputs(NamedTuple):
    attack: Frames
    pitch: Frames
    change: Frames


@cache
def _filters() -> Views:
    attack = mel_filters(rate=RATE, size=_ATTACK_SIZE, bands=ATTACK_BANDS, low_hz=20, high_hz=10_500)
    notes_hz = _LOWEST_NOTE_HZ * 2 ** (np.arange(12 * OCTAVES) / 12)
    bins_hz = np.fft.rfftfreq(_PITCH_SIZE, 1 / RATE)[:, None]
    pitch = np.maximum(1 - np.abs(bins_hz - notes_hz) / np.maximum(0.059 * notes_hz, bins_hz[1]), 0)
    return Views(attack / np.sqrt(attack.sum(0)), (pitch / np.sqrt(pitch.sum(0)) / 4).astype(np.float32))


def views_of(samples: Samples) -> Views:
    def view(size: int, hop: int, filters: Frames) -> Frames:
        return np.concatenate([block @ filters for block in magnitude_blocks([samples], size=size, hop=hop)])

    attack = view(_ATTACK_SIZE, HOP, _filters().attack)
    pitch = view(_PITCH_SIZE, HOP * STRIDE, _filters().pitch)
    return Views(np.pad(attack, ((0, STRIDE * len(pitch) - len(attack)), (0, 0))), pitch)


def inputs_of(views: Views, xp: ModuleType = np) -> Inputs:
    """Logarithmic, and relative to the loudness of the surrounding seconds, so that gain doesn't matter.

    Training passes whole batches, with torch as `xp`.
    """
    loudness = xp.cumsum(views.attack.mean(-1)[..., None], -2, dtype=xp.float64)
    counted = xp.cumsum(xp.ones_like(loudness), -2)
    total, count = (
        _later(sums, _LEVEL_FRAMES, xp) - _later(sums, -_LEVEL_FRAMES, xp) for sums in (loudness, counted)
    )
    gain = xp.asarray(8 / (total / count + _QUIETEST_LEVEL), dtype=xp.float32)
    attack = xp.log1p(views.attack * gain)
    pitch = xp.log1p(views.pitch * (gain[..., ::STRIDE, :] / 2))
    rise = (attack - _later(attack, -1, xp)).clip(min=0)
    return Inputs(xp.concatenate((attack / 2 - 1, 3 * rise), -1), pitch - 1, _change(attack, pitch, xp))


def _change(attack: Frames, pitch: Frames, xp: ModuleType) -> Frames:
    """How far harmony, bass, notes and timbre after each frame lie from those before it."""
    octaves = xp.square(pitch).reshape(*pitch.shape[:-1], OCTAVES, 12) / 4
    timbre = attack.reshape(*pitch.shape[:-1], STRIDE, ATTACK_BANDS).mean(-2)
    distances = []
    for aspect in (octaves[..., 2:6, :].mean(-2), octaves[..., :3, :].mean(-2), pitch, timbre):
        sums = xp.cumsum(aspect, -2) - aspect
        for span in CHANGE_SPANS:
            step = _later(sums, span, xp) - 2 * sums + _later(sums, -span, xp)
            distances.append(xp.sqrt(xp.square(step).mean(-1)) / span)
    return xp.log(xp.stack(distances, -1) + 0.05) + 1


def _later(values: Frames, frames: int, xp: ModuleType) -> Frames:
    """The values so many frames on, or those at the nearer end."""
    count = values.shape[-2]
    return values[..., (xp.arange(count, device=values.device) + frames).clip(0, count - 1), :]
