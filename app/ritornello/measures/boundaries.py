"""Boundary precision, recall and F.

A boundary is a hit when it can be paired, one to one, with a boundary of the other version no further
away than the window. Scores equal `mir_eval.segment.detection`, except that two versions with no
boundary at all agree fully. Double trimming is from the barwise-embeddings paper.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from ritornello.model.annotation import Segment
from ritornello.model.time import SECOND, Span, Ticks, to_ticks

STRICT_WINDOW: Ticks = SECOND // 2
LOOSE_WINDOW: Ticks = 3 * SECOND

_SILENCE = frozenset({"#", "silence", "silent", "end"})
# Files that store a start and a duration miss the next start by a rounding error.
_ROUNDING: Ticks = SECOND // 100_000


class Trim(StrEnum):
    NONE = "untrimmed"
    """The track's two ends count as boundaries."""
    ENDS = "trimmed"
    """They don't."""
    DOUBLE = "double-trimmed"
    """Nor do the edges of leading and trailing silence."""


class Score(NamedTuple):
    precision: float
    recall: float
    f: float

    @classmethod
    def of(cls, precision: float, recall: float) -> Score:
        return cls(precision, recall, 2 * precision * recall / (precision + recall) if precision else 0.0)


def hit_score(reference: Sequence[Ticks], estimate: Sequence[Ticks], *, window: Ticks) -> Score:
    """Score two sorted lists of times as they are. Pairing from the left is a maximum matching."""
    if not reference or not estimate:
        return Score(0.0, 0.0, 0.0) if reference or estimate else Score(1.0, 1.0, 1.0)
    hits = index = 0
    for time in reference:
        while index < len(estimate) and estimate[index] < time - window:
            index += 1
        if index < len(estimate) and estimate[index] <= time + window:
            hits += 1
            index += 1
    return Score.of(hits / len(estimate), hits / len(reference))


def boundary_score(
    reference: Sequence[Segment], estimate: Sequence[Segment], *, window: Ticks, trim: Trim = Trim.ENDS
) -> Score:
    """Score an estimated segmentation of a whole track. Only the reference says where silence is."""
    if trim is Trim.DOUBLE and (reference := without_outer_silence(reference)):
        start, end = extent(reference)
        inner = [time for time in edges(estimate)[1:-1] if start < time < end]
        return hit_score(edges(reference)[1:-1], inner, window=window)
    kept = slice(None) if trim is Trim.NONE else slice(1, -1)
    return hit_score(edges(reference)[kept], edges(estimate)[kept], window=window)


def edges(segments: Iterable[Segment]) -> list[Ticks]:
    """Every start and end, once each, in order."""
    times = sorted({time for segment in segments for time in (segment.start, segment.end)})
    return times[:1] + [time for before, time in pairwise(times) if time - before > _ROUNDING]


class Vote(NamedTuple):
    time: Ticks
    voters: int


def boundary_votes(rows: Sequence[Sequence[Segment]]) -> list[Vote]:
    """The inner boundaries of several versions, gathered where they lie within the loose window."""
    groups: list[dict[int, Ticks]] = []
    opened = 0
    inner = (
        (time, voter) for voter, row in enumerate(rows) for time in edges(without_outer_silence(row))[1:-1]
    )
    for time, voter in sorted(inner):
        if not groups or time - opened > LOOSE_WINDOW:
            groups.append({})
            opened = time
        groups[-1].setdefault(voter, time)
    return [Vote(median_low(group.values()), len(group)) for group in groups]


def extent(segments: Sequence[Segment]) -> Span:
    return Span(min(s.start for s in segments), max(s.end for s in segments))


def is_silence(label: str) -> bool:
    return label.casefold() in _SILENCE


def without_outer_silence(segments: Sequence[Segment]) -> Sequence[Segment]:
    sounding = [index for index, segment in enumerate(segments) if not is_silence(segment.label)]
    return segments[sounding[0] : sounding[-1] + 1] if sounding else ()


def segments_from(rows: Iterable[tuple[float, float, str]]) -> list[Segment]:
    """Segments from rows of start and end in seconds, and label."""
    return [Segment(to_ticks(start), to_ticks(end), label) for start, end, label in rows]
