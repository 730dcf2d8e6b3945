"""Several versions of a track laid out lane against lane, for the window and for figures alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, cycle
from typing import NamedTuple

from ritornello.measures.agreement import Comparison
from ritornello.measures.alignment import align
from ritornello.measures.boundaries import Trim, is_silence
from ritornello.measures.differences import Difference, Kind
from ritornello.measures.lanes import Shape, filled_lanes, lane_title, shape_of, tidy_segments
from ritornello.measures.matching import Vocabulary, one_numbering
from ritornello.measures.overlay import crossings
from ritornello.measures.versions import Version
from ritornello.model.annotation import Lane, Segment
from ritornello.model.scheme import Scheme
from ritornello.model.time import Span

KIND_COLOURS = {
    Kind.MISSING: "#D55E00",
    Kind.EXTRA: "#00916B",
    Kind.MOVED: "#0072B2",
    Kind.LABEL: "#A8508C",
    Kind.SPLIT: "#8A7400",
}
KIND_SIGNS = {Kind.MISSING: "−", Kind.EXTRA: "+", Kind.MOVED: "↔", Kind.LABEL: "≠", Kind.SPLIT: "÷"}

_SILENCE_COLOUR = "#D0D4DB"
_PALETTE = (
    *("#56B4E9", "#E69F00", "#2FBF91", "#CC79A7", "#E8DC4A", "#B49CF0", "#EE8866", "#BBCC33"),
    *("#9CC7D9", "#D9C27A", "#AADFD9", "#F7C0CB", "#77AADD", "#C2B59B", "#D5C6F7", "#6FC7C0"),
)


class Box(NamedTuple):
    segment: Segment
    title: str
    short: str
    colour: str


class Row(NamedTuple):
    owner: int
    """Which version it shows."""
    boxes: list[Box]


@dataclass(frozen=True)
class Band:
    """One dimension: a row for each version, and more of them where labels overlap."""

    lane: str
    title: str
    rows: list[Row]
    scored: Span | None = None
    differences: list[Difference] = field(default_factory=list)


class _Entry(NamedTuple):
    owner: int
    lane: Lane
    names: Mapping[str, str]
    """Labels that take another's colour."""


def comparison_bands(comparison: Comparison) -> list[Band]:
    scheme, bands = comparison.scheme, []
    for pair in comparison.pairs:
        entries = [_Entry(0, pair.first_lane, {}), _Entry(1, pair.second_lane, pair.names)]
        differences = [difference for difference in comparison.differences if difference.lane == pair.name]
        bands.append(
            Band(pair.name, lane_title(pair.name, scheme), _rows(entries, scheme), pair.span, differences)
        )
    for owner, version in enumerate((comparison.first, comparison.second)):
        shown = {(pair.second_lane if owner else pair.first_lane).name for pair in comparison.pairs}
        for lane in filled_lanes(version.annotation):
            if lane.name not in shown:
                rows = _rows([_Entry(owner, lane, {})], scheme)
                bands.append(Band(lane.name, lane_title(lane.name, scheme), rows))
    return bands


def version_bands(versions: Sequence[Version], scheme: Scheme) -> list[Band]:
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
            bands.append(Band(name, lane_title(name, scheme), _rows(entries, scheme)))
    return bands


def _rows(entries: Sequence[_Entry], scheme: Scheme) -> list[Row]:
    named = [[(s, e.names.get(s.label, s.label)) for s in tidy_segments(e.lane)] for e in entries]
    names = list(dict.fromkeys(name for row in named for _, name in row))
    colours, levels = _colours(names, scheme), _levels(names, entries)

    def box(segment: Segment, name: str) -> Box:
        label = scheme.labels.get(segment.label)
        title, short = (label.title, label.short) if label else (segment.label, segment.label)
        return Box(segment, title, short, colours[name])

    return [
        Row(entry.owner, [box(segment, name) for segment, name in row if levels[name] == level])
        for level in range(max(levels.values(), default=0) + 1)
        for entry, row in zip(entries, named, strict=True)
    ]


def _colours(names: Sequence[str], scheme: Scheme) -> dict[str, str]:
    colours = {name: scheme.labels[name].colour for name in names if name in scheme.labels}
    colours |= {name: _SILENCE_COLOUR for name in names if is_silence(name)}
    spare = chain([colour for colour in _PALETTE if colour not in colours.values()], cycle(_PALETTE))
    return {name: colours.get(name) or next(spare) for name in names}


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
        ends[level : level + 1] = [end]
        levels.append(level)
    return levels
