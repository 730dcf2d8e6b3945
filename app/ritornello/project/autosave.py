"""Keeps one person's annotation of one track on disk, without ever making the window wait."""

from __future__ import annotations

import atexit
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from ritornello.errors import ProjectError, RitornelloError
from ritornello.files import write_atomically
from ritornello.formats.jams import to_bytes
from ritornello.model.annotation import Annotation, Status
from ritornello.project import disk
from ritornello.project.project import Project, Track
from ritornello.project.store import ChangedOutside, Store
from ritornello.project.versions import Version, carry_unsaved

PAUSE_S = 0.2
"""Between writes, so that a drag or a burst of taps is saved a few times and not hundreds."""
_PAINT_S = 0.02
"""Before a write, so that it doesn't compete with drawing the edit."""
WATCH_S = 0.5
"""Between looks at the file, and between tries after a failure."""


class Saving(Enum):
    SAVED = "saved"
    SAVING = "saving"
    FAILED = "failed"
    """The edits are held, and it keeps trying."""
    CHANGED = "changed"
    """Someone else wrote the file while we had nothing unsaved. Answer with `take_theirs` or `keep_mine`."""
    CONFLICT = "conflict"
    """Both changed. Until the same answer, the file is left alone and our edits go to a copy."""
    READ_ONLY = "read-only"


@dataclass(frozen=True, slots=True)
class SaveState:
    kind: Saving
    reason: str = ""
    copy: Path | None = None
    """Where the edits are kept meanwhile, if any place would take them."""


class Autosaver:
    """Loads when it is made. `on_state` is called on the saver's own thread, and must not wait for it."""

    def __init__(
        self,
        project: Project,
        annotator: str,
        track: Track,
        *,
        on_state: Callable[[SaveState], None] | None = None,
    ) -> None:
        self._project, self._store = project, Store(project, annotator, track)
        self.path = self._store.path
        self._checked = self._glimpsed = disk.stamp(self.path)
        self.loaded = self._store.load()
        self._on_state = on_state
        self._latest = self.loaded.annotation
        self._written: Annotation | None = self._latest
        self._outcome = SaveState(Saving.SAVED)
        if self.loaded.read_only:
            self._outcome = SaveState(Saving.READ_ONLY, self.loaded.notice)
        self._told = self._outcome
        self._disk_lock = threading.Lock()
        self._wake, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="autosave", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    @property
    def state(self) -> SaveState:
        outcome, unwritten = self._outcome, self._latest is not self._written
        return SaveState(Saving.SAVING) if outcome.kind is Saving.SAVED and unwritten else outcome

    def save(self, annotation: Annotation) -> None:
        """Returns at once. Only the latest annotation is written, and only if it differs."""
        if self._closed.is_set():
            raise ProjectError(f"{self.path} has been closed.")
        self._latest = annotation
        self._wake.set()

    def flush(self) -> SaveState:
        """Write now, on the caller's thread."""
        with self._disk_lock:
            self._write()
        self._wake.set()
        return self.state

    def close(self) -> SaveState:
        """Flush and stop. Edits that reached only a copy are offered when the track is next opened."""
        atexit.unregister(self.close)
        self._closed.set()
        self._wake.set()
        self._thread.join()
        return self.flush()

    def __enter__(self) -> Autosaver:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def take_theirs(self) -> Annotation:
        """Returns the file's annotation, to go on from. Ours stays among the versions."""
        with self._settling():
            theirs = self._store.take_theirs(None if self._latest == self._written else self._latest)
            self._latest = self._written = theirs
        return theirs

    def keep_mine(self) -> None:
        """Set the file's annotation aside, and write ours."""
        with self._settling():
            self._store.set_theirs_aside()
            self._written = None

    @contextmanager
    def _settling(self) -> Iterator[None]:
        if self.loaded.read_only:
            raise ProjectError(self.loaded.notice)
        with self._disk_lock, self._plain_errors(self.path):
            yield
            self._outcome = SaveState(Saving.SAVED)
        self._wake.set()

    def versions(self) -> list[Version]:
        """The newest first."""
        return self._store.versions.all()

    def read(self, version: Version) -> Annotation:
        return self._store.versions.read(version)

    def restore(self, version: Version) -> Annotation:
        """Saves that version and returns it. The one that it replaces stays among the versions."""
        annotation = self.read(version)
        with self._disk_lock:
            self._write()
            self._store.mark_milestone()
        self.save(annotation)
        return annotation

    def hand_over(self, copy: Project) -> None:
        """Put the latest annotation, and other tracks' unsaved edits, into a copy of the project."""
        path = copy.folder / self.path.relative_to(self._project.folder)
        with self._disk_lock, self._plain_errors(path):
            worked_on = (
                self._latest is not self.loaded.annotation or self._latest.status is not Status.NOT_STARTED
            )
            if worked_on and not self.loaded.read_only:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, to_bytes(self._latest))
            carry_unsaved(self._project, copy, but=self._store.unsaved_copy)

    @staticmethod
    @contextmanager
    def _plain_errors(path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ProjectError(_failure(path, error)) from error

    def _run(self) -> None:
        try:
            if not self.loaded.read_only:
                with self._disk_lock:
                    self._store.tidy()
            while not self._closed.is_set():
                self._round()
        finally:
            if not self._closed.is_set():  # A fault of ours is on its way to the log. Don't claim "Saved".
                self._outcome = SaveState(Saving.FAILED, "Saving stopped after an unexpected error.")
                self._tell()

    def _round(self) -> None:
        if woken := self._wake.wait(WATCH_S):
            self._closed.wait(_PAINT_S)
        self._wake.clear()
        started = time.monotonic()
        self._tell()
        with self._disk_lock:
            if not woken:
                self._watch()
            self._write()
        self._tell()
        if woken:
            self._closed.wait(PAUSE_S - (time.monotonic() - started))

    def _tell(self) -> None:
        if (state := self.state) != self._told:
            self._told = state
            if self._on_state:
                self._on_state(state)

    def _write(self) -> None:
        annotation = self._latest
        if self.loaded.read_only:
            return
        if annotation is self._written or annotation == self._written:
            self._written = annotation
            return
        try:
            self._store.write(annotation)
        except ChangedOutside as error:
            self._outcome = SaveState(Saving.CONFLICT, str(error), self._store.unsaved_copy)
        except OSError as error:
            self._outcome = SaveState(Saving.FAILED, _failure(self.path, error), self._store.unsaved_copy)
        except RitornelloError as error:
            self._outcome = SaveState(Saving.FAILED, str(error))
        else:
            self._written, self._outcome = annotation, SaveState(Saving.SAVED)
            return
        self._written = None  # Even an undo back to the saved state now has a copy to clear up.

    def _watch(self) -> None:
        """A file must look the same twice running, since git and synced drives write in place."""
        earlier, self._glimpsed = self._glimpsed, disk.stamp(self.path)
        if self._glimpsed != earlier or self.loaded.read_only:
            return
        if self._store.is_missing():
            self._written = None
        elif self._glimpsed != self._checked and self._outcome.kind in (Saving.SAVED, Saving.CHANGED):
            self._checked = self._glimpsed
            with suppress(OSError):
                try:
                    self._store.check()
                except RitornelloError as error:
                    self._outcome = SaveState(Saving.CHANGED, str(error))
                else:
                    self._outcome = SaveState(Saving.SAVED)


def _failure(path: Path, error: OSError) -> str:
    return f"{path} can't be saved: {disk.plain_reason(error)}."
