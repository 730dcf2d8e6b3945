"""Known bars, as the evidence that a tracker would give and as the sound of a small band."""

from dataclasses import replace

import numpy as np

from ritornello.analysis.bars.evidence import FPS, PERIODS, TEMPO_FRAMES, Evidence
from ritornello.analysis.training.bars.validation import f_measure
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND, Span

RATE = 22_050


def bars(metres, *, bpm=120, start_s=1.0, pickup=0, end_bpm=None):
    """A bar for each of `metres`, after `pickup` beats."""
    positions = [*range(metres[0] - pickup + 1, metres[0] + 1), *(n + 1 for m in metres for n in range(m))]
    gaps_s = 60 / np.geomspace(bpm, end_bpm or bpm, len(positions) - 1)
    return Grid.from_seconds(start_s + np.r_[0, np.cumsum(gaps_s)], positions)


def joined(*grids):
    return Grid(np.concatenate([g.times for g in grids]), np.concatenate([g.positions for g in grids]))


def evidence_for(grid, *, strengths=0.9, downbeats=None, tail_s=1.0, noise=0.04):
    """`downbeats` are each beat's chance of being one. By default they are right, and clear."""
    beats = grid.times / SECOND * FPS
    frames = np.arange(int(beats[-1] + tail_s * FPS))
    closest = np.searchsorted((beats[1:] + beats[:-1]) / 2, frames)
    pulses = np.broadcast_to(strengths, len(grid))[closest] * np.exp(-np.square(frames - beats[closest]) / 3)
    downbeats = np.where(grid.positions == 1, 0.9, 0.05) if downbeats is None else downbeats
    hiss = noise * np.random.default_rng(0).random(len(frames))
    return Evidence(np.maximum(pulses, hiss).astype(np.float32), downbeats[closest].astype(np.float32))


def hearing_tempo(evidence, shares):
    """`shares` give each tempo, in beats a minute, its chance: one value, or one for every two seconds."""
    tempo = np.zeros((-(-len(evidence.beat) // TEMPO_FRAMES), len(PERIODS)), np.float32)
    for bpm, share in shares.items():
        tempo[:, np.abs(np.log(PERIODS * bpm / 60 / FPS)).argmin()] = share
    return replace(evidence, tempo=tempo)


def downbeat_f(truth, found):
    return f_measure(truth.downbeats, found.downbeats, Span(int(truth.times[0]), int(truth.times[-1])))


def band(grid, *, parts=2, tail_s=1.0):
    """Drums, a bass, and a chord that changes with each bar. The hi-hat divides each beat into `parts`."""
    rng = np.random.default_rng(0)
    times_s = grid.times / SECOND
    gaps_s = np.minimum(np.diff(times_s, append=2 * times_s[-1] - times_s[-2]), 1.5)
    mix, clock = np.zeros(int((times_s[-1] + 3) * RATE), np.float32), np.arange(RATE) / RATE

    def add(time_s, sound):
        mix[round(time_s * RATE) :][: len(sound)] += sound

    def note(pitch, decay_s):
        phase = 2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * clock
        return sum(np.sin(n * phase) / n for n in range(1, 6)) * np.exp(-clock / decay_s)

    kick = np.sin(2 * np.pi * (50 * clock + 3 * (1 - np.exp(-clock * 35)))) * np.exp(-clock / 0.08)
    snare = (rng.normal(size=RATE) * 0.3 + 0.3 * np.sin(2 * np.pi * 190 * clock)) * np.exp(-clock / 0.05)
    hat = np.diff(rng.normal(size=RATE + 1)) * np.exp(-clock / 0.015) * 0.05
    chords = ((48, 4), (43, 4), (45, 3), (41, 4))
    basses = [0.3 * note(root - 12, 0.25) for root, _ in chords]
    keys = [0.08 * sum(note(root + 12 + step, 0.3) for step in (0, third, 7)) for root, third in chords]
    for time_s, gap_s, position, bar in zip(
        times_s, gaps_s, grid.positions, np.cumsum(grid.positions == 1) % 4, strict=True
    ):
        strong = position == 1 or (position == 3 and np.any(grid.positions == 4))
        add(time_s, (kick + basses[bar] if strong else snare) + keys[bar] * (1.3 if position == 1 else 0.7))
        for part in range(parts):
            add(time_s + gap_s * part / parts, hat)
    return mix[: int((times_s[-1] + tail_s) * RATE)] * 0.3
