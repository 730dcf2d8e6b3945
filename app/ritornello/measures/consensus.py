"""A third version that starts from all that two agree on, and takes a side at each difference.

A settled difference is recorded among the annotation's rejections, as the turning down of the other
side, so that it is saved and undone with the edit that settled it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum

from ritornello.measures.agreement import Comparison
from ritornello.measures.alignment import LanePair
from ritornello.measures.differences import Difference, Kind, in_one_row
from ritornello.measures.lanes import Shape
from ritornello.measures.overlay import clipped, crossings, in_order
from ritornello.model import edits
from ritornello.model.annotation import Annotation, Lane, Origin, Rejection, Segment
from ritornello.model.scheme import LaneKind
from ritornello.model.time import Span, Ticks

_CONSENSUS = "consensus"
_ORIGINALS = "consensus_of"


class Side(Enum):
    FIRST = 0
    SECOND = 1


def consensus_name(annotator: str) -> str:
    """Each person who settles has a consensus of their own, so no two people write one file."""
    return f"{_CONSENSUS} by {annotator}"


def is_consensus(annotator: str) -> bool:
    return annotator.casefold().partition(" by ")[0] == _CONSENSUS


def start_consensus(comparison: Comparison, annotator: str) -> Annotation:
    """What the two agree on, in the first's label numbers. Lanes that only one has are not carried over."""
    lanes = tuple(
        Lane(pair.name, _lane_kind(pair), tuple(map(_adopted, comparison.verdicts[pair.name].agreed)))
        for pair in comparison.pairs
    )
    first, second = comparison.first, comparison.second
    return Annotation(
        comparison.duration,
        lanes,
        comparison.grid,
        annotator,
        audio_hash=first.annotation.audio_hash or second.annotation.audio_hash,
        extra={_ORIGINALS: [first.annotator, second.annotator]},
    )


def originals_of(consensus: Annotation) -> list[str]:
    """Whose versions it was started from. Its label numbers are the first's."""
    names = consensus.extra.get(_ORIGINALS)
    return list(map(str, names)) if isinstance(names, list) else []


def take(consensus: Annotation, comparison: Comparison, difference: Difference, side: Side) -> Annotation:
    """Make the consensus say what one side says at a difference, whatever it said before."""
    pair = comparison.pair(difference.lane)
    if consensus.lane(pair.name) is None:
        consensus = consensus.with_lane(Lane(pair.name, _lane_kind(pair)))
    lane = edits.lane_named(consensus, comparison.scheme, pair.name)
    row = _row(lane.segments, pair, difference)
    chosen = [_adopted(s) for s in (difference.first if side is Side.FIRST else difference.second)]
    if pair.shape is Shape.POINTS:
        disputed = {point.start for point in (*difference.first, *difference.second)}
        wanted = [point for point in row if point.start not in disputed] + chosen
    elif difference.kind is Kind.MOVED:
        early = (difference.shift > 0) == (side is Side.FIRST)
        wanted = _with_edge(row, difference.span, chosen, early=early)
        kept, dropped = (
            _edge_mark(pair, difference, time) for time in difference.span[:: 1 if early else -1]
        )
        others = (mark for mark in consensus.rejected if mark not in (kept, dropped))
        consensus = replace(consensus, rejected=(*others, dropped))
    elif difference.slack is None:
        rivals = (*difference.first, *difference.second)
        for rival in rivals:
            row = [
                piece
                for s in row
                for piece in (edits.outside(s, rival.span) if s.label == rival.label else [s])
            ]
        wanted = row + chosen
    else:
        ends = zip(difference.span, difference.slack, strict=True)
        reach = [
            far if _edge_mark(pair, difference, near) in consensus.rejected else near for near, far in ends
        ]
        wanted = _with_passage(row, difference.span, difference.slack, Span(*reach), chosen)
    before, after = set(_row(lane.segments, pair, difference)), set(wanted)
    consensus = edits.remove(consensus, [edits.Block(lane.name, segment) for segment in before - after])
    for segment in clipped([s for s in wanted if s not in before], Span(0, consensus.duration)):
        consensus = edits.place(consensus, comparison.scheme, edits.Block(lane.name, segment))
    return mark_settled(consensus, difference)


def mark_settled(consensus: Annotation, difference: Difference) -> Annotation:
    """Keep what the consensus says at a difference."""
    mark = _mark(difference)
    return (
        consensus if mark in consensus.rejected else replace(consensus, rejected=(*consensus.rejected, mark))
    )


