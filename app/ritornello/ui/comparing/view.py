"""What is shown side by side, worked out on a worker thread."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache, partial
from typing import NamedTuple

from ritornello.errors import ProjectError
from ritornello.measures.agreement import Comparison
from ritornello.measures.boundaries import Trim
from ritornello.measures.figures import Figures
from ritornello.measures.study import TrackAgreement, track_agreement
from ritornello.measures.versions import Version
from ritornello.model.annotation import Annotation
from ritornello.progress import Progress
from ritornello.project import disk
from ritornello.project.project import Project, Track
from ritornello.reports.bands import Band, bands_of
from ritornello.ui import theme


class From(Enum):
    PERSON = auto()
    PROGRAM = auto()
    FILE = auto()
    LANE = auto()
    """A lane that was imported into the person's own annotation."""


class Source(NamedTuple):
    name: str
    kind: From = From.PERSON


DRAFT = Source("Automatic draft", From.PROGRAM)


@dataclass(frozen=True, eq=False)
class View:
    versions: list[Version]
    agreement: TrackAgreement
    bands: list[Band]
    figures: Mapping[str, Figures]
    alphas: Mapping[str, float]

    @property
    def comparison(self) -> Comparison | None:
        """If it is of a pair."""
        return self.agreement.comparisons[0] if len(self.versions) == 2 else None


def view_of(
    project: Project,
    track: Track,
    sources: Sequence[Source],
    *,
    me: Source,
    at_hand: Mapping[Source, Annotation],
    trim: Trim,
    first_on_show: bool,
    progress: Progress,
) -> View:
    """People whose annotation isn't `at_hand` are read from their files."""
    apart = {source.name for source in sources if source.kind is From.LANE}

    def annotation_of(source: Source) -> Annotation:
        person = me if source.kind is From.LANE else source
        whole = at_hand.get(person) or _read(
            project, person.name, track, disk.stamp(project.annotation_path(person.name, track))
        )
        if source.kind is From.LANE:
            lanes = tuple(lane for lane in whole.lanes if lane.name == source.name)
            return Annotation(whole.duration, lanes, whole.grid)
        if source == me:
            return replace(whole, lanes=tuple(lane for lane in whole.lanes if lane.name not in apart))
        return whole

    versions = [Version(track.name, source.name, annotation_of(source)) for source in sources]
    progress(0.3)
    agreement = track_agreement(track.name, versions, project.scheme, trim=trim)
    progress(0.6)
    colours = partial(theme.label_colour, project.scheme) if first_on_show else None
    bands = bands_of(versions, agreement.comparisons, project.scheme, first_colours=colours)
    return View(versions, agreement, bands, agreement.figures, agreement.alphas)


@lru_cache(16)
def _read(project: Project, person: str, track: Track, stamp: disk.Stamp | None) -> Annotation:
    if (annotation := project.read(person, track)) is None:
        raise ProjectError(f"{person} has no annotation of {track.name}.")
    return annotation
