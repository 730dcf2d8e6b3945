"""Random excerpts of the examples, stretched, transposed, remixed and filtered as spectrograms."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ritornello.analysis.bars.features import HOP, RATE, STRIDE, Views, inputs_of
from ritornello.analysis.spectrogram import Frames

FRAMES = 1024
_FPS = RATE / HOP
_TARGET_WIDTH_FRAMES = 1.2


@dataclass(frozen=True)
class Example:
    name: str
    attack: np.ndarray
    pitch: np.ndarray
    times_s: np.ndarray
    positions: np.ndarray
    beat_trust: np.ndarray
    """For each beat, from 0 (ignore it) to 1."""
    bar_trust: np.ndarray

    @classmethod
    def load(cls, path: Path, labels: Path | None = None) -> Example:
        arrays = dict(np.load(path)) | (dict(np.load(labels)) if labels else {})
        certain = np.ones(len(arrays["times_s"]))
        trust = [arrays.get(name, certain) for name in ("beat_trust", "bar_trust")]
        return cls(
            path.stem, arrays["attack"], arrays["pitch"], arrays["times_s"], arrays["positions"], *trust
        )


def excerpt(example: Example, other: Example, rng: np.random.Generator) -> list[Frames]:
    """The network's three inputs, then its targets and their weights. `other` may sound in the background."""
    speed = float(np.exp(np.clip(rng.normal(0, 0.11), -0.25, 0.25)))
    spare = example.attack.shape[1] - FRAMES * speed
    start = np.clip(
        rng.uniform(-150, spare + 100), -60 * rng.random() * (rng.random() < 0.6), max(spare + 50, 0)
    )
    frames = start + speed * np.arange(FRAMES)
    gains = np.exp(rng.normal(0, 0.45, len(example.attack)))
    if len(gains) == 2 and rng.random() < 0.12 and example.attack[1, ::50].mean(dtype=float) > 0.1:
        gains[0] = 0
    attack = _sampled(example.attack, frames, gains)
    pitch = _sampled(example.pitch, frames[::STRIDE] / STRIDE, gains)
    if rng.random() < 0.25:
        # Slowed far down, other music becomes a drone that has no beat.
        slow = rng.uniform(0, other.attack.shape[1] * 0.9) + np.arange(FRAMES) * rng.uniform(0.003, 0.03)
        equal = np.ones(len(other.attack))
        drone = _sampled(other.attack, slow, equal), _sampled(other.pitch, slow[::STRIDE] / STRIDE, equal)
        gain = rng.uniform(0.1, 0.6) * attack.mean() / (drone[0].mean() + 0.1)
        attack, pitch = _mixed(attack, drone[0] * gain, rng), _mixed(pitch, drone[1] * gain, rng)
    return [*inputs_of(_coloured(attack, pitch, rng)), *_targets(example, frames, speed)]


def _sampled(stems: np.ndarray, frames: np.ndarray, gains: np.ndarray) -> Frames:
    below = np.floor(frames).astype(int)
    first = max(below[0], 0)
    powers = np.square(stems[:, first : max(below[-1] + 2, 0)].astype(np.float32))
    mix = np.pad(np.sqrt(np.tensordot(np.square(gains, dtype=np.float32), powers, 1)), ((1, 1), (0, 0)))
    lower, upper = (mix.take(below - first + step, axis=0, mode="clip") for step in (1, 2))
    return lower + (upper - lower) * (frames - below).astype(np.float32)[:, None]


def _mixed(music: Frames, background: Frames, rng: np.random.Generator) -> Frames:
    flutter = 0.7 + 0.6 * rng.random(music.shape, np.float32)
    return np.sqrt(np.square(music) + np.square(background * flutter, dtype=np.float32))


def _coloured(attack: Frames, pitch: Frames, rng: np.random.Generator) -> Views:
    semitones = int(rng.integers(-5, 6))
    pitch = pitch.take(np.arange(pitch.shape[1]) - semitones, axis=1, mode="clip")
    bands = np.arange(attack.shape[1])
    moved = bands - np.minimum(bands / 16, 1) * semitones * rng.uniform(0.2, 1)
    attack = attack.take(np.rint(moved).astype(int), axis=1, mode="clip")
    curve = rng.normal(0, 0.45, 8)
    if rng.random() < 0.15:
        curve[rng.choice([0, 7])] -= rng.uniform(1, 5)
    octave_of_band = np.interp(bands, [0, 2, 4, 9, 19, 32, 45, 63], np.arange(1, 9))
    attack *= np.exp(np.interp(octave_of_band, np.linspace(1, 8, 8), curve)).astype(np.float32)
    pitch *= np.exp(np.interp(np.arange(pitch.shape[1]) / 12, np.linspace(1, 8, 8), curve)).astype(np.float32)
    if rng.random() < 0.4:
        loudness = np.convolve(
            attack.mean(1) + attack.mean() / 10 + 1e-6, np.hanning(rng.integers(5, 30)), "same"
        )
        squeeze = ((loudness / loudness.mean()) ** -rng.uniform(0.2, 0.8)).astype(np.float32)[:, None]
        attack, pitch = attack * squeeze, pitch * squeeze[::STRIDE]
    if rng.random() < 0.3:
        noise = attack.mean() * np.float32(10 ** rng.uniform(-2, -0.5))
        attack, pitch = _mixed(attack, noise, rng), _mixed(pitch, noise / 2, rng)
    return Views(attack, pitch)


def _targets(example: Example, frames: np.ndarray, speed: float) -> list[Frames]:
    beats, positions = example.times_s * _FPS, example.positions
    nearest = np.searchsorted((beats[1:] + beats[:-1]) / 2, frames)
    pulse = np.exp(-0.5 * np.square((frames - beats[nearest]) / speed / _TARGET_WIDTH_FRAMES))
    inside = (frames > -2) & (frames < example.attack.shape[1])
    pulse *= inside
    half_bar = (positions == 1) | ((positions == 3) & (np.roll(positions, -1) == 4))
    known = ~inside | ((frames > beats[0] - 5) & (frames < beats[-1] + 5))
    bar_weight = np.sqrt(pulse) * example.bar_trust[nearest]
    targets = [pulse, positions[nearest] == 1, half_bar[nearest]]
    weights = [known * example.beat_trust[nearest], 1.5 * bar_weight, 0.5 * bar_weight]
    return [np.stack(columns, axis=1).astype(np.float32) for columns in (targets, weights)]
