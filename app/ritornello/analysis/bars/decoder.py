"""Turns a tracker's evidence, and what a person has said, into a grid. It needs only numpy.

The evidence alone gives a first grid, which is remembered. Hints then correct that grid, so decoding
again after a correction takes milliseconds.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.bars.counting import Counts, Floats, count_bars
from ritornello.analysis.bars.evidence import FPS, PERIODS, TEMPO_FRAMES, Evidence, moving_mean, runs_of
from ritornello.analysis.bars.pulse import find_beats, strength_at
from ritornello.model import grid_edits
from ritornello.model.bar_counts import beats_through, regular_stretches
from ritornello.model.grid import Grid, Hints
from ritornello.model.time import SECOND, Span, Ticks

_FRAME: Ticks = SECOND // FPS
_NO_HINTS = Hints()
_LONGEST_BEAT: Ticks = 4 * SECOND
_ODDS_WEIGHT = 0.6
_NEVER_CERTAIN = 0.003
_OVERRULED = 1e-3
_NEARBY_BEATS = 16
_CLEAR_LEAD = 1.0
_SURE_BEAT = 0.4
_SURE_MARGIN = 1.0
_SURE_TEMPO = 0.7
_SAME_TEMPO = 0.17


@lru_cache(maxsize=8)
def decode(evidence: Evidence, hints: Hints = _NO_HINTS) -> Grid:
    """With no beat in the evidence and no anchors, the grid is empty."""
    grid = unaided(evidence, None)
    odds = downbeat_odds(evidence, grid.times)
    if hints.bar_length and len(grid.downbeats) > 1:
        grid, odds = _at_level(evidence, grid, hints.bar_length)
    if hints.anchors or hints.metres:
        grid = _obeying(evidence, grid, odds, hints)
    grid = replace(grid, hints=hints)
    return replace(grid, unsure=unsure_spans(evidence, grid))


def downbeat_odds(evidence: Evidence, times: Counts) -> Floats:
    """Log-likelihood ratios, discounted because a network's neighbouring opinions aren't independent."""
    frames = times / _FRAME
    chances = evidence.downbeat.take(np.rint(frames).astype(int), mode="clip").astype(float)
    odds = np.log(3 * (chances + _NEVER_CERTAIN) / (1 + _NEVER_CERTAIN - chances))
    return _ODDS_WEIGHT * odds * np.minimum(strength_at(evidence.beat, frames) / _SURE_BEAT, 1)


@lru_cache(maxsize=4)
def unaided(evidence: Evidence, period: float | None) -> Grid:
    """The grid without hints or shading. `period`, in frames, overrules the choice of tempo."""
    times = np.rint(find_beats(evidence, period=period) * _FRAME).astype(np.int64)
    return _counted(times, downbeat_odds(evidence, times), (), np.zeros_like(times))


def _counted(times: Counts, odds: Floats, anchors: tuple[Ticks, ...], metres: Counts) -> Grid:
    if not len(times):
        return Grid()
    restarts = np.diff(times, prepend=-_LONGEST_BEAT) >= _LONGEST_BEAT
    return Grid(times, count_bars(odds, restarts=restarts, anchored=np.isin(times, anchors), metres=metres))


def _metres_at(times: Counts, hints: Hints) -> Counts:
    metres = np.zeros(len(times), np.int64)
    for start, beats in sorted(hints.metres):
        metres[times >= start] = beats
    return metres


def _at_level(evidence: Evidence, grid: Grid, bar_length: Ticks) -> tuple[Grid, Floats]:
    """The network's opinions are of its own level, so at another the regrouped bars stand in for them."""
    octaves = np.log2(bar_length / grid.usual_bar)
    # Any other length comes from a tempo that the person set, whose beats aren't the tracker's to find.
    if not round(octaves) or abs(octaves - round(octaves)) > 0.25:
        return grid, downbeat_odds(evidence, grid.times)
    for _ in range(abs(round(octaves))):
        if octaves < 0:
            grid = grid_edits.halve_bars(grid)
        elif len(grid.downbeats) > 1:
            grid = grid_edits.double_bars(grid, odds=downbeat_odds(evidence, grid.times))
    return grid, np.where(grid.positions == 1, 3.0, -3.0)


