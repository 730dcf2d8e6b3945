"""Edits to an annotation. Each is a pure function that returns a valid annotation or raises `RefusedEdit`.

Times are taken as given: callers snap them first. A new segment wins over whatever it excludes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from ritornello.errors import RefusedEdit
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.grid import Grid, Hints
from ritornello.model.scheme import Label, LaneKind, Scheme
from ritornello.model.time import Span, Ticks

Side = Literal["start", "end"]


class Block(NamedTuple):
    """A segment and the name of its lane."""

    lane: str
    segment: Segment


def lane_named(annotation: Annotation, scheme: Scheme, name: str) -> Lane:
    if lane := annotation.lane(name):
        return lane
    if dimension := scheme.dimension(name):
        return Lane(name, dimension.kind)
    raise RefusedEdit(f"There is no lane called {name!r}.")


def holds(annotation: Annotation, block: Block) -> bool:
    return block.segment in annotation.segments(block.lane)


def excluded_by(scheme: Scheme, lane: Lane, label: str) -> Callable[[Segment], bool]:
    """A test for the segments of `lane` that may not share time with `label`."""
    if lane.kind is not LaneKind.LAYERED:
        return lambda segment: lane.kind is not LaneKind.FREE
    own = scheme.labels[label].excludes if label in scheme.labels else ()
    names = {label, *own, *(other.name for other in scheme.labels.values() if label in other.excludes)}
    return lambda segment: segment.label in names


def outside(segment: Segment, span: Span) -> Iterator[Segment]:
    """What is left of a segment when `span` is cut from it."""
    if not segment.overlaps(*span):
        yield segment
        return
    if segment.start < span.start:
        yield replace(segment, end=span.start)
    if segment.end > span.end:
        yield replace(segment, start=span.end)


def place(annotation: Annotation, scheme: Scheme, block: Block) -> Annotation:
    """Add a segment, cutting back what it excludes."""
    lane, new = lane_named(annotation, scheme, block.lane), block.segment
    if new.end > annotation.duration or (lane.kind is LaneKind.POINTS) != (new.start == new.end):
        raise RefusedEdit("There is no room for a segment there.")
    excluded = excluded_by(scheme, lane, new.label)
    taken = Span(new.start, max(new.end, new.start + 1))
    kept: list[Segment] = []
    for segment in lane.segments:
        if segment.start < taken.end and segment.end >= taken.start and excluded(segment):
            kept.extend(outside(segment, taken))
        else:
            kept.append(segment)
    return annotation.with_lane(lane.with_segments([*kept, new]))


def remove(annotation: Annotation, blocks: Iterable[Block]) -> Annotation:
    by_lane: dict[str, set[Segment]] = {}
    for block in blocks:
        by_lane.setdefault(block.lane, set()).add(block.segment)
    for name, doomed in by_lane.items():
        lane = annotation.lane(name)
        starts = {segment.start for segment in doomed}
        kept = [s for s in annotation.segments(name) if s.start not in starts or s not in doomed]
        if lane is None or len(lane.segments) - len(kept) < len(doomed):
            raise RefusedEdit("That segment is no longer there.")
        annotation = annotation.with_lane(lane.with_segments(kept))
    return annotation


def substitute(annotation: Annotation, scheme: Scheme, block: Block, segment: Segment) -> Annotation:
    """Swap a block's segment for a changed one: another label, note, doubt or span."""
    return place(remove(annotation, [block]), scheme, Block(block.lane, segment))


def label_span(annotation: Annotation, scheme: Scheme, label: Label, span: Span) -> tuple[Annotation, Block]:
    """Label a selection. A marker goes at its start; a layer joins those of its label that it overlaps."""
    lane = lane_named(annotation, scheme, label.dimension)
    end = span.start if lane.kind is LaneKind.POINTS else span.end
    segment = Segment(span.start, end, label.name)
    if not _mandatory(scheme, lane):
        joined = [s for s in lane.segments if s.label == label.name and s.overlaps(*segment.span)]
        if joined:
            segment = _union([*joined, segment])
    block = Block(lane.name, segment)
    return place(annotation, scheme, block), block


def tap(
    annotation: Annotation, scheme: Scheme, label: Label, time: Ticks, *, running: Segment | None = None
) -> tuple[Annotation, Segment | None]:
    """A label's key with nothing selected. Also returns the segment that it started, if it started one.

    A loop runs until the next loop. A layer runs until its key is pressed again: `running` is the
    segment that the last press started. Until then it reaches as far as it can, so nothing is unsaved.
    """
    lane = lane_named(annotation, scheme, label.dimension)
    excluded = excluded_by(scheme, lane, label.name)
    here = next((segment for segment in lane.at(time) if excluded(segment)), None)
    if not _mandatory(scheme, lane):
        ending = here if here and here.label == label.name else None
        if running and running.start < time and running in lane.segments:
            ending = running
        if ending and ending.start == time:
            return remove(annotation, [Block(lane.name, ending)]), None
        if ending:
            return substitute(annotation, scheme, Block(lane.name, ending), replace(ending, end=time)), None
    if time >= annotation.duration:
        raise RefusedEdit("Nothing can start at the very end of the track.")
    if here and here.start == time:
        segment = replace(here, label=label.name)
    elif lane.kind is LaneKind.POINTS:
        segment = Segment(time, time, label.name)
    else:
        following = (s.start for s in lane.segments if s.start > time and excluded(s))
        segment = Segment(time, here.end if here else next(following, annotation.duration), label.name)
    return place(annotation, scheme, Block(lane.name, segment)), segment


