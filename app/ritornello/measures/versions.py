"""One person's annotation of one track, with the names that reports give them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ritornello.model.annotation import Annotation, Origin
from ritornello.model.time import Ticks

SUGGESTED_ORIGINS = (Origin.ACCEPTED, Origin.SUGGESTED)


@dataclass(frozen=True, eq=False)
class Version:
    track: str
    annotator: str
    annotation: Annotation

    @property
    def accepted_share(self) -> float | None:
        """The share of its segments that began as suggestions, which inflate agreement."""
        origins = Counter(segment.origin for lane in self.annotation.lanes for segment in lane.segments)
        suggested = sum(origins[origin] for origin in SUGGESTED_ORIGINS)
        return suggested / origins.total() if origins else None


class Passage(NamedTuple):
    """A place in a corpus that counts towards a figure."""

    track: str
    annotator: str
    start: Ticks
    end: Ticks
    what: str
    against: str = ""
    """The other annotator, where the figure is about two."""


def by_track(versions: Iterable[Version]) -> dict[str, list[Version]]:
    """The versions that hold any label, by track."""
    tracks: dict[str, list[Version]] = {}
    for version in versions:
        if any(lane.segments for lane in version.annotation.lanes):
            tracks.setdefault(version.track, []).append(version)
    return tracks
