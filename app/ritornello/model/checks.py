"""Where an annotation falls short of its scheme, and the one repair that is mechanical."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from ritornello.model.annotation import Annotation, Lane
from ritornello.model.scheme import LaneKind, Scheme
from ritornello.model.time import SECOND, Span, Ticks

# Recordings start and end with a little silence, which needs no loop.
_UNMARKED_END = 2 * SECOND


class Flaw(NamedTuple):
    lane: str
    span: Span
    text: str


def off_grid_edges(annotation: Annotation, lane: Lane) -> list[Ticks]:
    if not len(annotation.grid):
        return []
    lines = set(annotation.grid.lines(annotation.duration).tolist())
    return [time for time in lane.edges if time not in lines]


def off_grid(annotation: Annotation, scheme: Scheme) -> dict[str, list[Ticks]]:
    """By lane, the edges that aren't on bar lines. Other tools' lanes are exempt."""
    lanes = (lane for lane in annotation.lanes if scheme.dimension(lane.name))
    return {lane.name: edges for lane in lanes if (edges := off_grid_edges(annotation, lane))}


def flaws(annotation: Annotation, scheme: Scheme) -> list[Flaw]:
    """Gaps in mandatory lanes, markers outside their segments and edges off the grid, in order of time."""
    found = []
    for dimension in scheme.dimensions:
        lane = annotation.lane(dimension.name)
        if lane is None or not dimension.mandatory:
            continue
        for gap in lane.gaps(annotation.duration):
            at_an_end = gap.start == 0 or gap.end == annotation.duration
            if not (lane.segments and at_an_end and gap.end - gap.start < _UNMARKED_END):
                found.append(Flaw(lane.name, gap, f"No {dimension.title.lower()} here yet"))
        for points in annotation.lanes:
            if points.kind is LaneKind.POINTS and scheme.dimension(points.name):
                text = f"A marker belongs inside a {dimension.title.lower()}"
                found += [
                    Flaw(points.name, s.span, text) for s in points.segments if not lane.encloses(s.start)
                ]
    for name, edges in off_grid(annotation, scheme).items():
        found += [Flaw(name, Span(time, time), "This edge is not on a bar line") for time in edges]
    return sorted(found, key=lambda flaw: flaw.span)


def snap_again(annotation: Annotation, scheme: Scheme) -> Annotation:
    """Put every edge on its nearest bar line, except where that would squeeze a segment out."""
    for lane in annotation.lanes:
        if scheme.dimension(lane.name):
            annotation = annotation.with_lane(_snapped(lane, annotation))
    return annotation


def _snapped(lane: Lane, annotation: Annotation) -> Lane:
    line = {time: annotation.grid.snap(time, annotation.duration) for time in lane.edges}
    if lane.kind is LaneKind.POINTS:
        crowded = {time for time, count in Counter(line.values()).items() if count > 1}
    else:
        crowded = {line[s.start] for s in lane.segments if line[s.start] == line[s.end]}
    moved = {time: time if target in crowded else target for time, target in line.items()}
    return lane.with_segments(replace(s, start=moved[s.start], end=moved[s.end]) for s in lane.segments)
