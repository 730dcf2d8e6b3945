"""Changes to a grid that need no sound. Each returns a new grid or raises `RefusedEdit`.

A single line that a person places becomes an anchor in the grid's hints, so decoding again keeps it.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ritornello.errors import RefusedEdit
from ritornello.model.bar_counts import (
    USUAL_METRE,
    Integers,
    anchored,
    beat_lengths,
    beats_of_bars,
    beats_through,
    meant_time,
    nearest,
    recounted,
    regular_stretches,
    subdivided,
)
from ritornello.model.grid import Grid, Hints
from ritornello.model.time import MILLISECOND, SECOND, Span, Ticks

SHORTEST_BAR: Ticks = 100 * MILLISECOND
MOST_BEATS_A_BAR = 16
SLOWEST_BPM, FASTEST_BPM = 10, 600

_QUICK_BEAT: Ticks = 400 * MILLISECOND
_TAP_ERROR: Ticks = 100 * MILLISECOND


def move_line(grid: Grid, line: Ticks, to: Ticks) -> Grid:
    """The beats on both sides stretch with it, unless it lands on one of them."""
    lines = grid.downbeats
    bar = _index_of_line(grid, line)
    others = np.delete(lines, bar)
    if to == line:
        return grid
    if to < 0 or np.searchsorted(others, to) != bar or np.any(np.abs(others - to) < SHORTEST_BAR):
        raise RefusedEdit("A bar line has to stay between its neighbours.")
    pull = np.interp(grid.times, lines, np.arange(len(lines)) == bar)
    times = grid.times if to in grid.times else grid.times + np.rint(pull * (to - line)).astype(np.int64)
    metres = tuple((to if start == line else start, beats) for start, beats in grid.hints.metres)
    moved = replace(grid, hints=replace(grid.hints, metres=metres))
    return anchored(recounted(moved, times, np.r_[others, to]), to)


def add_line(grid: Grid, time: Ticks) -> Grid:
    """Splits one bar and leaves the others. A beat close by gives way to the line."""
    if time < 0:
        raise RefusedEdit("A bar line can't lie before the track starts.")
    if np.any(np.abs(grid.downbeats - time) < SHORTEST_BAR):
        raise RefusedEdit("There is a bar line here already.")
    clear = np.abs(grid.times - time) > 0.3 * beat_lengths(grid.times)
    return anchored(recounted(grid, grid.times[clear], np.r_[grid.downbeats, time]), time)


def remove_line(grid: Grid, line: Ticks) -> Grid:
    """Joins two bars. The line stays as a beat, unless the grid has nothing but bar lines."""
    others = np.delete(grid.downbeats, _index_of_line(grid, line))
    return recounted(grid, others if np.all(grid.positions == 1) else grid.times, others)


def bars_from_taps(grid: Grid, taps: Iterable[Ticks], *, beats_a_bar: int | None = None) -> Grid:
    """One tap a downbeat. The tapped stretch is replaced, and the rest of the grid stays.

    Taps that follow the grid's beats land exactly on them. Otherwise each bar is divided evenly.
    """
    lines = np.unique(np.fromiter(taps, np.int64))
    lines = lines[(lines >= 0) & (np.diff(lines, prepend=-SECOND) >= 2 * SHORTEST_BAR)]
    if len(lines) < 2:
        raise RefusedEdit("Tap at least two downbeats.")
    closest = grid.times[nearest(grid.times, lines)] if len(grid) else lines + SECOND
    on_beat = np.abs(closest - lines) < _TAP_ERROR
    follows_beats = on_beat.mean() >= 0.75 and not np.all(grid.positions == 1)
    if follows_beats:
        lines = np.where(on_beat, closest, lines)
    if beats_a_bar is None and follows_beats:
        lengths = beat_lengths(grid.times)
        beats = grid.times[np.abs(grid.times - lines[nearest(lines, grid.times)]) > lengths / 2]
    else:
        counts = beats_of_bars(grid)
        usual = min(int(np.median(counts)), MOST_BEATS_A_BAR) if len(counts) else USUAL_METRE
        beats = subdivided(lines, _checked_metre(usual if beats_a_bar is None else beats_a_bar))
    return with_stretch(grid, recounted(Grid(), beats, lines), Span(int(lines[0]), int(lines[-1])))


def with_stretch(grid: Grid, source: Grid, span: Span) -> Grid:
    """`grid`, with the beats of `source` in `span`, ends included. That stretch is no longer unsure."""
    distances = np.maximum(span.start - grid.times, grid.times - span.end)
    kept = distances > beat_lengths(grid.times) / 2
    taken = (source.times >= span.start) & (source.times <= span.end)
    times = np.r_[grid.times[kept], source.times[taken]]
    lines = times[np.r_[grid.positions[kept], source.positions[taken]] == 1]
    parts = [((start, min(end, span.start)), (max(start, span.end), end)) for start, end in grid.unsure]
    unsure = tuple(Span(start, end) for pair in parts for start, end in pair if start < end)
    return replace(recounted(grid, times, lines), unsure=unsure)


def constant_tempo(*, bpm: float, downbeat: Ticks, duration: Ticks, beats_a_bar: int = USUAL_METRE) -> Grid:
    """A grid for the whole track, with a bar line at `downbeat`."""
    if not SLOWEST_BPM <= bpm <= FASTEST_BPM:
        raise RefusedEdit(f"The tempo must be between {SLOWEST_BPM} and {FASTEST_BPM} beats a minute.")
    if not 0 <= downbeat <= duration:
        raise RefusedEdit("The downbeat must lie within the track.")
    beat = 60 * SECOND / bpm
    counts = np.arange(-int(downbeat / beat) - 1, int((duration - downbeat) / beat) + 1)
    times = downbeat + np.rint(counts * beat).astype(np.int64)
    hints = Hints((downbeat,), ((0, _checked_metre(beats_a_bar)),), round(beat * beats_a_bar))
    return Grid(times[times >= 0], counts[times >= 0] % beats_a_bar + 1, hints=hints)


def mark_downbeat(grid: Grid, time: Ticks) -> Grid:
    """Counts the regular bars around `time` from it, as far as the next anchor on each side.

    An anchor less than a bar away gives way, since the person has changed their mind.
    """
    if time < 0:
        raise RefusedEdit("A downbeat can't lie before the track starts.")
    time = meant_time(grid, time)
    reach = grid.usual_bar * 0.9 if len(grid.downbeats) > 1 else SHORTEST_BAR
    anchors = np.array([at for at in grid.hints.anchors if abs(at - time) > reach], np.int64)
    grid = anchored(replace(grid, hints=replace(grid.hints, anchors=tuple(anchors.tolist()))), time)
    times = beats_through(grid.times, grid.hints.anchors)
    if len(grid) < 2:
        return recounted(grid, times, np.r_[grid.downbeats, time])
    old, beat = nearest(grid.times, times), np.searchsorted(times, time)
    metres, numbers = (values[old] for values in regular_stretches(grid))
    counted = numbers == numbers[beat]
    anchor_beats = np.isin(times, anchors)
    if np.any(counted & anchor_beats & (times < time)):
        counted &= times >= time
    counted &= times < anchors[anchors > time].min(initial=times[-1] + 1)
    in_step = (np.arange(len(times)) - beat) % metres[beat] == 0
    was_line = (grid.positions[old] == 1) & (np.diff(old, prepend=-1) > 0)
    return recounted(grid, times, times[np.where(counted, in_step, was_line) | anchor_beats])


def shift_phase(grid: Grid, beats: int = 1) -> Grid:
    """Every bar line moves so many beats later, or earlier if negative. Anchors move with them."""
    _need_bars(grid, "shift")
    if np.all(grid.positions == 1):
        raise RefusedEdit("This grid has no beats between its bar lines. Set its metre first.")
    starts, counts = np.flatnonzero(grid.positions == 1), beats_of_bars(grid)
    reach = np.arange(1, abs(beats) + 2)
    starts = np.r_[starts[0] - counts[0] * reach, starts, starts[-1] + counts[-1] * reach]

    def shifted(indices: Integers) -> Integers:
        return grid.times[[index + beats for index in indices if 0 <= index + beats < len(grid)]]

    lines = np.sort(shifted(starts))
    anchors = shifted(nearest(grid.times, grid.hints.anchors))
    starts_of_metres = [int(lines[nearest(lines, at)]) if at else 0 for at, _ in grid.hints.metres]
    metres = tuple(zip(starts_of_metres, (count for _, count in grid.hints.metres), strict=True))
    result = recounted(replace(grid, hints=Hints((), metres, grid.hints.bar_length)), grid.times, lines)
    return anchored(result, *np.intersect1d(anchors, lines))


def set_metre(grid: Grid, time: Ticks, beats_a_bar: int) -> Grid:
    """Regroups the beats from the bar line nearest `time`, up to the next metre that was set.

    In a grid of bar lines alone, it divides the bars instead.
    """
    _checked_metre(beats_a_bar)
    if len(grid) < 2:
        raise RefusedEdit("There are no beats to group. Tap the bars or set a tempo first.")
    lines = grid.downbeats if len(grid.downbeats) else grid.times[:1]
    line = int(lines[nearest(lines, time)])
    start = line if line > lines[0] else 0
    metres = dict(sorted((dict(grid.hints.metres) | {start: beats_a_bar}).items()))
    end = min((at for at in metres if at > start), default=grid.times[-1] + 1)
    grid = replace(grid, hints=replace(grid.hints, metres=tuple(metres.items())))
    inside = (grid.times >= start) & (grid.times < end)
    if np.all(grid.positions[inside] == 1):
        divided = subdivided(lines[(lines >= start) & (lines <= end)], beats_a_bar)
        return recounted(grid, np.r_[grid.times, divided], lines)
    index, origins = np.arange(len(grid)), np.flatnonzero(np.isin(grid.times, (line, *grid.hints.anchors)))
    counts = index - origins[np.maximum(np.searchsorted(origins, index, "right") - 1, 0)]
    result = recounted(
        grid, grid.times, grid.times[np.where(inside, counts % beats_a_bar == 0, grid.positions == 1)]
    )
    return anchored(result, line) if start else result


def halve_bars(grid: Grid) -> Grid:
    """Twice as many bars. Long or quick bars are split between their beats; others get twice the beats."""
    _need_bars(grid, "halve")
    if grid.usual_bar < 4 * SHORTEST_BAR:
        raise RefusedEdit("The bars are too short to halve.")
    metre = int(np.median(beats_of_bars(grid)))
    split = metre % 2 == 0 and (metre > 4 or (metre == 4 and grid.usual_beat < _QUICK_BEAT))
    halves, metres = subdivided(grid.times, 2), regular_stretches(grid).metres
    counts = (2 * (grid.positions - 1)[:, None] + [0, 1]).ravel()[:-1]
    middles = counts == np.repeat(metres, 2)[:-1]
    if split:
        middles[1::2] = False
    result = recounted(grid, grid.times if split else halves, np.r_[grid.downbeats, halves[middles]])
    return _at_new_level(result, keep_metres=not split)


def double_bars(grid: Grid, *, odds: NDArray[np.floating] | None = None) -> Grid:
    """Half as many bars. It keeps the lines that are anchors, or else those with the better `odds`."""
    _need_bars(grid, "double")
    starts, stretches = np.flatnonzero(grid.positions == 1), regular_stretches(grid)
    metre = int(np.median(beats_of_bars(grid)))
    merits = 1e6 * np.isin(grid.downbeats, grid.hints.anchors) + (0 if odds is None else odds[starts])
    kept = np.zeros(len(starts), bool)
    for bars in np.split(np.arange(len(starts)), np.flatnonzero(np.diff(stretches.numbers[starts])) + 1):
        second = len(bars) > 1 and merits[bars[1::2]].mean() > merits[bars[::2]].mean()
        kept[bars[int(second) :: 2]] = True
    if kept.sum() < 2:
        raise RefusedEdit("There are too few bars to double.")
    thin = metre == 1 or (metre >= 4 and metre % 2 == 0)
    times = grid.times[grid.positions % 2 == 1] if thin else grid.times
    result = recounted(grid, times if metre > 1 else (), grid.downbeats[kept])
    return _at_new_level(result, keep_metres=thin)


def _at_new_level(grid: Grid, *, keep_metres: bool) -> Grid:
    metres = grid.hints.metres if keep_metres else ()
    return replace(grid, hints=Hints(grid.hints.anchors, metres, grid.usual_bar))


def _index_of_line(grid: Grid, line: Ticks) -> int:
    if line not in grid.downbeats:
        raise RefusedEdit("There is no bar line here.")
    return int(np.searchsorted(grid.downbeats, line))


def _need_bars(grid: Grid, verb: str) -> None:
    if len(grid.downbeats) < 2:
        raise RefusedEdit(f"There are no bars to {verb}. Tap the bars or set a tempo first.")


def _checked_metre(beats_a_bar: int) -> int:
    if not 1 <= beats_a_bar <= MOST_BEATS_A_BAR:
        raise RefusedEdit(f"A bar has from 1 to {MOST_BEATS_A_BAR} beats.")
    return beats_a_bar
