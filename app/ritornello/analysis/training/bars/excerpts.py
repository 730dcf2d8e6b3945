"""Chooses what the network hears next: which frames of which stems, how loud, and what it should answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ritornello.analysis.bars.evidence import FPS
from ritornello.analysis.bars.features import STRIDE
from ritornello.analysis.bars.network import ATTENDED_FRAMES
from ritornello.analysis.spectrogram import Frames
from ritornello.analysis.training.bars.examples import Example
from ritornello.analysis.training.bars.synthesiser import STEMS

FRAMES = ATTENDED_FRAMES * STRIDE
SHARES = {
    "recordings": 0.23,
    "sung": 0.025,
    "modules": 0.05,
    "rwc_pop": 0.18,
    "whole_pop": 0.06,
    "rwc_other": 0.11,
    "game_midi": 0.055,
    "pop909": 0.1,
    "songs": 0.18,
    "beatless": 0.006,
    "speech": 0.004,
}
_DRUMS, _BACKGROUND = 0, STEMS
_TARGET_WIDTH_FRAMES = 1.2


class Excerpt(NamedTuple):
    """A mix of layers: the stems of a piece, and one more in the background."""

    stems: np.ndarray
    """For each layer, its number among the stems of all examples."""
    frames: Frames
    """Layers by time: where to read the stem. Beyond its ends it is silent."""
    gains: Frames
    """Layers by time."""
    targets: Frames
    """Time by the network's three questions, and the logarithm of the beat's length."""
    weights: Frames
    """How much each target counts."""


class Excerpts:
    def __init__(self, examples: Mapping[str, Sequence[Example]]) -> None:
        pool = [example for kind in examples.values() for example in kind]
        chances = np.concatenate([SHARES[name] * _shares_within(kind) for name, kind in examples.items()])
        self.examples, self._bounds = pool, np.cumsum(chances / chances.sum())
        self._first_stems = np.cumsum([0, *(len(example.attack) for example in pool)])
        self._levels = [example.attack[:, ::25].mean((1, 2), dtype=float) for example in pool]
        self._periods = np.array([np.median(np.diff(example.times_s)) for example in pool])
        self._drummed = np.array([len(levels) == STEMS and levels[_DRUMS] > 0.2 for levels in self._levels])
        self._beatless = np.flatnonzero(self._periods > FRAMES / FPS)

    def draw(self, rng: np.random.Generator) -> Excerpt:
        number = int(np.searchsorted(self._bounds[:-1], rng.random()))
        example, levels = self.examples[number], self._levels[number]
        drums_matter = self._drummed[number]
        frames = _stretched(example, rng, rubato=len(levels) == STEMS and not drums_matter)
        if framed := rng.random() < 0.07:
            frames = _reaching_outside(example, frames, rng)
        targets, weights = _answers(example, frames)
        stems = self._first_stems[number] + np.minimum(np.arange(STEMS + 1), len(levels) - 1)
        reading, gains = np.tile(frames, (STEMS + 1, 1)), np.zeros((STEMS + 1, FRAMES))
        gains[: len(levels)] = np.exp(rng.normal(0, 0.4, len(levels)))[:, None]
        if len(levels) == STEMS:
            if rng.random() < (0.35 if drums_matter else 0.2) and (
                drums := self._other_drums(number, frames, rng)
            ):
                stems[_DRUMS], reading[_DRUMS] = drums
            gains[:STEMS] *= _entries(levels, targets, rng)
        if framed or rng.random() < 0.35:
            stems[_BACKGROUND], reading[_BACKGROUND], level = self._background(rng)
            music = np.linalg.norm(gains[: len(levels)].mean(1) * levels)
            gains[_BACKGROUND] = rng.uniform(0.1, 0.8) * music / (level + 0.2)
        inside = _inside(example, frames)
        gains[:STEMS] *= inside
        if framed and rng.random() < 0.6:
            gains[_BACKGROUND] *= ~inside * rng.uniform(0.5, 2)
        if rng.random() < 0.25:
            reading = reading[:, _scrambled(rng)]
        return Excerpt(stems, *(part.astype(np.float32) for part in (reading, gains, targets, weights)))

    def _other_drums(
        self, number: int, frames: np.ndarray, rng: np.random.Generator
    ) -> tuple[int, np.ndarray] | None:
        """Another piece's drums, bent to these beats, so that no piece can be learned by heart."""
        example = self.examples[number]
        alike = np.flatnonzero(self._drummed & (np.abs(np.log(self._periods / self._periods[number])) < 0.1))
        beats = np.interp(frames / FPS, example.times_s, np.arange(len(example.times_s)), -np.inf, np.inf)
        if not len(alike) or not len(counted := beats[np.isfinite(beats)]):
            return None
        first = int(counted[0])
        positions = example.positions[first : int(counted[-1]) + 1]
        other = self.examples[chosen := int(rng.choice(alike))]
        inside = (other.times_s > -1) & (other.times_s < other.attack.shape[1] / FPS - 20)
        if not len(starts := np.flatnonzero(inside & (other.positions == positions[0]))):
            return None
        start = rng.choice(starts)
        if not np.array_equal(other.positions[start:][: len(positions)], positions):
            return None
        times_s = np.interp(beats - first + start, np.arange(len(other.times_s)), other.times_s, -9, -9)
        return self._first_stems[chosen], times_s * FPS

    def _background(self, rng: np.random.Generator) -> tuple[int, np.ndarray, float]:
        """Speech or noise, or other music slowed so far that it becomes a drone."""
        beatless = len(self._beatless) and rng.random() < 0.6
        number = int(rng.choice(self._beatless) if beatless else rng.integers(len(self.examples)))
        speed = rng.uniform(0.4, 0.95) if beatless else 10 ** rng.uniform(-4, -1.5)
        start = rng.uniform(0, abs(self.examples[number].attack.shape[1] - speed * FRAMES))
        return self._first_stems[number + 1] - 1, start + speed * np.arange(FRAMES), self._levels[number][-1]


