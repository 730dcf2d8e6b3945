"""Accepting and rejecting suggestions. A suggestion never overwrites a person's work."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace

from ritornello.errors import RefusedEdit
from ritornello.model.annotation import Annotation, Lane, Origin, Rejection, Segment
from ritornello.model.edits import Block, excluded_by, lane_named
from ritornello.model.passages import carry
from ritornello.model.scheme import Label, LaneKind, Scheme
from ritornello.model.time import Span, Ticks


class _Room:
    """Answers whether a lane has room for a segment, in logarithmic time."""

    def __init__(self, scheme: Scheme, lane: Lane) -> None:
        self._scheme, self._lane = scheme, lane
        self._rivals: dict[str, tuple[list[Ticks], list[Ticks]]] = {}

    def fits(self, segment: Segment) -> bool:
        row = segment.label if self._lane.kind is LaneKind.LAYERED else ""
        if row not in self._rivals:
            rivals = list(filter(excluded_by(self._scheme, self._lane, segment.label), self._lane.segments))
            self._rivals[row] = [s.start for s in rivals], sorted(max(s.end, s.start + 1) for s in rivals)
        starts, ends = self._rivals[row]
        return bisect_left(starts, max(segment.end, segment.start + 1)) == bisect_right(ends, segment.start)


def pending(annotation: Annotation, scheme: Scheme, suggestions: Annotation) -> list[Block]:
    """The suggestions that still fit and weren't rejected: by time, and at one time in the scheme's order."""
    rejected = set(annotation.rejected)
    blocks = []
    for dimension in scheme.dimensions:
        room = _Room(scheme, lane_named(annotation, scheme, dimension.name))
        blocks += [
            Block(dimension.name, segment)
            for segment in suggestions.segments(dimension.name)
            if scheme.label_in(dimension.name, segment.label)
            and segment.end <= annotation.duration
            and room.fits(segment)
            and Rejection(dimension.name, segment.label, *segment.span) not in rejected
        ]
    return sorted(blocks, key=lambda block: block.segment.start)


def accept(annotation: Annotation, scheme: Scheme, blocks: Iterable[Block]) -> Annotation:
    """Take in the suggestions that there is room for."""
    by_lane: dict[str, list[Segment]] = {}
    for block in blocks:
        by_lane.setdefault(block.lane, []).append(replace(block.segment, origin=Origin.ACCEPTED))
    accepted = annotation
    for name, segments in by_lane.items():
        lane = lane_named(annotation, scheme, name)
        room = _Room(scheme, lane)
        taken: list[Segment] = []
        ends: dict[str, Segment] = {}
        for segment in sorted(filter(room.fits, segments), key=lambda s: s.span):
            excluded = excluded_by(scheme, lane, segment.label)
            if not any(excluded(s) and max(s.end, s.start + 1) > segment.start for s in ends.values()):
                taken.append(segment)
                ends[segment.label] = segment
        if taken:
            accepted = accepted.with_lane(lane.with_segments([*lane.segments, *taken]))
    if accepted is annotation:
        raise RefusedEdit("Your own labels are already there." if by_lane else "There is nothing to accept.")
    return accepted


def relabelled(scheme: Scheme, block: Block, label: Label) -> Block:
    """The suggestion under another label, which decides its lane."""
    dimension, segment = scheme.dimension(label.dimension), block.segment
    end = segment.start if dimension and dimension.kind is LaneKind.POINTS else segment.end
    if end == segment.start and not (dimension and dimension.kind is LaneKind.POINTS):
        raise RefusedEdit(f"A marker can't become {label.title}.")
    return Block(label.dimension, replace(segment, label=label.name, end=end))


def open_edge(scheme: Scheme, block: Block, others: Iterable[Block]) -> Ticks | None:
    """The boundary that a suggested loop puts in question: one that it shares with another suggestion.

    Reviewing runs forwards, so that is its end if possible. Layers and markers have none.
    """
    dimension = scheme.dimension(block.lane)
    if dimension is None or not dimension.mandatory:
        return None
    neighbours = [other.segment for other in others if other.lane == block.lane]
    if any(other.start == block.segment.end for other in neighbours):
        return block.segment.end
    return block.segment.start if any(other.end == block.segment.start for other in neighbours) else None


def reject(annotation: Annotation, scheme: Scheme, block: Block, others: Iterable[Block]) -> Annotation:
    """Remember a refusal. For a loop it forbids the open edge, so the solver tries another."""
    edge = open_edge(scheme, block, others)
    span = block.segment.span if edge is None else Span(edge, edge)
    return replace(
        annotation, rejected=(*annotation.rejected, Rejection(block.lane, block.segment.label, *span))
    )


def offers(
    annotation: Annotation, scheme: Scheme, block: Block, loop: Span, repeats: Iterable[Span]
) -> list[Block]:
    """`block`, which lies in `loop`, at the same bars of each repeat that has room for it."""
    room = _Room(scheme, lane_named(annotation, scheme, block.lane))
    offered = []
    for repeat in repeats:
        start, end = (
            repeat.end
            if time == loop.end
            else min(carry(time, annotation, loop.start, annotation, repeat.start), repeat.end)
            for time in block.segment.span
        )
        segment = Segment(start, end, block.segment.label, origin=Origin.SUGGESTED)
        if start < repeat.end and bool(segment.length) == bool(block.segment.length) and room.fits(segment):
            offered.append(Block(block.lane, segment))
    return offered
