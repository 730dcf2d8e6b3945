"""Two rows of segments laid over each other, cut wherever either has an edge."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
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


def shared_time(first: Sequence[Segment], second: Sequence[Segment]) -> Ticks:
    """How long both rows sound together."""
    total = index = 0
    for segment in first:
        while index < len(second) and second[index].end <= segment.start:
            index += 1
        for ahead in range(index, len(second)):
            other = second[ahead]
            if other.start >= segment.end:
                break
            total += min(segment.end, other.end) - max(segment.start, other.start)
    return total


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
