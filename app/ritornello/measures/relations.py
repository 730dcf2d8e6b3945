"""How the dimensions of a corpus relate: what lies over what, what comes just before what, and how
often a chorus shares its loop with other passages."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from ritornello.measures.boundaries import STRICT_WINDOW
from ritornello.measures.lanes import main_lane, tidy_segments
from ritornello.measures.overlay import crossings, in_order
from ritornello.measures.versions import Version
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.scheme import LaneKind, Scheme
from ritornello.model.time import Ticks

_CHORUS = re.compile(r"(chorus|refrain)[\W\d_]*[a-z]?", re.IGNORECASE)


class Instance(NamedTuple):
    """One place where a label stands in a relation to another."""

    label: str
    other: str
    start: Ticks
    end: Ticks


class Relation(NamedTuple):
    label: str
    other: str
    passages: int
    share: float


class ChorusLoop(NamedTuple):
    chorus: Segment
    shared: bool
    """Its loop is also heard where there is no chorus."""


@dataclass(frozen=True)
class Relations:
    over: list[Relation]
    """The share is of the label's time."""
    before: list[Relation]
    """The share is of the other's entries."""
    choruses: int
    choruses_sharing_a_loop: int

    @property
    def chorus_share(self) -> float | None:
        return self.choruses_sharing_a_loop / self.choruses if self.choruses else None


def relations(versions: Iterable[Version], scheme: Scheme) -> Relations:
    time: dict[str, int] = defaultdict(int)
    entries: Counter[str] = Counter()
    over_time: dict[tuple[str, str], int] = defaultdict(int)
    over: Counter[tuple[str, str]] = Counter()
    before: Counter[tuple[str, str]] = Counter()
    shared: list[bool] = []
    for annotation in (version.annotation for version in versions):
        for segment in (s for lane in _spanning(annotation) for s in tidy_segments(lane)):
            time[segment.label] += segment.length
            entries[segment.label] += 1
        for label, other, start, end in lying_over(annotation):
            over[label, other] += 1
            over_time[label, other] += end - start
        before.update((label, other) for label, other, _, _ in coming_before(annotation))
        shared.extend(found.shared for found in chorus_loops(annotation, scheme))
    return Relations(
        [Relation(a, b, n, min(1.0, over_time[a, b] / time[a])) for (a, b), n in over.most_common()],
        [Relation(a, b, n, n / entries[b]) for (a, b), n in before.most_common()],
        len(shared),
        sum(shared),
    )


def lying_over(annotation: Annotation) -> Iterator[Instance]:
    """Each stretch that two labels share, once from either's side."""
    lanes = [tidy_segments(lane) for lane in _spanning(annotation)]
    found = [crossing for one, other in combinations(lanes, 2) for crossing in crossings(one, other)]
    found += [c for row in lanes for c in crossings(row, row) if c.first.label < c.second.label]
    for one, other, shared in found:
        if one.label != other.label and shared > STRICT_WINDOW:
            start = max(one.start, other.start)
            yield Instance(one.label, other.label, start, start + shared)
            yield Instance(other.label, one.label, start, start + shared)


def coming_before(annotation: Annotation) -> Iterator[Instance]:
    """Each segment that ends where another starts, in any lane. The instance spans both."""
    segments = [segment for lane in _spanning(annotation) for segment in tidy_segments(lane)]
    by_end = sorted(segments, key=lambda segment: segment.end)
    ends = [segment.end for segment in by_end]
    for entry in segments:
        near = by_end[
            bisect_left(ends, entry.start - STRICT_WINDOW) : bisect_right(ends, entry.start + STRICT_WINDOW)
        ]
        for earlier in {s.label: s for s in near if s.start < entry.start}.values():
            yield Instance(earlier.label, entry.label, earlier.start, entry.end)


def chorus_loops(annotation: Annotation, scheme: Scheme) -> Iterator[ChorusLoop]:
    """Each chorus that lies over a loop."""
    lane = main_lane(annotation, scheme)
    if lane is None:
        return
    others = (s for other in _spanning(annotation) if other is not lane for s in other.segments)
    choruses = in_order(segment for segment in others if _is_chorus(segment.label, scheme))
    under: dict[Segment, list[Segment]] = {}
    sung: dict[Segment, int] = defaultdict(int)
    for chorus, loop, shared in crossings(choruses, lane.segments):
        sung[loop] += shared
        if 2 * shared >= min(loop.length, chorus.length):
            under.setdefault(chorus, []).append(loop)
    anonymous = {label.name for label in scheme.labels.values() if label.anonymous}
    in_chorus = {loop for loops in under.values() for loop in loops}
    elsewhere = {s.label for s in lane.segments if s not in in_chorus and 2 * sung[s] < s.length} - anonymous
    for chorus, loops in under.items():
        yield ChorusLoop(chorus, any(loop.label in elsewhere for loop in loops))


def _is_chorus(name: str, scheme: Scheme) -> bool:
    label = scheme.labels.get(name)
    return bool((label and label.family == "chorus") or _CHORUS.fullmatch(name))


def _spanning(annotation: Annotation) -> Sequence[Lane]:
    return [lane for lane in annotation.lanes if lane.segments and lane.kind is not LaneKind.POINTS]
