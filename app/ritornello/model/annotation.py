"""One person's annotation of one track. Values are immutable, and an invalid one can't be built."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from ritornello.errors import RefusedEdit
from ritornello.model.grid import Grid
from ritornello.model.scheme import LaneKind, Scheme
from ritornello.model.time import Span, Ticks, clock_text

Extra = Mapping[str, Any]
"""JSON from a file that we don't understand, kept so that it survives a save. Never mutated."""


class Origin(StrEnum):
    DRAWN = "drawn"
    ACCEPTED = "accepted"
    IMPORTED = "imported"
    SUGGESTED = "suggested"


class Status(StrEnum):
    NOT_STARTED = "not started"
    IN_PROGRESS = "in progress"
    DONE = "done"


@dataclass(frozen=True, slots=True)
class Segment:
    """A labelled stretch of time. In a lane of points it ends where it starts."""

    start: Ticks
    end: Ticks
    label: str
    note: str = ""
    doubt: bool = False
    origin: Origin = Origin.DRAWN
    confidence: float | None = None
    extra: Extra = field(default_factory=dict, hash=False)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def length(self) -> Ticks:
        return self.end - self.start

    def overlaps(self, start: Ticks, end: Ticks) -> bool:
        """Whether it shares time with `start`..`end`. A point at `start` does; one at `end` doesn't."""
        return self.start < end and (self.end > start or self.start == start)


@dataclass(frozen=True)
class Lane:
    """The segments of one dimension, or of one layer from another tool. They are kept sorted by time."""

    name: str
    kind: LaneKind
    segments: tuple[Segment, ...] = ()
    extra: Extra = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        ordered = tuple(sorted(self.segments, key=lambda s: (s.start, s.end, s.label)))
        object.__setattr__(self, "segments", ordered)
        points = self.kind is LaneKind.POINTS
        ends: dict[str | None, Ticks] = {}
        for segment in ordered:
            if segment.start < 0 or (
                segment.end != segment.start if points else segment.end <= segment.start
            ):
                raise self._refusal(segment, "has an impossible start or length")
            row = segment.label if self.kind is LaneKind.LAYERED else None
            if self.kind is not LaneKind.FREE and segment.start < ends.get(row, 0):
                raise self._refusal(segment, "overlaps the one before it")
            ends[row] = segment.end + points

    def _refusal(self, segment: Segment, fault: str) -> RefusedEdit:
        return RefusedEdit(f"{segment.label!r} at {clock_text(segment.start)} in lane {self.name!r} {fault}.")

    @cached_property
    def end(self) -> Ticks:
        return max((segment.end for segment in self.segments), default=0)

    @cached_property
    def edges(self) -> tuple[Ticks, ...]:
        return tuple(sorted({time for segment in self.segments for time in (segment.start, segment.end)}))

    def with_segments(self, segments: Iterable[Segment]) -> Lane:
        return replace(self, segments=tuple(segments))

    def at(self, time: Ticks) -> list[Segment]:
        return [segment for segment in self.segments if segment.overlaps(time, time + 1)]

    def encloses(self, time: Ticks) -> bool:
        """Whether `time` is inside a segment and on neither of its edges. For exclusive lanes."""
        before = bisect_left(self.segments, time, key=lambda segment: segment.start)
        return before > 0 and self.segments[before - 1].end > time

    def gaps(self, duration: Ticks) -> list[Span]:
        """The stretches of the track that no segment covers."""
        return [*self._inner_gaps, *([Span(self.end, duration)] if self.end < duration else [])]

    @cached_property
    def _inner_gaps(self) -> list[Span]:
        gaps, covered = [], 0
        for segment in self.segments:
            if segment.start > covered:
                gaps.append(Span(covered, segment.start))
            covered = max(covered, segment.end)
        return gaps


class Rejection(NamedTuple):
    """A suggestion that the person turned down. For a loop it means: no boundary at `start`."""

    lane: str
    label: str
    start: Ticks
    end: Ticks


@dataclass(frozen=True)
class Annotation:
    """Lanes over a grid. Suggestions and imported files are annotations too."""

    duration: Ticks
    lanes: tuple[Lane, ...] = ()
    grid: Grid = field(default_factory=Grid)
    annotator: str = ""
    done: bool = False
    seconds_spent: float = 0.0
    rejected: tuple[Rejection, ...] = ()
    audio_hash: str = ""
    """The content hash of the audio that was annotated, if known."""
    extra: Extra = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, following in pairwise(sorted(lane.name for lane in self.lanes)):
            if name == following:
                raise RefusedEdit(f"There are two lanes called {name!r}.")
        for lane in self.lanes:
            if lane.end > self.duration:
                raise RefusedEdit(f"Lane {lane.name!r} runs past the end of the track.")

    @classmethod
    def blank(cls, scheme: Scheme, duration: Ticks, annotator: str = "") -> Annotation:
        """An empty lane for each of the scheme's dimensions."""
        return cls(duration, annotator=annotator).with_lanes_of(scheme)

    @property
    def status(self) -> Status:
        if self.done:
            return Status.DONE
        return Status.IN_PROGRESS if any(lane.segments for lane in self.lanes) else Status.NOT_STARTED

    def lane(self, name: str) -> Lane | None:
        return next((lane for lane in self.lanes if lane.name == name), None)

    def segments(self, lane_name: str) -> tuple[Segment, ...]:
        lane = self.lane(lane_name)
        return lane.segments if lane else ()

    def with_lane(self, lane: Lane) -> Annotation:
        """Replace the lane of that name, or add it."""
        if self.lane(lane.name) is None:
            return replace(self, lanes=(*self.lanes, lane))
        return replace(self, lanes=tuple(lane if old.name == lane.name else old for old in self.lanes))

    def with_lanes_of(self, scheme: Scheme) -> Annotation:
        """Put the scheme's lanes first, adding those that are missing."""
        ours = [self.lane(d.name) or Lane(d.name, d.kind) for d in scheme.dimensions]
        others = [lane for lane in self.lanes if scheme.dimension(lane.name) is None]
        return replace(self, lanes=(*ours, *others))
