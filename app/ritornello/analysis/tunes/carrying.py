"""Maps an annotation through an alignment onto another performance, once for each chorus that it plays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ritornello.analysis.tunes.passages import Passage
from ritornello.model.annotation import Annotation, Lane, Origin, Segment
from ritornello.model.grid import Grid
from ritornello.model.scheme import Dimension, LaneKind, Scheme
from ritornello.model.time import SECOND, Span, Ticks

PARTICULAR_LANES = ("variation", "instrument")
"""These say how one performance was played, and nothing about the tune."""

_SLACK = 3 * SECOND
"""How far the end of a passage may miss the edge of a segment."""


@dataclass(frozen=True, slots=True)
class _Sighting:
    """A segment as one or more passages show it, in the new performance's time."""

    label: str
    whole: Span
    """Where all of it would lie at this pace."""
    seen: Span
    likeness: float

    def continued_by(self, other: _Sighting) -> bool:
        """Whether the alignment only jumped to the same place in another occurrence."""
        start, end = self.whole
        same_place = abs(other.whole.start - start) + abs(other.whole.end - end) < 0.8 * (end - start)
        return self.label == other.label and same_place

    @property
    def share(self) -> float:
        return (self.seen.end - self.seen.start) / (self.whole.end - self.whole.start)


def carried_dimensions(scheme: Scheme) -> list[Dimension]:
    return [d for d in scheme.dimensions if d.kind is not LaneKind.POINTS and d.name not in PARTICULAR_LANES]


def carry_over(
    source: Annotation, passages: Sequence[Passage], *, scheme: Scheme, grid: Grid, duration: Ticks
) -> Annotation:
    """Suggestions for a track with this grid and duration. What no passage explains is left open."""
    lanes = []
    for dimension in carried_dimensions(scheme):
        segments = [s for s in source.segments(dimension.name) if scheme.label_in(dimension.name, s.label)]
        layered = dimension.kind is LaneKind.LAYERED
        rows = [[s for s in segments if s.label == each.name] for each in dimension.labels]
        carried: list[Segment] = []
        for row in rows if layered else [segments]:
            sightings = [s for s in _joined(_sightings(row, passages)) if s.share >= 0.45]
            carried += _placed(sightings, grid, duration)
        lanes.append(Lane(dimension.name, dimension.kind, tuple(carried)))
    return Annotation(duration, tuple(lanes), grid)


def _sightings(segments: Sequence[Segment], passages: Sequence[Passage]) -> Iterator[_Sighting]:
    for passage in passages:
        for segment in segments:
            if segment.overlaps(*passage.there):
                whole = Span(passage.time_here(segment.start), passage.time_here(segment.end))
                seen = Span(max(whole.start, passage.here.start), min(whole.end, passage.here.end))
                if seen.end > seen.start:
                    yield _Sighting(segment.label, whole, seen, passage.likeness)


def _joined(sightings: Iterable[_Sighting]) -> list[_Sighting]:
    joined: list[_Sighting] = []
    for sighting in sightings:
        if joined and joined[-1].continued_by(sighting):
            first = joined.pop()
            whole, seen = (
                Span(first.whole.start, sighting.whole.end),
                Span(first.seen.start, sighting.seen.end),
            )
            sighting = replace(first, whole=whole, seen=seen)
        joined.append(sighting)
    return joined


def _placed(sightings: Sequence[_Sighting], grid: Grid, duration: Ticks) -> Iterator[Segment]:
    starts = [max(s.whole.start, s.seen.start - _SLACK) for s in sightings]
    ends = [min(s.whole.end, s.seen.end + _SLACK) for s in sightings]
    for index, (before, after) in enumerate(pairwise(sightings)):
        if starts[index + 1] - ends[index] < _SLACK:
            # Neighbours share an edge. The one that was followed closer to it has more say.
            misses = np.array([before.whole.end - before.seen.end, after.seen.start - after.whole.start])
            edge = np.average([ends[index], starts[index + 1]], weights=(misses + SECOND / 2) ** -2)
            ends[index] = starts[index + 1] = round(edge)
    covered = 0
    for sighting, start, end in zip(sightings, starts, ends, strict=True):
        start, end = max(grid.snap(start, duration), covered), grid.snap(end, duration)
        if start < end:
            confidence = round(min(sighting.share, 1) * sighting.likeness, 2)
            yield Segment(start, end, sighting.label, origin=Origin.SUGGESTED, confidence=confidence)
            covered = end
