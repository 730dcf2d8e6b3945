"""How far two versions of a track agree, dimension by dimension.

The first version is the reference: precision is the share of the second's boundaries that the first
has too. Every F, kappa and overlap is the same with the versions swapped.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ritornello.measures.alignment import LanePair, align
from ritornello.measures.boundaries import (
    LOOSE_WINDOW,
    STRICT_WINDOW,
    Score,
    Trim,
    edges,
    hit_score,
    without_outer_silence,
)
from ritornello.measures.differences import Difference, Verdict, weigh
from ritornello.measures.grouping import Grouping, grouping_scores
from ritornello.measures.lanes import Shape
from ritornello.measures.overlay import by_label, crossings, nearest_pairs, overlaps_itself, total_length
from ritornello.measures.versions import Version
from ritornello.model.grid import Grid
from ritornello.model.scheme import Scheme
from ritornello.model.time import Ticks


class LayerScore(NamedTuple):
    kappa: float
    """Cohen's kappa on whether the label is present, over time."""
    overlap: float
    """The time that both give the label, over the time that either does."""


@dataclass(frozen=True)
class DimensionScores:
    """None stands for a score that doesn't apply."""

    strict: Score
    loose: Score
    same_bar: Score | None
    grouping: Grouping | None
    same_label: float | None
    layers: dict[str, LayerScore]

    @property
    def kappa(self) -> float | None:
        return mean_of(score.kappa for score in self.layers.values())

    @property
    def overlap(self) -> float | None:
        return mean_of(score.overlap for score in self.layers.values())

    @property
    def summary(self) -> float:
        """The mean of a score for boundaries and one for labels."""
        pairwise = self.grouping.pairwise.f if self.grouping else None
        labels = next((x for x in (self.overlap, pairwise, self.same_label) if x is not None), 0.0)
        return (self.loose.f + labels) / 2


@dataclass(frozen=True, eq=False)
class Comparison:
    first: Version
    second: Version
    scheme: Scheme
    trim: Trim
    pairs: list[LanePair]
    scores: dict[str, DimensionScores]
    """A lane that is empty for both has none."""
    left_out: list[str]

    @property
    def agreement(self) -> float | None:
        """One figure to sort tracks by: the mean of the dimensions' summaries."""
        return mean_of(scores.summary for scores in self.scores.values())

    @property
    def duration(self) -> Ticks:
        return max(self.first.annotation.duration, self.second.annotation.duration)

    @property
    def grid(self) -> Grid:
        """The bars that differences are told in."""
        grid = self.first.annotation.grid
        return grid if len(grid.downbeats) else self.second.annotation.grid

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        return {pair.name: weigh(pair) for pair in self.pairs}

    @cached_property
    def differences(self) -> list[Difference]:
        """In order of time."""
        found = [difference for verdict in self.verdicts.values() for difference in verdict.differences]
        return sorted(found, key=lambda difference: difference.span.start)

    def pair(self, lane: str) -> LanePair:
        return next(pair for pair in self.pairs if pair.name == lane)


