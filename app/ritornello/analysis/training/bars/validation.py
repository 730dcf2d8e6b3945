"""Scores a network, through the decoder, on the examples that were set aside."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ritornello.analysis.bars.built_in import evidence_in, load_network
from ritornello.analysis.bars.decoder import decode
from ritornello.analysis.bars.evidence import FPS
from ritornello.analysis.training.bars.examples import Example, mixed_views
from ritornello.measures.boundaries import hit_score
from ritornello.model.bar_counts import Integers, nearest
from ritornello.model.grid import Grid
from ritornello.model.time import MILLISECOND, SECOND, Span, Ticks

WINDOW: Ticks = 70 * MILLISECOND
_TRUSTED = 0.3
_FEWEST_BARS = 8


def f_measure(reference: Integers, estimate: Integers, span: Span) -> float:
    """Of the times within `span`."""
    start, end = span.start - WINDOW, span.end + WINDOW
    inside = [times[(times >= start) & (times <= end)].tolist() for times in (reference, estimate)]
    return hit_score(inside[0], inside[1], window=WINDOW).f


def score(example: Example, weights: Path) -> float:
    evidence = evidence_in(mixed_views(example.attack, example.pitch), load_network(weights))
    return downbeat_f(example, decode(evidence))


def is_scorable(example: Example) -> bool:
    return bool(np.sum((example.bar_trust > _TRUSTED) & (example.positions == 1)) >= _FEWEST_BARS)


def downbeat_f(example: Example, grid: Grid) -> float:
    """Only where the example's bars are trusted."""
    times = np.rint(example.times_s * SECOND).astype(np.int64)
    trusted = example.bar_trust > _TRUSTED
    span = Span(max(int(times[0]), 0), min(int(times[-1]), example.attack.shape[1] * SECOND // FPS))
    found = grid.downbeats[trusted[nearest(times, grid.downbeats)]]
    return f_measure(times[trusted & (example.positions == 1)], found, span)
