"""What two versions have in common: which lanes face each other, and over what stretch of time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ritornello.measures.boundaries import STRICT_WINDOW, Trim, extent, without_outer_silence
from ritornello.measures.lanes import Shape, filled_lanes, lane_title, main_lane, shape_of, tidy_segments
from ritornello.measures.matching import Vocabulary, match_labels, renaming
from ritornello.measures.overlay import clipped, crossings, total_length
from ritornello.measures.versions import Version
from ritornello.model.annotation import Annotation, Lane, Origin, Segment
from ritornello.model.scheme import LaneKind, Scheme
from ritornello.model.time import LONGEST_TRACK, Span, Ticks, clock_text


@dataclass(frozen=True)
class LanePair:
    """One dimension of two versions."""

    first_lane: Lane
    second_lane: Lane
    shape: Shape
    first: Sequence[Segment]
    second: Sequence[Segment]
    span: Span
    """What is scored."""
    vocabulary: Vocabulary

    @property
    def name(self) -> str:
        return self.first_lane.name

    @cached_property
    def names(self) -> dict[str, str]:
        """The second's labels in the first's terms."""
        matches = match_labels(
            self.first_inside,
            clipped(self.second, self.span),
            self.vocabulary,
            pair_the_rest=self.shape is not Shape.SECTIONS,
        )
        return renaming(self.first, self.second, self.vocabulary, matches)

    @cached_property
    def own_names(self) -> dict[str, str]:
        """The second's labels as the second wrote them."""
        return {matched: label for label, matched in self.names.items()}

    @cached_property
    def second_renamed(self) -> list[Segment]:
        names = self.names
        return [
            s
            if names[s.label] == s.label
            else Segment(s.start, s.end, names[s.label], s.note, s.doubt, s.origin)
            for s in self.second
        ]

    @cached_property
    def first_inside(self) -> list[Segment]:
        return clipped(self.first, self.span)

    @cached_property
    def second_inside(self) -> list[Segment]:
        """Renamed, and cut to what is scored."""
        return clipped(self.second_renamed, self.span)

    @cached_property
    def labelled_by_both(self) -> Ticks:
        return sum(crossing.shared for crossing in crossings(self.first_inside, self.second_inside))


class Alignment(NamedTuple):
    pairs: list[LanePair]
    left_out: list[str]
    """Sentences on all that isn't scored."""


def align(first: Version, second: Version, scheme: Scheme, trim: Trim) -> Alignment:
    versions = (first, second)
    if idle := [v for v in versions if not filled_lanes(v.annotation)]:
        return Alignment([], [f"{version.annotator} has labelled nothing yet." for version in idle])
    notes: list[str] = []
    reach = min(_reach(version.annotation, scheme) for version in versions)
    pairs = []
    for lanes in _facing_lanes(first, second, scheme, notes):
        shape = shape_of(lanes, scheme)
        rows = [tidy_segments(lane) for lane in lanes]
        title = lane_title(lanes[0].name, scheme)
        span: Span | None = Span(0, min(reach, max(v.annotation.duration for v in versions)))
        if shape is Shape.SECTIONS:
            span = _shared_extent(rows, reach, trim)
        if span is None or not any(clipped(row, span) for row in rows):
            notes.append(f"{title} is left out: there is no stretch that both have labelled.")
            continue
        pair = LanePair(lanes[0], lanes[1], shape, rows[0], rows[1], span, Vocabulary.of(scheme, rows))
        pairs.append(pair)
        notes.extend(f"{title}: {note}" for note in _unscored(pair, first, second))
    lengths = [version.annotation.duration for version in versions]
    if abs(lengths[0] - lengths[1]) > STRICT_WINDOW:
        ends = " and ".join(f"{clock_text(v.annotation.duration)} for {v.annotator}" for v in versions)
        notes.append(f"The lengths differ: {ends}.")
    return Alignment(pairs, notes)


