"""Earlier versions of one annotation, and the copies that were set aside so that nothing is overwritten."""

from __future__ import annotations

import gzip
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path

from ritornello.errors import FormatError
from ritornello.files import user_folder, write_atomically, written_aside
from ritornello.model.annotation import Annotation
from ritornello.project import disk
from ritornello.project.names import fingerprint
from ritornello.project.project import SET_ASIDE, Project


class Kind(StrEnum):
    SAVED = "saved"
    """One of many saves, thinned out as it ages."""
    MILESTONE = "milestone"
    """As the file was when it was opened, or just before a restore or an outside change replaced it."""
    UNSAVED = "unsaved"
    """Edits that couldn't go into the file, and that the person hasn't been offered since."""
    MINE = "mine"
    """Edits that never went into the file."""
    THEIRS = "theirs"
    """What another window or program had written when the person chose to keep their own."""
    DAMAGED = "damaged"


_LATEST = 10
_MILESTONES = 20
_PERIODS = {"%Y%m%d%H%M": 20, "%Y%m%d%H": 12, "%Y%m%d": 14, "%Y%m": 12}
"""The last save of each of so many minutes, hours, days and months of work is kept."""
MOST_VERSIONS = _LATEST + _MILESTONES + sum(_PERIODS.values())

_TIME = "%Y%m%dT%H%M%S.%fZ"
_NAME = re.compile(rf"(?:(.*)~)?(\d{{8}}T\d{{6}}\.\d{{6}}Z)~({'|'.join(Kind)})\.(?:gz|jams)")


@dataclass(frozen=True, slots=True)
class Version:
    time: datetime
    kind: Kind
    path: Path

    def content(self) -> bytes:
        try:
            content = self.path.read_bytes()
            return gzip.decompress(content) if self.path.suffix == ".gz" else content
        except (OSError, EOFError, zlib.error) as error:
            raise FormatError(f"{self.path}: this version is damaged or gone.") from error

    def as_kind(self, kind: Kind) -> Version:
        """Renamed, where the disk allows."""
        path = self.path.with_stem(self.path.stem.removesuffix(self.kind) + kind)
        with suppress(OSError):
            return replace(self, kind=kind, path=self.path.replace(path))
        return self


class Versions:
    """Saves are compressed and bounded. What is set aside is plain JAMS, and only a person deletes it."""

    def __init__(self, project: Project, annotation_path: Path) -> None:
        self._project = project
        self._track, annotator = annotation_path.stem, annotation_path.parent.name
        self._saves = project.folder / disk.PRIVATE / "versions" / annotator / self._track
        self._aside = project.folder / SET_ASIDE / annotator
        self._refuge = _refuge_of(project) / annotator

    def all(self) -> list[Version]:
        """The newest first."""
        found = [*self._in(self._saves), *self._in(self._aside), *self._in(self._refuge)]
        return sorted(found, key=lambda version: version.time, reverse=True)

    def _in(self, folder: Path) -> list[Version]:
        matches = (_NAME.fullmatch(entry.name) for entry in disk.entries(folder))
        return [
            Version(datetime.fromisoformat(match[2]), Kind(match[3]), folder / match[0])
            for match in matches
            if match and match[1] in (None, self._track)
        ]

    def read(self, version: Version) -> Annotation:
        return self._project.decode(version.content(), version.path)

    def last_good(self) -> Version | None:
        for version in self.all():
            if version.kind in (Kind.SAVED, Kind.MILESTONE):
                with suppress(FormatError):
                    self.read(version)
                    return version
        return None

    def keep(self, content: bytes, kind: Kind = Kind.SAVED, *, time: datetime | None = None) -> None:
        """History is a courtesy: failing to keep it never fails a save."""
        saves = sorted(self._in(self._saves), key=lambda version: version.time, reverse=True)
        with suppress(FormatError):
            if kind is Kind.MILESTONE and saves and saves[0].content() == content:
                saves[0].as_kind(kind)
                return
        time = time or datetime.now(UTC)
        if saves:  # A clock that was put back mustn't make the newest look old.
            time = max(time, saves[0].time + timedelta(microseconds=1))
        new = Version(time, kind, self._saves / f"{time:{_TIME}}~{kind}.gz")
        with suppress(OSError):
            self._make_folder(self._saves)
            with written_aside(new.path, durable=False) as aside:
                aside.write_bytes(gzip.compress(content, compresslevel=3))
            for version in _surplus([new, *saves]):
                version.path.unlink(missing_ok=True)

    def set_aside(self, content: bytes, kind: Kind) -> Version:
        """In the project, or in the person's own folders if the project can't take it."""
        time = datetime.now(UTC)
        name = f"{self._track}~{time:{_TIME}}~{kind}.jams"
        try:
            self._make_folder(self._aside)
            write_atomically(path := self._aside / name, content)
        except OSError:
            self._refuge.mkdir(parents=True, exist_ok=True)
            write_atomically(path := self._refuge / name, content)
        return Version(time, kind, path)

    def _make_folder(self, folder: Path) -> None:
        self._project.folder.stat()  # A project that has moved must not be made again where it was.
        disk.require_writable(self._project.folder, folder)
        folder.mkdir(parents=True, exist_ok=True)


def carry_unsaved(project: Project, copy: Project, *, but: Path | None) -> None:
    """Edits that `project` couldn't take will be offered in its `copy`, as their tracks are opened."""
    for folder in (project.folder / SET_ASIDE, _refuge_of(project)):
        for file in set(folder.glob(f"*/*~{Kind.UNSAVED}.jams")) - {but}:
            target = copy.folder / SET_ASIDE / file.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, file.read_bytes())


def _refuge_of(project: Project) -> Path:
    return user_folder("data") / "unsaved" / fingerprint(str(project.folder))


def _surplus(newest_first: list[Version]) -> set[Version]:
    kept = newest_first[:_LATEST]
    kept += [version for version in newest_first if version.kind is Kind.MILESTONE][:_MILESTONES]
    for pattern, count in _PERIODS.items():
        last_of: dict[str, Version] = {}
        for version in newest_first:
            last_of.setdefault(version.time.strftime(pattern), version)
        kept += list(last_of.values())[:count]
    return set(newest_first).difference(kept)
