"""Finds the point in a loop where it falls into two parts, and whether they are alike."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.suggestions.analysis import Findings
from ritornello.analysis.suggestions.barwise import Floats
from ritornello.analysis.suggestions.loops import Loop, loop_lines
from ritornello.analysis.suggestions.model import log_odds
from ritornello.model.annotation import Origin, Segment

MARKER = "marker"
MARKERS = ("", "V1", "V2")

_SHORTEST_PART_BARS = 2
_SURE = 0.6


class Cuts(NamedTuple):
    """The lines where a marker could go, and the indices of their loops."""

    lines: NDArray[np.int64]
    loops: NDArray[np.int64]


def cuts_of(loops: list[Loop]) -> Cuts:
    cuts = [
        (line, index)
        for index, loop in enumerate(loops)
        for line in range(loop.first + _SHORTEST_PART_BARS, loop.last - _SHORTEST_PART_BARS + 1)
    ]
    return Cuts(*np.array(cuts, np.int64).reshape(-1, 2).T)


def cut_cues(findings: Findings, loops: list[Loop], cuts: Cuts) -> Floats:
    firsts, bars = (each[cuts.loops] for each in loop_lines(loops))
    left, right = cuts.lines - firsts, firsts + bars - cuts.lines
    shorter = np.minimum(left, right)
    cues = [
        log_odds(findings.phrase_ends[cuts.lines]),
        findings.stripe(firsts, shorter, left) / shorter[:, None],
        findings.stripe(firsts, shorter // 2, left)[:, :3] / (shorter // 2)[:, None],
        left == right,
        left % 4 == 0,
        np.log(shorter),
        np.log(bars),
    ]
    return np.column_stack(cues).astype(np.float32)


def markers(findings: Findings, loops: list[Loop]) -> Iterator[tuple[Loop, Segment]]:
    """At most one in each loop."""
    cuts = cuts_of(loops)
    chances = findings.classifiers.chances("marker", cut_cues(findings, loops, cuts))
    chances[:, 0] = 0
    sure = np.flatnonzero(chances.max(axis=1) >= _SURE)
    surest = {cuts.loops[cut]: cut for cut in sure[np.argsort(chances[sure].max(axis=1))]}
    for index, cut in surest.items():
        time, label = int(findings.edges[cuts.lines[cut]]), MARKERS[chances[cut].argmax()]
        yield (
            loops[index],
            Segment(time, time, label, origin=Origin.SUGGESTED, confidence=float(chances[cut].max())),
        )