def _obeying(evidence: Evidence, grid: Grid, odds: Floats, hints: Hints) -> Grid:
    """Where a hint shows that the network is deceived, its opinion of that whole stretch is set aside.

    Where the network already leant towards the anchor, it keeps its say, so that bars which it heard
    clearly stay as they are and the count changes where the music does. Of several anchors in one
    stretch, each rules up to the next.
    """
    times = beats_through(grid.times, hints.anchors)
    if not len(grid):
        return Grid(times, np.ones(len(times), np.int64))
    odds = np.where(np.isin(times, grid.times), np.interp(times, grid.times, odds), 0)
    odds += _OVERRULED * downbeat_odds(evidence, times)
    nearest = np.rint(np.interp(times, grid.times, np.arange(len(grid)))).astype(int)
    metres, stretches = (values[nearest] for values in regular_stretches(grid))
    required = _metres_at(times, hints)
    overruled = (required > 0) & (required != metres)
    in_step = np.zeros(len(times), bool)
    anchors = np.unique(np.searchsorted(times, hints.anchors))
    for beat in anchors:
        stretch = np.flatnonzero(stretches == stretches[beat])
        theirs, mine = grid.positions[nearest[stretch]] == 1, (stretch - beat) % metres[beat] == 0
        leads = metres[beat] * moving_mean(odds[stretch] * (theirs.astype(int) - mine), _NEARBY_BEATS)
        deceived = stretch[_deceived(leads, beat - stretch[0])]
        if np.any(np.isin(stretch[stretch < beat], anchors)):
            deceived = deceived[deceived >= beat]
        deceived = deceived[deceived < anchors[anchors > beat].min(initial=len(times))]
        overruled[deceived] = True
        in_step[deceived] |= (deceived - beat) % (required[beat] or metres[beat]) == 0
    # With the network silenced, another metre that fits the anchors would cost less than an odd bar.
    established = overruled & (required == 0) & (np.bincount(stretches)[stretches] > 2 * metres)
    odds = np.where(overruled, _OVERRULED * (odds + 10 * in_step), odds)
    return _counted(times, odds, hints.anchors, np.where(established, metres, required))


def _deceived(leads: Floats, anchor: int) -> slice:
    """Which beats of a regular stretch an anchor refutes. `leads` favour the network's phase over its.

    The whole stretch, unless the network is far surer of most of it: then it only missed an odd bar.
    """
    here, usual = leads[anchor], np.median(leads)
    if here <= 0:
        return slice(0)
    if usual < 2 * here + _CLEAR_LEAD:
        return slice(None)
    return next(run for run in runs_of(leads < (here + usual) / 2) if run.stop > anchor)


def unsure_spans(evidence: Evidence, grid: Grid) -> tuple[Span, ...]:
    """Bars with faint beats, with a close rival for their downbeat or their tempo, or of an odd length."""
    starts = np.flatnonzero(grid.positions == 1)
    if len(starts) < 2:
        return (Span(int(grid.times[0]), int(grid.times[-1])),) if len(grid) > 1 else ()
    lengths, lines, hints = np.diff(starts), grid.downbeats, grid.hints
    strengths = np.add.reduceat(strength_at(evidence.beat, grid.times / _FRAME), starts)[:-1] / lengths
    doubtful = moving_mean(strengths, 1) < _SURE_BEAT
    if hints.bar_length is None:
        rivalled = _margins(downbeat_odds(evidence, grid.times), starts) < _SURE_MARGIN
        rivalled |= moving_mean(_tempo_support(evidence, lines, lengths), 2) < _SURE_TEMPO
        doubtful |= rivalled & ~_vouched(grid, hints)
    doubtful[1:] |= (lengths[1:] != lengths[:-1]) & ~np.isin(
        lines[1:-1], [start for start, _ in hints.metres]
    )
    doubtful &= ~(np.isin(lines[:-1], hints.anchors) & np.isin(lines[1:], hints.anchors))
    for sure in runs_of(~doubtful):
        if sure.start and sure.stop < len(doubtful) and sure.stop - sure.start <= 2:
            doubtful[sure] = True
    paused = np.maximum.reduceat(np.diff(grid.times), starts[:-1]) >= _LONGEST_BEAT
    return tuple(Span(int(lines[run.start]), int(lines[run.stop])) for run in runs_of(doubtful & ~paused))


def _margins(odds: Floats, starts: Counts) -> Floats:
    """For each bar, how far its downbeat and its neighbours' lead the best other beat."""
    lengths = np.diff(starts)
    rivals = [np.where(n < lengths, odds.take(starts[:-1] + n, mode="clip"), -3) for n in (1, 2, 3)]
    return moving_mean(odds[starts[:-1]], 2) - np.max([moving_mean(rival, 2) for rival in rivals], axis=0)


def _tempo_support(evidence: Evidence, lines: Counts, lengths: Counts) -> Floats:
    """For each bar, the tracker's chance that its beat has about this length."""
    if not len(evidence.tempo):
        return np.ones(len(lengths))
    heard = evidence.tempo.take((lines[:-1] + lines[1:]) // (2 * _FRAME * TEMPO_FRAMES), axis=0, mode="clip")
    periods = np.diff(lines) / lengths / _FRAME
    return np.sum(heard * (np.abs(np.log(PERIODS / periods[:, None])) < _SAME_TEMPO), axis=1)


def _vouched(grid: Grid, hints: Hints) -> NDArray[np.bool_]:
    """An anchor settles the phase for as long as the bars around it stay regular."""
    _, stretches = regular_stretches(grid)
    return np.isin(stretches[grid.positions == 1][:-1], stretches[np.isin(grid.times, hints.anchors)])
