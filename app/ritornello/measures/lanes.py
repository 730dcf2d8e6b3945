"""What kind of thing a lane holds, whether it is the scheme's or another tool's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import chain

from ritornello.measures.boundaries import STRICT_WINDOW
from ritornello.measures.matching import are_symbols
from ritornello.measures.overlay import by_label, in_order, overlaps_itself, total_length
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.scheme import LaneKind, Scheme

_COVERED_SHARE = 0.75


class Shape(StrEnum):
    SECTIONS = "sections"
    """One after the other, through the track: loops, or an imported segmentation."""
    LAYERS = "layers"
    """Each label comes and goes."""
    POINTS = "points"


def tidy_segments(lane: Lane) -> Sequence[Segment]:
    """A lane's segments, with no label over itself. Another tool's slight overlaps are cut back."""
    if lane.kind is not LaneKind.FREE or not overlaps_itself(lane.segments):
        return lane.segments
    segments = list(lane.segments)
    for index, (before, after) in enumerate(zip(lane.segments, lane.segments[1:], strict=False)):
        if before.start < after.start < before.end <= min(after.start + STRICT_WINDOW, after.end):
            segments[index] = replace(before, end=after.start)
    return in_order(chain(*by_label(segments).values()))


def shape_of(lanes: Sequence[Lane], scheme: Scheme) -> Shape:
    """How lanes of one dimension are compared."""
    if all(lane.kind is LaneKind.POINTS for lane in lanes):
        return Shape.POINTS
    rows = [tidy_segments(lane) for lane in lanes]
    if any(map(overlaps_itself, rows)):
        return Shape.LAYERS
    if dimensions := [d for lane in lanes if (d := scheme.dimension(lane.name))]:
        return Shape.SECTIONS if dimensions[0].mandatory else Shape.LAYERS
    return Shape.SECTIONS if any(map(_runs_through, rows)) else Shape.LAYERS


def _runs_through(row: Sequence[Segment]) -> bool:
    if not row:
        return False
    covered, start, end = total_length(row), row[0].start, row[-1].end
    unbroken = covered >= end - STRICT_WINDOW - (start if len(row) > 1 else 0)
    return unbroken or (covered >= _COVERED_SHARE * end and len({s.label for s in row}) > 1)


def filled_lanes(annotation: Annotation) -> list[Lane]:
    return [lane for lane in annotation.lanes if lane.segments]


def main_lane(annotation: Annotation, scheme: Scheme) -> Lane | None:
    """The loops, or an imported file's sections: those with letters, if there is a choice."""
    lanes = [lane for lane in filled_lanes(annotation) if shape_of([lane], scheme) is Shape.SECTIONS]
    return max(
        lanes,
        key=lambda lane: (bool(scheme.dimension(lane.name)), are_symbols({s.label for s in lane.segments})),
        default=None,
    )


def lane_title(name: str, scheme: Scheme) -> str:
    dimension = scheme.dimension(name)
    return dimension.title if dimension else name
