"""Chained local alignment of two profiles' frames.

A path explains each frame of the query by a frame of the reference, at half to twice its speed, and earns
their similarity less a threshold. It may stop, and start again anywhere in the reference at a cost, so
repeated choruses add up while introductions and cadenzas cost nothing. Each row of the dynamic programme
depends only on the row before, so numpy computes it for many references and keys at once, without the GIL.

A shift is the number of semitones by which the query lies above the reference.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.tunes.pitches import Floats
from ritornello.progress import Progress, no_progress

ALL_SHIFTS = tuple(range(12))

_NEVER = np.float32(-1e9)
_CELLS_A_ROW = 24_000  # So that the rows in hand stay in the processor's cache.
_ROWS_AT_ONCE = 8
_TRACED_CELLS = 1 << 25
_ONWARD, _SKIP, _RESTART, _STAY = 0, 1, 2, 4


@dataclass(frozen=True, slots=True)
class Costs:
    """In units of one frame's similarity."""

    threshold: float
    """What each frame pays, so that a path through unrelated music loses."""
    restart: float
    bend: float
    """For a step at half or twice the speed."""


@dataclass(frozen=True, eq=False)
class Path:
    """Consecutive frames of the query from `start`, each with its frame of the reference."""

    start: int
    reference_frames: NDArray[np.int64]
    similarities: Floats
    shift: int

    @property
    def end(self) -> int:
        return self.start + len(self.reference_frames)


def chained_scores(
    query: Floats,
    references: Sequence[Floats],
    costs: Costs,
    *,
    shifts: Sequence[int] = ALL_SHIFTS,
    progress: Progress = no_progress,
) -> Floats:
    """References by shifts: what the best chain of paths earns. Time is linear in each side's length."""
    scores = np.zeros((len(references), len(shifts)), np.float32)
    widths = np.array([len(reference) + 2 for reference in references], int)
    groups = np.cumsum(widths) * len(shifts) // _CELLS_A_ROW
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        starts = np.cumsum(widths[members]) - widths[members]
        front = _Front(len(shifts), widths[members].sum(), costs)
        best = scores[members]
        restart = np.zeros_like(front.moved)
        for row, gains in enumerate(
            _gains(query, [references[m] for m in members.tolist()], shifts, costs), 1
        ):
            front.advance(gains, restart)
            if row % 2 == 0 or row == len(query):  # Looking for the best ending is half the work.
                np.maximum(best, np.maximum.reduceat(front.score, starts, axis=1).T, out=best)
                restart = np.repeat(np.maximum(best.T - costs.restart, 0), widths[members], axis=1)
                progress((members[0] + len(members) * row / len(query)) / len(references))
        scores[members] = best
    return scores


def chained_paths(
    query: Floats,
    reference: Floats,
    costs: Costs,
    *,
    shifts: Sequence[int],
    progress: Progress = no_progress,
) -> list[Path]:
    """The best chain, in the query's order. Each path has its own shift, as performances change key."""
    piece = max(_TRACED_CELLS // (len(shifts) * (len(reference) + 2)), 1)
    paths = []
    for first in range(0, len(query), piece):
        progress(first / len(query))
        for start, frames, shift in _traced(query[first : first + piece], reference, costs, shifts):
            heard = query[first + start :][: len(frames)]
            similarities = (heard * np.roll(reference[frames], shift, axis=1)).sum(axis=(1, 2))
            paths.append(Path(first + start, frames, similarities, shift))
    return paths


class _Front:
    """The best score of a path that ends at each shift and reference frame, at the query's latest frame."""

    def __init__(self, shifts: int, width: int, costs: Costs) -> None:
        self.score = np.full((shifts, width), _NEVER)
        self.moved = self.score.copy()
        """The same, for paths whose last step moved on in the reference. Only these may stay."""
        self._entry = self.score.copy()
        self._bend = np.float32(costs.bend)

    def advance(self, gains: Floats, restart: Floats) -> None:
        # Flat views are faster, and the barrier before each reference keeps the shifts apart.
        score, entry = self.score.reshape(-1), self._entry.reshape(-1)[2:]
        np.subtract(score[:-2], self._bend, out=entry)
        np.maximum(entry, score[1:-1], out=entry)
        np.maximum(self._entry, restart, out=self._entry)
        self.moved -= self._bend
        np.maximum(self._entry, self.moved, out=self.score)
        self.score += gains
        np.add(self._entry, gains, out=self.moved)

    def moves(self, restart: Floats) -> NDArray[np.uint8]:
        """Which step `advance` is about to choose for each cell."""
        onward, skip = np.roll(self.score, 1), np.roll(self.score, 2) - self._bend
        carried = np.maximum(onward, skip)
        moves = np.where(restart >= carried, _RESTART, skip > onward)
        return (moves + _STAY * (self.moved - self._bend > np.maximum(carried, restart))).astype(np.uint8)


def _gains(
    query: Floats, references: Sequence[Floats], shifts: Sequence[int], costs: Costs
) -> Iterator[Floats]:
    """For each frame of the query, shifts by reference frames. A barrier of two precedes each reference."""
    size = query.shape[1] * query.shape[2]
    columns = np.zeros((sum(len(reference) + 2 for reference in references), size + 1), np.float32)
    columns[:, -1] = _NEVER
    end = 0
    for reference in references:
        start, end = end + 2, end + 2 + len(reference)
        columns[start:end, :-1], columns[start:end, -1] = reference.reshape(-1, size), -costs.threshold
    rolled = (np.arange(12) + np.array(shifts)[:, None]) % 12
    for first in range(0, len(query), _ROWS_AT_ONCE):
        rows = query[first : first + _ROWS_AT_ONCE, rolled].reshape(-1, size)
        rows = np.concatenate([rows, np.ones((len(rows), 1), np.float32)], axis=1)
        yield from (rows @ columns.T).reshape(-1, len(shifts), len(columns))


def _traced(
    query: Floats, reference: Floats, costs: Costs, shifts: Sequence[int]
) -> list[tuple[int, NDArray[np.int64], int]]:
    front = _Front(len(shifts), len(reference) + 2, costs)
    moves, endings, best = [], {}, 0.0
    for row, gains in enumerate(_gains(query, [reference], shifts, costs)):
        restart = np.array(max(best - costs.restart, 0), np.float32)
        moves.append(front.moves(restart))
        front.advance(gains, restart)
        if (top := front.score.max()) > best:
            best, endings[row] = top, divmod(int(front.score.argmax()), len(reference) + 2)
    found, row = [], len(query) - 1
    while row >= 0:
        if row not in endings:
            row -= 1
            continue
        (lane, column), frames, move = endings[row], [], _ONWARD
        while move != _RESTART:
            if moves[row][lane, column] & _STAY:
                frames.append(column - 2)
                row -= 1
            frames.append(column - 2)
            move = int(moves[row][lane, column]) & ~_STAY
            row, column = row - 1, column - 1 - move
        found.append((row + 1, np.array(frames[::-1]), shifts[lane]))
    return found[::-1]
