"""The list of a project's tracks, as JSON Lines: a header, then a line a track, sorted by name.

Lines stand alone, so git merges two people's changes by keeping both, and damage costs only its own line.
Of two lines for one track, the later counts. Fields that we don't know survive a save.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ritornello.errors import ProjectError
from ritornello.model.annotation import Extra
from ritornello.model.time import LONGEST_TRACK, SECOND, Ticks, to_seconds, to_ticks
from ritornello.project.names import folded, is_safe, natural_order

MANIFEST = "ritornello.jsonl"
VERSION = 1
MOST_TRACKS = 20_000

_FORMAT = "ritornello-project"
_LARGEST_BYTES = 64 << 20
_MERGE_MARKS = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")
_HASH = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True, slots=True)
class Track:
    id: str
    """The stem of its files under annotations/. It never changes."""
    audio: str
    """From the project's folder, with forward slashes."""
    content_hash: str
    duration: Ticks
    """The header's estimate until the track has been decoded."""
    size_bytes: int = 0
    title: str = ""
    tune: str = ""
    performer: str = ""
    extra: Extra = field(default_factory=dict, hash=False)

    @property
    def name(self) -> str:
        """What to call it on screen."""
        return self.title or self.id


@dataclass
class Manifest:
    header: dict[str, Any] = field(default_factory=dict)
    tracks: dict[str, Track] = field(default_factory=dict)
    """By folded id."""
    removed: set[str] = field(default_factory=set)
    """Audio that was taken out of the project, so that opening its folder doesn't bring it back."""
    damaged_lines: list[int] = field(default_factory=list)

    def put(self, track: Track) -> None:
        self.tracks[folded(track.id)] = track

    @classmethod
    def read(cls, path: Path) -> Manifest:
        try:
            if path.stat().st_size > _LARGEST_BYTES:
                raise ProjectError(f"{path}: a manifest may hold at most {_LARGEST_BYTES >> 20} MB.")
            lines = path.read_bytes().splitlines()
        except OSError as error:
            raise ProjectError(f"{path}: {error.strerror}.") from error
        manifest = cls()
        for number, line in enumerate(lines, 1):
            if line.strip() and not line.startswith(_MERGE_MARKS):
                try:
                    manifest._take(json.loads(line), path)
                except (ValueError, TypeError, KeyError, RecursionError):
                    manifest.damaged_lines.append(number)
            if max(len(manifest.tracks), len(manifest.damaged_lines)) > MOST_TRACKS:
                raise too_many_tracks(path)
        return manifest

    def _take(self, entry: object, path: Path) -> None:
        if not isinstance(entry, dict):
            raise TypeError("Each line is an object.")
        if entry.get("format") == _FORMAT:
            if entry["version"] != VERSION:
                raise ProjectError(
                    f"{path}: a newer Ritornello made this project (format {entry['version']}), "
                    "so it was left as it is. Please update Ritornello."
                )
            self.header = entry
        elif "id" in entry:
            self.put(_track(entry))
        else:
            self.removed.add(str(entry["removed"]))

    def to_bytes(self) -> bytes:
        tracks = sorted(self.tracks.values(), key=lambda track: natural_order(track.id))
        lines = [
            {"format": _FORMAT, "version": VERSION} | self.header,
            *map(_entry, tracks),
            *({"removed": audio} for audio in sorted(self.removed)),
        ]
        encode = json.JSONEncoder(ensure_ascii=False).encode
        # A file name that isn't UTF-8 becomes a JSON escape, and so reads back.
        return "".join(f"{encode(line)}\n" for line in lines).encode(errors="backslashreplace")


def too_many_tracks(path: Path) -> ProjectError:
    return ProjectError(f"{path}: a project may hold at most {MOST_TRACKS:,} tracks.")


def _track(entry: dict[str, Any]) -> Track:
    name, audio, digest, seconds = (entry.pop(key) for key in ("id", "audio", "sha256", "duration"))
    if not (is_safe(name) and _HASH.fullmatch(digest) and 0 <= seconds <= LONGEST_TRACK / SECOND):
        raise ValueError("The track's name, hash or duration is impossible.")
    if not isinstance(audio, str) or "\0" in audio or not isinstance(size := entry.pop("bytes", 0), int):
        raise TypeError("The audio's path or size is impossible.")
    title, tune, performer = (str(entry.pop(key, "")) for key in ("title", "tune", "performer"))
    return Track(name, audio, digest, to_ticks(seconds), size, title, tune, performer, entry)


def _entry(track: Track) -> dict[str, Any]:
    described = {"title": track.title, "tune": track.tune, "performer": track.performer}
    return {
        "id": track.id,
        "audio": track.audio,
        "duration": to_seconds(track.duration),
        **{key: text for key, text in described.items() if text},
        "bytes": track.size_bytes,
        "sha256": track.content_hash,
        **track.extra,
    }
