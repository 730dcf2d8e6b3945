"""Scores into chances, for the networks that run on numpy."""

from __future__ import annotations

import numpy as np

from ritornello.analysis.spectrogram import Frames


def softmax(scores: Frames) -> Frames:
    """Along the last axis."""
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def attention(queries: Frames, keys: Frames, values: Frames) -> Frames:
    """Arrays are (..., time, channels), and the queries are already scaled.

    It works in place and divides last, since the table of weights is far larger than the result.
    """
    weights = queries @ keys.swapaxes(-1, -2)
    weights -= weights.max(-1, keepdims=True)
    np.exp(np.maximum(weights, -50, out=weights), out=weights)  # Denormal numbers are slow.
    return weights @ values / weights.sum(-1, keepdims=True)
