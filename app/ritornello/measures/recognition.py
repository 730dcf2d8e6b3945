"""Whether one annotator recognises the other's segments, and which labels they confuse.

This is the Perceptive Recognition Rate between annotators that Peeters and Deruty propose, by
insertions, deletions and label equivalence. The pairing is ours: two segments are the same object
when each covers more than half of the other.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import pairwise, product
from typing import NamedTuple

from ritornello.measures.alignment import LanePair
from ritornello.measures.boundaries import STRICT_WINDOW
from ritornello.measures.lanes import Shape
from ritornello.measures.overlay import crossings, nearest_pairs, overlay
from ritornello.model.annotation import Segment
from ritornello.model.time import Ticks


class Outcome(StrEnum):
    EQUIVALENT = "equivalent"
    SUBSTITUTED = "substituted"
    DELETED = "deleted"
    """Only the first has it."""
    INSERTED = "inserted"


class Recognition(NamedTuple):
    outcome: Outcome
    first: Segment | None
    second: Segment | None


class Confusion(NamedTuple):
    """What the two call one stretch. None stands for no label."""

    first: str | None
    second: str | None
    start: Ticks
    end: Ticks


def recognitions(pair: LanePair) -> Iterator[Recognition]:
    first, second, same = pair.first_inside, pair.second_inside, pair.vocabulary.same
    if pair.shape is Shape.POINTS:
        ours, theirs = ({point.start: point for point in row} for row in (first, second))
        near = nearest_pairs(list(ours), list(theirs), STRICT_WINDOW)
        candidates = [(ours[here], theirs[there]) for there, here in near.items()]
    else:
        candidates = [
            (one, other)
            for one, other, shared in crossings(first, second)
            if 2 * shared > max(one.length, other.length)
        ]
    found_first: set[int] = set()
    found_second: set[int] = set()
    for one, other in sorted(candidates, key=lambda two: not same(two[0].label, two[1].label)):
        if id(one) not in found_first and id(other) not in found_second:
            found_first.add(id(one))
            found_second.add(id(other))
            yield Recognition(
                Outcome.EQUIVALENT if same(one.label, other.label) else Outcome.SUBSTITUTED, one, other
            )
    yield from (Recognition(Outcome.DELETED, s, None) for s in first if id(s) not in found_first)
    yield from (Recognition(Outcome.INSERTED, None, s) for s in second if id(s) not in found_second)


def confusions(pair: LanePair) -> Iterator[Confusion]:
    if pair.shape is Shape.POINTS:
        for _, one, other in recognitions(pair):
            time = next(point.start for point in (one, other) if point)
            yield Confusion(one.label if one else None, other.label if other else None, time, time)
    elif pair.shape is Shape.SECTIONS:
        for start, end, one, other in overlay(pair.first_inside, pair.second_inside):
            if one or other:
                yield Confusion(one.label if one else None, other.label if other else None, start, end)
    else:
        for start, end, (ours, theirs) in labels_over_time([pair.first_inside, pair.second_inside]):
            yield from (Confusion(label, label, start, end) for label in sorted(ours & theirs))
            if ours != theirs:
                rivals = product(sorted(ours - theirs) or (None,), sorted(theirs - ours) or (None,))
                yield from (Confusion(a, b, start, end) for a, b in rivals)


class Moment(NamedTuple):
    start: Ticks
    end: Ticks
    labels: list[frozenset[str]]
    """One set for each version."""


def labels_over_time(rows: Sequence[Sequence[Segment]]) -> Iterator[Moment]:
    """The stretches in which no version changes, with the labels that each gives them."""
    events = sorted(
        (time, starts, index, segment.label)
        for index, row in enumerate(rows)
        for segment in row
        for time, starts in ((segment.start, True), (segment.end, False))
    )
    active: list[frozenset[str]] = [frozenset()] * len(rows)
    for (time, starts, index, label), following in pairwise(events):
        active[index] = active[index] | {label} if starts else active[index] - {label}
        if following[0] > time:
            yield Moment(time, following[0], list(active))
