"""Turns the rows that a reader found into a valid annotation. Nothing here snaps to a grid."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from ritornello.errors import RefusedEdit
from ritornello.formats import limits
from ritornello.formats.source import BadRow, Source, quoted
from ritornello.model.annotation import Annotation, Extra, Lane, Origin, Segment
from ritornello.model.grid import Grid
from ritornello.model.scheme import Dimension, LaneKind, Scheme
from ritornello.model.time import LONGEST_TRACK, MILLISECOND, SECOND, Ticks, clock_text, to_ticks

UNNAMED_LANE = "section"
END_LABEL = "end"
FLOAT_NOISE: Ticks = 2_000
"""Two microseconds: what rounding to six decimals can put between two copies of one edge."""


class Row(NamedTuple):
    line: int | None
    segment: Segment


class Instant(NamedTuple):
    line: int | None
    time: Ticks
    label: str


class Beat(NamedTuple):
    line: int | None
    time: Ticks
    position: int


@dataclass
class Layer:
    """What a file keeps together: a tier, a level, or the whole of a flat file."""

    name: str = ""
    rows: list[Row] = field(default_factory=list)
    kind: LaneKind | None = None
    """If the file records it and the rows obey it, they become a lane exactly as they are."""
    pinned: bool = False
    """Its labels are free text even where they spell one of the scheme's."""
    has_points: bool = True
    """If not, a row of no length at another's edge is a slip, and is merged into it."""
    noise: Ticks = FLOAT_NOISE
    extra: Extra = field(default_factory=dict)

    def add(self, line: int | None, start: Ticks, end: Ticks, label: str) -> None:
        self.add_segment(line, Segment(start, end, label, origin=Origin.IMPORTED))

    def add_segment(self, line: int | None, segment: Segment) -> None:
        if segment.end < segment.start - FLOAT_NOISE:
            start, end = (clock_text(time, decimals=3) for time in segment.span)
            raise BadRow(f"{quoted(segment.label)} ends at {end}, before it starts at {start}")
        if segment.end > LONGEST_TRACK:
            raise BadRow(f"{quoted(segment.label)} ends {_PAST_LIMIT}")
        self.rows.append(Row(line, replace(segment, end=segment.start) if segment.length < 0 else segment))
        limits.check(len(self.rows), limits.ROWS, "segments")


_PAST_LIMIT = f"past the limit of {LONGEST_TRACK // (3600 * SECOND)} hours"


def checked_ticks(seconds: object) -> Ticks:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or seconds != seconds:
        raise BadRow(f"{quoted(seconds)} isn't a time")
    if seconds < -FLOAT_NOISE / SECOND:
        raise BadRow(f"the time {quoted(seconds)} is negative")
    if seconds > LONGEST_TRACK / SECOND:
        raise BadRow(f"the time {quoted(seconds)} s is {_PAST_LIMIT}")
    return max(to_ticks(seconds), 0)


def rounding_noise(rows: Iterable[Row]) -> Ticks:
    """How far an end may miss the next start where start and length were each rounded."""
    edges = [time for row in rows for time in row.segment.span]
    return MILLISECOND if all(time % MILLISECOND == 0 for time in edges) else FLOAT_NOISE


def sections_from(source: Source, instants: Iterable[Instant], name: str = "") -> Layer:
    """Each instant starts a section that lasts until the next, and `end` closes one."""
    layer = Layer(name)
    ordered = sorted(instants, key=lambda instant: instant.time)
    labels = source.scheme.labels
    if all(i.label in labels or i.label.casefold() == END_LABEL for i in ordered):
        # Only among the scheme's labels is V1 surely a marker, and not a first verse.
        markers = {i for i in ordered if _dimension_for(source.scheme, Segment(i.time, i.time, i.label))}
        for instant in sorted(markers, key=lambda instant: instant.time):
            layer.add(instant.line, instant.time, instant.time, instant.label)
        ordered = [instant for instant in ordered if instant not in markers]
    starts: list[Instant] = []
    for instant in ordered:
        if starts and instant.time - starts[-1].time <= FLOAT_NOISE:
            earlier = starts.pop()
            instant = instant._replace(time=earlier.time, label=instant.label or earlier.label)
            source.remark(
                instant.line,
                f"{quoted(earlier.label)} at {_at(earlier.time)} has no length, "
                f"and was merged into {quoted(instant.label)}",
            )
        starts.append(instant)
    for instant, following in pairwise(starts):
        if instant.label.casefold() != END_LABEL:
            layer.add(instant.line, instant.time, following.time, instant.label)
    if starts and (last := starts[-1]).label.casefold() != END_LABEL:
        end = max(source.duration or 0, last.time)
        fate = "runs to the end of the track" if end > last.time else "is kept as a point"
        source.remark(last.line, f"nothing ends the last section, {quoted(last.label)}, so it {fate}")
        layer.add(last.line, last.time, end, last.label)
    return layer


