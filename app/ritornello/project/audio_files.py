"""Finds audio on disk, and remembers where this person keeps audio that lies outside a project."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ritornello.files import user_folder, written_aside
from ritornello.project.disk import entries
from ritornello.project.manifest import MANIFEST
from ritornello.project.names import natural_order

AUDIO_SUFFIXES = (
    *(".wav", ".w64", ".flac", ".aif", ".aiff", ".aifc", ".caf", ".au", ".mp3", ".mp2", ".aac", ".m4a"),
    *(".m4b", ".ogg", ".oga", ".opus", ".mka", ".wma", ".wv", ".ape", ".ac3", ".mpc"),
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".ogv", ".avi", ".wmv", ".flv", ".mpg", ".mpeg"),
)  # fmt: skip


def audio_under(folder: Path, *, into_projects: bool = False) -> Iterator[Path]:
    """A folder's own audio in natural order, then its subfolders'. Each is listed only when reached."""
    waiting, seen = [folder], set()
    while waiting:
        current = waiting.pop()
        if (real := os.path.realpath(current)) in seen:  # Links can make a circle.
            continue
        seen.add(real)
        listing = entries(current)
        if current != folder and not into_projects and any(entry.name == MANIFEST for entry in listing):
            continue
        names = [e.name for e in listing if e.name.lower().endswith(AUDIO_SUFFIXES) and not _is_folder(e)]
        yield from (current / name for name in sorted(names, key=natural_order))
        folders = sorted((e.name for e in listing if _is_folder(e)), key=natural_order, reverse=True)
        waiting += (current / name for name in folders)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def absolute(path: Path) -> Path:
    """Links among its folders are followed. A linked file keeps its own name and place."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def path_from(folder: Path, path: Path) -> str:
    """Relative, unless it is on another of Windows' drives."""
    if path.drive != folder.drive:
        return path.as_posix()
    return os.path.relpath(path, folder).replace(os.sep, "/")


def _note(content_hash: str, overruling: bool) -> Path:
    return user_folder("data") / ("audio-choices" if overruling else "audio-places") / content_hash


def remember_place(content_hash: str, path: Path, *, overruling: bool = False) -> None:
    """Kept out of the manifest, since each person in a study has the audio somewhere else.

    An `overruling` place is played even while the file that the manifest lists is there.
    """
    note = _note(content_hash, overruling)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        with written_aside(note, durable=False) as aside:
            aside.write_bytes(os.fsencode(path))


def remembered_place(content_hash: str, *, overruling: bool = False) -> Path | None:
    with suppress(OSError):
        path = Path(os.fsdecode(_note(content_hash, overruling).read_bytes()))
        if path.is_file():
            return path
    return None
