"""Imports a folder of annotation files into a project, matching them to its tracks by name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ritornello.errors import ProjectError, RitornelloError
from ritornello.formats import registry
from ritornello.model.annotation import Annotation
from ritornello.progress import Progress, no_progress
from ritornello.project.autosave import Autosaver, Saving
from ritornello.project.file_matching import Match, Plan, match_files
from ritornello.project.importing import merged
from ritornello.project.names import annotator_name
from ritornello.project.project import ANNOTATIONS, Project, Track


@dataclass
class Outcome:
    tracks: set[str] = field(default_factory=set)
    annotators: set[str] = field(default_factory=set)
    failures: list[str] = field(default_factory=list)
    """Files that couldn't be read or saved."""
    problems: list[str] = field(default_factory=list)
    """Rows that were skipped or changed, each with its file and line."""


def plan(project: Project, paths: Sequence[Path]) -> Plan:
    """Match files, and the annotation files in folders, to a project's tracks. Its own files stay out."""
    own = project.folder / ANNOTATIONS
    found = (
        registry.annotation_files(path) if path.is_dir() else [path] for path in map(Path.resolve, paths)
    )
    files = [
        file for group in found for file in group if not (file.suffix == ".jams" and own in file.parents)
    ]
    return match_files(files, {track.id: project.folder / track.audio for track in project.tracks})


def import_data_set(
    project: Project,
    matches: Sequence[Match],
    *,
    annotator: str,
    format: str | None = None,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Outcome:
    """Files that name their annotator go under that name, and the rest under `annotator`."""
    annotator = annotator_name(annotator)
    by_track: dict[str, list[Match]] = defaultdict(list)
    for match in matches:
        by_track[match.track].append(match)
    tracks = [track for track in project.tracks if track.id in by_track]
    outcome = Outcome()
    for count, track in enumerate(tracks):
        progress(count / len(tracks))
        grids: list[tuple[Path, Annotation]] = []
        people: dict[str, list[tuple[Path, Annotation]]] = defaultdict(list)
        for path, _, author in by_track[track.id]:
            try:
                reading = registry.read(
                    path, scheme=project.scheme, format=format, duration=track.duration, encoding=encoding
                )
            except RitornelloError as error:
                outcome.failures.append(str(error))
                continue
            outcome.problems += (f"{path}: {problem}" for problem in reading.problems)
            unnamed = f"{annotator} {author}".strip()
            for annotation in reading.annotations:
                labelled = any(lane.segments for lane in annotation.lanes)
                person = annotation.annotator.strip()
                (people[person or unnamed] if person or labelled else grids).append((path, annotation))
        # Beats in a file of their own serve everyone who labelled the track.
        for person, own in (people or ({annotator: []} if grids else {})).items():
            readings = own + grids
            try:
                outcome.problems += _save(project, track, person, readings)
            except RitornelloError as error:
                outcome.failures.append(f"{readings[0][0]}: {error}")
            else:
                outcome.tracks.add(track.id)
                outcome.annotators.add(person)
    return outcome


def _save(project: Project, track: Track, person: str, readings: list[tuple[Path, Annotation]]) -> list[str]:
    notices: list[str] = []
    with Autosaver(project, person, track) as saver:
        if saver.loaded.read_only:
            raise ProjectError(saver.loaded.notice)
        annotation = saver.loaded.annotation
        if not saver.path.exists():
            # Which audio it was made for is the file's to say, so that another copy is noticed on opening.
            first = readings[0][1]
            annotation = replace(
                annotation,
                audio_hash=first.audio_hash,
                done=first.done,
                seconds_spent=first.seconds_spent,
                rejected=first.rejected,
            )
        for path, incoming in sorted(readings, key=lambda reading: not len(reading[1].grid)):
            result = merged(annotation, incoming, project.scheme, title=path.stem)
            annotation = result.annotation
            notices += (f"{path}: {notice}" for notice in result.notices)
        saver.save(annotation)
        if (state := saver.flush()).kind is not Saving.SAVED:
            raise ProjectError(state.reason)
    return notices
