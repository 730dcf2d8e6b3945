"""Completes the loop lane around what the person has settled."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.suggestions.analysis import Findings, nearest_lines
from ritornello.analysis.suggestions.model import log_odds
from ritornello.analysis.suggestions.network import Style, loop_scores
from ritornello.analysis.suggestions.solver import Scores, chances_of, surest_partition
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND, Span

LOOP = "loop"

_GRANULARITY_LOG_ODDS = 2.0
_TAUGHT_LOG_ODDS = 6.0  # What a person's decision on one bar line is worth where the same music returns.
_REFUSED = -60.0
_LEAST_PAUSE = 4 * SECOND  # Shorter silences are part of the music.
_LONGEST_DECAY_BARS = 2
_DECAYED_DB = -13
SLIVER = SECOND // 2


@dataclass(frozen=True, slots=True)
class Loop:
    span: Span
    first: int
    last: int
    """The lines nearest its two edges."""
    own: Segment | None = None
    """The person's segment, unless it is a suggestion."""
    edge_cues: tuple[float, ...] = ()
    """For a suggestion, what tells whether its two edges are right."""


def loop_lines(loops: list[Loop]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Where each starts, and how many bars it has."""
    firsts, lasts = np.array([(loop.first, loop.last) for loop in loops], np.int64).reshape(-1, 2).T
    return firsts, np.maximum(lasts - firsts, 1)


def loops_of(findings: Findings, annotation: Annotation, granularity: float = 0.0) -> list[Loop]:
    """The person's loops, and suggested ones in every gap between them, by time."""
    lane = annotation.lane(LOOP) or Lane(LOOP, LaneKind.EXCLUSIVE)
    lines = nearest_lines(findings.edges, [time for segment in lane.segments for time in segment.span])
    loops = [
        Loop(segment.span, first, last, own=segment)
        for segment, (first, last) in zip(lane.segments, lines.reshape(-1, 2).tolist(), strict=True)
    ]
    refused = nearest_lines(findings.edges, [each.start for each in annotation.rejected if each.lane == LOOP])
    scores = _at_granularity(findings, granularity) + _taught(findings, loops, refused)[:, None]
    scores[_ringing_out(findings)] = _REFUSED
    for gap in _sounding(findings, lane.gaps(annotation.duration)):
        loops += _fill(findings, scores, gap, refused)
    return sorted(loops, key=lambda loop: loop.span)


def _at_granularity(findings: Findings, granularity: float) -> Scores:
    """Lean towards SALAMI's small or large sections, and make boundaries cheaper or dearer."""
    towards = Style.SMALL_SECTIONS if granularity > 0 else Style.LARGE_SECTIONS
    leaning = findings.by_style[..., towards] - loop_scores(findings.by_style)
    return findings.scores + abs(granularity) * leaning + granularity * _GRANULARITY_LOG_ODDS


def _taught(findings: Findings, own: list[Loop], refused: NDArray[np.int64]) -> NDArray[np.float64]:
    """For each line, what the person's decisions on its repeats say for or against a boundary."""
    decided = np.zeros(findings.bars + 1)
    for loop in own:
        decided[loop.first : loop.last] = -1
    decided[refused] = -1
    decided[[line for loop in own for line in (loop.first, loop.last)]] = 1
    return _TAUGHT_LOG_ODDS * (decided[findings.links] * findings.link_weights).sum(axis=(1, 2))


def _ringing_out(findings: Findings) -> slice:
    """The lines after which only the last chord's decay is left. That is no loop of its own."""
    last_bars = findings.qualities[1:, 0][::-1][:_LONGEST_DECAY_BARS]
    return slice(findings.bars - int(np.cumprod(last_bars < _DECAYED_DB).sum()), findings.bars)


def _sounding(findings: Findings, gaps: list[Span]) -> Iterator[Span]:
    """The gaps, less the silence at the track's ends and in its long pauses."""
    changes = findings.edges[np.flatnonzero(np.diff(findings.silent, prepend=False, append=False))]
    pauses = [pause for pause in changes.reshape(-1, 2).tolist() if pause[1] - pause[0] >= _LEAST_PAUSE]
    times = [int(findings.edges[0]), *(time for pause in pauses for time in pause), int(findings.edges[-1])]
    for start, end in zip(times[::2], times[1::2], strict=True):
        for gap in gaps:
            if min(gap.end, end) - max(gap.start, start) >= SLIVER:
                yield Span(max(gap.start, start), min(gap.end, end))


def _fill(findings: Findings, scores: Scores, gap: Span, refused: NDArray[np.int64]) -> list[Loop]:
    first, last = nearest_lines(findings.edges, list(gap)).tolist()
    if first == last:
        return []
    banned = refused[(refused > first) & (refused < last)] - first
    inside = scores[first : last + 1].copy()
    inside[banned] = _REFUSED
    chances = chances_of(inside)
    lines = surest_partition(chances, forbidden=banned.tolist())
    times = [gap.start, *findings.edges[first + lines[1:-1]].tolist(), gap.end]
    lengths, boundaries = np.diff(lines), chances.boundaries[lines]
    whole = chances.loops[lines[:-1], np.minimum(lengths, inside.shape[1]) - 1]
    cues = np.column_stack(
        (
            log_odds(whole),
            log_odds(boundaries[:-1] * boundaries[1:]),
            findings.phrase_ends[first + lines[:-1]].mean(axis=1),
            findings.phrase_ends[first + lines[1:]].mean(axis=1),
            lengths < 4,
        )
    )
    return [
        Loop(Span(*span), *edges, edge_cues=tuple(row))
        for span, edges, row in zip(
            pairwise(times), pairwise((first + lines).tolist()), cues.tolist(), strict=True
        )
    ]