class Agenda:
    """The differences that a consensus has yet to settle. It looks again only at lanes that have changed."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self._marks = list(map(_mark, comparison.differences))
        self._edited: dict[str, tuple[Sequence[Segment], set[int]]] = {}
        """By lane: the segments that were last seen, and the ids of the differences that they change."""

    def unsettled(self, consensus: Annotation) -> list[Difference]:
        """Those at which no side has been taken and nothing has been edited."""
        taken = set(consensus.rejected)
        edited = {
            each
            for pair in self.comparison.pairs
            for each in self._edited_in(pair, consensus.segments(pair.name))
        }
        marked = zip(self.comparison.differences, self._marks, strict=True)
        return [
            difference for difference, mark in marked if mark not in taken and id(difference) not in edited
        ]

    def _edited_in(self, pair: LanePair, segments: Sequence[Segment]) -> set[int]:
        if pair.name not in self._edited or self._edited[pair.name][0] is not segments:
            here = [each for each in self.comparison.differences if each.lane == pair.name]
            agreed = self.comparison.verdicts[pair.name].agreed
            contents = zip(here, _contents(segments, pair, here), _contents(agreed, pair, here), strict=True)
            self._edited[pair.name] = (
                segments,
                {id(each) for each, now, at_first in contents if now != at_first},
            )
        return self._edited[pair.name][1]


def _contents(
    segments: Sequence[Segment], pair: LanePair, differences: Sequence[Difference]
) -> list[set[tuple[Ticks, Ticks, str]]]:
    """What a lane says at each difference, found in one sweep."""
    widen = pair.shape is Shape.POINTS
    places = [Segment(d.span.start, d.span.end + widen, str(index)) for index, d in enumerate(differences)]
    row = in_order(Segment(s.start, s.end + widen, s.label) for s in segments)
    contents: list[set[tuple[Ticks, Ticks, str]]] = [set() for _ in differences]
    one_row = in_one_row(pair)
    for place, segment, shared in crossings(places, row):
        index = int(place.label)
        if one_row or segment.label in differences[index].labels:
            contents[index].add((max(place.start, segment.start), shared, segment.label))
    return contents


def _mark(difference: Difference) -> Rejection:
    return Rejection(f"difference in {difference.lane}", " | ".join(difference.labels), *difference.span)


def _edge_mark(pair: LanePair, difference: Difference, time: Ticks) -> Rejection:
    """That the edge at `time` lost to its rival. The segments can't tell while both neighbours are open."""
    return Rejection(
        f"edge in {difference.lane}", "" if in_one_row(pair) else difference.labels[0], time, time
    )


def _lane_kind(pair: LanePair) -> LaneKind:
    one, other = pair.first_lane.kind, pair.second_lane.kind
    if one is other:
        return one
    return LaneKind.EXCLUSIVE if pair.shape is Shape.SECTIONS else LaneKind.FREE


def _adopted(segment: Segment) -> Segment:
    return replace(segment, origin=Origin.ACCEPTED) if segment.origin is Origin.SUGGESTED else segment


def _row(segments: Iterable[Segment], pair: LanePair, difference: Difference) -> list[Segment]:
    labels = None if in_one_row(pair) else difference.labels
    return [segment for segment in segments if labels is None or segment.label in labels]


def _cleared(row: Sequence[Segment], span: Span) -> list[Segment]:
    return [piece for segment in row for piece in edits.outside(segment, span)]


def _with_edge(row: Sequence[Segment], span: Span, chosen: list[Segment], *, early: bool) -> list[Segment]:
    """Give the stretch between two rival edges to the segment after it (`early`) or before it."""
    row = _cleared(row, span)
    for index, segment in enumerate(row if chosen else ()):
        if (segment.start == span.end) if early else (segment.end == span.start):
            row[index] = replace(segment, start=span.start) if early else replace(segment, end=span.end)
            return row
    return row + clipped(chosen, span)


def _with_passage(
    row: Sequence[Segment], span: Span, slack: Span, reach: Span, chosen: list[Segment]
) -> list[Segment]:
    """Put one side's segments in the span. They meet a moved edge where it lies, or else at `reach`."""
    start = min((s.start for s in row if slack.start <= s.start < span.start < s.end), default=reach.start)
    end = max((s.end for s in row if s.start < span.end < s.end <= slack.end), default=reach.end)
    row = _cleared(row, Span(start, end))
    new = clipped(chosen, span)
    if not new:
        return row
    new[0] = replace(new[0], start=start)
    new[-1] = replace(new[-1], end=end)
    # Where the chosen segment runs on beyond the difference, it stays one segment.
    for segment in list(row):
        runs_in = slack.start == span.start > chosen[0].start and segment.end == start
        runs_out = slack.end == span.end < chosen[-1].end and segment.start == end
        if runs_in and segment.label == new[0].label:
            new[0] = replace(new[0], start=segment.start)
            row.remove(segment)
        elif runs_out and segment.label == new[-1].label:
            new[-1] = replace(new[-1], end=segment.end)
            row.remove(segment)
    return row + new
