"""One annotation file, and the rule that guards it: only content that we have seen is ever replaced."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ritornello.errors import FormatError, ProjectError
from ritornello.files import written_aside
from ritornello.formats.jams import NewerFormat, to_bytes
from ritornello.model.annotation import Annotation
from ritornello.project import disk
from ritornello.project.names import annotator_name
from ritornello.project.project import Project, Track, annotation_bytes
from ritornello.project.versions import Kind, Version, Versions

_ABANDONED_S = 60


class ChangedOutside(ProjectError):
    """The file no longer holds what we last read or wrote."""


@dataclass(frozen=True)
class Loaded:
    annotation: Annotation
    """With the scheme's lanes, and blank if there is no readable file."""
    read_only: bool = False
    """The file is from a newer version or can't be read, and will never be written."""
    notice: str = ""
    offer: Version | None = None
    """What the notice offers: the last good version, or edits that never reached the file."""


class Store:
    """Every call waits for the disk, and one thread may use it at a time."""

    def __init__(self, project: Project, annotator: str, track: Track) -> None:
        self.path = project.annotation_path(annotator, track)
        self.versions = Versions(project, self.path)
        self._project, self._folder = project, project.folder
        blank = Annotation.blank(project.scheme, track.duration, annotator_name(annotator))
        self._blank = replace(blank, audio_hash=track.content_hash)
        self._seen: bytes | None = None
        self._ours = False
        """Whether what was last seen is this store's own writing."""
        self._unsaved: Version | None = None

    def load(self) -> Loaded:
        try:
            content = annotation_bytes(self.path)
        except OSError as error:
            return Loaded(self._blank, True, f"{self.path} can't be read: {error.strerror}.")
        except FormatError as error:
            return Loaded(self._blank, True, f"{self.path}: {error}")
        if content is None:
            return self._without_file(f"{self.path.name} is missing from {self.path.parent}.", always=False)
        try:
            annotation = self._decoded(content)
        except NewerFormat as error:
            return Loaded(self._blank, True, str(error))
        except FormatError:
            return self._damaged(content)
        self._seen = content
        return self._with_unsaved(Loaded(annotation))

    def _decoded(self, content: bytes) -> Annotation:
        return self._project.decode(content, self.path)

    def _damaged(self, content: bytes) -> Loaded:
        try:
            with disk.turn_to_write(self._folder):
                copy = self.versions.set_aside(content, Kind.DAMAGED)
                if annotation_bytes(self.path) == content:
                    self.path.unlink()
        except OSError as error:
            return self._without_file(f"{self.path} is damaged, and {disk.plain_reason(error)}.", always=True)
        return self._without_file(f"{self.path.name} was damaged, and is now {copy.path}.", always=True)

    def _without_file(self, notice: str, *, always: bool) -> Loaded:
        if offer := self.versions.last_good():
            notice, offer = f"{notice} Its last good version can be restored.", offer.as_kind(Kind.MILESTONE)
        return self._with_unsaved(Loaded(self._blank, notice=notice if offer or always else "", offer=offer))

    def _with_unsaved(self, loaded: Loaded) -> Loaded:
        """Offer, once, the edits that a failed save or an unsettled conflict left behind."""
        left = [version.as_kind(Kind.MINE) for version in self.versions.all() if version.kind is Kind.UNSAVED]
        if not left:
            return loaded
        notice = f"Some edits to {self.path.name} couldn't be saved last time. They were kept for you."
        return replace(loaded, notice=notice, offer=left[0])

    def tidy(self) -> None:
        """Keep the file as it was opened, and clear what a killed writer left."""
        if self._seen is not None and disk.is_writable(self._folder):
            with suppress(OSError), disk.turn_to_write(self._folder):
                self.mark_milestone()
        for partial in self.path.parent.glob(".*.partial"):
            with suppress(OSError):
                if partial.stat().st_mtime < time.time() - _ABANDONED_S:
                    partial.unlink()

    def mark_milestone(self) -> None:
        if self._seen is not None:
            self.versions.keep(self._seen, Kind.MILESTONE)

    def is_missing(self) -> bool:
        return self._seen is not None and disk.stamp(self.path) is None

    def check(self) -> None:
        """Raise if someone else has written the file. New line endings or spacing are no change."""
        content = annotation_bytes(self.path)
        if content is None or content == self._seen:
            return
        with suppress(FormatError):
            if self._seen is not None and self._decoded(content) == self._decoded(self._seen):
                self._seen = content
                return
        raise ChangedOutside(f"{self.path.name} was changed by another window or program.")

    def write(self, annotation: Annotation) -> None:
        content = to_bytes(annotation)
        try:
            with disk.turn_to_write(self._folder):
                self._replace(content)
        except (OSError, ChangedOutside):
            with suppress(OSError):
                self._keep_unsaved(content)
            raise
        self._seen, self._ours = content, True
        self.versions.keep(content)
        self._drop_unsaved()

    def _replace(self, content: bytes) -> None:
        disk.require_writable(self.path.parent, self.path)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with written_aside(self.path, durable=False) as aside:
            with aside.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            self.check()  # Last of all, since git and synced drives don't take our lock.

    def _keep_unsaved(self, content: bytes) -> None:
        with suppress(FormatError):
            if self._unsaved and self._unsaved.content() == content:
                return
        try:
            kept = self.versions.set_aside(content, Kind.UNSAVED)
        except OSError:
            self._unsaved = None  # It stays on disk, but no longer holds every edit.
            raise
        self._drop_unsaved()
        self._unsaved = kept

    def _drop_unsaved(self) -> None:
        if self._unsaved:
            with suppress(OSError):
                self._unsaved.path.unlink()
        self._unsaved = None

    @property
    def unsaved_copy(self) -> Path | None:
        return self._unsaved.path if self._unsaved else None

    def take_theirs(self, unsaved: Annotation | None) -> Annotation:
        """Go on from the file as it is now. What we had stays among the versions."""
        content = annotation_bytes(self.path)
        theirs = self._blank if content is None else self._decoded(content)
        if unsaved is not None:
            self.versions.set_aside(to_bytes(unsaved), Kind.MINE)
            self._drop_unsaved()
        elif self._ours:
            self.mark_milestone()
        self._seen, self._ours = content, False
        if content is not None:
            self.versions.keep(content)
        return theirs

    def set_theirs_aside(self) -> None:
        """Clear the way for our next write, unless a newer version of the program made the file."""
        if (content := annotation_bytes(self.path)) is None:
            return
        kind = Kind.THEIRS
        try:
            self._decoded(content)
        except NewerFormat:
            raise
        except FormatError:
            kind = Kind.DAMAGED
        self.versions.set_aside(content, kind)
        self._seen = content
