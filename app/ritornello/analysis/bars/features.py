"""What the built-in network hears: a quick view for attacks, and a slow, sharp one for pitch."""

from __future__ import annotations

from functools import cache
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


def inputs_of(views: Views) -> Inputs:
    """Logarithmic, and relative to the loudness of the surrounding seconds, so that gain doesn't matter."""
    before, after = _means_around(views.attack.mean(1, keepdims=True), _LEVEL_FRAMES)
    gain = 8 / ((before + after) / 2 + _QUIETEST_LEVEL)
    attack = np.log1p(views.attack * gain)
    pitch = np.log1p(views.pitch * (gain[::STRIDE] / 2))
    rise = np.maximum(np.diff(attack, axis=0, prepend=attack[:1]), 0)
    return Inputs(np.hstack((attack / 2 - 1, 3 * rise)), pitch - 1, _change(attack, pitch))


def _change(attack: Frames, pitch: Frames) -> Frames:
    """How far harmony, bass, notes and timbre after each frame lie from those before it."""
    octaves = np.square(pitch).reshape(len(pitch), OCTAVES, 12) / 4
    timbre = attack.reshape(len(pitch), STRIDE, ATTACK_BANDS).mean(1)
    aspects = [octaves[:, 2:6].mean(1), octaves[:, :3].mean(1), pitch, timbre]
    widths = np.array([aspect.shape[1] for aspect in aspects])
    averaging = np.repeat(np.eye(len(widths)) / widths, widths, axis=0).astype(np.float32)
    reach = max(CHANGE_SPANS)
    sums = np.cumsum(np.pad(np.hstack(aspects), ((reach + 1, reach), (0, 0))), axis=0)
    distances = []
    for span in CHANGE_SPANS:
        before, now, after = (sums[reach + step :][: len(pitch)] for step in (-span, 0, span))
        distances.append(np.sqrt(np.square(after - 2 * now + before) @ averaging) / span)
    return np.log(np.hstack(distances) + np.float32(0.05)) + 1


def _means_around(values: Frames, span: int) -> tuple[Frames, Frames]:
    sums = np.cumsum(np.pad(values, ((span + 1, span), (0, 0)), mode="symmetric"), axis=0, dtype=np.float64)
    means = ((sums[span:] - sums[:-span]) / span).astype(np.float32)
    return means[: len(values)], means[span:][: len(values)]
