"""Hears where someone sings, with a linear probe on two layers of whisper-tiny's encoder."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from ritornello.analysis.models.store import ModelStore
from ritornello.analysis.suggestions.barwise import Floats, bar_lines
from ritornello.analysis.suggestions.model import FOLDER, Tensors
from ritornello.analysis.suggestions.whisper import (
    RATE,
    STEPS_PER_S,
    WIDTH,
    WINDOW_S,
    Encoder,
    log_mel,
    standardised,
)
from ritornello.audio.sound import Sound
from ritornello.files import content_hash
from ritornello.model.annotation import Origin, Segment
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND, Ticks
from ritornello.progress import Progress, no_progress
from ritornello.project.cache import Arrays, Cache

INSTRUMENT = "instrument"
MODEL_NAME = "voice"
PROBE_FILE = "voice.safetensors"
FRAME: Ticks = SECOND // 5

_LAYERS = (2, 4)
_STEPS_A_FRAME = STEPS_PER_S * FRAME // SECOND
_SAMPLES_A_FRAME = RATE * FRAME // SECOND
_LEVEL = 0.1
_SILENT = 3e-4
_SUNG_SHARE = 0.6  # Over half, since the probe hears a voice a little beyond its ends.
_SWITCH_COST_S = 0.1  # A run of bars must earn this much to start or stop, which bridges breaths.


@dataclass(frozen=True, eq=False)
class Voice:
    sung: Floats
    """The chance that someone sings, for each `FRAME`."""


def voice_installed() -> bool:
    return ModelStore.default().has(MODEL_NAME)


def voice_of(sound: Sound, *, cache: Cache, progress: Progress = no_progress) -> Voice:
    """Raises `ModelError`, with the command that gets it, if the model isn't installed."""
    store = ModelStore.default()
    key = (sound.content_hash, "voice", store.identity(MODEL_NAME), content_hash(FOLDER / PROBE_FILE))

    def compute() -> Arrays:
        probe, parts = load_file(FOLDER / PROBE_FILE), [np.zeros(0, np.float32)]
        for states in encoder_states(sound, store.path(MODEL_NAME), progress=progress):
            parts.append(probe_scores(probe, states))
        return {"sung": sung_chances(probe, np.concatenate(parts))}

    return Voice(**cache.arrays(key, compute))


def probe_scores(probe: Tensors, states: Floats) -> Floats:
    """Silent frames, whose states are zeros, score far below any sound."""
    return np.where(states.any(axis=1), states @ probe["weight"] + probe["bias"], np.float32(-12))


def sung_chances(probe: Tensors, scores: Floats) -> Floats:
    """Smooth the scores over time, and calibrate them."""
    if not len(scores):
        return scores
    smooth = np.convolve(np.pad(scores, len(probe["kernel"]) // 2, "edge"), probe["kernel"], "valid")
    return ((1 + np.tanh((smooth + probe["offset"]) / 2)) / 2).astype(np.float32)


def sung_bars(voice: Voice, grid: Grid, duration: Ticks) -> Iterator[Segment]:
    """A segment for each bar that is mostly sung. With no grid, time is cut into seconds."""
    lines = bar_lines(grid, duration) if len(grid) else np.append(np.arange(0, duration, SECOND), duration)
    totals = np.concatenate(([0], np.cumsum(voice.sung, dtype=float)))
    sung_s = np.diff(np.interp(lines / FRAME, np.arange(len(totals)), totals)) * FRAME / SECOND
    lengths_s = np.diff(lines) / SECOND
    chosen = _best_runs(sung_s - _SUNG_SHARE * lengths_s)
    for bar, (start, end) in enumerate(pairwise(lines.tolist())):
        if chosen[bar] and end > start:
            share = float(sung_s[bar] / lengths_s[bar])
            yield Segment(start, end, "PLead1", origin=Origin.SUGGESTED, confidence=share)


def _best_runs(gains: NDArray[np.float64]) -> list[bool]:
    """The bars to choose for the most gain, less a cost for each start and stop."""
    leads, lead = (
        [],
        -_SWITCH_COST_S,
    )  # How far the best choice that takes this bar is ahead of one that doesn't.
    for gain in gains.tolist():
        lead = gain + min(max(lead, -_SWITCH_COST_S), _SWITCH_COST_S)
        leads.append(lead)
    chosen = [False]
    for lead in reversed(leads):
        chosen.append(lead > (-_SWITCH_COST_S if chosen[-1] else _SWITCH_COST_S))
    return chosen[:0:-1]


def encoder_states(sound: Sound, folder: Path, *, progress: Progress = no_progress) -> Iterator[Floats]:
    """Frames by states, a window at a time. Each window is brought to one level first."""
    encoder = Encoder(folder / "model.safetensors")
    for start_s in range(0, int(np.ceil(sound.duration_s)), WINDOW_S):
        progress(start_s / sound.duration_s)
        samples = sound.mono(RATE, start_s, min(start_s + WINDOW_S, sound.duration_s))[: WINDOW_S * RATE]
        frames = len(samples) // _SAMPLES_A_FRAME
        power = np.square(samples[: frames * _SAMPLES_A_FRAME]).reshape(frames, _SAMPLES_A_FRAME).mean(axis=1)
        states = np.zeros((frames, len(_LAYERS) * WIDTH), np.float32)
        if (heard := power > _SILENT**2).any():
            mel = log_mel(samples * np.float32(_LEVEL / np.sqrt(power[heard].mean())))
            layers = [each for number, each in enumerate(encoder.layers(mel), 1) if number in _LAYERS]
            steps = np.concatenate([standardised(layer) for layer in layers], axis=1)
            states[heard] = steps.reshape(-1, _STEPS_A_FRAME, steps.shape[1]).mean(axis=1)[:frames][heard]
        yield states
    progress(1.0)
