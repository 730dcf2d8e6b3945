"""Model-made labels for recordings: madmom and an earlier round of our network, decoded together.

The decoder carries what is clear in one part of a track through the parts that are not, which is what the
network then learns. Where our network wavers between two tempos, madmom decides.
A label is trusted only where both listeners, each taken alone, support it.

Music for games mostly opens on a downbeat, which makes a third witness. If one listener agrees with it, the
whole track is trusted, with the hard passages that teach most.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ritornello.analysis.bars.built_in import evidence_in, load_network
from ritornello.analysis.bars.decoder import downbeat_odds, unaided
from ritornello.analysis.bars.evidence import FPS, Evidence, moving_mean
from ritornello.analysis.bars.features import Views
from ritornello.analysis.bars.pulse import likely_periods, strength_at
from ritornello.analysis.training.bars.examples import mixed_views, save_arrays
from ritornello.model.bar_counts import beats_of_bars, regular_stretches
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND

_FEWEST_BEATS = 32
_BEAT_REACH = 24
_BAR_REACH = 96
_RIVAL = 0.2
_BEAT_SHARE = 1 / 16


def label_recording(example: Path, target: Path, weights: Path) -> None:
    arrays = np.load(example)
    views, activations = mixed_views(arrays["attack"], arrays["pitch"]), arrays["teacher"].astype(np.float32)
    ours = evidence_in(views, load_network(weights))
    theirs = _teacher_evidence(activations, len(ours.beat))
    both = Evidence((ours.beat + theirs.beat) / 2, (ours.downbeat + theirs.downbeat) / 2)
    shares = likely_periods(ours, slice(0, len(ours.beat)))
    grids = [
        unaided(both, period) for period, share in shares.items() if share > _RIVAL * max(shares.values())
    ]
    grid = max(grids, key=lambda option: _teacher_fit(activations, option))
    if len(grid) < _FEWEST_BEATS:
        return
    frames = grid.times * FPS / SECOND
    leads = [_beat_lead(evidence, frames) for evidence in (ours, theirs)]
    gaps = np.diff(frames, append=2 * frames[-1] - frames[-2])
    wobble = moving_mean(np.abs(np.diff(np.log(gaps), prepend=np.log(gaps[0]))), 4)
    pulse = leads[0] + leads[1]
    beat_trust = (np.minimum(*leads) > 0.05) & (pulse > 0.45) & (wobble < np.where(pulse > 0.9, 0.04, 0.015))
    leads = [_bar_lead(evidence, grid) for evidence in (ours, theirs)]
    bar_trust = beat_trust * np.clip(2 * np.minimum(*leads) + 0.4, 0, 1) * np.clip(sum(leads) - 0.3, 0, 1)
    if (counted := _counted_from_the_opening(grid, views)) is not None:
        if max(np.median(_bar_lead(evidence, counted)) for evidence in (ours, theirs)) > 0:
            grid, beat_trust = counted, beat_trust | (pulse > 0.15)
            bar_trust = beat_trust * 0.9
        else:
            bar_trust *= 0.25
    if beat_trust.sum() >= _FEWEST_BEATS:
        trust = {"beat_trust": beat_trust.astype(float), "bar_trust": bar_trust}
        save_arrays(target, times_s=grid.times / SECOND, positions=grid.positions, **trust)


def _counted_from_the_opening(grid: Grid, views: Views) -> Grid | None:
    """The same beats with a downbeat on the first sound, if they are even, in one metre, and it is on one."""
    frames, loudness = grid.times * FPS / SECOND, views.attack.mean(1)
    gaps, metres = np.diff(frames), beats_of_bars(grid)
    skipped = (frames[0] - np.argmax(loudness > 0.05 * np.median(loudness)) - 0.7) / gaps.mean()
    on_a_beat = abs(skipped - round(skipped)) * gaps.mean() < 2.5
    metre = int(np.median(metres))
    if np.ptp(gaps) > 0.05 * gaps.mean() or not on_a_beat or np.sum(metres != metre) not in (0, 2):
        return None
    return Grid(grid.times, (np.arange(len(grid)) + round(skipped)) % metre + 1)


def _teacher_evidence(activations: np.ndarray, frames: int) -> Evidence:
    """madmom's peaks are narrower and lower than ours, and come at twice the frame rate."""
    beat, downbeat = (
        np.pad(np.convolve(chances, [0.3, 0.6, 0.7, 0.6, 0.3], "same")[::2], (0, frames))[:frames]
        for chances in (activations.sum(1), activations[:, 1])
    )
    return Evidence(np.minimum(beat, 1), (downbeat + 0.005) / (beat + 0.02))


def _teacher_fit(activations: np.ndarray, grid: Grid) -> float:
    """How well madmom likes these beats. As in its own decoder, a beat claims a sixteenth of its length."""
    if len(grid) < _FEWEST_BEATS:
        return -np.inf
    chances, frames = activations.sum(1).clip(0.002, 0.99), grid.times * 2 * FPS / SECOND
    claimed = np.median(np.diff(frames)) * _BEAT_SHARE
    window = np.clip(claimed - np.arange(np.ceil(claimed)), 0, 1)
    fits = np.convolve(np.log(chances / _BEAT_SHARE / (1 - chances)), window, "same")
    return float(np.mean(np.max([strength_at(fits, frames + late) for late in (-1, 1)], axis=0)) / claimed)


def _beat_lead(evidence: Evidence, frames: np.ndarray) -> np.ndarray:
    """How much stronger the beats are than the points halfway between them."""
    between = frames + np.gradient(frames) / 2
    return moving_mean(strength_at(evidence.beat, frames) - strength_at(evidence.beat, between), _BEAT_REACH)


def _bar_lead(evidence: Evidence, grid: Grid) -> np.ndarray:
    """How far the downbeats lead the best other position, over the surrounding regular bars."""
    odds, lead = downbeat_odds(evidence, grid.times), np.full(len(grid), -1.0)
    metres, numbers = regular_stretches(grid)
    for beats in np.split(np.arange(len(grid)), np.flatnonzero(np.diff(numbers)) + 1):
        metre = metres[beats[0]]
        if len(beats) >= _FEWEST_BEATS and metre in (3, 4):
            at = grid.positions[beats]
            means = [metre * moving_mean(odds[beats] * (at == 1 + n), _BAR_REACH) for n in range(metre)]
            lead[beats] = means[0] - np.max(means[1:], axis=0)
    return lead