def compare(first: Version, second: Version, scheme: Scheme, *, trim: Trim = Trim.ENDS) -> Comparison:
    pairs, left_out = align(first, second, scheme, trim)
    grids = [v.annotation.grid for v in (first, second) if len(v.annotation.grid.downbeats)]
    duration = max(first.annotation.duration, second.annotation.duration)
    bar_lines = [grid.lines(duration) for grid in grids]
    if len(bar_lines) == 2 and np.array_equal(bar_lines[0], bar_lines[1]):
        bar_lines.pop()
    elif len(bar_lines) == 2 and pairs:
        left_out.append("The bar grids differ, so “same bar” is the mean over both grids.")
    bar_middles = [(lines[1:] + lines[:-1]) // 2 for lines in bar_lines]
    scores = {pair.name: _score(pair, trim, bar_middles) for pair in pairs}
    return Comparison(first, second, scheme, trim, pairs, scores, left_out)


def mean_of(values: Iterable[float | None]) -> float | None:
    """The mean of those that exist."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _score(pair: LanePair, trim: Trim, bar_middles: Sequence[np.ndarray]) -> DimensionScores:
    ours, theirs = _boundaries(pair, trim)
    on_grids = [
        hit_score(middles.searchsorted(ours).tolist(), middles.searchsorted(theirs).tolist(), window=0)
        for middles in bar_middles
    ]
    first, second = pair.first_inside, pair.second_inside
    imported_regions = not pair.vocabulary.scheme_only and not any(map(overlaps_itself, (first, second)))
    grouped = pair.shape is Shape.SECTIONS or (pair.shape is Shape.LAYERS and imported_regions)
    return DimensionScores(
        strict=hit_score(ours, theirs, window=STRICT_WINDOW),
        loose=hit_score(ours, theirs, window=LOOSE_WINDOW),
        same_bar=Score(*map(fmean, zip(*on_grids, strict=True))) if on_grids else None,
        grouping=grouping_scores(first, second, anonymous=pair.vocabulary.anonymous) if grouped else None,
        same_label=_same_label(pair),
        layers=_layer_scores(pair) if pair.shape is Shape.LAYERS else {},
    )


def _boundaries(pair: LanePair, trim: Trim) -> list[list[Ticks]]:
    if pair.shape is Shape.POINTS:
        return [edges(pair.first_inside), edges(pair.second_inside)]
    if pair.shape is Shape.SECTIONS:
        return _section_boundaries(pair, trim)
    start, end = pair.span
    return [
        [t for t in edges(row) if trim is Trim.NONE or start + STRICT_WINDOW < t < end - STRICT_WINDOW]
        for row in (pair.first_inside, pair.second_inside)
    ]


def _section_boundaries(pair: LanePair, trim: Trim) -> list[list[Ticks]]:
    """As in `mir_eval.segment.evaluate`, a track starts at zero and ends where its sections do.

    So the edge of an unlabelled lead-in is a boundary, unless double-trimmed.
    Where one version reaches well beyond the other, the edge of what is scored stands for the track's.
    """
    double = trim is Trim.DOUBLE
    rows = [edges(without_outer_silence(row) if double else row) for row in (pair.first, pair.second)]
    start, end = pair.span
    if not double and all(times[0] >= start - LOOSE_WINDOW for times in rows):
        start = 0
    boundaries = []
    for times in rows:
        opening, closing = start, end
        if times[0] < start - STRICT_WINDOW:
            times = [time for time in times if time > start + STRICT_WINDOW]
        elif times[0] <= start + STRICT_WINDOW:
            opening, *times = times
        if times and times[-1] > end + STRICT_WINDOW:
            times = [time for time in times if time < end - STRICT_WINDOW]
        elif times:
            *times, closing = times
        boundaries.append([opening, *times, closing] if trim is Trim.NONE else times)
    return boundaries


def _same_label(pair: LanePair) -> float | None:
    first, second, same = pair.first_inside, pair.second_inside, pair.vocabulary.same
    if pair.shape is Shape.POINTS:
        ours, theirs = ({point.start: point.label for point in row} for row in (first, second))
        near = nearest_pairs(list(ours), list(theirs), STRICT_WINDOW)
        return mean_of(float(same(ours[here], theirs[there])) for there, here in near.items())
    if pair.shape is Shape.LAYERS or not pair.labelled_by_both:
        return None
    agreed = sum(shared for one, other, shared in crossings(first, second) if same(one.label, other.label))
    return agreed / pair.labelled_by_both


def _layer_scores(pair: LanePair) -> dict[str, LayerScore]:
    ours, theirs = by_label(pair.first_inside), by_label(pair.second_inside)
    whole = pair.span.end - pair.span.start
    scores = {}
    for label in ours | theirs:
        one, other = ours.get(label, []), theirs.get(label, [])
        both = sum(crossing.shared for crossing in crossings(one, other))
        a, b = total_length(one), total_length(other)
        by_chance = a * (whole - b) + b * (whole - a)
        kappa = 1 - (a + b - 2 * both) * whole / by_chance if by_chance else 1.0
        scores[label] = LayerScore(kappa, both / (a + b - both))
    return scores
