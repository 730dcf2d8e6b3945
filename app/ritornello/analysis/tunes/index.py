"""Adds to a project the performances that a spreadsheet lists."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from ritornello.analysis.tunes.titles import spelling_key
from ritornello.errors import FormatError
from ritornello.formats.spreadsheet import read_records
from ritornello.progress import Progress, no_progress
from ritornello.project.adding import Added, add_audio
from ritornello.project.audio_files import absolute, path_from
from ritornello.project.names import folded
from ritornello.project.project import Project


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    audio: Path
    tune: str
    performer: str


@dataclass(frozen=True)
class Index:
    entries: tuple[Entry, ...]
    problems: tuple[str, ...]
    """A sentence for each row that was left out."""


def read_index(path: Path, *, library: Path) -> Index:
    """A relative file is looked for beside the index, then in the library, then in the current folder."""
    entries: dict[Path, Entry] = {}
    problems = []
    for line, cells in read_records(path, required=("file", "tune"), optional=("performer",)):
        file, (tune, performer) = cells["file"], (" ".join(cells[c].split()) for c in ("tune", "performer"))
        if not (file or tune or performer) or (file.startswith("#") and not tune):
            continue
        audio = _find(file, (path.parent, library, Path()))
        if audio is None:
            problems.append(
                f"{path}: line {line}: " + (f"{file} wasn't found." if file else "it names no file.")
            )
        elif not tune:
            problems.append(f"{path}: line {line}: it names no tune for {file}.")
        else:
            first = entries.setdefault(audio, Entry(line, audio, tune, performer))
            if spelling_key(first.tune) != spelling_key(tune):
                raise FormatError(f"{path}: lines {first.line} and {line} give {file} different tunes.")
    if not entries:
        raise FormatError(
            f"{problems[0]} No row could be used." if problems else f"{path}: it lists no files."
        )
    return Index(tuple(entries.values()), tuple(problems))


def add_index(project: Project, index: Index, *, progress: Progress = no_progress) -> Added:
    """A track that is already there takes the index's tune, and its performer if it gives one."""
    added = add_audio(project, [entry.audio for entry in index.entries], progress=progress)
    entries = {path_from(project.folder, entry.audio): entry for entry in index.entries}
    tracks = []
    with project.editing() as manifest:
        for track in added.tracks:
            # Audio that moved outside the project keeps its old path in the manifest.
            entry = entries.get(track.audio) or entries.get(
                path_from(project.folder, project.audio_path(track))
            )
            if entry and (current := manifest.tracks.get(folded(track.id))):
                tracks.append(
                    replace(current, tune=entry.tune, performer=entry.performer or current.performer)
                )
                manifest.put(tracks[-1])
    return Added(Project.load(project.folder), tuple(tracks), added.problems)


def _find(file: str, folders: tuple[Path, ...]) -> Path | None:
    """An index may come from Windows, and a Mac spells accents its own way."""
    spellings = [file, *(normalize(form, file.replace("\\", "/")) for form in ("NFC", "NFD"))]
    places = (folder / Path(os.path.expanduser(name)) for folder in folders for name in spellings)  # noqa: PTH111
    return next((absolute(place) for place in places if os.path.isfile(place)), None)  # noqa: PTH113
