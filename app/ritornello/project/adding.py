"""Adds audio files, and folders of them, to a project."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ritornello.errors import AudioError
from ritornello.files import content_hash
from ritornello.progress import Progress, no_progress
from ritornello.project.audio_files import absolute, audio_under, path_from, remember_place
from ritornello.project.manifest import MOST_TRACKS, Manifest, Track, too_many_tracks
from ritornello.project.names import folded, track_id
from ritornello.project.project import Project

_BATCH_S = 2.0


@dataclass(frozen=True)
class Added:
    project: Project
    tracks: tuple[Track, ...]
    """The track of each file that was named or found, in order, whether or not it is new."""
    problems: tuple[str, ...]
    """A sentence for each file that was left out."""


def add_audio(
    project: Project,
    paths: Iterable[Path],
    *,
    progress: Progress = no_progress,
    on_batch: Callable[[Project], None] | None = None,
) -> Added:
    """Tracks are written every few seconds, so cancelling keeps them; `on_batch` sees the project grow."""
    project = project.reloaded()
    files = _files(project, paths, progress)
    listed = {track.audio: track for track in project.tracks}
    new = [audio for audio in files if audio not in listed]
    if len(listed) + len(new) > MOST_TRACKS:
        raise too_many_tracks(project.folder)
    problems, batch, due = [], [], time.monotonic() + _BATCH_S
    for count, audio in enumerate(new, 1):
        progress((count - 1) / len(new))
        try:
            batch.append(describe(files[audio], audio))
        except AudioError as error:
            problems.append(str(error))
        if batch and (count == len(new) or time.monotonic() > due):
            listed |= _enter(project, batch, files)
            project, batch, due = Project.load(project.folder), [], time.monotonic() + _BATCH_S
            if on_batch:
                on_batch(project)
    return Added(project, tuple(listed[audio] for audio in files if audio in listed), tuple(problems))


def describe(path: Path, audio: str) -> Track:
    """A track that has no id yet."""
    from ritornello.audio.decode import probe  # FFmpeg is slow to load

    info = probe(path)
    try:
        digest, size = content_hash(path), path.stat().st_size
    except OSError as error:
        raise AudioError(f"{path}: {error.strerror}.") from error
    return Track("", audio, digest, info.duration, size, info.title.strip(), performer=info.artist.strip())


def _files(project: Project, paths: Iterable[Path], progress: Progress) -> dict[str, Path]:
    """By their paths from the project. A removed track comes back only when its own file is named."""
    files = {}
    for path in map(absolute, paths):
        if not path.is_dir():
            files[path_from(project.folder, path)] = path
            continue
        for file in audio_under(path):
            if (audio := path_from(project.folder, file)) not in project.removed:
                files[audio] = file
            if len(files) > MOST_TRACKS:
                raise too_many_tracks(path)
            progress(0.0)
    return files


def _enter(project: Project, batch: list[Track], files: dict[str, Path]) -> dict[str, Track]:
    with project.editing() as manifest:
        by_audio = {track.audio: track for track in manifest.tracks.values()}
        by_hash = defaultdict(list)
        for track in manifest.tracks.values():
            by_hash[track.content_hash].append(track)
        for new in batch:
            manifest.removed.discard(new.audio)
            if new.audio not in by_audio:
                copies = by_hash[new.content_hash]
                by_audio[new.audio] = _entered(project, manifest, new, files[new.audio], copies)
    return {new.audio: by_audio[new.audio] for new in batch}


def _entered(project: Project, manifest: Manifest, new: Track, path: Path, copies: list[Track]) -> Track:
    """Audio that was moved or renamed goes back to its track, and so to its annotations."""
    moved = next((track for track in copies if _has_moved_to(path, project.audio_path(track))), None)
    if moved:
        copies.remove(moved)
    inside = path.is_relative_to(project.folder)
    if not inside:
        remember_place(new.content_hash, path)
    if moved:
        track = replace(moved, audio=new.audio) if inside else moved
    else:
        track = replace(new, id=track_id(new.audio, manifest.tracks))
    manifest.put(track)
    return track


def _has_moved_to(path: Path, old: Path) -> bool:
    return not old.is_file() or (folded(str(old)) == folded(str(path)) and old.samefile(path))