def move_edge(
    annotation: Annotation, scheme: Scheme, block: Block, side: Side, time: Ticks
) -> tuple[Annotation, Block]:
    """Move one edge. A neighbour that shares it keeps sharing it."""
    lane, old = lane_named(annotation, scheme, block.lane), block.segment
    moved = replace(old, start=time) if side == "start" else replace(old, end=time)
    if moved.length <= 0:
        raise RefusedEdit("A segment must end after it starts.")
    excluded = excluded_by(scheme, lane, old.label)
    annotation = substitute(annotation, scheme, block, moved)
    for other in lane.segments if moved.length < old.length else ():
        if side == "start" and other.end == old.start and excluded(other):
            annotation = substitute(annotation, scheme, Block(lane.name, other), replace(other, end=time))
        elif side == "end" and other.start == old.end and excluded(other):
            annotation = substitute(annotation, scheme, Block(lane.name, other), replace(other, start=time))
    return annotation, Block(lane.name, moved)


def split(annotation: Annotation, scheme: Scheme, block: Block, time: Ticks) -> Annotation:
    segment = block.segment
    if not segment.start < time < segment.end:
        raise RefusedEdit("Put the playhead inside the segment, where it should be split.")
    annotation = substitute(annotation, scheme, block, replace(segment, end=time))
    return place(annotation, scheme, Block(block.lane, replace(segment, start=time, note="")))


def following(annotation: Annotation, scheme: Scheme, block: Block) -> Block:
    """The next segment in a block's row."""
    lane = lane_named(annotation, scheme, block.lane)
    for segment in lane.segments:
        in_row = lane.kind is not LaneKind.LAYERED or segment.label == block.segment.label
        if in_row and segment.start >= block.segment.end and segment != block.segment:
            return Block(lane.name, segment)
    raise RefusedEdit("No segment follows this one.")


def merge(annotation: Annotation, scheme: Scheme, blocks: Iterable[Block]) -> tuple[Annotation, Block]:
    """Make one segment, with the first one's label and everyone's notes."""
    blocks = sorted(blocks, key=lambda block: block.segment.start)
    if len(blocks) < 2 or len({block.lane for block in blocks}) > 1 or not blocks[0].segment.length:
        raise RefusedEdit("Merging takes two or more segments of one lane.")
    merged = Block(blocks[0].lane, _union([block.segment for block in blocks]))
    return place(remove(annotation, blocks), scheme, merged), merged


def clear(annotation: Annotation, span: Span) -> Annotation:
    """Cut a stretch of time out of every lane."""
    lanes = (
        lane.with_segments(piece for segment in lane.segments for piece in outside(segment, span))
        for lane in annotation.lanes
    )
    return replace(annotation, lanes=tuple(lanes))


def shift_all(annotation: Annotation, offset: Ticks, *, duration: Ticks | None = None) -> Annotation:
    """Move segments and grid together, to fit another copy of the audio. What falls outside it is cut."""
    limit = annotation.duration if duration is None else duration

    def moved(time: Ticks) -> Ticks:
        return min(max(time + offset, 0), limit)

    def stays(start: Ticks, end: Ticks) -> bool:
        return moved(start) < moved(end) or (start == end and moved(start) == start + offset)

    lanes = tuple(
        lane.with_segments(
            replace(s, start=moved(s.start), end=moved(s.end)) for s in lane.segments if stays(*s.span)
        )
        for lane in annotation.lanes
    )
    grid, times = annotation.grid, annotation.grid.times + offset
    inside = (times >= 0) & (times <= limit)
    hints: Hints = replace(
        grid.hints,
        anchors=tuple(moved(time) for time in grid.hints.anchors if stays(time, time)),
        metres=tuple((moved(time), beats) for time, beats in grid.hints.metres),
    )
    unsure = tuple(Span(moved(start), moved(end)) for start, end in grid.unsure if stays(start, end))
    rejected = tuple(
        r._replace(start=moved(r.start), end=moved(r.end))
        for r in annotation.rejected
        if stays(r.start, r.end)
    )
    grid = Grid(times[inside], grid.positions[inside], unsure, hints)
    return replace(annotation, duration=limit, lanes=lanes, grid=grid, rejected=rejected)


def _mandatory(scheme: Scheme, lane: Lane) -> bool:
    dimension = scheme.dimension(lane.name)
    return dimension is not None and dimension.mandatory


def _union(segments: list[Segment]) -> Segment:
    return replace(
        segments[0],
        start=min(segment.start for segment in segments),
        end=max(segment.end for segment in segments),
        note="\n".join(dict.fromkeys(segment.note for segment in segments if segment.note)),
        doubt=any(segment.doubt for segment in segments),
    )