def _shares_within(examples: Sequence[Example]) -> np.ndarray:
    """An example is drawn in proportion to the root of its trusted time, so long ones don't take over."""
    sizes = np.sqrt([each.attack.shape[1] * np.mean(each.beat_trust + each.bar_trust) for each in examples])
    return sizes / sizes.sum()


def _stretched(example: Example, rng: np.random.Generator, *, rubato: bool) -> np.ndarray:
    """Frames from somewhere in the example, a little faster or slower, and at times unevenly."""
    knots = rng.integers(3, 16 if rubato else 8)
    drift = rng.normal(0, rng.choice([0, 0.02, 0.06] if rubato else [0, 0, 0.02]), knots)
    speeds = np.clip(rng.normal(0, 0.09), -0.22, 0.22) + np.interp(
        np.linspace(0, knots - 1, FRAMES), range(knots), drift
    )
    frames = np.cumsum(np.exp(speeds))
    spare = example.attack.shape[1] - frames[-1]
    earliest = -100 * rng.random() * (rng.random() < 0.7)
    return frames + np.clip(rng.uniform(-250, max(spare, 0) + 150), earliest, max(spare + 50, 0))


def _reaching_outside(example: Example, frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The music starts late, ends early or never comes, so that the background is an intro without a beat."""
    outside = rng.uniform(150, 1.2 * FRAMES)
    if rng.random() < 0.7:
        return frames - frames[0] - outside
    return frames - frames[-1] + example.attack.shape[1] + outside


def _inside(example: Example, frames: np.ndarray) -> np.ndarray:
    return (frames > -2) & (frames < example.attack.shape[1])


def _entries(levels: np.ndarray, targets: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Stems by time: some rest throughout, and some enter or leave on a downbeat."""
    playing = np.ones((STEMS, FRAMES))
    downbeats = np.flatnonzero(targets[:, 0] * targets[:, 1] > 0.85)
    for stem, chance in enumerate((0.13, 0.1, 0.1, 0.1)):
        if rng.random() < chance:
            playing[stem] = 0
        elif rng.random() < chance and len(downbeats):
            playing[stem] = (np.arange(FRAMES) < rng.choice(downbeats) - 3) == (rng.random() < 0.6)
    return playing if (levels @ playing).min() > 0.2 * levels.sum() else np.ones_like(playing)


def _scrambled(rng: np.random.Generator) -> np.ndarray:
    """An order of frames with a few moments shuffled, through which the network must keep count."""
    order = np.arange(FRAMES)
    for length in rng.integers(3, 12, rng.integers(1, 4)):
        start = rng.integers(FRAMES - 6 * length)
        moment = order[start : start + 6 * length]
        moment[:] = rng.permutation(moment.reshape(6, length)).ravel()
    return order


def _answers(example: Example, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    beats, positions, speeds = example.times_s * FPS, example.positions, np.gradient(frames)
    nearest = np.searchsorted((beats[1:] + beats[:-1]) / 2, frames)
    inside = _inside(example, frames)
    pulse = inside * np.exp(-0.5 * np.square((frames - beats[nearest]) / speeds / _TARGET_WIDTH_FRAMES))
    half_bar = (positions == 1) | ((positions == 3) & (np.roll(positions, -1) == 4))
    period = np.log(np.gradient(beats)[nearest] / speeds)
    counted = (frames > beats[0] - 5) & (frames < beats[-1] + 5)
    trust, bar_weight = example.beat_trust[nearest], np.sqrt(pulse) * example.bar_trust[nearest]
    targets = [pulse, positions[nearest] == 1, half_bar[nearest], period]
    weights = [(counted | ~inside) * trust, 1.5 * bar_weight, 0.5 * bar_weight, counted * inside * trust]
    return np.stack(targets, axis=1), np.stack(weights, axis=1)
