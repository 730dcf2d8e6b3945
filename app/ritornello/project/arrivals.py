"""Sorts what a person drops on the window into audio and annotation files, and finds each for the other."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ritornello.formats import catalogue
from ritornello.project import disk
from ritornello.project.audio_files import AUDIO_SUFFIXES, audio_under
from ritornello.project.file_matching import match_files
from ritornello.project.manifest import MANIFEST
from ritornello.project.project import ANNOTATIONS

_HEAD_BYTES = 512


def is_to_import(path: Path) -> bool:
    """An annotation file, or a folder that has no audio. A project and its own annotations are opened."""
    if path.is_dir():
        return not (path / MANIFEST).exists() and next(audio_under(path, into_projects=True), None) is None
    suffix, home = path.suffix.lower(), path.absolute().parent.parent
    if suffix in AUDIO_SUFFIXES or path.name == MANIFEST or not path.is_file():
        return False
    if suffix == ".jams" and home.name == ANNOTATIONS and (home.parent / MANIFEST).exists():
        return False
    with suppress(OSError), path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        return suffix in (*catalogue.SUFFIXES, ".xlsx", ".xls", ".ods") or (bool(head) and b"\0" not in head)
    return False


def _beside(path: Path, suffixes: Sequence[str]) -> list[Path]:
    return sorted(
        Path(entry) for entry in disk.entries(path.parent) if entry.name.lower().endswith(tuple(suffixes))
    )


def audio_beside(annotation_file: Path) -> Path | None:
    """The recording in the same folder that it is named after."""
    audio = {path.name: path for path in _beside(annotation_file, AUDIO_SUFFIXES)}
    return next((audio[match.track] for match in match_files([annotation_file], audio).matches), None)


def annotations_beside(audio: Path) -> list[Path]:
    """Whatever their names."""
    return _beside(audio, sorted(catalogue.SUFFIXES))
