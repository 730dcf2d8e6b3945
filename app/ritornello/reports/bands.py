"""Several versions of a track laid out lane against lane, for the window and for figures alike."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ritornello.measures.agreement import Comparison
from ritornello.measures.alignment import align
from ritornello.measures.boundaries import STRICT_WINDOW, Trim, Vote, boundary_votes
from ritornello.measures.differences import Difference, Kind
from ritornello.measures.lanes import Shape, filled_lanes, lane_title, shape_of, tidy_segments
from ritornello.measures.matching import Vocabulary, one_numbering
from ritornello.measures.overlay import crossings
from ritornello.measures.versions import Version
from ritornello.model.annotation import Lane, Segment
from ritornello.model.scheme import Scheme
from ritornello.model.time import Span
from ritornello.reports.colours import form_colours, label_colours

KIND_COLOURS = {
    Kind.MISSING: "#D55E00",
    Kind.EXTRA: "#00916B",
    Kind.MOVED: "#0072B2",
    Kind.LABEL: "#A8508C",
    Kind.SPLIT: "#8A7400",
}
KIND_SIGNS = {Kind.MISSING: "−", Kind.EXTRA: "+", Kind.MOVED: "↔", Kind.LABEL: "≠", Kind.SPLIT: "÷"}

_MOST_STRIP_LINES = 5


class Box(NamedTuple):
    segment: Segment
    title: str
    short: str
    colour: str
    numbered: bool = False
    """Its short name says it all, as a loop's number does."""


class Row(NamedTuple):
    owner: int
    """Which version it shows."""
    lane: Lane
    boxes: list[Box]


@dataclass(frozen=True)
class Band:
    """One dimension: a row for each version, and more of them where labels overlap."""

    lane: str
    title: str
    rows: list[Row]
    scored: Span | None = None
    differences: list[Difference] = field(default_factory=list)
    votes: list[Vote] = field(default_factory=list)
    """For the sections of three versions or more."""

    def unscored(self, within: Span) -> list[Span]:
        if self.scored is None:
            return []
        ends = Span(within.start, self.scored.start), Span(max(self.scored.end, within.start), within.end)
        return [span for span in ends if span.end - span.start > STRICT_WINDOW]


Colouring = Callable[[str, str], str]
"""From the name of a lane and a label to a colour."""


class _Entry(NamedTuple):
    owner: int
    lane: Lane
    names: Mapping[str, str]
    """Labels that take another's colour."""


def bands_of(
    versions: Sequence[Version],
    comparisons: Sequence[Comparison],
    scheme: Scheme,
    *,
    first_colours: Colouring | None = None,
) -> list[Band]:
    """A pair has its differences. `first_colours` is for a first version that is on show already."""
    if len(comparisons) == 1:
        return _pair_bands(comparisons[0], first_colours)
    return _group_bands(versions, scheme, first_colours)


def _pair_bands(comparison: Comparison, first_colours: Colouring | None) -> list[Band]:
    scheme, bands = comparison.scheme, []
    for pair in comparison.pairs:
        entries = [_Entry(0, pair.first_lane, {}), _Entry(1, pair.second_lane, pair.names)]
        differences = [difference for difference in comparison.differences if difference.lane == pair.name]
        rows = _rows(entries, scheme, first_colours)
        bands.append(Band(pair.name, lane_title(pair.name, scheme), rows, pair.span, differences))
    alone: dict[str, list[_Entry]] = {}
    for owner, version in enumerate((comparison.first, comparison.second)):
        shown = {(pair.second_lane if owner else pair.first_lane).name for pair in comparison.pairs}
        for lane in filled_lanes(version.annotation):
            if lane.name not in shown:
                alone.setdefault(lane.name, []).append(_Entry(owner, lane, {}))
    return bands + [
        Band(name, lane_title(name, scheme), _rows(entries, scheme, first_colours), Span(0, 0))
        for name, entries in alone.items()
    ]


