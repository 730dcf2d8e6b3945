"""Gathers versions from a file, a folder or a project, and works out whose they are and of what track."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import pairwise
from pathlib import Path
from statistics import median

from ritornello.errors import FormatError, RitornelloError
from ritornello.formats import registry
from ritornello.measures.lanes import filled_lanes
from ritornello.measures.versions import Version
from ritornello.model.annotation import Annotation
from ritornello.model.scheme import Scheme
from ritornello.progress import Progress, no_progress
from ritornello.project.names import folded, natural_order
from ritornello.project.opening import find_project
from ritornello.project.project import ANNOTATIONS, MANIFEST, Project
from ritornello.resources import default_scheme

_CONTENT_SUFFIX = re.compile(r"\.(segments|beats|blocks|chorus)$", re.IGNORECASE)
_SALAMI_FILE = re.compile(r"(textfile\d+)(_\w+)?")
# Folders of annotations often hold notes and tables too.
_MAY_BE_OTHER = {".txt", ".csv", ".tsv", ".json", ".xml"}
_SAME_LENGTH = 0.05


class _Layout(Enum):
    FILE_A_TRACK = auto()
    FOLDER_A_PERSON = auto()
    FOLDER_A_TRACK = auto()


@dataclass
class Gathered:
    versions: list[Version] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Annotation files that can't be read."""
    sheets: set[Path] = field(default_factory=set)
    """The CSV files that were read, which no table may replace."""


@contextmanager
def collector_paused() -> Iterator[None]:
    """A corpus is a million small objects that all stay in use. Searching them for garbage is wasted time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def scheme_for(paths: Iterable[Path]) -> Scheme:
    """The scheme of the first project that holds one of the paths."""
    projects = (find_project(path.resolve() if path.is_dir() else path.resolve().parent) for path in paths)
    return next((project.scheme for project in projects if project), default_scheme())


def gather(
    path: Path, scheme: Scheme, *, format: str | None = None, progress: Progress = no_progress
) -> Gathered:
    if not path.is_dir():
        reading = registry.read(path, scheme=scheme, format=format)
        versions = _named(
            reading.annotations, _place(path).name, reading.annotations[0].annotator or path.stem
        )
        return Gathered(
            versions, [f"{path}: {problem}" for problem in reading.problems], sheets={path.resolve()}
        )
    if (path / MANIFEST).exists():
        return gather_project(Project.load(path), progress=progress)
    return _gather_folder(path, scheme, format, progress)


def gather_project(project: Project, *, progress: Progress = no_progress) -> Gathered:
    gathered, people = Gathered(notes=list(project.problems)), project.annotators()
    for index, track in enumerate(project.tracks):
        progress(index / len(project.tracks))
        for person in people:
            try:
                if annotation := project.read(person, track):
                    gathered.versions.append(Version(track.id, person, annotation))
            except RitornelloError as error:
                gathered.failures.append(str(error))
    return gathered


def _gather_folder(folder: Path, scheme: Scheme, format: str | None, progress: Progress) -> Gathered:
    gathered, files = Gathered(), registry.annotation_files(folder)
    found: dict[Path, Sequence[Annotation]] = {}
    # Of two files about one track, the one that holds more is read first.
    for index, path in enumerate(sorted(files, key=lambda file: (file.suffix != ".jams", len(file.parts)))):
        progress(index / len(files))
        try:
            reading = registry.read(path, scheme=scheme, format=format)
        except FormatError as error:
            (gathered.notes if path.suffix.lower() in _MAY_BE_OTHER else gathered.failures).append(str(error))
            continue
        gathered.notes += [f"{path}: {problem}" for problem in reading.problems]
        if path.suffix.lower() == ".csv":
            gathered.sheets.add(path.resolve())
        place = _place(path.relative_to(folder))
        if place not in found:
            found[place] = reading.annotations
            continue
        for lane in filled_lanes(reading.annotation):
            if len(found[place][0].segments(lane.name)) not in (0, len(lane.segments)):
                gathered.notes.append(
                    f"{path}: “{lane.name}” is left out, as a file of the same name has it."
                )
        found[place] = [_completed(found[place][0], reading.annotation), *found[place][1:]]
    found = {place: read for place, read in found.items() if any(map(filled_lanes, read))}
    layout = _layout({place: read for place, read in found.items() if not _SALAMI_FILE.fullmatch(place.name)})
    top = folder.resolve().name
    for place in sorted(found, key=lambda place: natural_order(place.as_posix())):
        own = found[place][0].annotator
        if layout is _Layout.FOLDER_A_TRACK or _SALAMI_FILE.fullmatch(place.name):
            track, person = place.parent.as_posix() if place.parent.name else top, place.name
        elif layout is _Layout.FOLDER_A_PERSON:
            track, person = place.name, place.parent.name or top
        else:
            track, person = _without_name(place.as_posix(), own), own or top
        gathered.versions += _named(found[place], track, person)
    return gathered


def _place(path: Path) -> Path:
    """One path for all the files that make up one version."""
    if salami := _SALAMI_FILE.fullmatch(path.stem):
        return (path.parent.parent if path.parent.name == "parsed" else path.parent) / salami[1]
    return path.with_name(_CONTENT_SUFFIX.sub("", path.stem))


def _completed(annotation: Annotation, other: Annotation) -> Annotation:
    """With the lanes and the grid that only the other file has."""
    lanes = [lane for lane in filled_lanes(other) if annotation.lane(lane.name) is None]
    return replace(
        annotation,
        duration=max([annotation.duration, *(lane.end for lane in lanes)]),
        lanes=(*annotation.lanes, *lanes),
        grid=annotation.grid if len(annotation.grid) else other.grid,
    )


def _layout(found: dict[Path, Sequence[Annotation]]) -> _Layout:
    """When a name recurs in several folders, the lengths tell which files are about one track."""
    by_name: dict[str, list[int]] = {}
    by_folder: dict[Path, list[int]] = {}
    for place, (annotation, *_) in found.items():
        by_name.setdefault(folded(place.name), []).append(annotation.duration)
        by_folder.setdefault(place.parent, []).append(annotation.duration)

    def mismatch(groups: Iterable[list[int]]) -> float:
        return median([abs(a - b) / max(a, b, 1) for group in groups for a, b in pairwise(group)] or [1.0])

    if len(by_name) == len(found):
        return _Layout.FILE_A_TRACK
    if all(place.parent.parent.name == ANNOTATIONS for place in found):
        return _Layout.FOLDER_A_PERSON
    names, folders = mismatch(by_name.values()), mismatch(by_folder.values())
    if min(names, folders) > _SAME_LENGTH:
        return _Layout.FILE_A_TRACK
    return _Layout.FOLDER_A_PERSON if names <= folders else _Layout.FOLDER_A_TRACK


def _without_name(track: str, annotator: str) -> str:
    """Ann's `song_ann` is her version of `song`."""
    name = re.escape(annotator)
    return re.sub(rf"^{name}[-_. ]+|[-_. ]+{name}$", "", track, flags=re.IGNORECASE) if annotator else track


def _named(annotations: Sequence[Annotation], track: str, person: str) -> list[Version]:
    if len(annotations) == 1:
        return [Version(track, person, annotations[0])]
    return [Version(track, a.annotator or f"{person} {n}", a) for n, a in enumerate(annotations, 1)]
