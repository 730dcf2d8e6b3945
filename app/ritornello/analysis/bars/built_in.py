"""The tracker that ships with the program."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from ritornello.analysis.bars.evidence import FPS, Evidence
from ritornello.analysis.bars.features import HOP, RATE, Views, inputs_of, views_of
from ritornello.analysis.bars.network import Network
from ritornello.audio.sound import Sound
from ritornello.progress import Progress
from ritornello.resources import RESOURCES

WEIGHTS = RESOURCES / "bars" / "tracker.safetensors"

# Whole numbers of pitch frames, and of samples at any rate.
_BLOCK_S = 300
_CONTEXT_S = 16
_SILENCE = 1e-4


@cache
def load_network(weights: Path) -> Network:
    return Network({name: weight.astype(np.float32) for name, weight in load_file(weights).items()})


def hear(sound: Sound, weights: Path, progress: Progress) -> Evidence:
    frames = 1 + int(sound.duration_s * FPS)
    blocks = []
    for start_s in range(0, int(sound.duration_s) + 1, _BLOCK_S):
        progress(start_s * FPS / frames)
        lead_s = _CONTEXT_S if start_s else 2
        samples = sound.mono(
            RATE, start_s - lead_s, min(start_s + _BLOCK_S + _CONTEXT_S, sound.duration_s + 1)
        )
        chances = chances_of(load_network(weights), views_of(samples))
        peaks = np.abs(samples[: len(samples) // HOP * HOP]).reshape(-1, HOP).max(1)
        chances[: len(peaks), 0] *= np.convolve(peaks, np.ones(9), "same") > _SILENCE
        blocks.append(chances[lead_s * FPS :][: _BLOCK_S * FPS])
    beat, downbeat = np.concatenate(blocks)[:frames].T.copy()
    return Evidence(beat, downbeat)


def chances_of(network: Network, views: Views) -> np.ndarray:
    """Frames by (beat, downbeat)."""
    return 0.5 + 0.5 * np.tanh(network.logits(*inputs_of(views))[:, :2] / 2)
