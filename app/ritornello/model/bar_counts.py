"""Reads and rebuilds the pattern of bars in a grid, for its edits and for the decoder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ritornello.model.grid import Grid
from ritornello.model.time import MILLISECOND, SECOND, Ticks

Integers = NDArray[np.int64]

ON_THE_BEAT = 0.2
"""Within this fraction of a beat, a time means that beat."""
USUAL_METRE = 4

_STEADY = 0.07
_LONGEST_FILL_BEATS = 128


class Stretches(NamedTuple):
    """For each beat: the beats in its bar, and the number of the run of equal bars that it lies in."""

    metres: Integers
    numbers: Integers


def beats_of_bars(grid: Grid) -> Integers:
    """How many beats each whole bar has."""
    return np.diff(np.flatnonzero(grid.positions == 1))


def regular_stretches(grid: Grid) -> Stretches:
    """The pickup and the last, open bar count with their neighbours."""
    counts = beats_of_bars(grid)
    if not len(counts):
        return Stretches(np.full(len(grid), USUAL_METRE), np.zeros(len(grid), np.int64))
    bars = np.clip(np.cumsum(grid.positions == 1) - 1, 0, len(counts) - 1)
    return Stretches(counts[bars], np.cumsum(np.diff(counts, prepend=counts[0]) != 0)[bars])


def recounted(grid: Grid, times: ArrayLike, downbeats: ArrayLike) -> Grid:
    """`grid` with these beats, counted from these downbeats. Anchors that are no longer lines lapse."""
    lines = np.asarray(downbeats, np.int64)
    beats = np.union1d(np.asarray(times, np.int64), lines)
    beats = beats[beats >= 0]
    index, starts = np.arange(len(beats)), np.flatnonzero(np.isin(beats, lines))
    positions = np.zeros(len(beats), np.int64)
    if len(starts):
        first = starts[0]
        positions[first:] = index[first:] - starts[np.searchsorted(starts, index[first:], "right") - 1] + 1
        pickup = index[:first] - first + 1 + (starts[1] - first if len(starts) > 1 else USUAL_METRE)
        positions[:first] = np.where(pickup > 1, pickup, 0)
    anchors = tuple(np.intersect1d(grid.hints.anchors, beats[starts]).astype(np.int64).tolist())
    return Grid(beats, positions, grid.unsure, replace(grid.hints, anchors=anchors))


def anchored(grid: Grid, *times: Ticks) -> Grid:
    anchors = tuple(sorted({*grid.hints.anchors, *map(int, times)}))
    return replace(grid, hints=replace(grid.hints, anchors=anchors))


def nearest(times: Integers, targets: ArrayLike) -> Integers:
    """The index in `times` of the one nearest to each target."""
    return np.searchsorted((times[1:] + times[:-1]) // 2, targets)


def beat_lengths(times: Integers) -> Integers:
    """For each beat, the shorter of the gaps beside it."""
    gaps = np.diff(times) if len(times) > 1 else np.array([SECOND // 2])
    return np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])[: len(times)]


def subdivided(times: Integers, parts: int) -> Integers:
    """Evenly spaced times between each two of `times`, and those."""
    inner = times[:-1, None] + np.diff(times)[:, None] * np.arange(parts) // parts
    return np.r_[inner.ravel(), times[-1:]]


def beats_through(times: Integers, anchors: Sequence[Ticks]) -> Integers:
    """Beats that include every anchor.

    An anchor between two beats says that they are offbeats, so their steady run moves with it, as far as
    halfway to the next anchor. An anchor where there are no beats extends the nearest ones to reach it.
    """
    pins = np.unique(np.asarray(anchors, np.int64))
    if len(times) < 2 or not len(pins):
        return np.union1d(times, pins)
    index, gaps, lengths = np.arange(len(times)), np.diff(times), beat_lengths(times)
    runs = np.r_[0, 0, np.cumsum(np.abs(np.log(gaps[1:] / gaps[:-1])) > _STEADY)]
    closest = nearest(times, pins)
    offsets = (pins - times[closest]) / lengths[closest]
    beyond = np.abs(offsets) > 0.75
    ruling = nearest(pins, times)
    moves = (np.abs(offsets) > ON_THE_BEAT) & ~beyond
    moved = np.interp(index + offsets[ruling], np.r_[-1, index, len(times)], _one_further(times))
    beats = np.where(moves[ruling] & (runs == runs[closest][ruling]), np.rint(moved).astype(np.int64), times)
    for pin, beat, length in zip(pins[beyond], times[closest][beyond], lengths[closest][beyond], strict=True):
        if (count := round(abs(pin - beat) / length)) <= _LONGEST_FILL_BEATS:
            beats = np.r_[beats, subdivided(np.array([beat, pin]), count)]
    beats = np.unique(beats[beats >= 0])
    room = lengths[nearest(times, beats)] * 0.55
    clear = (np.diff(beats, prepend=-1000 * SECOND) > room * 0.8) & (
        np.abs(beats - pins[nearest(pins, beats)]) > room
    )
    return np.union1d(beats[clear], pins)


def _one_further(times: Integers) -> Integers:
    return np.r_[2 * times[0] - times[1], times, 2 * times[-1] - times[-2]]


def meant_time(grid: Grid, time: Ticks) -> Ticks:
    """The beat, or else the offbeat, that a key pressed at `time` was aimed at; or `time` itself."""
    if len(grid) < 2:
        return time
    length = int(beat_lengths(grid.times)[nearest(grid.times, time)])
    for options, reach in ((grid.times, 0.25), (subdivided(grid.times, 2), 0.12)):
        option = int(options[nearest(options, time)])
        if abs(option - time) <= min(reach * length, 150 * MILLISECOND):
            return option
    return time
