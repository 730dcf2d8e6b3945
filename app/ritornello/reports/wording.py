"""Differences and protocols, in a musician's words."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ritornello.measures.agreement import Comparison
from ritornello.measures.boundaries import Trim
from ritornello.measures.differences import Difference, Kind
from ritornello.measures.versions import Version
from ritornello.model.annotation import Segment
from ritornello.model.grid import Grid
from ritornello.model.time import Span, clock_text, to_seconds

PROTOCOLS = {
    Trim.NONE: "Boundaries are untrimmed: the track's two ends count as hits.",
    Trim.ENDS: "Boundaries are trimmed: the track's two ends don't count.",
    Trim.DOUBLE: "Boundaries are double-trimmed: the track's ends and its outer silences don't count.",
}
_MOST_LISTED = 6


def suggested_text(versions: Sequence[Version]) -> str:
    shares = [f"{version.accepted_share or 0:.0%} of {version.annotator}'s" for version in versions]
    if not any(version.accepted_share for version in versions):
        return "No segment came from a suggestion."
    return f"Segments that came from suggestions: {', '.join(shares[:-1])} and {shares[-1]}."


def bars_between(grid: Grid, span: Span) -> float | None:
    """The length in bars, to a quarter, if the span lies on the grid."""
    downbeats = grid.downbeats
    if len(downbeats) < 2:
        return None
    lines = np.concatenate(
        ([2 * downbeats[0] - downbeats[1]], downbeats, [2 * downbeats[-1] - downbeats[-2]])
    )
    if span.start < lines[0] or span.end > lines[-1]:
        return None
    start, end = np.interp(span, lines, np.arange(len(lines)))
    return round(4 * float(end - start)) / 4 or None


def distance_text(grid: Grid, span: Span) -> str:
    bars = bars_between(grid, span)
    if bars is None:
        return f"{to_seconds(span.end - span.start):.1f} s"
    return f"{bars:g} bar{'' if bars == 1 else 's'}"


def span_text(span: Span) -> str:
    return "–".join(dict.fromkeys(map(clock_text, span)))


def kind_text(comparison: Comparison, difference: Difference) -> str:
    if difference.kind is Kind.MOVED:
        return f"moved {distance_text(comparison.grid, difference.span)}"
    return difference.kind.value


def describe(comparison: Comparison, difference: Difference) -> str:
    """One sentence, with each person's labels as they wrote them."""
    first, second = comparison.first.annotator, comparison.second.annotator
    pair = comparison.pair(difference.lane)

    def title(label: str) -> str:
        known = comparison.scheme.label_in(pair.name, label)
        return known.title if known else label or "no label"

    def listed(segments: Sequence[Segment], *, theirs: bool) -> str:
        titles = [title(pair.own_names[s.label] if theirs else s.label) for s in segments[:_MOST_LISTED]]
        return ", ".join(titles + ["…"] * (len(segments) > _MOST_LISTED))

    ours, theirs = listed(difference.first, theirs=False), listed(difference.second, theirs=True)
    match difference.kind:
        case Kind.MISSING:
            return f"Only {first} has {ours} here."
        case Kind.EXTRA:
            return f"Only {second} has {theirs} here."
        case Kind.LABEL:
            matched = title(difference.second[0].label)
            if matched != theirs and any(s.label == difference.second[0].label for s in pair.first):
                theirs += f", which elsewhere is {first}'s {matched}"
            elif ours == theirs:
                theirs += ", but means another passage by it"
            return f"{first} has {ours}; {second} has {theirs}."
        case Kind.MOVED:
            what = _moved_thing(difference, ours or theirs)
            distance = distance_text(comparison.grid, difference.span)
            return f"{second} puts {what} {'later' if difference.shift > 0 else 'earlier'}, by {distance}."
    parts = len(difference.first), len(difference.second)
    if min(parts) > 1:
        return f"They divide this differently: {first} has {ours}; {second} has {theirs}."
    if parts[0] > 1:
        return f"{first} splits this more finely: {ours}, where {second} has {theirs}."
    return f"{second} splits this more finely: {theirs}, where {first} has {ours}."


def _moved_thing(difference: Difference, label: str) -> str:
    if difference.first and difference.second:
        return "this boundary" if difference.first[0].length else label
    starts = (difference.shift > 0) == bool(difference.first)
    return f"the {'start' if starts else 'end'} of {label}"
