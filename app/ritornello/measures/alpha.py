"""Krippendorff's alpha for any number of versions of a track.

The units are frames of 0.1 s and the values are nominal. For sections the value is the label, after
all versions are brought to one numbering, and an unlabelled frame is a missing value. For layers it is
whether a label is present, and the disagreements of all labels are pooled. Markers have no alpha.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from ritornello.measures.agreement import Comparison
from ritornello.measures.lanes import Shape
from ritornello.measures.matching import Vocabulary, layout, one_numbering
from ritornello.measures.overlay import clipped
from ritornello.measures.recognition import labels_over_time
from ritornello.measures.versions import Version
from ritornello.model.annotation import Segment
from ritornello.model.time import SECOND, Span

_FRAME = SECOND // 10


class Unit(NamedTuple):
    weight: float
    values: Sequence[Hashable]


class Disagreement(NamedTuple):
    observed: float
    expected: float


def disagreement(units: Iterable[Unit]) -> Disagreement:
    """Krippendorff's two disagreements, each times the number of values that can be paired."""
    totals: dict[Hashable, float] = {}
    observed = 0.0
    for weight, values in units:
        if (coders := len(values)) > 1:
            counts = Counter(values)
            observed += weight * (coders**2 - sum(n * n for n in counts.values())) / (coders - 1)
            for value, n in counts.items():
                totals[value] = totals.get(value, 0.0) + weight * n
    paired = math.fsum(totals.values())
    expected = (paired**2 - math.fsum(n * n for n in totals.values())) / (paired - 1) if paired > 1 else 0.0
    return Disagreement(observed, expected)


def alpha_of(disagreements: Sequence[Disagreement]) -> float:
    expected = math.fsum(d.expected for d in disagreements)
    return 1 - math.fsum(d.observed for d in disagreements) / expected if expected > 1e-9 else 1.0


def alphas(comparisons: Sequence[Comparison]) -> dict[str, float]:
    """Alpha for each dimension, from all the pairs of one track."""
    lanes: dict[str, dict[Version, Sequence[Segment]]] = {}
    spans: dict[str, list[Span]] = {}
    layered: set[str] = set()
    for comparison in comparisons:
        for pair in comparison.pairs:
            if pair.shape is not Shape.POINTS:
                rows = lanes.setdefault(pair.name, {})
                rows[comparison.first], rows[comparison.second] = pair.first, pair.second
                spans.setdefault(pair.name, []).append(pair.span)
                if pair.shape is Shape.LAYERS:
                    layered.add(pair.name)
    scores = {}
    for name, rows in lanes.items():
        starts, ends = zip(*spans[name], strict=True)
        # Sections can be missing where someone stopped, but a layer's absence is a value.
        span = Span(0, min(ends)) if name in layered else Span(min(starts), max(ends))
        inside = [clipped(row, span) for row in rows.values()]
        vocabulary = Vocabulary.of(comparisons[0].scheme, inside)
        inside.sort(key=partial(_outline, vocabulary))
        names = one_numbering(inside, vocabulary, pair_the_rest=name in layered)
        numbered = [
            [Segment(s.start, s.end, own[s.label]) for s in row]
            for row, own in zip(inside, names, strict=True)
        ]
        scores[name] = _of_layers(numbered, span) if name in layered else _of_sections(numbered, vocabulary)
    return scores


def _outline(vocabulary: Vocabulary, row: Sequence[Segment]) -> list[tuple[list[tuple[int, int]], str]]:
    """An order of versions that depends on neither their numbers nor the order that they came in."""
    return sorted((spans, vocabulary.families[label]) for label, spans in layout(row).items())


def _of_sections(rows: Sequence[Sequence[Segment]], vocabulary: Vocabulary) -> float:
    def value(label: str, start: int) -> Hashable:
        return (vocabulary.families[label], start) if label in vocabulary.anonymous else label

    units = (
        Unit((end - start) / _FRAME, [value(label, start) for labels in given for label in labels])
        for start, end, given in labels_over_time(rows)
    )
    return alpha_of([disagreement(units)])


def _of_layers(rows: Sequence[Sequence[Segment]], span: Span) -> float:
    disagreements = []
    for label in {segment.label for row in rows for segment in row}:
        moments = labels_over_time([[s for s in row if s.label == label] for row in rows])
        units = [Unit((end - start) / _FRAME, [bool(g) for g in given]) for start, end, given in moments]
        rest = (span.end - span.start) / _FRAME - sum(unit.weight for unit in units)
        disagreements.append(disagreement([*units, Unit(rest, [False] * len(rows))]))
    return alpha_of(disagreements)
