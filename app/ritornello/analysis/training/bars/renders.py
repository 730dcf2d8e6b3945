"""Examples from scores, with instruments swapped, loose timing, distortion and reverberation."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.signal import oaconvolve

from ritornello.analysis.bars.features import RATE
from ritornello.analysis.training.bars.examples import save_example, seed_of
from ritornello.analysis.training.bars.scores import PROGRAM, Score
from ritornello.analysis.training.bars.singer import singability, sung
from ritornello.analysis.training.bars.synthesiser import DRUM_BANK, NOTE, STEMS, Synthesiser
from ritornello.audio.sound import Samples

SOUNDFONTS = {
    Path("/usr/share/sounds/sf2", name): shares
    for name, shares in {
        "FluidR3_GM.sf2": (0.52, 0.4),
        "TimGM6mb.sf2": (0.2, 0.14),
        "sf_GMbank.sf2": (0.2, 0.14),
        "OPL-3_FM_128M.sf2": (0.08, 0.04),
        "Black_Pearl_4_LV2.sf2": (0, 0.14),
        "Red_Zeppelin_4_LV2.sf2": (0, 0.14),
    }.items()
}
"""How often each plays the pitched instruments, and how often the drums."""
_EXCERPT_S = 60
_SUNG_SHARE = 0.45
_KITS = (0, 8, 16, 16, 24, 25, 32)
_SECOND_KICK, _KICK = 35, 36
_BASSES = range(32, 40)
_GUITARS = (25, 27, 28, 29, 29, 30, 30)
_SYNTHS = (50, 51, 62, 63, 80, 81, 81, 84, 87, 89, 90, 95)
_OTHERS = (0, 2, 4, 5, 11, 16, 18, 21, 24, 25, 26, 40, 45, 48, 52, 53, 54, 56, 61, 65, 71, 73, 85)


def make_render(source: Path, target: Path) -> None:
    """The stems are drums, bass, and two halves of the rest."""
    score, rng = Score.load(source), np.random.default_rng(seed_of(target.stem))
    end_s = float(score.beats[-1, 0])
    start_s = float(np.clip(rng.uniform(-20, end_s - 40), -rng.random(), max(end_s - _EXCERPT_S + 4, 0)))
    notes = score.notes[(score.notes[:, 0] > start_s - 0.05) & (score.notes[:, 0] < start_s + _EXCERPT_S)]
    notes = notes[np.argsort(notes[:, 0])] - (start_s, start_s, 0, 0, 0)
    notes[:, 3] += rng.integers(-3, 4) * ~np.isin(notes[:, 2], score.drum_channels)
    in_tune = _tune_of(notes, score) & (rng.random() < _SUNG_SHARE)
    score = replace(score, notes=notes[~in_tune], controls=score.controls - (start_s, 0, 0, 0))
    stems = _synthesiser().play(*_arranged(score, rng), min(_EXCERPT_S, end_s - start_s + 4))
    if not stems.any():
        return
    if in_tune.any():
        voice = sung(notes[in_tune], stems.shape[1], rng)
        stems[-1] += voice * (rng.uniform(0.5, 1.3) * stems.sum(0).std() / (voice.std() + 1e-3))
    effected = [_effected(stem, number, rng) if stem.any() else stem for number, stem in enumerate(stems)]
    save_example(
        target, effected, times_s=score.beats[:, 0] - start_s, positions=score.beats[:, 1].astype(int)
    )


@cache
def _synthesiser() -> Synthesiser:
    return Synthesiser(list(SOUNDFONTS))


def _tune_of(notes: np.ndarray, score: Score) -> np.ndarray:
    """Which notes a singer would take."""
    parts = [notes[:, 2] == channel for channel in np.setdiff1d(notes[:, 2], score.drum_channels)]
    fits = [singability(notes[part]) for part in parts]
    return parts[np.argmax(fits)] if any(fits) else np.zeros(len(notes), bool)


def _arranged(score: Score, rng: np.random.Generator) -> tuple[np.ndarray, dict[int, tuple[int, int]]]:
    """Events and sounds for the synthesiser."""
    palette = (_GUITARS, _SYNTHS, _OTHERS, _GUITARS + _SYNTHS + _OTHERS)[rng.integers(4)]
    pitched_font, drum_font = (int(rng.choice(len(p), p=p)) for p in np.transpose(list(SOUNDFONTS.values())))
    swapping, looseness_s = rng.choice([0, 0, 0.5, 0.9]), rng.choice([0, 0.004, 0.01])
    channels = np.unique(score.notes[:, 2]).astype(int).tolist()
    events, sounds = [np.zeros((0, 4))], {}
    for number, channel in enumerate(channels):
        drums = channel in score.drum_channels
        if not drums and len(channels) > 5 and rng.random() < 0.1:
            continue
        starts, ends, _, pitches, velocities = score.notes[score.notes[:, 2] == channel].T
        controls = np.vstack(([0, channel, PROGRAM, 0], score.controls[score.controls[:, 1] == channel]))
        programs = controls[:, 2] == PROGRAM
        bass = controls[programs, 3][-1] in _BASSES
        if rng.random() < swapping:
            controls[programs, 3] = rng.choice(_KITS if drums else _BASSES if bass else palette)
        pitches = np.where(drums & (pitches == _SECOND_KICK), _KICK, pitches)
        # Players, and singers above all, are looser than the drummer.
        slack_s = looseness_s * (0.6 if drums else 3 if not bass and rng.random() < 0.25 else 1)
        late_s = slack_s * np.sin(starts * 977 + rng.uniform(0, 7)) * 1.5
        velocities = np.clip(velocities * rng.normal(rng.uniform(0.8, 1.1), 0.06, len(starts)), 1, 127)
        out = STEMS * number + (0 if drums else 1 if bass else int(rng.integers(2, STEMS)))
        sounds[out] = (drum_font, DRUM_BANK) if drums else (pitched_font, 0)
        controls[:, 1] = out
        notes = [np.full(len(starts), out), NOTE + np.clip(pitches, 0, 127)]
        ends = np.maximum(ends - 3 * slack_s - 0.001, starts + 0.01)
        events += [controls, np.column_stack((starts + late_s, *notes, velocities))]
        events += [] if drums else [np.column_stack((ends + late_s, *notes, 0 * velocities))]
    return np.vstack(events), sounds


def _effected(samples: Samples, stem: int, rng: np.random.Generator) -> Samples:
    if rng.random() < (0.2, 0.15, 0.35, 0.1)[stem]:
        driven = np.tanh(samples * np.float32(rng.uniform(0.3, (1.5, 2, 6, 3)[stem]) / samples.std()))
        samples = driven * (samples.std() / driven.std())
    wet = rng.uniform(-0.2, (0.5, 0.1, 1, 1)[stem])
    if wet <= 0:
        return samples
    times_s = np.arange(2 * RATE) / RATE
    response = (
        rng.standard_normal(len(times_s)) * np.exp(-times_s / rng.uniform(0.06, 0.4)) * (times_s > 0.015)
    )
    response = np.convolve(response, np.ones(rng.integers(1, 5)), "same")
    response *= wet / np.linalg.norm(response)
    response[0] = 1
    if stem > 1 and rng.random() < 0.2:
        response[int(rng.uniform(0.08, 0.5) * RATE)] += rng.uniform(0.2, 0.5)
    return oaconvolve(samples, response.astype(np.float32))[: len(samples)]
