"""Turns the rows that a reader found into a valid annotation. Nothing here snaps to a grid."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from typing import NamedTuple

from ritornello.errors import RefusedEdit
from ritornello.formats import limits
from ritornello.formats.problems import BadRow, quoted
from ritornello.formats.source import Source
from ritornello.formats.times import FLOAT_NOISE, PAST_LIMIT, when
from ritornello.model.annotation import Annotation, Extra, Lane, Origin, Segment
from ritornello.model.edits import excluded_by
from ritornello.model.scheme import Dimension, LaneKind, Scheme
from ritornello.model.time import LONGEST_TRACK, MILLISECOND, Ticks

UNNAMED_LANE = "section"


class Row(NamedTuple):
    line: int | None
    segment: Segment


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
            start, end = map(when, segment.span)
            raise BadRow(f"{quoted(segment.label)} ends at {end}, before it starts at {start}")
        if segment.end > LONGEST_TRACK:
            raise BadRow(f"{quoted(segment.label)} ends {PAST_LIMIT}")
        self.rows.append(Row(line, replace(segment, end=segment.start) if segment.length < 0 else segment))
        limits.check(len(self.rows), limits.ROWS, "segments")


def rounding_noise(rows: Iterable[Row]) -> Ticks:
    """How far an end may miss the next start where start and length were each rounded."""
    edges = [time for row in rows for time in row.segment.span]
    return MILLISECOND if all(time % MILLISECOND == 0 for time in edges) else FLOAT_NOISE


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
        source.remark(
            None, f"labels run to {when(last_edge)}, past the stated length of {when(base.duration)}"
        )
    last_beat = int(base.grid.times[-1]) if len(base.grid) else 0
    duration = max(base.duration or max(source.duration or 0, last_beat), last_edge)
    return replace(base, duration=duration, lanes=tuple(lanes.values()))


def unused_name(name: str, taken: Container[str]) -> str:
    return next(n for i in count(1) if (n := name if i == 1 else f"{name} {i}") not in taken)


def _as_recorded(layer: Layer, taken: Container[str]) -> Lane | None:
    if layer.kind is not None and layer.name not in taken:
        with suppress(RefusedEdit):
            return Lane(layer.name, layer.kind, tuple(row.segment for row in layer.rows), layer.extra)
    return None


def dimension_for(scheme: Scheme, segment: Segment) -> Dimension | None:
    """The lane that its label decides. A V1 with a length is someone's first verse, and no marker."""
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
            if not unicodedata.is_normalized("NFC", label := row.segment.label):  # As macOS spells accents.
                row = Row(row.line, replace(row.segment, label=unicodedata.normalize("NFC", label)))
            dimension = None if layer.pinned else dimension_for(scheme, row.segment)
            if dimension:
                ours[dimension.name].append(row)
                extras.setdefault(dimension.name, layer.extra)
            else:
                others.append(row)
        name = layer.name or UNNAMED_LANE
        if scheme.dimension(name):
            if not layer.rows:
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
        if segment.length or segment.start not in edges or dimension_for(source.scheme, segment):
            kept.append(Row(line, segment))
        else:
            what = f"{quoted(segment.label)} at {when(segment.start)}"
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
        excluded = excluded_by(source.scheme, Lane(dimension.name, dimension.kind), segment.label)
        sounding = (other for other in latest.values() if other.overlaps(segment.start, segment.start + 1))
        rival = next(filter(excluded, sounding), None)
        what = f"{quoted(segment.label)} at {when(segment.start)}"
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


def _free_lanes(source: Source, name: str, rows: Sequence[Row], extra: Extra) -> list[Lane]:
    """One lane for the segments and one for the points, from rows in order of time."""
    spans = tuple(row.segment for row in rows if row.segment.length)
    points: dict[Ticks, list[Segment]] = defaultdict(list)
    for line, point in rows:
        if not point.length:
            if point.start in points:
                source.remark(line, f"several points lie at {when(point.start)}, and were merged")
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
