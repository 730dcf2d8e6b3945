"""A rough singer: a buzz that glides between notes, through vowels and consonants, a little off the beat."""

from __future__ import annotations

import numpy as np
from scipy.signal import butter, iirpeak, lfilter, sosfilt

from ritornello.analysis.bars.features import RATE
from ritornello.audio.sound import Samples

_VOWELS_HZ = np.array(
    [(730, 1090, 2440), (530, 1840, 2480), (290, 2290, 3010), (500, 840, 2410), (320, 870, 2240)]
)
_CONTROL_STEP = 49
_FEWEST_NOTES = 20


def singability(notes: np.ndarray) -> float:
    """How much of a part is one note at a time, in a singer's range and at a singer's pace."""
    starts, ends, _, pitches, _ = notes.T
    gaps_s = np.diff(starts)
    if len(notes) < _FEWEST_NOTES or np.mean(gaps_s < 0.08) > 0.1 or not 52 <= np.median(pitches) <= 86:
        return 0
    stepwise = np.mean(np.abs(np.diff(pitches)) <= 4)
    return float(np.minimum(ends - starts, 1).sum() * stepwise**2)


def sung(notes: np.ndarray, samples: int, rng: np.random.Generator) -> Samples:
    """`notes` are rows of a score."""
    starts = np.sort(
        notes[:, 0] + rng.normal(rng.uniform(-0.005, 0.025), rng.uniform(0.005, 0.025), len(notes))
    )
    ends = np.minimum(np.maximum(notes[:, 1], starts + 0.12), [*starts[1:], np.inf])
    pitches = notes[:, 3] - 12 * np.round((np.median(notes[:, 3]) - rng.uniform(55, 70)) / 12)
    clock_s = np.arange(samples // _CONTROL_STEP + 1) * _CONTROL_STEP / RATE
    note = np.maximum(np.searchsorted(starts, clock_s) - 1, 0)
    age_s = np.maximum(clock_s - starts[note], 0)
    scoop = rng.normal(-0.4, 0.6, len(notes))[note] * np.exp(-age_s / 0.07)
    vibrato = (
        rng.uniform(0, 0.6) * np.minimum(age_s / 0.5, 1) * np.sin(2 * np.pi * rng.uniform(5, 6.5) * clock_s)
    )
    glide = np.hanning(31) / 15
    hz = 440 * 2 ** (np.convolve(pitches[note] + scoop + vibrato - 69, glide, "same") / 12)
    buzz = (np.cumsum(np.repeat(hz / RATE, _CONTROL_STEP)) % 1 - 0.5) + rng.normal(
        0, 0.02, len(hz) * _CONTROL_STEP
    )
    voice, size = np.zeros(samples + RATE), rng.uniform(0.95, 1.25)
    hiss = sosfilt(
        butter(2, rng.uniform(2000, 5000), "high", fs=RATE, output="sos"), rng.normal(0, 0.1, 2 * RATE)
    )
    for start, end in zip((starts * RATE).astype(int), (ends * RATE).astype(int) + 600, strict=True):
        if start < 0 or len(source := buzz[start:end]) < 2:
            continue
        formants = zip(size * rng.choice(_VOWELS_HZ), (1, 1.3, 1), strict=True)
        vowel = 0.15 * source + sum(gain * lfilter(*iirpeak(at, 7, RATE), source) for at, gain in formants)
        swell = np.arange(len(source)) / RATE
        swell = np.minimum(np.minimum(swell / rng.uniform(0.015, 0.1), swell[::-1] / 0.05), 1)
        voice[start : start + len(source)] += vowel * swell * rng.uniform(0.6, 1.2)
        if rng.random() < 0.5:
            length = min(int(rng.uniform(0.02, 0.12) * RATE), start)
            voice[start - length : start] += (
                hiss[rng.integers(RATE) :][:length] * np.hanning(length) * rng.random()
            )
    return voice[:samples].astype(np.float32)