def grid_from(source: Source, beats: Sequence[Beat]) -> Grid:
    limits.check(len(beats), limits.ROWS, "beats")
    positions: dict[Ticks, int] = {}
    for beat in beats:
        if beat.time in positions:
            source.remark(beat.line, f"the beat at {_at(beat.time)} is doubled, and was merged")
        positions[beat.time] = positions.get(beat.time) or beat.position
    times = sorted(positions)
    return Grid(np.array(times, np.int64), np.array([positions[time] for time in times], np.int64))


def assemble(source: Source, layers: Sequence[Layer], base: Annotation | None = None) -> Annotation:
    """`base` gives all but the lanes. The scheme's labels go to its lanes; others keep their layer's."""
    limits.check(len(layers), limits.LANES, "lanes")
    limits.check(sum(len(layer.rows) for layer in layers), limits.ROWS, "segments")
    base = base or Annotation(0)
    lanes: dict[str, Lane] = {}
    loose = []
    for layer in layers:
        if lane := _as_recorded(layer, taken=lanes):
            lanes[lane.name] = lane
        else:
            loose.append(layer)
    for lane in _sorted_into_lanes(source, loose, base.duration, taken=set(lanes)):
        lanes[lane.name] = lane
    last_edge = max((lane.end for lane in lanes.values()), default=0)
    if 0 < base.duration < last_edge - MILLISECOND:
        source.remark(None, f"labels run to {_at(last_edge)}, past the stated length of {_at(base.duration)}")
    last_beat = int(base.grid.times[-1]) if len(base.grid) else 0
    duration = max(base.duration or max(source.duration or 0, last_beat), last_edge)
    return replace(base, duration=duration, lanes=tuple(lanes.values()))


def unused_name(name: str, taken: Container[str]) -> str:
    return next(n for i in count(1) if (n := name if i == 1 else f"{name} {i}") not in taken)


def _at(time: Ticks) -> str:
    return clock_text(time, decimals=3)


def _as_recorded(layer: Layer, taken: Container[str]) -> Lane | None:
    if layer.kind is not None and layer.name not in taken:
        with suppress(RefusedEdit):
            return Lane(layer.name, layer.kind, tuple(row.segment for row in layer.rows), layer.extra)
    return None


def _dimension_for(scheme: Scheme, segment: Segment) -> Dimension | None:
    label = scheme.labels.get(segment.label)
    dimension = scheme.dimension(label.dimension) if label else None
    return dimension if dimension and (dimension.kind is LaneKind.POINTS) == (segment.length == 0) else None


def _sorted_into_lanes(
    source: Source, layers: Sequence[Layer], duration: Ticks, taken: set[str]
) -> list[Lane]:
    scheme = source.scheme
    ours: dict[str, list[Row]] = defaultdict(list)
    extras: dict[str, Extra] = {}
    free: list[Lane] = []
    for layer in layers:
        others = []
        for row in _without_slips(source, layer, _welded(layer, duration)):
            dimension = None if layer.pinned else _dimension_for(scheme, row.segment)
            if dimension:
                ours[dimension.name].append(row)
                extras.setdefault(dimension.name, layer.extra)
            else:
                others.append(row)
        name = layer.name or UNNAMED_LANE
        if scheme.dimension(name):
            ours.setdefault(name, [])
            extras.setdefault(name, layer.extra)
            name = f"{name} (other)"
        elif not layer.rows and layer.pinned:
            free.append(Lane(name, LaneKind.EXCLUSIVE, extra=layer.extra))
        free += _free_lanes(source, name, others, layer.extra)
    lanes = []
    for dimension in scheme.dimensions:
        if dimension.name in ours:
            fitting, clashing = _without_clashes(source, dimension, ours[dimension.name])
            lanes.append(Lane(dimension.name, dimension.kind, tuple(fitting), extras[dimension.name]))
            free += _free_lanes(source, f"{dimension.name} (overlapping)", clashing, {})
    named = []
    for lane in (*lanes, *free):
        name = unused_name(lane.name, taken)
        taken.add(name)
        named.append(lane if name == lane.name else replace(lane, name=name))
    return named


