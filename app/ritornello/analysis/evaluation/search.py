"""Chooses each track's settings on other tracks, so that the search doesn't flatter the result."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.evaluation.scoring import F, Scores

Indices = NDArray[np.int64]


def folds_of(audio_hashes: Sequence[str], count: int) -> Indices:
    """Dealt out by content, so that names and order don't matter and copies of a track stay together."""
    return np.unique(audio_hashes, return_inverse=True)[1] % count


def chosen_elsewhere(scores: Scores, folds: Indices, corpora: Sequence[str]) -> Indices:
    """For each track, the candidate that is best outside its fold. `scores` starts with tracks by candidates.

    Best is as in the paper: untrimmed F, averaged over the two tolerances, then tracks, then corpora.
    """
    merit = scores[:, :, 0, :, F].mean(axis=2)
    corpus_of = np.array(corpora)
    chosen = np.zeros(len(folds), np.int64)
    for fold in np.unique(folds):
        others = folds != fold
        if others.any():
            means = [
                merit[others & (corpus_of == name)].mean(axis=0) for name in np.unique(corpus_of[others])
            ]
            chosen[folds == fold] = np.mean(means, axis=0).argmax()
    return chosen
