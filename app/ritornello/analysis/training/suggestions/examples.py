"""Turns labelled tracks into examples for the boundary network, with many spoiled copies of each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.features import Features
from ritornello.analysis.suggestions.analysis import nearest_lines
from ritornello.analysis.suggestions.barwise import Floats, bars_of
from ritornello.analysis.suggestions.cues import LONGEST_BARS, Cues, cues_of
from ritornello.analysis.suggestions.likeness import Likeness, views_of
from ritornello.analysis.suggestions.network import Style
from ritornello.analysis.training.suggestions.corpus import Corpus, Track
from ritornello.measures.boundaries import edges, without_outer_silence
from ritornello.model.annotation import Segment
from ritornello.model.grid import Grid
from ritornello.model.time import MILLISECOND, SECOND

STYLES = {
    "irisa_blocks": Style.BLOCKS,
    "annotator1": Style.PHRASES,
    "annotator2": Style.PHRASES,
    "salami1_lowercase": Style.SMALL_SECTIONS,
    "salami1_uppercase": Style.LARGE_SECTIONS,
}

_SPOILED_COPIES = {"rwc_pop": 5, "pop909": 3, "rwc_other": 2}
_WRONG_LEVEL = 0.2
"""The share of spoiled copies whose bars are half or twice as long as they should be."""


@dataclass(frozen=True, eq=False)
class Example:
    name: str
    set: str
    fold: int
    cues: Cues
    boundaries: list[tuple[Style, NDArray[np.int64]]]
    """For each labelling, its lines."""
    lead: Floats | None
    """The share of each quarter of a bar that has melody, by line."""


def training_tracks(corpus: Corpus) -> list[Track]:
    return [
        *corpus.tracks("rwc_pop"),
        *corpus.tracks("rwc_pop", take="loosened"),
        *corpus.tracks("pop909"),
        *corpus.tracks("rwc_other", reference="salami1_functions"),
    ]


def all_examples(tracks: Sequence[Track]) -> list[Example]:
    """Each track as it is, then its spoiled copies, whose interference comes from its own fold."""
    rng, examples = np.random.default_rng(0), []
    for track in tracks:
        features, grid = track.features(), track.grid
        examples.append(_example(track, features, grid))
        others = [t for t in tracks if (t.set, t.fold) == (track.set, track.fold) and t.name != track.name]
        for _ in range(_SPOILED_COPIES[track.set]):
            interference = others[rng.integers(len(others))].features()
            examples.append(_example(track, _spoiled(features, interference, rng), _as_tracked(grid, rng)))
    return examples


def boundary_lines(lines: NDArray[np.int64], reference: Sequence[Segment]) -> NDArray[np.int64]:
    """A reference as a partition that the solver could find. Its ends are the track's."""
    times = edges(without_outer_silence(reference))
    found = np.union1d(nearest_lines(lines, times[1:-1]), [0, len(lines) - 1])
    steps = [np.arange(start, end, LONGEST_BARS) for start, end in pairwise(found)]
    return np.concatenate([*steps, found[-1:]])


def share_covered(times_s: NDArray[np.float64], spans_s: NDArray[np.float64]) -> Floats:
    """How much of the time between each of `times_s` and the next lies in the sorted spans."""
    totals = np.concatenate(([0], np.cumsum(np.diff(spans_s, axis=1)).repeat(2)))[:-1]
    covered = np.interp(times_s, spans_s.ravel(), totals) if len(spans_s) else np.zeros(len(times_s))
    return (np.diff(covered) / np.diff(times_s)).astype(np.float32)


def _example(track: Track, features: Features, grid: Grid) -> Example:
    bars = bars_of(features, grid)
    assert bars is not None
    views = views_of(bars)
    cues = cues_of(bars, views, Likeness.of(views))
    boundaries = [
        (style, boundary_lines(bars.edges, reference))
        for name, style in STYLES.items()
        if (reference := track.reference(name))
    ]
    quarters_s = np.interp(np.arange(4 * len(bars) + 1) / 4, range(len(bars) + 1), bars.edges / SECOND)
    lead = np.pad(share_covered(quarters_s, track.lead_s).reshape(-1, 4), ((0, 1), (0, 0)))
    small = cues._replace(lines=cues.lines.astype(np.float16), spans=cues.spans.astype(np.float16))
    return Example(track.name, track.set, track.fold, small, boundaries, lead if len(track.lead_s) else None)


def _spoiled(features: Features, interference: Features, rng: np.random.Generator) -> Features:
    """Another tone and key, drifting gain, and other music mixed in, which never repeats in step."""
    strength = 10 ** (rng.uniform(-24, -6) / 20)

    def mixed(own: np.ndarray, other: np.ndarray) -> np.ndarray:
        own = own.astype(np.float32)
        other = np.resize(np.roll(other, rng.integers(len(other)), axis=0), own.shape).astype(np.float32)
        envelope = np.minimum(own.mean(axis=1, keepdims=True) / own.mean(), 1)
        other *= strength * own.mean() / other.mean() * envelope
        tone = np.interp(np.linspace(0, 5, own.shape[1]), range(6), rng.normal(0, 0.4, 6))
        drift = np.interp(np.linspace(0, 29, len(own)), range(30), rng.normal(0, 0.1, 30))
        return (
            np.hypot(own, other) * np.exp(tone, dtype=np.float32) * np.exp(drift, dtype=np.float32)[:, None]
        )

    pitch = np.roll(mixed(features.pitch, interference.pitch), rng.integers(-3, 4), axis=1)
    return replace(features, mel=mixed(features.mel, interference.mel), pitch=pitch)


def _as_tracked(grid: Grid, rng: np.random.Generator) -> Grid:
    """Beats as a tracker might give them: jittered, running on after the end, or at the wrong level."""
    extra = np.arange(1, rng.choice([1, 1, 5, 13]))
    metre = max(int(np.median(np.diff(np.flatnonzero(grid.positions == 1)))), 1)
    times = np.append(grid.times, grid.times[-1] + extra * int(np.median(np.diff(grid.times))))
    positions = np.append(grid.positions, (grid.positions[-1] + extra - 1) % metre + 1)
    times = times + (rng.normal(rng.normal(0, 12), rng.uniform(0, 10), len(times)) * MILLISECOND).astype(int)
    if rng.random() < _WRONG_LEVEL:
        downbeats = np.flatnonzero(positions == 1)
        if np.median(np.diff(times[downbeats])) > 2 * SECOND and metre == 4:
            positions = (positions - 1) % 2 + 1
        else:
            positions[downbeats[rng.integers(2) :: 2]] = 0
    times, kept = np.unique(times.clip(0), return_index=True)
    return Grid(times, positions[kept])
