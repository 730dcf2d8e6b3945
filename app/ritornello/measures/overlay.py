"""Two rows of segments laid over each other, cut wherever either has an edge."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ritornello.model.annotation import Segment
from ritornello.model.time import Span, Ticks


class Piece(NamedTuple):
    """A stretch in which neither row changes."""

    start: Ticks
    end: Ticks
    first: Segment | None
    second: Segment | None


def overlay(first: Sequence[Segment], second: Sequence[Segment]) -> list[Piece]:
    """Each row is sorted and doesn't overlap itself. Gaps in both are pieces too."""
    cuts = sorted({time for row in (first, second) for s in row for time in (s.start, s.end)})
    return [
        Piece(start, end, one, other)
        for (start, end), one, other in zip(
            pairwise(cuts), covering(first, cuts), covering(second, cuts), strict=False
        )
    ]


def covering(row: Sequence[Segment], times: Sequence[Ticks]) -> Iterator[Segment | None]:
    """The segment at each of the sorted times."""
    index, count = 0, len(row)
    for time in times:
        while index < count and row[index].end <= time:
            index += 1
        yield row[index] if index < count and row[index].start <= time else None


class Crossing(NamedTuple):
    first: Segment
    second: Segment
    shared: Ticks


def crossings(first: Sequence[Segment], second: Sequence[Segment]) -> Iterator[Crossing]:
    """Every two segments that share time. Both lists are sorted, and may overlap themselves."""
    open_segments: list[Segment] = []
    index = 0
    for one in first:
        while index < len(second) and second[index].start < one.end:
            open_segments.append(second[index])
            index += 1
        open_segments = [other for other in open_segments if other.end > one.start]
        for other in open_segments:
            if (shared := min(one.end, other.end) - max(one.start, other.start)) > 0:
                yield Crossing(one, other, shared)


def total_length(segments: Iterable[Segment]) -> Ticks:
    return sum(segment.end - segment.start for segment in segments)


def overlaps_itself(segments: Sequence[Segment]) -> bool:
    return any(after.start < before.end for before, after in pairwise(segments))


def in_order(segments: Iterable[Segment]) -> list[Segment]:
    return sorted(segments, key=lambda segment: (segment.start, segment.end))


def nearest_pairs(first: Sequence[Ticks], second: Sequence[Ticks], window: Ticks) -> dict[Ticks, Ticks]:
    """The second's times paired with the first's, nearest first. Only neighbours pair, so order is kept."""
    merged = sorted([(time, 0) for time in first] + [(time, 1) for time in second])
    neighbours = [(b[0] - a[0], a, b) for a, b in pairwise(merged) if a[1] != b[1] and b[0] - a[0] <= window]
    pairs: dict[Ticks, Ticks] = {}
    used: set[tuple[Ticks, int]] = set()
    for _, a, b in sorted(neighbours):
        if a not in used and b not in used:
            used.update((a, b))
            ours, theirs = (b, a) if a[1] else (a, b)
            pairs[theirs[0]] = ours[0]
    return pairs


def clipped(segments: Sequence[Segment], span: Span) -> list[Segment]:
    """The parts inside the span."""
    start, end = span
    return [
        s if start <= s.start and s.end <= end else replace(s, start=max(s.start, start), end=min(s.end, end))
        for s in segments
        if s.overlaps(start, end)
    ]


def by_label(segments: Sequence[Segment]) -> dict[str, list[Segment]]:
    """A row for each label. Where a label overlaps itself, as other tools allow, the two are joined."""
    rows: dict[str, list[Segment]] = {}
    for segment in segments:
        row = rows.setdefault(segment.label, [])
        if row and segment.start < row[-1].end:
            row[-1] = replace(row[-1], end=max(row[-1].end, segment.end))
        else:
            row.append(segment)
    return rows
