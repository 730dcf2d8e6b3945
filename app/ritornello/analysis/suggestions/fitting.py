"""Fits loops that were found without regard to a person's work into the room that it leaves."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from ritornello.analysis.suggestions.loops import LOOP, SLIVER
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.scheme import LaneKind


def fitted_around(draft: Annotation, annotation: Annotation) -> Annotation:
    """The draft, with its loops joined at rejected boundaries and cut back to the gaps in the person's."""
    refused = {each.start for each in annotation.rejected if each.lane == LOOP and each.start == each.end}
    joined: list[Segment] = []
    for loop in draft.segments(LOOP):
        if joined and loop.start in refused and joined[-1].end == loop.start:
            joined[-1] = replace(joined[-1], end=loop.end, confidence=None)
        else:
            joined.append(loop)
    return draft.with_lane(Lane(LOOP, LaneKind.EXCLUSIVE, tuple(_in_gaps(joined, annotation))))


def _in_gaps(loops: list[Segment], annotation: Annotation) -> Iterator[Segment]:
    own = annotation.lane(LOOP) or Lane(LOOP, LaneKind.EXCLUSIVE)
    ends = [loop.end for loop in loops]
    for gap in own.gaps(annotation.duration):
        for loop in loops[bisect_right(ends, gap.start) : bisect_right(ends, gap.end) + 1]:
            start, end = max(loop.start, gap.start), min(loop.end, gap.end)
            if (start, end) == loop.span:
                yield loop
            elif end - start >= SLIVER:
                yield replace(loop, start=start, end=end, confidence=None)
