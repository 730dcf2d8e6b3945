"""Concision, universality and certainty: T, L, N(l), U(l), mS, mL and PRR, from Peeters and Deruty.

Every track weighs the same: where several people annotated one, each counts for an equal part of it.
These measures are about the vocabulary, so CSLoop A is one label however often it is used.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from ritornello.measures.versions import Version, by_track
from ritornello.model.annotation import Annotation, Segment
from ritornello.model.scheme import Scheme
from ritornello.model.time import SECOND, Span

# Other tools round starts and durations apart, which leaves slivers between segments that meet.
_SAME_INSTANT = SECOND // 500


class Concision(NamedTuple):
    """None stands for a figure that isn't known."""

    tracks: int
    labels: int
    mean_universality: float | None
    mean_uses: float | None
    mean_segments: float | None
    mean_labels: float | None


PAPER = Concision(300, 21, 0.47, 3.21, 38.93, 9.80)
PAPER_WITHOUT_MARKERS = Concision(300, 19, None, None, 22.80, 8.11)
RWC = Concision(285, 17, 0.39, 2.16, 15.73, 6.68)


@dataclass(frozen=True)
class LabelUse:
    label: str
    lanes: tuple[str, ...]
    universality: float
    """N(l): the share of tracks that use the label."""
    uses: float
    """U(l): the mean number of uses in those tracks."""
    segments: int
    doubtful: int

    @property
    def recognition_rate(self) -> float:
        """PRR: the share of its segments that aren't marked as doubtful."""
        return 1 - self.doubtful / self.segments


@dataclass(frozen=True)
class CorpusMeasures:
    with_markers: Concision
    without_markers: Concision
    labels: list[LabelUse]

    @property
    def recognition_rate(self) -> float | None:
        segments = sum(use.segments for use in self.labels)
        return 1 - sum(use.doubtful for use in self.labels) / segments if segments else None


def corpus_measures(versions: Iterable[Version], scheme: Scheme) -> CorpusMeasures:
    tracks = list(by_track(versions).values())
    with_markers, labels = _measure(tracks, markers=True)
    order = {name: index for index, name in enumerate(scheme.labels)}
    labels.sort(key=lambda use: (order.get(use.label, len(order)), -use.universality, use.label))
    return CorpusMeasures(with_markers, _measure(tracks, markers=False)[0], labels)


def superimposed_segments(annotation: Annotation, *, markers: bool) -> list[Span]:
    """The labelled time, cut at every edge of every lane, and at markers."""
    depth_changes: dict[int, int] = defaultdict(int)
    for segment in _segments(annotation, markers=markers):
        depth_changes[segment.start] += 1
        depth_changes[segment.end] -= 1
    spans, depth, start = [], 0, 0
    for time in sorted(depth_changes):
        if depth and time - start > _SAME_INSTANT:
            spans.append(Span(start, time))
        depth, start = depth + depth_changes[time], time
    return spans


def _segments(annotation: Annotation, *, markers: bool) -> list[Segment]:
    return [s for lane in annotation.lanes for s in lane.segments if markers or s.end > s.start]


def _measure(tracks: Sequence[Sequence[Version]], *, markers: bool) -> tuple[Concision, list[LabelUse]]:
    users: dict[str, float] = defaultdict(float)
    uses: dict[str, float] = defaultdict(float)
    lanes: dict[str, dict[str, None]] = defaultdict(dict)
    counted: Counter[str] = Counter()
    doubtful: Counter[str] = Counter()
    total_segments = total_labels = 0.0
    for versions in tracks:
        weight = 1 / len(versions)
        for annotation in (version.annotation for version in versions):
            segments = _segments(annotation, markers=markers)
            counts = Counter(segment.label for segment in segments)
            counted.update(counts)
            doubtful.update(segment.label for segment in segments if segment.doubt)
            for label, count in counts.items():
                users[label] += weight
                uses[label] += weight * count
            for lane in annotation.lanes:
                for label in {segment.label for segment in lane.segments}:
                    lanes[label][lane.name] = None
            total_segments += weight * len(superimposed_segments(annotation, markers=markers))
            total_labels += weight * len(counts)
    if not users:
        return Concision(len(tracks), 0, None, None, None, None), []
    labels = [
        LabelUse(
            name, tuple(lanes[name]), share / len(tracks), uses[name] / share, counted[name], doubtful[name]
        )
        for name, share in users.items()
    ]
    means = fmean(use.universality for use in labels), fmean(use.uses for use in labels)
    per_track = total_segments / len(tracks), total_labels / len(tracks)
    return Concision(len(tracks), len(labels), *means, *per_track), labels
