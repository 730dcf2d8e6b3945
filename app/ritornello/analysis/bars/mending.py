"""One-keystroke corrections of a grid, which use the tracker's evidence where they have it.

Bars that are as the tracker left them are decoded again around the new hints. Bars that a person moved,
tapped or imported change only as they would without evidence.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import product

import numpy as np

from ritornello.analysis.bars.decoder import decode, downbeat_odds, unsure_spans
from ritornello.analysis.bars.evidence import Evidence, runs_of
from ritornello.model import grid_edits
from ritornello.model.bar_counts import nearest
from ritornello.model.grid import Grid
from ritornello.model.time import MILLISECOND, Span, Ticks

_SAME_LINE: Ticks = 2 * MILLISECOND


def mark_downbeat(grid: Grid, time: Ticks, *, evidence: Evidence | None) -> Grid:
    """The beat at `time` becomes an anchor, and the bars around it follow."""
    return _decoded_again(grid, grid_edits.mark_downbeat(grid, time), evidence, time, own_bars=grid)


def set_metre(grid: Grid, time: Ticks, beats_a_bar: int, *, evidence: Evidence | None) -> Grid:
    """So many beats a bar, from the bar line nearest `time` on."""
    regrouped = grid_edits.set_metre(grid, time, beats_a_bar)
    return _decoded_again(grid, regrouped, evidence, time, own_bars=regrouped)


def shift_phase(grid: Grid, beats: int = 1, *, evidence: Evidence | None) -> Grid:
    """Every bar line moves so many beats later, or earlier if negative."""
    return _with_doubts(grid_edits.shift_phase(grid, beats), evidence)


def halve_bars(grid: Grid, *, evidence: Evidence | None) -> Grid:
    return _with_doubts(grid_edits.halve_bars(grid), evidence)


def double_bars(grid: Grid, *, evidence: Evidence | None) -> Grid:
    odds = None if evidence is None else downbeat_odds(evidence, grid.times)
    return _with_doubts(grid_edits.double_bars(grid, odds=odds), evidence)


def _with_doubts(grid: Grid, evidence: Evidence | None) -> Grid:
    """Keeps the shading that is still in doubt. Bars aren't shaded for differing from the tracker's."""
    if evidence is None or not grid.unsure:
        return grid
    pairs = product(grid.unsure, unsure_spans(evidence, grid))
    shared = (Span(max(old.start, new.start), min(old.end, new.end)) for old, new in pairs)
    return replace(grid, unsure=tuple(span for span in shared if span.start < span.end))


def _decoded_again(
    before: Grid, by_hand: Grid, evidence: Evidence | None, time: Ticks, *, own_bars: Grid
) -> Grid:
    """`own_bars` fills the stretches that the person made."""
    if evidence is None:
        return by_hand
    own = _own_stretches(before, decode(evidence, before.hints))
    mostly_own = (
        len(before) and 2 * sum(end - start for start, end in own) > before.times[-1] - before.times[0]
    )
    if mostly_own or any(start < time < end for start, end in own):
        return _with_doubts(by_hand, evidence)
    grid = decode(evidence, by_hand.hints)
    for span in own:
        grid = grid_edits.with_stretch(grid, own_bars, span)
    return grid


def _own_stretches(grid: Grid, tracked: Grid) -> list[Span]:
    """Where the bars of `grid` aren't those that the tracker gives."""
    if not len(grid):
        return []
    if len(grid.downbeats) < 2 or len(tracked.downbeats) < 2:
        return [] if grid.times.tolist() == tracked.times.tolist() else [Span(0, int(grid.times[-1]) + 1)]
    lines = grid.downbeats
    twins = nearest(tracked.downbeats, lines)
    same = np.abs(tracked.downbeats[twins] - lines) <= _SAME_LINE
    beats_agree = np.diff(nearest(tracked.times, lines)) == np.diff(np.searchsorted(grid.times, lines))
    untouched = same[:-1] & same[1:] & (np.diff(twins) == 1) & beats_agree
    return [Span(int(lines[run.start]), int(lines[run.stop])) for run in runs_of(~untouched)]