def _facing_lanes(
    first: Version, second: Version, scheme: Scheme, notes: list[str]
) -> list[tuple[Lane, Lane]]:
    ours, theirs = ({lane.name: lane for lane in filled_lanes(v.annotation)} for v in (first, second))
    facing = [(ours.pop(name), theirs.pop(name)) for name in list(ours) if name in theirs]
    both_use_scheme = all(
        any(scheme.dimension(lane.name) for lane in filled_lanes(v.annotation)) for v in (first, second)
    )
    if both_use_scheme:
        # Someone who uses the scheme and leaves a layer empty says that there is none.
        for dimension in scheme.dimensions:
            used = dimension.name in ours or dimension.name in theirs
            if (
                used
                and not dimension.mandatory
                and all(_has_a_say(v, dimension.name) for v in (first, second))
            ):
                empty = Lane(dimension.name, dimension.kind)
                facing.append((ours.pop(dimension.name, empty), theirs.pop(dimension.name, empty)))
    one: Lane | None = None
    other: Lane | None = None
    if not both_use_scheme and not facing and len(ours) == len(theirs) == 1:
        one, other = *ours.values(), *theirs.values()
    elif all(shape_of(lanes, scheme) is not Shape.SECTIONS for lanes in facing):
        one, other = _stand_ins(first.annotation, second.annotation, scheme, ours, theirs)
        if one and other:
            notes.append(
                f"{first.annotator}'s lane “{one.name}” is compared with {second.annotator}'s “{other.name}”."
            )
    if one and other and (one.kind is LaneKind.POINTS) == (other.kind is LaneKind.POINTS):
        facing.append((ours.pop(one.name), theirs.pop(other.name)))
    for version, alone in ((first, ours), (second, theirs)):
        if alone:
            titles = ", ".join(lane_title(name, scheme) for name in alone)
            notes.append(f"Left out, since only {version.annotator} has it: {titles}.")
    order = {dimension.name: index for index, dimension in enumerate(scheme.dimensions)}
    return sorted(facing, key=lambda lanes: order.get(lanes[0].name, len(order)))


def _has_a_say(version: Version, lane: str) -> bool:
    """A program's draft that lacks a lane altogether wasn't able to look for it."""
    lanes = version.annotation.lanes
    drafted = all(segment.origin is Origin.SUGGESTED for each in lanes for segment in each.segments)
    return not drafted or version.annotation.lane(lane) is not None


def _stand_ins(
    first: Annotation, second: Annotation, scheme: Scheme, ours: dict[str, Lane], theirs: dict[str, Lane]
) -> tuple[Lane | None, Lane | None]:
    """Each version's sections, when they go by different names."""
    one = main_lane(replace(first, lanes=tuple(ours.values())), scheme)
    return one, main_lane(replace(second, lanes=tuple(theirs.values())), scheme)


def _reach(annotation: Annotation, scheme: Scheme) -> Ticks:
    """How far into the track the annotator got."""
    last = max(lane.end for lane in annotation.lanes)
    lane = main_lane(annotation, scheme)
    if lane is None:
        # A file of a few regions doesn't say how long its track is.
        return annotation.duration if annotation.duration > last else LONGEST_TRACK
    if annotation.done:
        return annotation.duration
    *earlier, final = lane.segments
    # In the window a loop runs on to the end of the track until the next one is started.
    still_running = (
        annotation.seconds_spent > 0
        and final.origin is Origin.DRAWN
        and final.end == annotation.duration
        and earlier
        and final.length > 3 * max(segment.length for segment in earlier)
    )
    return final.start if still_running else last


def _shared_extent(rows: Sequence[Sequence[Segment]], reach: Ticks, trim: Trim) -> Span | None:
    if trim is Trim.DOUBLE:
        rows = [without_outer_silence(row) for row in rows]
    if not all(rows):
        return None
    starts, ends = zip(*map(extent, rows), strict=True)
    start, end = max(starts), min(*ends, reach)
    return Span(start, end) if start < end else None


def _unscored(pair: LanePair, first: Version, second: Version) -> list[str]:
    notes = []
    for version, row in ((first, pair.first), (second, pair.second)):
        if row:
            start, end = extent(row)
            outside = [Span(start, min(end, pair.span.start)), Span(max(start, pair.span.end), end)]
            stretches = [
                f"{clock_text(a)}–{clock_text(b)}"
                for a, b in outside
                if b - a > STRICT_WINDOW or (pair.shape is Shape.POINTS and a == b > pair.span.end)
            ]
            if stretches:
                notes.append(f"{version.annotator}'s {' and '.join(stretches)} is left out.")
    if pair.shape is Shape.SECTIONS:
        lengths = [total_length(clipped(row, pair.span)) for row in (pair.first, pair.second)]
        if (gaps := sum(lengths) - 2 * pair.labelled_by_both) > STRICT_WINDOW:
            notes.append(f"{clock_text(gaps)} that only one has labelled is left out of the label scores.")
    return notes