def _group_bands(versions: Sequence[Version], scheme: Scheme, first_colours: Colouring | None) -> list[Band]:
    """Any number of versions, with colours matched across all of them."""
    lanes: dict[str, dict[int, Lane]] = {dimension.name: {} for dimension in scheme.dimensions}
    for owner, version in enumerate(versions):
        pairs = align(versions[0], version, scheme, Trim.ENDS).pairs if owner else []
        faces = {pair.second_lane.name: pair.name for pair in pairs}
        for lane in filled_lanes(version.annotation):
            lanes.setdefault(faces.get(lane.name, lane.name), {})[owner] = lane
    bands = []
    for name, owned in lanes.items():
        if owned:
            rows = [tidy_segments(lane) for lane in owned.values()]
            layers = shape_of(list(owned.values()), scheme) is not Shape.SECTIONS
            numberings = one_numbering(rows, Vocabulary.of(scheme, rows), pair_the_rest=layers)
            entries = [_Entry(*item, names) for item, names in zip(owned.items(), numberings, strict=True)]
            votes = [] if layers or len(rows) < 3 else boundary_votes(rows)
            bands.append(
                Band(name, lane_title(name, scheme), _rows(entries, scheme, first_colours), votes=votes)
            )
    return bands


def form_band(form: Lane, loops: Band) -> Band:
    colours = form_colours(form, {box.segment.start: box.colour for box in loops.rows[0].boxes})
    boxes = [Box(segment, segment.label, segment.label, colours[segment.label]) for segment in form.segments]
    return Band(form.name, "Form", [Row(0, form, boxes)])


def _rows(entries: Sequence[_Entry], scheme: Scheme, first_colours: Colouring | None) -> list[Row]:
    named = [[(s, e.names.get(s.label, s.label)) for s in tidy_segments(e.lane)] for e in entries]
    names = list(dict.fromkeys(name for row in named for _, name in row))
    fixed = {}
    if first_colours and entries[0].owner == 0:
        fixed = {name: first_colours(entries[0].lane.name, segment.label) for segment, name in named[0]}
    colours, levels = label_colours(names, scheme, fixed), _levels(names, entries)

    def box(segment: Segment, name: str) -> Box:
        label = scheme.labels.get(segment.label)
        title, short = (label.title, label.short) if label else (segment.label, segment.label)
        return Box(segment, title, short, colours[name], label is not None and label.short == label.key)

    rows = [
        (
            level,
            Row(
                entry.owner,
                entry.lane,
                [box(segment, name) for segment, name in row if levels[name] == level],
            ),
        )
        for level in range(max(levels.values(), default=0) + 1)
        for entry, row in zip(entries, named, strict=True)
    ]
    return [row for level, row in rows if row.boxes or not level]


def _levels(names: Sequence[str], entries: Sequence[_Entry]) -> dict[str, int]:
    """Labels share a row unless they overlap in some version."""
    clashes: dict[str, set[str]] = {name: set() for name in names}
    for entry in entries:
        segments = tidy_segments(entry.lane)
        for one, other, _ in crossings(segments, segments):
            clashes[entry.names.get(one.label, one.label)].add(entry.names.get(other.label, other.label))
    levels: dict[str, int] = {}
    for name in names:
        taken = {levels.get(other) for other in clashes[name]}
        levels[name] = next(level for level in range(len(taken) + 1) if level not in taken)
    return levels


def strip_levels(differences: Sequence[Difference]) -> list[int]:
    """A line of the strip for each difference, in order of time, so that none hides another."""
    ends: list[int] = []
    levels = []
    for difference in differences:
        start, end = difference.span
        level = next((index for index, busy in enumerate(ends) if busy <= start), len(ends))
        level = min(level, _MOST_STRIP_LINES - 1)
        ends[level : level + 1] = [end]
        levels.append(level)
    return levels
