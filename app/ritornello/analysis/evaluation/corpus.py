"""Reads a project, or a folder of references in any format, as tracks that can be scored."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ritornello.analysis.bars.given import given_grid
from ritornello.audio.decode import probe
from ritornello.errors import FormatError, RitornelloError
from ritornello.formats import registry
from ritornello.measures.lanes import filled_lanes, main_lane, tidy_segments
from ritornello.model.annotation import Annotation, Lane, Origin, Segment
from ritornello.model.grid import Grid
from ritornello.model.scheme import LaneKind, Scheme
from ritornello.model.time import Ticks
from ritornello.progress import Progress, no_progress
from ritornello.project import data_sets
from ritornello.project.audio_files import audio_under, path_from
from ritornello.project.file_matching import Match
from ritornello.project.names import folded
from ritornello.project.project import MANIFEST, Project, Track
from ritornello.resources import default_scheme

_LEAST_COVERED = 0.5


@dataclass(frozen=True)
class Reference:
    source: Path
    lane: str
    segments: Sequence[Segment]

    @property
    def from_suggestions(self) -> bool:
        return any(segment.origin is Origin.ACCEPTED for segment in self.segments)


@dataclass(frozen=True, eq=False)
class CorpusTrack:
    corpus: str
    name: str
    audio: Path
    references: Sequence[Reference]
    grid: Grid | None
    """None if the bars are to be tracked."""


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """Which of a corpus's labels and bars to use."""

    lane: str | None = None
    """By default the loops, or else the largest sections."""
    annotator: str | None = None
    beats_folder: Path | None = None
    annotated_bars: bool = False


@dataclass
class Corpus:
    name: str
    tracks: list[CorpusTrack] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was passed over, with the reason."""
    failures: list[str] = field(default_factory=list)


class _File(NamedTuple):
    """One person's labels in one file."""

    path: Path
    annotator: str
    annotation: Annotation


def read_corpus(
    folder: Path,
    *,
    name: str,
    audio_folders: Sequence[Path],
    wanted: Wanted,
    progress: Progress = no_progress,
) -> Corpus:
    """Outside a project, references are matched by name to audio in `audio_folders`, or beside them."""
    corpus = Corpus(name)
    matches: dict[str, list[Match]] = defaultdict(list)
    if is_project := (folder / MANIFEST).exists():
        project = Project.load(folder)
        corpus.notes += project.problems
        people = project.annotators()
        for track in project.tracks:
            files = [Match(project.annotation_path(each, track), track.id, each) for each in people]
            matches[track.id] = [match for match in files if match.path.exists()]
    else:
        project = _stand_in(folder, audio_folders or [folder if folder.is_dir() else folder.parent])
        plan = data_sets.plan(project, [folder])
        corpus.notes += plan.unmatched
        for match in plan.matches:
            matches[match.track].append(match)

    for index, track in enumerate(project.tracks):
        progress(index / len(project.tracks))
        if not matches[track.id]:
            continue
        audio = project.audio_path(track)
        try:
            duration = track.duration or probe(audio).duration
            read = list(_read(matches[track.id], project.scheme, duration, corpus, named=is_project))
            if references := list(_references(read, project.scheme, duration, wanted, corpus.notes)):
                grid = _grid(audio, read, wanted, corpus.notes)
                corpus.tracks.append(CorpusTrack(name, track.id, audio, references, grid))
        except RitornelloError as error:
            corpus.failures.append(str(error))
    return corpus


def _stand_in(folder: Path, audio_folders: Sequence[Path]) -> Project:
    """A project only in memory. A track is called by its stem, or by its path if the stem is shared."""
    found = {path.resolve(): (each, path) for each in audio_folders for path in audio_under(each)}
    by_stem: dict[str, list[tuple[Path, Path]]] = defaultdict(list)
    for top, path in found.values():
        by_stem[folded(path.stem)].append((top, path))
    tracks = [
        Track(
            id=path.stem if len(same) == 1 else path.relative_to(top.parent).as_posix(),
            audio=path_from(folder.resolve(), path.parent.resolve() / path.name),
            content_hash="",
            duration=0,
            size_bytes=0,
        )
        for same in by_stem.values()
        for top, path in same
    ]
    if not tracks:
        raise RitornelloError(f"{audio_folders[0]}: there is no audio here. Name its folder with --audio.")
    return Project(folder.resolve(), folder.name, tuple(tracks), default_scheme())


