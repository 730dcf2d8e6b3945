"""Moving and copying in bars, so that eight bars stay eight bars when the tempo drifts."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ritornello.errors import RefusedEdit
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.edits import Block, clear, place, substitute
from ritornello.model.grid import Grid, Snap
from ritornello.model.scheme import Scheme
from ritornello.model.time import LONGEST_TRACK, Span, Ticks


def _bar_axis(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Downbeats and their indices, with the first and last bars' pace carried on far past both ends."""
    times, far = grid.downbeats, 2 * LONGEST_TRACK
    before, after = far / (times[1] - times[0]), far / (times[-1] - times[-2])
    return (
        np.concatenate(([times[0] - far], times, [times[-1] + far])),
        np.concatenate(([-before], np.arange(len(times)), [len(times) - 1 + after])),
    )


def _fit(annotation: Annotation, time: Ticks) -> Snap:
    """The coarsest kind of line that `time` lies on."""
    return next(
        snap
        for snap in Snap
        if snap is Snap.FREE or annotation.grid.snap(time, annotation.duration, snap) == time
    )


def carry(time: Ticks, source: Annotation, origin: Ticks, target: Annotation, destination: Ticks) -> Ticks:
    """The time that lies as many bars from `destination` as `time` does from `origin`, within the track."""
    if time == origin or min(len(source.grid.downbeats), len(target.grid.downbeats)) < 2:
        return min(max(destination + time - origin, 0), target.duration)
    from_times, from_bars = _bar_axis(source.grid)
    to_times, to_bars = _bar_axis(target.grid)
    bars = np.interp(time, from_times, from_bars) - np.interp(origin, from_times, from_bars)
    carried = round(np.interp(np.interp(destination, to_times, to_bars) + bars, to_bars, to_times))
    fits = (_fit(source, time), _fit(source, origin), _fit(target, destination))
    return target.grid.snap(carried, target.duration, max(fits, key=list(Snap).index))


def move_block(
    annotation: Annotation, scheme: Scheme, block: Block, start: Ticks
) -> tuple[Annotation, Block]:
    end = carry(block.segment.end, annotation, block.segment.start, annotation, start)
    moved = replace(block.segment, start=start, end=end)
    return substitute(annotation, scheme, block, moved), Block(block.lane, moved)


def paste(
    annotation: Annotation, scheme: Scheme, source: Annotation, span: Span, destination: Ticks
) -> tuple[Annotation, Span]:
    """Replace what is at `destination` with every layer of a passage, which may come from another track."""

    def carried(time: Ticks) -> Ticks:
        return carry(min(max(time, span.start), span.end), source, span.start, annotation, destination)

    covered = Span(destination, carried(span.end))
    if covered.end <= covered.start:
        raise RefusedEdit("There is no room for the passage there.")
    pasted = clear(annotation, covered)
    for lane in source.lanes:
        copies: list[Segment] = []
        for segment in lane.segments:
            if segment.overlaps(*span):
                copy = replace(segment, start=carried(segment.start), end=carried(segment.end))
                if copy.length > 0 or (not segment.length and copy.start < covered.end):
                    copies.append(copy)
        if copies and pasted.lane(lane.name) is None:
            pasted = pasted.with_lane(Lane(lane.name, lane.kind))
        for copy in copies:
            pasted = place(pasted, scheme, Block(lane.name, copy))
    return pasted, covered


def next_occurrence(annotation: Annotation, loops: list[Segment], time: Ticks) -> Ticks:
    """The same place in the next of `loops` with the same label, going round at the end."""
    here = next((loop for loop in loops if loop.start <= time < loop.end), None)
    if here is None:
        raise RefusedEdit("There is no loop here yet.")
    others = sorted(
        (loop for loop in loops if loop.label == here.label and loop != here),
        key=lambda loop: (loop.start < here.start, loop.start),
    )
    if not others:
        raise RefusedEdit("This loop has no other occurrence.")
    there = carry(time, annotation, here.start, annotation, others[0].start)
    return there if there < others[0].end else others[0].start
