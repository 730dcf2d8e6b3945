"""Counts beats into bars: the best path through (metre, position), where odd bars and new metres cost."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]

_COST_A_BEAT = {4: 0.0, 3: 0.03, 2: 0.3, 6: 0.15, 5: 0.2, 7: 0.2}
_SHORT_BAR_COST = 15.0
_HALF_BAR_COST = 12.0
_NEW_METRE_COST = 14.0
_CERTAIN = 1e6


def count_bars(
    odds: Floats, *, restarts: NDArray[np.bool_], anchored: NDArray[np.bool_], metres: Counts
) -> Counts:
    """Each beat's position in its bar.

    `odds` are log-likelihood ratios for a downbeat. At `restarts` the count may begin anywhere, for free.
    `anchored` beats are downbeats. `metres` holds the beats a bar that are required there, or 0.
    """
    costs = dict.fromkeys(np.unique(metres[metres > 0]).tolist(), 1.0) | _COST_A_BEAT
    metre, position = np.array([(count, n + 1) for count in costs for n in range(count)]).T
    down = position == 1
    same_metre = metre[:, None] == metre
    cut_short = np.where(2 * position == metre, _HALF_BAR_COST, _SHORT_BAR_COST) * (position < metre)
    moves = np.where(down[:, None], -cut_short - _NEW_METRE_COST * ~same_metre, -np.inf)
    moves[same_metre & (position[:, None] == position + 1)] = 0
    gains = odds[:, None] * down - _CERTAIN * (anchored[:, None] & ~down)
    usual = np.array([costs[count] for count in metre])
    gains -= np.where(metres[:, None] > 0, _CERTAIN / 1000 * (metres[:, None] != metre), usual)
    came_from = np.zeros(gains.shape, np.int16)
    scores, rows, free = np.zeros(len(metre)), np.arange(len(metre)) * len(metre), np.zeros_like(moves)
    for beat, restart in enumerate(restarts.tolist()):
        options = scores + (free if restart else moves)
        came_from[beat] = best = options.argmax(1)
        scores = options.take(rows + best) + gains[beat]
    states = [int(scores.argmax())]
    for beat in range(len(odds) - 1, 0, -1):
        states.append(came_from[beat, states[-1]])
    return position[states[::-1]]