def _welded(layer: Layer, duration: Ticks) -> list[Row]:
    """Move each end onto a start, or the track's end, that it misses only by noise."""
    targets = sorted({row.segment.start for row in layer.rows} | {duration})
    rows = []
    for line, segment in layer.rows:
        index = bisect_left(targets, segment.end)
        near = min(targets[max(index - 1, 0) : index + 1], key=lambda time: abs(time - segment.end))
        if segment.length and near > segment.start and 0 < abs(near - segment.end) <= layer.noise:
            segment = replace(segment, end=near)
        rows.append(Row(line, segment))
    return sorted(rows, key=lambda row: row.segment.span)


def _without_slips(source: Source, layer: Layer, rows: list[Row]) -> list[Row]:
    if layer.has_points:
        return rows
    edges = {time for row in rows if row.segment.length for time in row.segment.span}
    kept = []
    for line, segment in rows:
        if segment.length or segment.start not in edges or _dimension_for(source.scheme, segment):
            kept.append(Row(line, segment))
        else:
            what = f"{quoted(segment.label)} at {_at(segment.start)}"
            source.remark(line, f"{what} has no length, and was merged into its neighbour")
    return kept


def _without_clashes(
    source: Source, dimension: Dimension, rows: list[Row]
) -> tuple[list[Segment], list[Row]]:
    """The segments that obey the scheme, and the rows that would overlap one of them against its rules."""
    fitting: list[Segment] = []
    clashing = []
    latest: dict[str, Segment] = {}
    for line, segment in sorted(rows, key=lambda row: row.segment.span):
        rival = next((o for o in latest.values() if clash(source.scheme, dimension.kind, o, segment)), None)
        what = f"{quoted(segment.label)} at {_at(segment.start)}"
        if rival is None:
            fitting.append(segment)
            latest[segment.label] = segment
        elif rival == segment:
            source.remark(line, f"{what} is doubled, and was merged")
        else:
            clashing.append(Row(line, segment))
            lane = quoted(f"{dimension.name} (overlapping)")
            source.remark(line, f"{what} overlaps {quoted(rival.label)}, so it is kept in the lane {lane}")
    return fitting, clashing


def clash(scheme: Scheme, kind: LaneKind, earlier: Segment, later: Segment) -> bool:
    """Whether a lane of this kind can't hold both."""
    if kind is LaneKind.FREE or not earlier.overlaps(later.start, later.start + 1):
        return False
    if kind is not LaneKind.LAYERED or earlier.label == later.label:
        return True
    first, second = scheme.labels[earlier.label], scheme.labels[later.label]
    return first.name in second.excludes or second.name in first.excludes


def _free_lanes(source: Source, name: str, rows: Sequence[Row], extra: Extra) -> list[Lane]:
    """One lane for the segments and one for the points, from rows in order of time."""
    spans = tuple(row.segment for row in rows if row.segment.length)
    points: dict[Ticks, list[Segment]] = defaultdict(list)
    for line, point in rows:
        if not point.length:
            if point.start in points:
                source.remark(line, f"several points lie at {_at(point.start)}, and were merged")
            points[point.start].append(point)
    lanes = []
    if spans:
        overlapping = any(later.start < earlier.end for earlier, later in pairwise(spans))
        lanes.append(Lane(name, LaneKind.FREE if overlapping else LaneKind.EXCLUSIVE, spans, extra))
    if points:
        merged = tuple(_one_point(together) for together in points.values())
        lanes.append(Lane(f"{name} points" if spans else name, LaneKind.POINTS, merged, extra))
    return lanes


def _one_point(points: Sequence[Segment]) -> Segment:
    label = ", ".join(dict.fromkeys(point.label for point in points if point.label))
    note = "\n".join(dict.fromkeys(point.note for point in points if point.note))
    return replace(points[0], label=label, note=note)


def credited(lane: Lane, annotator: str) -> Lane:
    """Record who made a lane, for when it goes into someone else's annotation."""
    metadata = lane.extra.get("annotation_metadata", {})
    if not annotator or metadata.get("annotator"):
        return lane
    metadata = {**metadata, "annotator": {"name": annotator}}
    return replace(lane, extra={**lane.extra, "annotation_metadata": metadata})


def combined(annotations: Sequence[Annotation]) -> Annotation:
    """Several people's annotations of a track as one, with their names after their lanes'."""
    if len(annotations) == 1:
        return annotations[0]
    lanes: dict[str, Lane] = {}
    for annotation in annotations:
        for lane in annotation.lanes:
            name = f"{lane.name} ({annotation.annotator})" if annotation.annotator else lane.name
            name = unused_name(name, lanes)
            lanes[name] = replace(credited(lane, annotation.annotator), name=name)
    duration = max(annotation.duration for annotation in annotations)
    return replace(annotations[0], duration=duration, lanes=tuple(lanes.values()), annotator="")
