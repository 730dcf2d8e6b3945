"""The tracker that ships with the program."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from ritornello.analysis.bars.evidence import FPS, TEMPO_FRAMES, Evidence
from ritornello.analysis.bars.features import HOP, RATE, STRIDE, Views, inputs_of, views_of
from ritornello.analysis.bars.network import Network
from ritornello.analysis.softmax import softmax
from ritornello.audio.sound import Sound
from ritornello.progress import Progress
from ritornello.resources import RESOURCES

WEIGHTS = RESOURCES / "bars" / "tracker.safetensors"

# Whole numbers of pitch and tempo frames, and of samples at any rate.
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
        heard = evidence_in(views_of(samples), load_network(weights))
        peaks = np.abs(samples[: len(samples) // HOP * HOP]).reshape(-1, HOP).max(1)
        heard.beat[: len(peaks)] *= np.convolve(peaks, np.ones(9), "same") > _SILENCE
        kept = slice(lead_s * FPS, lead_s * FPS + min(_BLOCK_S * FPS, frames - start_s * FPS))
        blocks.append((heard.beat[kept], heard.downbeat[kept], heard.tempo_in(kept)))
    return Evidence(*map(np.concatenate, zip(*blocks, strict=True)))


def evidence_in(views: Views, network: Network) -> Evidence:
    beats, periods = network.logits(*inputs_of(views))
    beat, downbeat = 0.5 + 0.5 * np.tanh(beats[:, :2].T / 2, order="C")
    sums = np.add.reduceat(softmax(periods), range(0, len(periods), TEMPO_FRAMES // STRIDE))
    return Evidence(beat, downbeat, sums / sums.sum(1, keepdims=True))
