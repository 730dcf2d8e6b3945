"""Exact tempos: much music has one, and its grid should be a ruler. Times and periods are in frames."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_ON_GRID = 1.5
_EXPLAINED_SHARE = 0.6
_STRAIGHT = 0.6
_SHORTEST_RUN = 16


def exact_beats(chances: Floats, beats: Floats, period: float) -> Floats:
    """Evenly spaced beats near `period`, if most of `beats` lie on or halfway between them; else none."""
    size = 1 << int(np.ceil(np.log2(len(chances) * 24)))
    spectrum = np.abs(np.fft.rfft(chances - chances.mean(), size))
    bins = np.arange(int(size / period / 1.05), int(size / period * 1.05) + 1)
    period = size / bins[(spectrum[bins] + spectrum[2 * bins] + spectrum[4 * bins] / 2).argmax()]
    ruler = np.arange(len(chances) / period) * period
    phases = np.arange(0, period, 0.25)
    heard = np.interp(phases[:, None] + ruler, np.arange(len(chances)), chances, right=0)
    phase = phases[np.sqrt(heard + 0.01).sum(1).argmax()]
    peaks, weights = _peaks_near(chances, beats)
    misses = np.abs((peaks - phase + period / 4) % (period / 2) - period / 4)
    by_chance = min(4 * _ON_GRID / period, 0.9)
    share = (np.average(misses < _ON_GRID, weights=weights) - by_chance) / (1 - by_chance)
    return ruler + phase if len(ruler) > _SHORTEST_RUN and share > _EXPLAINED_SHARE else np.zeros(0)


def straightened(chances: Floats, beats: Floats) -> Floats:
    """Each stretch of one tempo becomes evenly spaced. Elsewhere beats lie on their peaks."""
    peaks, weights = _peaks_near(chances, beats)
    result = beats + (peaks - beats) * np.minimum(weights * 10, 1)
    pending = [(0, len(beats))]
    while pending:
        start, end = pending.pop()
        if end - start < _SHORTEST_RUN:
            continue
        times, trust, count = peaks[start:end], weights[start:end], np.arange(end - start)
        line, curve = (np.polyval(np.polyfit(count, times, n, w=np.sqrt(trust)), count) for n in (1, 2))
        window = np.hanning(13)
        drift = np.convolve((times - line) * trust, window, "same") / (np.convolve(trust, window, "same") + 1)
        stray = np.abs(times - line) * np.minimum(trust * 2, 1)
        bowed = max(np.abs(drift).max(), np.abs(curve - line).max())
        if bowed < _STRAIGHT and stray.max() < 2.5 and np.abs(times - line).max() < 5:
            result[start:end] = line
        else:
            bend = np.abs(times - np.linspace(times[0], times[-1], len(times)))
            cut = start + int(np.clip(bend.argmax(), 2, len(times) - 2))
            pending += [(start, cut), (cut, end)]
    return result


def _peaks_near(chances: Floats, beats: Floats) -> tuple[Floats, Floats]:
    """The centre of the evidence around each beat, and how far to trust it."""
    offsets = np.arange(-2, 3)
    around = chances.take(beats.astype(int)[:, None] + offsets, mode="clip") ** 3 + 1e-9
    return beats + around @ offsets / around.sum(1), around.max(1) ** (2 / 3) + 1e-4
