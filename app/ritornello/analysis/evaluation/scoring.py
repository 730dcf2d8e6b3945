"""One track's boundaries against its references, at each trimming and tolerance."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.evaluation.estimates import Estimates, Times
from ritornello.analysis.evaluation.methods import CEILING, EVERY_EIGHT, Candidate
from ritornello.measures.boundaries import LOOSE_WINDOW, STRICT_WINDOW, Trim, boundary_score, edges, extent
from ritornello.model.annotation import Segment

Annotators = Literal["best", "mean"]
Scores = NDArray[np.float64]
"""Its last three axes are `TRIMS`, `WINDOWS`, and precision, recall and F."""

TRIMS = (Trim.NONE, Trim.ENDS, Trim.DOUBLE)
WINDOWS = (STRICT_WINDOW, LOOSE_WINDOW)
PRECISION, RECALL, F = range(3)


def score_track(
    candidate: Candidate,
    estimates: Estimates,
    references: Sequence[Sequence[Segment]],
    annotators: Annotators,
) -> Scores:
    """The best annotator is chosen by F, for each trimming and tolerance."""
    scores = np.array([scores_against(each, _boundaries(candidate, estimates, each)) for each in references])
    if annotators == "mean":
        return scores.mean(axis=0)
    return np.take_along_axis(scores, scores[..., F].argmax(axis=0)[None, ..., None], axis=0)[0]


def _boundaries(candidate: Candidate, estimates: Estimates, reference: Sequence[Segment]) -> Times:
    lines = estimates.bar_lines
    if candidate.segmenter == EVERY_EIGHT:
        return np.union1d(lines[::8], lines[-1:])
    if candidate.segmenter == CEILING and len(lines):
        nearest = np.searchsorted((lines[:-1] + lines[1:]) // 2, edges(reference))
        return np.unique(lines[nearest])
    return estimates.boundaries.get(candidate, lines)


def scores_against(reference: Sequence[Segment], times: Times) -> Scores:
    """As in the paper's code, the estimate is given the reference's two ends, except for double trimming.

    There, what lies before the first bar and after the last stands for the estimate's own silence.
    """
    start, end = extent(reference)
    over_bars = _segments(times.tolist())
    padded = _segments([start, *times[(times > start) & (times < end)].tolist(), end])
    return np.array(
        [
            [
                boundary_score(
                    reference, over_bars if trim is Trim.DOUBLE else padded, window=window, trim=trim
                )
                for window in WINDOWS
            ]
            for trim in TRIMS
        ]
    )


def _segments(times: list[int]) -> list[Segment]:
    return [Segment(start, end, "") for start, end in pairwise(times)]