def _read(
    matches: Sequence[Match], scheme: Scheme, duration: Ticks, corpus: Corpus, *, named: bool
) -> Iterator[_File]:
    for path, _, author in matches:
        try:
            reading = registry.read(path, scheme=scheme, duration=duration or None)
        except FormatError as error:
            corpus.failures.append(str(error))
            continue
        corpus.notes += (f"{path}: {problem}" for problem in reading.problems)
        for annotation in reading.annotations:
            yield _File(path, author if named else annotation.annotator or author, annotation)


def _references(
    files: Sequence[_File], scheme: Scheme, duration: Ticks, wanted: Wanted, notes: list[str]
) -> Iterator[Reference]:
    for person, own in _by_person(files).items():
        if wanted.annotator is not None and folded(person) != folded(wanted.annotator):
            continue
        lanes = {
            lane.name: (lane, path) for lane, path in sorted(_lanes(own), key=lambda x: -len(x[0].segments))
        }
        if not lanes:
            continue
        lane = _chosen_lane([lane for lane, _ in lanes.values()], scheme, wanted.lane)
        if lane is None:
            missing = f"lane called {wanted.lane!r}" if wanted.lane else "loops or sections"
            notes.append(f"{own[0].path}: it has no {missing}, only {', '.join(lanes)}.")
            continue
        path, segments = lanes[lane.name][1], tidy_segments(lane)
        covered = sum(segment.length for segment in segments) / max(duration, 1)
        if any(segment.origin is Origin.SUGGESTED for segment in segments):
            notes.append(f"{path}: these are a program's suggestions, not a reference.")
        elif covered < _LEAST_COVERED:
            notes.append(f"{path}: its lane {lane.name!r} covers only {covered:.0%} of the track.")
        else:
            yield Reference(path, lane.name, segments)


def _by_person(files: Sequence[_File]) -> dict[str, list[_File]]:
    """Levels and copies in other formats are one person's, or the best of several would flatter.

    A file that names nobody is its folder's, unless another in that folder does name someone. A folder
    inside another that holds the track's files, like SALAMI's `parsed`, is part of that one.
    """
    people = defaultdict(list)
    labelled = [file for file in files if filled_lanes(file.annotation)]
    named = {file.path.parent for file in labelled if file.annotator}
    folders = {file.path.parent for file in labelled}
    for file in labelled:
        if file.annotator or file.path.parent not in named:
            outermost = next(folder for folder in reversed(file.path.parents) if folder in folders)
            people[file.annotator or outermost.name].append(file)
    return people


def _lanes(files: Sequence[_File]) -> Iterator[tuple[Lane, Path]]:
    for path, _, annotation in files:
        yield from ((lane, path) for lane in filled_lanes(annotation) if lane.kind is not LaneKind.POINTS)


def _chosen_lane(lanes: Sequence[Lane], scheme: Scheme, name: str | None) -> Lane | None:
    if name:
        return next((lane for lane in lanes if folded(lane.name) == folded(name)), None)
    coarsest_first = tuple(sorted(lanes, key=lambda lane: len(lane.segments)))
    return main_lane(Annotation(max(lane.end for lane in lanes), coarsest_first), scheme)


def _grid(audio: Path, files: Sequence[_File], wanted: Wanted, notes: list[str]) -> Grid | None:
    if wanted.beats_folder:
        grid, remarks = given_grid(wanted.beats_folder, audio)
        notes += remarks
        return grid
    if not wanted.annotated_bars:
        return None
    for file in files:
        if len(file.annotation.grid.downbeats):
            return file.annotation.grid
    raise FormatError(f"{files[0].path}: it gives no downbeats.")
