"""A project is a folder: a manifest of tracks, and `annotations/<annotator>/<track>.jams`."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from os.path import normpath
from pathlib import Path
from urllib.parse import unquote

from ritornello.errors import FormatError, ProjectError
from ritornello.files import write_atomically
from ritornello.formats import jams
from ritornello.formats.source import load, naming
from ritornello.model.annotation import Annotation, Status
from ritornello.model.scheme import Scheme
from ritornello.progress import Progress, no_progress
from ritornello.project import disk
from ritornello.project.audio_files import path_from, remembered_place
from ritornello.project.manifest import MANIFEST, MOST_TRACKS, Manifest, Track, too_many_tracks
from ritornello.project.names import annotator_folder, annotator_name, fingerprint, folded, is_safe
from ritornello.resources import default_scheme

__all__ = ["MANIFEST", "Project", "Track"]

ANNOTATIONS = "annotations"
SET_ASIDE = "set-aside"
SCHEME = "scheme.toml"


@dataclass(frozen=True, eq=False)
class Project:
    """A snapshot, safe to hand to a worker. Each change applies to the manifest as it is on disk at that
    moment, so two windows lose nothing of each other's, and returns a new snapshot."""

    folder: Path
    name: str
    tracks: tuple[Track, ...] = field(repr=False)
    scheme: Scheme = field(repr=False)
    suggestions: bool = True
    """False in a blind study, whose annotators must not see what the program thinks."""
    problems: tuple[str, ...] = ()
    """What was wrong with the manifest, though not enough to stop it opening."""
    removed: frozenset[str] = field(default=frozenset(), repr=False)
    stamp: disk.Stamp | None = field(default=None, repr=False)

    @classmethod
    def load(cls, folder: Path) -> Project:
        folder = folder.resolve()
        if (stamp := disk.stamp(folder / MANIFEST)) is None:
            raise ProjectError(f"{folder}: this isn't a project, as it has no {MANIFEST}.")
        return cls._of(folder, Manifest.read(folder / MANIFEST), stamp)

    @classmethod
    def create(cls, folder: Path, *, name: str = "") -> Project:
        """An empty project, or the one that the folder already holds."""
        with _changing(folder):
            disk.require_writable(folder)
            folder.mkdir(parents=True, exist_ok=True)
            with disk.turn_to_write(folder):
                if not (folder / MANIFEST).exists():
                    write_atomically(folder / MANIFEST, Manifest({"name": name} if name else {}).to_bytes())
                if not (attributes := folder / ".gitattributes").exists():
                    attributes.write_text(f"{MANIFEST} merge=union\n", "utf-8")
        return cls.load(folder)

    @classmethod
    def _of(cls, folder: Path, manifest: Manifest, stamp: disk.Stamp | None) -> Project:
        return cls(
            folder,
            name=str(manifest.header.get("name") or folder.name),
            tracks=tuple(manifest.tracks.values()),
            scheme=_scheme_in(folder),
            suggestions=manifest.header.get("suggestions", True) is True,
            problems=tuple(
                f"{folder / MANIFEST}: line {number} is damaged, and was skipped."
                for number in manifest.damaged_lines
            ),
            removed=frozenset(manifest.removed),
            stamp=stamp,
        )

    def reloaded(self) -> Project:
        """This very object if the manifest is unchanged, which costs one `stat`."""
        return self if disk.stamp(self.folder / MANIFEST) == self.stamp else self.load(self.folder)

    @cached_property
    def _by_id(self) -> dict[str, Track]:
        return {folded(track.id): track for track in self.tracks}

    @cached_property
    def _by_audio(self) -> dict[str, Track]:
        return {track.audio: track for track in self.tracks}

    def track(self, track_id: str) -> Track | None:
        return self._by_id.get(folded(track_id))

    def track_of(self, audio: Path) -> Track | None:
        """The track that the manifest lists for a file, given by its absolute path."""
        return self._by_audio.get(path_from(self.folder, audio))

    def audio_path(self, track: Track) -> Path:
        """Where the manifest says, or failing that where this person last found it. It may not exist."""
        if chosen := remembered_place(track.content_hash, overruling=True):
            return chosen
        listed = Path(normpath(self.folder / track.audio))
        return listed if disk.stamp(listed) else remembered_place(track.content_hash) or listed

    def has_audio(self, track: Track) -> bool:
        return disk.stamp(self.audio_path(track)) is not None

    def annotators(self) -> list[str]:
        return sorted((unquote(folder.name) for folder in self._annotator_folders()), key=folded)

    def _annotator_folders(self) -> list[Path]:
        return sorted(Path(entry) for entry in disk.entries(self.folder / ANNOTATIONS) if entry.is_dir())

    def annotator_folder(self, annotator: str) -> Path:
        """Names that differ only in case are one person, as they would be on most disks."""
        ours, name = self.folder / ANNOTATIONS / annotator_folder(annotator), annotator_name(annotator)
        same = [
            folder for folder in self._annotator_folders() if folded(unquote(folder.name)) == folded(name)
        ]
        return same[0] if same and ours.name not in (folder.name for folder in same) else ours

    def annotation_path(self, annotator: str, track: Track) -> Path:
        if not is_safe(track.id):
            raise ProjectError(f"{track.id!r} can't be the name of a track's file.")
        return self.annotator_folder(annotator) / f"{track.id}.jams"

    def read(self, annotator: str, track: Track) -> Annotation | None:
        """None if they haven't started. It changes nothing on disk; to edit, use an `Autosaver`."""
        path = self.annotation_path(annotator, track)
        with naming(path):
            content = annotation_bytes(path)
        return None if content is None else self.decode(content, path)

    def decode(self, content: bytes, path: Path) -> Annotation:
        """An annotation file's content, with all of the scheme's lanes."""
        return jams.from_bytes(content, scheme=self.scheme, name=str(path)).with_lanes_of(self.scheme)

    def summaries(self, annotator: str, *, progress: Progress = no_progress) -> dict[str, jams.Summary]:
        """How far they are with each track, by id. It reads only the first lines of each file."""
        files = {entry.name: entry for entry in disk.entries(self.annotator_folder(annotator))}
        summaries, untouched = {}, jams.Summary(Status.NOT_STARTED, 0.0, {})
        for track in self.tracks:
            file = files.get(f"{track.id}.jams")
            try:
                summaries[track.id] = jams.read_summary(Path(file), scheme=self.scheme) if file else untouched
            except FormatError:
                summaries[track.id] = replace(untouched, status=Status.IN_PROGRESS)  # Opening it tells more.
            progress(len(summaries) / len(self.tracks))
        return summaries

    def update_track(self, track: Track, **changes: object) -> Project:
        """Change some of a track's fields, and leave the others as they are on disk."""
        with self.editing() as manifest:
            if current := manifest.tracks.get(folded(track.id)):
                manifest.put(replace(current, **changes))  # type: ignore[arg-type]
        return self.load(self.folder)

    def remove_track(self, track: Track) -> Project:
        """Its audio and annotations stay on disk, and come back if it is added again."""
        with self.editing() as manifest:
            manifest.removed.add(manifest.tracks.pop(folded(track.id), track).audio)
        return self.load(self.folder)

    def configure(self, *, name: str | None = None, suggestions: bool | None = None) -> Project:
        settings = {"name": name, "suggestions": suggestions}
        with self.editing() as manifest:
            manifest.header |= {key: value for key, value in settings.items() if value is not None}
        return self.load(self.folder)

    @contextmanager
    def editing(self) -> Iterator[Manifest]:
        """The manifest as it is now, written back when the block ends. Meanwhile other writers wait."""
        path = self.folder / MANIFEST
        with _changing(path), disk.turn_to_write(self.folder):
            manifest = Manifest.read(path)
            yield manifest
            if len(manifest.tracks) > MOST_TRACKS:
                raise too_many_tracks(self.folder)
            if (content := manifest.to_bytes()) != (old := path.read_bytes()):
                disk.require_writable(path)
                if manifest.damaged_lines:
                    copy = self.folder / SET_ASIDE / f"{MANIFEST}~{fingerprint(old.hex())}~damaged"
                    copy.parent.mkdir(exist_ok=True)
                    write_atomically(copy, old)
                write_atomically(path, content)

    def copy_to(self, folder: Path, *, progress: Progress = no_progress) -> Project:
        """A writable copy of the tracks, scheme and annotations, which plays the audio from where it is."""
        folder = folder.resolve()
        if any((folder / name).exists() for name in (MANIFEST, ANNOTATIONS)):
            raise ProjectError(f"{folder}: it already holds a project or annotations. Choose another folder.")
        if folder.is_relative_to(self.folder / ANNOTATIONS):
            raise ProjectError(f"{folder}: a copy can't go among the project's own annotations.")
        files = [file for person in self._annotator_folders() for file in person.glob("*.jams")]
        with _changing(folder):
            disk.require_writable(folder)
            for count, file in enumerate(filter(Path.is_file, [self.folder / SCHEME, *files])):
                progress(count / (len(files) + 1))
                target = folder / file.relative_to(self.folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
        with Project.create(folder).editing() as manifest:
            manifest.header |= {"name": self.name, "suggestions": self.suggestions}
            for track in self.tracks:
                manifest.put(replace(track, audio=path_from(folder, self.audio_path(track))))
        return self.load(folder)


def annotation_bytes(path: Path) -> bytes | None:
    try:
        return load(path)
    except FileNotFoundError:
        return None


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ProjectError(f"{path} can't be written: {disk.plain_reason(error)}.") from error


def _scheme_in(folder: Path) -> Scheme:
    path = folder / SCHEME
    try:
        return Scheme.from_toml(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return default_scheme()
    except (OSError, UnicodeDecodeError, FormatError) as error:
        raise ProjectError(f"{path}: {error}") from error
