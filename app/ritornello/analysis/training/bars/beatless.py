"""Examples without any beat: noise, drones and applause, swelling and fading."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ritornello.analysis.bars.features import RATE
from ritornello.analysis.training.bars.examples import save_example, seed_of
from ritornello.audio.sound import Samples

_LENGTH_S = 30


def make_beatless(_source: Path, target: Path) -> None:
    rng = np.random.default_rng(seed_of(target.stem))
    times_s = np.arange(_LENGTH_S * RATE) / RATE
    bins_hz = np.fft.rfftfreq(len(times_s), 1 / RATE)
    claps = 1 + 30 * rng.integers(2) * (rng.random(len(times_s)) < rng.uniform(30, 300) / RATE)
    spectrum = np.fft.rfft(rng.standard_normal(len(times_s)) * claps)
    noise = np.fft.irfft(spectrum / (1 + bins_hz / 50) ** max(rng.uniform(-0.4, 1.2), 0))
    drone = np.sum([np.sin(2 * np.pi * hz * times_s) for hz in 55 * 2 ** rng.uniform(0, 5, 4)], axis=0)
    swell = np.interp(times_s, np.sort(rng.uniform(0, _LENGTH_S, 4)), rng.uniform(0.3, 1, 4))
    samples = swell * (noise / noise.std() + drone * rng.choice([0, 0, 1, 30]))
    save_beatless(target, samples.astype(np.float32))


def save_beatless(target: Path, samples: Samples) -> None:
    beats_far_outside = np.array([-1000.0, 1000.0])
    save_example(target, [samples], times_s=beats_far_outside, positions=np.ones(2, int))
