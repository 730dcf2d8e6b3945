"""Finds audio that has moved, by its size and hash, and points a track at another file."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ritornello.errors import ProjectError
from ritornello.files import content_hash
from ritornello.progress import Progress, no_progress
from ritornello.project.adding import describe
from ritornello.project.audio_files import absolute, audio_under, path_from, remember_place
from ritornello.project.names import folded
from ritornello.project.project import Project, Track


@dataclass(frozen=True)
class Relinked:
    project: Project
    found: tuple[Track, ...]
    missing: tuple[Track, ...]


def find_moved_audio(
    project: Project, folders: Iterable[Path] = (), *, progress: Progress = no_progress
) -> Relinked:
    """Look in `folders` and the project's own for all missing audio. Only files of a wanted size are read."""
    wanted: dict[int, list[Track]] = defaultdict(list)
    for track in project.tracks:
        if not project.has_audio(track):
            wanted[track.size_bytes].append(track)
    total = sum(map(len, wanted.values()))
    places: dict[Track, Path] = {}
    for folder in (*map(absolute, folders), project.folder):
        for file in audio_under(folder, into_projects=True):
            if len(places) == total:
                break
            progress(len(places) / total)
            with suppress(OSError):
                sized = (*wanted.get(file.stat().st_size, ()), *wanted.get(0, ()))
                if tracks := [track for track in sized if track not in places]:
                    digest = content_hash(file)
                    places |= {track: file for track in tracks if track.content_hash == digest}
    project = _pointed(project, places)
    missing = tuple(track for tracks in wanted.values() for track in tracks if track not in places)
    return Relinked(project, tuple(project.track(track.id) or track for track in places), missing)


def relink(project: Project, track: Track, path: Path) -> Project:
    """Play a track from a file that the person chose, which may be another copy of the recording."""
    path = absolute(path)
    chosen = describe(path, path_from(project.folder, path))
    if project.has_audio(track):
        remember_place(track.content_hash, path, overruling=True)
        return project
    if chosen.content_hash == track.content_hash:
        return _pointed(project, {track: path})
    remember_place(track.content_hash, path)  # The manifest goes on naming the study's own copy.
    return project


def _pointed(project: Project, places: dict[Track, Path]) -> Project:
    """Places inside the project go in the manifest, for everyone. The others are this person's own."""
    for track, path in places.items():
        remember_place(track.content_hash, path)
    inside = {
        track: path
        for track, path in places.items()
        if path.is_relative_to(project.folder) and project.track_of(path) is None
    }
    if inside:
        with suppress(ProjectError), project.editing() as manifest:  # Read-only: remembering will do.
            for track, path in inside.items():
                if current := manifest.tracks.get(folded(track.id)):
                    manifest.put(replace(current, audio=path_from(project.folder, path)))
    return project.reloaded()
