"""Scores for which passages are called the same: pairwise F and normalised conditional entropy.

They equal `mir_eval.segment.pairwise` and `nce` on its frames of 0.1 s, with these differences:
`A` and `a` are two labels; only time that both versions label is scored; each segment with an
anonymous label is a group of its own; and two versions with one group each agree fully.
Frames are counted, never listed, so the cost follows the number of segments.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ritornello.measures.boundaries import Score
from ritornello.measures.overlay import overlay
from ritornello.model.annotation import Segment
from ritornello.model.time import SECOND

_FRAME_S = 0.1


class Grouping(NamedTuple):
    pairwise: Score
    entropy: Score
    """Its precision is the over-segmentation score, and its recall the under-segmentation score."""


def grouping_scores(
    reference: Sequence[Segment], estimate: Sequence[Segment], *, anonymous: Collection[str] = ()
) -> Grouping | None:
    """Score two sorted rows of segments that don't overlap. None if they share no frame."""
    joint = _joint_frames(reference, estimate, anonymous)
    if not joint:
        return None
    rows: Counter[Hashable] = Counter()
    columns: Counter[Hashable] = Counter()
    for (row, column), frames in joint.items():
        rows[row] += frames
        columns[column] += frames
    if len(joint) == len(rows) == len(columns):
        return Grouping(Score(1.0, 1.0, 1.0), Score(1.0, 1.0, 1.0))
    both = _pairs(joint.values())
    precision, recall = (both / max(_pairs(side.values()), 1) for side in (columns, rows))
    joint_bits = _entropy_bits(joint.values())
    over, under = (
        max(0.0, 1 - (joint_bits - _entropy_bits(given.values())) / math.log2(len(guessed)))
        if len(guessed) > 1
        else 0.0
        for guessed, given in ((columns, rows), (rows, columns))
    )
    return Grouping(Score.of(precision, recall), Score.of(over, under))


def _joint_frames(
    reference: Sequence[Segment], estimate: Sequence[Segment], anonymous: Collection[str]
) -> Counter[tuple[Hashable, Hashable]]:
    def group(segment: Segment) -> Hashable:
        return segment.start if segment.label in anonymous else segment.label

    joint: Counter[tuple[Hashable, Hashable]] = Counter()
    pieces = overlay(reference, estimate)
    if pieces:
        cuts_s = [piece.start / SECOND for piece in pieces] + [pieces[-1].end / SECOND]
        count = math.floor(cuts_s[-1] / _FRAME_S)
        before = np.searchsorted(_frame_times_s(count.bit_length())[:count], cuts_s)
        for piece, frames in zip(pieces, np.diff(before).tolist(), strict=True):
            if frames and piece.first and piece.second:
                joint[group(piece.first), group(piece.second)] += frames
    return joint


@cache
def _frame_times_s(bits: int) -> NDArray[np.float64]:
    # Single precision, as in mir_eval, decides the side on which a frame at a boundary falls.
    return (np.arange(1 << bits, dtype=np.float32) * np.float32(_FRAME_S)).astype(np.float64)


def _pairs(counts: Iterable[int]) -> int:
    return sum(count * (count - 1) for count in counts) // 2


def _entropy_bits(counts: Collection[int]) -> float:
    total = sum(counts)
    return -math.fsum(count / total * math.log2(count / total) for count in counts)
