"""The passages behind each figure of a corpus. They are found when asked for, not kept."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from ritornello.measures.agreement import Comparison
from ritornello.measures.corpus import superimposed_segments
from ritornello.measures.recognition import Outcome, confusions, recognitions
from ritornello.measures.relations import Instance, chorus_loops
from ritornello.measures.versions import Passage, Version
from ritornello.model.annotation import Annotation, Segment
from ritornello.model.scheme import Scheme
from ritornello.model.time import Ticks

NO_LABEL = "(none)"


def whole_tracks(versions: Iterable[Version]) -> Iterator[Passage]:
    for version in versions:
        labels = {segment.label for lane in version.annotation.lanes for segment in lane.segments}
        yield _passage(version, 0, version.annotation.duration, f"{len(labels)} labels")


def segments_that(versions: Iterable[Version], wanted: Callable[[Segment], bool]) -> Iterator[Passage]:
    for version in versions:
        for lane in version.annotation.lanes:
            yield from (_passage(version, *s.span, s.label) for s in lane.segments if wanted(s))


def first_uses(versions: Iterable[Version], *, markers: bool) -> Iterator[Passage]:
    """Where each label first appears in each version."""
    for version in versions:
        seen = set()
        for passage in segments_that([version], lambda segment: markers or segment.length > 0):
            if passage.what not in seen:
                seen.add(passage.what)
                yield passage


def superimpositions(versions: Iterable[Version], *, markers: bool) -> Iterator[Passage]:
    for version in versions:
        lanes = version.annotation.lanes
        for start, end in superimposed_segments(version.annotation, markers=markers):
            labels = (segment.label for lane in lanes for segment in lane.at((start + end) // 2))
            yield _passage(version, start, end, " + ".join(labels))


def related(
    versions: Iterable[Version],
    find: Callable[[Annotation], Iterable[Instance]],
    label: str,
    other: str,
    *,
    wording: str,
) -> Iterator[Passage]:
    for version in versions:
        for found in find(version.annotation):
            if (found.label, found.other) == (label, other):
                yield _passage(version, found.start, found.end, f"{label} {wording} {other}")


def choruses(versions: Iterable[Version], scheme: Scheme, *, only_shared: bool) -> Iterator[Passage]:
    for version in versions:
        for chorus, shared in chorus_loops(version.annotation, scheme):
            if shared or not only_shared:
                what = "on a loop that is heard elsewhere" if shared else "on a loop of its own"
                yield _passage(version, *chorus.span, f"{chorus.label} {what}")


def recognised(
    comparisons: Iterable[Comparison], *, label: str | None, outcome: Outcome | None
) -> Iterator[Passage]:
    """Segments by what the other annotator made of them. None stands for any label or outcome."""
    for comparison, pair in ((each, pair) for each in comparisons for pair in each.pairs):
        for found in recognitions(pair):
            ours = found.first and found.first.label
            theirs = found.second and pair.own_names[found.second.label]
            sides = [(comparison.first, found.first, ours), (comparison.second, found.second, theirs)]
            for (version, segment, name), (other, _, other_name) in (sides, sides[::-1]):
                if segment and label in (None, segment.label) and outcome in (None, found.outcome):
                    what = f"{name}; {other.annotator} has {other_name or 'none like it'}"
                    yield _passage(version, *segment.span, what, other.annotator)


def confused(
    comparisons: Iterable[Comparison], lane: str, first: str | None, second: str | None
) -> Iterator[Passage]:
    for comparison in comparisons:
        for found in confusions(comparison.pair(lane)) if lane in comparison.scores else ():
            if (found.first, found.second) == (first, second):
                theirs = NO_LABEL if second is None else comparison.pair(lane).own_names[second]
                what = f"{first or NO_LABEL}; {comparison.second.annotator} has {theirs}"
                yield _passage(comparison.first, found.start, found.end, what, comparison.second.annotator)


def _passage(version: Version, start: Ticks, end: Ticks, what: str, against: str = "") -> Passage:
    return Passage(version.track, version.annotator, start, end, what, against)
