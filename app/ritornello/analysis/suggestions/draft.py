"""Suggestions in every lane, around what the person has labelled and rejected. Fast enough for every edit."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ritornello import __version__
from ritornello.analysis.suggestions.analysis import BarAnalysis, Findings, nearest_lines
from ritornello.analysis.suggestions.identity import identities, kinship_of
from ritornello.analysis.suggestions.loops import LOOP, Loop, loops_of
from ritornello.analysis.suggestions.markers import MARKER, markers
from ritornello.analysis.suggestions.roles import roles
from ritornello.analysis.suggestions.voice import INSTRUMENT, Voice, sung_bars
from ritornello.model.annotation import Annotation, Lane, Origin, Segment
from ritornello.model.edits import excluded_by
from ritornello.model.scheme import LaneKind
from ritornello.model.time import Span
from ritornello.resources import default_scheme

ANNOTATOR = f"Ritornello {__version__}"

_REPEAT = 0.5
_LEAST_LIKENESS = 0.3


def suggest(
    analysis: BarAnalysis, annotation: Annotation, *, granularity: float = 0.0, voice: Voice | None = None
) -> Annotation:
    """`granularity` runs from -1, for coarser loops, to 1."""
    found: dict[str, list[Segment]] = defaultdict(list)
    if analysis.findings:
        for lane, segment in _from_loops(analysis.findings, annotation, min(max(granularity, -1.0), 1.0)):
            found[lane].append(segment)
    if voice:
        found[INSTRUMENT] += sung_bars(voice, analysis.grid, min(analysis.duration, annotation.duration))
    lanes = []
    for dimension in default_scheme().dimensions:
        own = annotation.lane(dimension.name) or Lane(dimension.name, dimension.kind)
        wanted = _wanted(found[dimension.name], own, annotation)
        segments = wanted if dimension.mandatory or dimension.kind is LaneKind.POINTS else _joined(wanted)
        rounded = (replace(each, confidence=round(each.confidence or 0.0, 3)) for each in segments)
        lanes.append(Lane(dimension.name, dimension.kind, tuple(rounded)))
    return Annotation(annotation.duration, tuple(lanes), analysis.grid, annotator=ANNOTATOR)


def repeats_of(analysis: BarAnalysis, span: Span) -> list[Span]:
    """Where else the same phrase is played, by time. They overlap neither `span` nor each other."""
    if (findings := analysis.findings) is None:
        return []
    first, last = nearest_lines(findings.edges, list(span)).tolist()
    bars = last - first
    if not bars:
        return []
    lags = np.arange(max(-first, -findings.reach), min(findings.bars - last, findings.reach) + 1)
    likeness = findings.stripe(np.array(first), np.array(bars), lags)[:, :3].mean(axis=1) / bars
    # Where a riff makes every bar alike, prefer the starts of phrases.
    fit = likeness + 0.1 * findings.phrase_ends[first + lags].max(axis=1)
    starts = [first]
    for index in np.argsort(-fit, kind="stable"):
        start = first + int(lags[index])
        if likeness[index] >= _LEAST_LIKENESS and all(abs(start - other) >= bars for other in starts):
            starts.append(start)
    starts.sort()
    loops = [
        Loop(Span(*findings.edges[[start, start + bars]].tolist()), start, start + bars) for start in starts
    ]
    kinship, asked = kinship_of(findings, loops), starts.index(first)
    return [
        loops[earlier + later - asked].span
        for earlier, later, chance in zip(*kinship.pairs, kinship.same, strict=True)
        if asked in (earlier, later) and chance >= _REPEAT
    ]


def _from_loops(
    findings: Findings, annotation: Annotation, granularity: float
) -> Iterator[tuple[str, Segment]]:
    loops = loops_of(findings, annotation, granularity)
    if not loops:
        return
    kinship = kinship_of(findings, loops)
    suggested = [pair for pair in zip(loops, identities(loops, kinship), strict=True) if pair[0].own is None]
    if suggested:
        edges_right = findings.classifiers.chances(
            "edges", np.array([loop.edge_cues for loop, _ in suggested])
        )
        for (loop, identity), chance in zip(suggested, edges_right[:, 1].tolist(), strict=True):
            confidence = chance * identity.chance
            yield LOOP, Segment(*loop.span, identity.label, origin=Origin.SUGGESTED, confidence=confidence)
    marked = [marker.start for marker in annotation.segments(MARKER)]
    for loop, marker in markers(findings, loops):
        if bisect_left(marked, loop.span.start) == bisect_left(marked, loop.span.end):
            yield MARKER, marker
    yield from roles(findings, loops, kinship)


def _wanted(segments: list[Segment], own: Lane, annotation: Annotation) -> list[Segment]:
    """Those that the person has left room for, and hasn't turned down."""
    if own.name == LOOP:  # The solver has seen to both, but for a loop with no edge of its own to move.
        refused = {Span(each.start, each.end) for each in annotation.rejected if each.lane == LOOP}
        return [segment for segment in segments if segment.span not in refused]
    kept = []
    for label in {segment.label for segment in segments}:
        candidates = [segment for segment in segments if segment.label == label]
        taken = filter(excluded_by(default_scheme(), own, label), own.segments)
        refusals = (each for each in annotation.rejected if (each.lane, each.label) == (own.name, label))
        in_use = _share_within(candidates, (segment.span for segment in taken))
        turned_down = _share_within(candidates, (Span(each.start, each.end) for each in refusals))
        kept += [
            each
            for each, used, down in zip(candidates, in_use, turned_down, strict=True)
            if not used and down < 0.5
        ]
    return kept


def _share_within(segments: list[Segment], spans: Iterable[Span]) -> list[float]:
    """For each segment, the most of it that any one span covers. A point counts as one tick."""
    starts, ends = np.array([segment.span for segment in segments]).T
    ends = np.maximum(ends, starts + 1)
    shared = np.zeros(len(segments), np.int64)
    for start, end in spans:
        shared = np.maximum(shared, np.minimum(ends, max(end, start + 1)) - np.maximum(starts, start))
    return (shared / (ends - starts)).tolist()


def _joined(segments: list[Segment]) -> list[Segment]:
    """Neighbours with one label become one segment, whose confidence is the mean over its time."""
    joined: list[Segment] = []
    for segment in sorted(segments, key=lambda each: (each.label, each.start)):
        if joined and (last := joined[-1]).label == segment.label and last.end == segment.start:
            total = sum((each.confidence or 0.0) * each.length for each in (last, segment))
            joined[-1] = replace(last, end=segment.end, confidence=total / (segment.end - last.start))
        else:
            joined.append(segment)
    return joined
