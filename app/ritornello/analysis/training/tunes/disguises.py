"""Turns a solo piano's pitch spectrogram into something like a band's, so training ignores the difference."""

from __future__ import annotations

import numpy as np

from ritornello.analysis.tunes.chroma import REGISTERS, moving_mean
from ritornello.analysis.tunes.pitches import NOTES, Floats

_OVERTONES = (12, 19, 24, 28)


def disguised(pitches: Floats, random: np.random.Generator) -> Floats:
    power = pitches**2 / ((pitches**2).mean() + 1e-14)
    for disguise, chance in (
        (_other_instrument, 0.35),
        (_with_bass, 0.3),
        (_with_drums, 0.35),
        (_noisy, 0.3),
    ):
        if random.random() < chance:
            power = disguise(power, random)
    return np.sqrt(power * _colour(random, spread_db=4)).astype(np.float32)


def _colour(random: np.random.Generator, *, spread_db: float) -> np.ndarray:
    return 10 ** (np.interp(NOTES, np.linspace(28, 99, 6), random.normal(0, spread_db, 6)) / 10)


def _other_instrument(power: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Brighter, more sustained and less steady in pitch."""
    sound = power + random.random() * np.roll(moving_mean(power, 2), 2, axis=0)
    for order, interval in enumerate(_OVERTONES, 1):
        sound[:, interval:] += power[:, :-interval] * random.random() / order
    return sound + 0.15 * random.random() * (np.roll(sound, 1, axis=1) + np.roll(sound, -1, axis=1))


def _with_bass(power: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A walking line of the left hand's notes and passing notes, and less left hand."""
    beat = random.integers(2, 7)
    low = moving_mean(power * np.interp(NOTES, [45, 62], [1, 0]), 4).reshape(-1, 6, 12).sum(axis=1)[::beat]
    notes = (np.log(low + 1e-9) + random.gumbel(size=low.shape)).argmax(axis=1)
    notes = np.where(random.random(len(notes)) < 0.3, random.integers(0, 12, len(notes)), notes)
    notes = np.repeat(notes + 12 * (random.random(len(notes)) < 0.4), beat)[: len(power)]
    band = power * (1 - random.random() * REGISTERS[:, 0])
    strength = len(NOTES) * 10 ** random.uniform(-1, 0.2)
    for order, interval in enumerate((0, *_OVERTONES)):
        band[np.arange(len(band)), notes + interval] += strength * random.uniform(0.2, 0.6) ** order
    return band


def _with_drums(power: np.ndarray, random: np.random.Generator) -> np.ndarray:
    for _ in range(3):
        hits = random.exponential(size=len(power)) * (random.random(len(power)) < 0.25)
        drum = np.exp(-np.abs(NOTES - random.uniform(28, 99)) / random.uniform(2, 15))
        drum = drum * random.exponential(size=len(NOTES)) / drum.mean()
        power = power + np.outer(hits, drum) * 10 ** random.uniform(-1.3, 0.2)
    return power


def _noisy(power: np.ndarray, random: np.random.Generator) -> np.ndarray:
    noise = _colour(random, spread_db=5) * random.gamma(2, 0.5, power.shape)
    return power + noise * 10 ** random.uniform(-2.5, -0.2)
