"""Where two versions differ, and how. The differences of one row never share time.

Edges within half a second of each other are the same edge. The second version's labels are in the
first's terms throughout.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import groupby, pairwise
from typing import NamedTuple

from ritornello.measures.alignment import LanePair
from ritornello.measures.boundaries import STRICT_WINDOW
from ritornello.measures.lanes import Shape
from ritornello.measures.overlay import Piece, by_label, nearest_pairs, overlay
from ritornello.model.annotation import Segment
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND, Span, Ticks

_FURTHEST_MARKER_MOVE: Ticks = 5 * SECOND


class Kind(StrEnum):
    MISSING = "missing"
    """Only the first has it."""
    EXTRA = "extra"
    """Only the second has it."""
    MOVED = "moved"
    LABEL = "other label"
    SPLIT = "split"


@dataclass(frozen=True)
class Difference:
    lane: str
    kind: Kind
    span: Span
    first: tuple[Segment, ...]
    """The first's segments here, whole."""
    second: tuple[Segment, ...]
    shift: Ticks = 0
    """For a moved edge or marker: how much later the second has it."""
    slack: Span | None = None
    """The span together with the moved edges at its ends, which are differences of their own."""

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(segment.label for segment in (*self.first, *self.second)))


class Verdict(NamedTuple):
    agreed: list[Segment]
    differences: list[Difference]


def weigh(pair: LanePair) -> Verdict:
    """Divide a dimension into what the two agree on and where they differ."""
    if pair.shape is Shape.POINTS:
        return _weigh_points(pair)
    if in_one_row(pair):
        return _weigh_row(pair, pair.first, pair.second_renamed)
    ours, theirs = by_label(pair.first), by_label(pair.second_renamed)
    rows = [_weigh_row(pair, ours.get(label, []), theirs.get(label, [])) for label in ours | theirs]
    return Verdict(
        [segment for row in rows for segment in row.agreed],
        _with_swapped_labels([difference for row in rows for difference in row.differences]),
    )


def in_one_row(pair: LanePair) -> bool:
    kinds = {pair.first_lane.kind, pair.second_lane.kind}
    return pair.shape is not Shape.LAYERS or kinds == {LaneKind.EXCLUSIVE}


def _weigh_row(pair: LanePair, first: Sequence[Segment], second: Sequence[Segment]) -> Verdict:
    ours, theirs = _edges(first), _edges(second)
    near = nearest_pairs(sorted(ours), sorted(theirs), STRICT_WINDOW)
    if any(here != there for there, here in near.items()):
        second = [replace(s, start=near.get(s.start, s.start), end=near.get(s.end, s.end)) for s in second]
        theirs = _edges(second)
    pieces = overlay(first, second)
    moved = _moved_pieces(pieces, ours, theirs)
    before, after = {p.end: p.start for p in moved}, {p.start: p.end for p in moved}
    verdict = Verdict([], [])
    for piece in moved:
        shift = (piece.end - piece.start) * (1 if piece.start in ours else -1)
        verdict.differences.append(replace(_difference(pair, Kind.MOVED, [piece]), shift=shift))
    for region in _regions([p for p in pieces if p.start not in after and (p.first or p.second)]):
        verdict.agreed.extend(_agreed(pair, region))
        if kind := _kind(pair, region):
            start, end = region[0].start, region[-1].end
            slack = Span(before.get(start, start), after.get(end, end))
            verdict.differences.append(replace(_difference(pair, kind, region), slack=slack))
    return verdict


def _edges(row: Sequence[Segment]) -> set[Ticks]:
    return {time for segment in row for time in (segment.start, segment.end)}


def _moved_pieces(pieces: list[Piece], ours: set[Ticks], theirs: set[Ticks]) -> list[Piece]:
    """The stretches between one version's edge and the other's, where both mean the same change."""
    candidates = []
    for index, piece in enumerate(pieces):
        start, end, length = piece.start, piece.end, piece.end - piece.start
        if (start in ours) == (start in theirs) or (end in ours) == (end in theirs):
            continue
        if (start in ours) == (end in ours):
            continue
        sides = [
            (pieces[i].first is None, pieces[i].second is None) if 0 <= i < len(pieces) else (True, True)
            for i in (index - 1, index + 1)
        ]
        alike = all(one == other for one, other in sides)
        if alike and all(2 * length <= s.length for s in (piece.first, piece.second) if s):
            candidates.append(piece)
    used: set[Ticks] = set()
    moved = []
    for piece in sorted(candidates, key=lambda p: p.end - p.start):
        if piece.start not in used and piece.end not in used:
            used.update((piece.start, piece.end))
            moved.append(piece)
    return moved


def _regions(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Runs of pieces that are held together by a segment, or that one version leaves empty."""
    start = 0
    for index, (a, b) in enumerate(pairwise(pieces), 1):
        same_sides = (a.first is None, a.second is None) == (b.first is None, b.second is None)
        if not (a.end == b.start and same_sides and (a.first is b.first or a.second is b.second)):
            yield pieces[start:index]
            start = index
    if pieces:
        yield pieces[start:]


def _kind(pair: LanePair, region: list[Piece]) -> Kind | None:
    one, other = region[0].first, region[0].second
    if one is None or other is None:
        return Kind.MISSING if one else Kind.EXTRA
    if len(region) > 1:
        return Kind.SPLIT
    return None if pair.vocabulary.same(one.label, other.label) else Kind.LABEL


def _agreed(pair: LanePair, region: list[Piece]) -> Iterator[Segment]:
    """Where the labels agree, less the edges that only one version has."""

    def shared_label(piece: Piece) -> str | None:
        one, other = piece.first, piece.second
        return one.label if one and other and pair.vocabulary.same(one.label, other.label) else None

    for label, group in groupby(region, shared_label):
        run = list(group)
        if label is not None and run[0].first:
            sources = [segment for piece in run for segment in (piece.first, piece.second) if segment]
            yield replace(_joint(sources), start=run[0].start, end=run[-1].end)


def _joint(sources: Sequence[Segment]) -> Segment:
    notes = "\n".join(dict.fromkeys(segment.note for segment in sources if segment.note))
    return replace(sources[0], note=notes, doubt=any(segment.doubt for segment in sources))


def _difference(pair: LanePair, kind: Kind, region: list[Piece]) -> Difference:
    first = tuple(dict.fromkeys(piece.first for piece in region if piece.first))
    second = tuple(dict.fromkeys(piece.second for piece in region if piece.second))
    return Difference(pair.name, kind, Span(region[0].start, region[-1].end), first, second)


def _with_swapped_labels(differences: list[Difference]) -> list[Difference]:
    """One layer missing and another extra, in the same place, is one difference of label."""

    def whole(difference: Difference) -> bool:
        segments = difference.first + difference.second
        return len(segments) == 1 and segments[0].span == difference.span

    missing, extra = (
        {d.span.start: d for d in differences if d.kind is kind and whole(d)}
        for kind in (Kind.MISSING, Kind.EXTRA)
    )
    merged, gone = [], set[int]()
    for there, here in nearest_pairs(sorted(missing), sorted(extra), STRICT_WINDOW).items():
        one, other = missing[here], extra[there]
        if abs(one.span.end - other.span.end) <= STRICT_WINDOW:
            span = Span(min(here, there), max(one.span.end, other.span.end))
            merged.append(Difference(one.lane, Kind.LABEL, span, one.first, other.second))
            gone.update((id(one), id(other)))
    return merged + [difference for difference in differences if id(difference) not in gone]


def _weigh_points(pair: LanePair) -> Verdict:
    ours, theirs = ({point.start: point for point in row} for row in (pair.first, pair.second_renamed))
    verdict = Verdict([], [])
    for window in (STRICT_WINDOW, _FURTHEST_MARKER_MOVE):
        for there, here in nearest_pairs(list(ours), list(theirs), window).items():
            one, other = ours.pop(here), theirs.pop(there)
            span, shift = Span(min(here, there), max(here, there)), there - here
            if abs(shift) > STRICT_WINDOW:
                verdict.differences.append(Difference(pair.name, Kind.MOVED, span, (one,), (other,), shift))
            elif one.label != other.label:
                verdict.differences.append(Difference(pair.name, Kind.LABEL, span, (one,), (other,)))
            else:
                verdict.agreed.append(_joint([one, other]))
    verdict.differences.extend(Difference(pair.name, Kind.MISSING, p.span, (p,), ()) for p in ours.values())
    verdict.differences.extend(Difference(pair.name, Kind.EXTRA, p.span, (), (p,)) for p in theirs.values())
    return verdict
