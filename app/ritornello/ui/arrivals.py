"""Notices what git or a synced drive brings into the open project.

It polls, since change notifications don't reach network drives, and on a thread, since those can be slow.
"""

from __future__ import annotations

import threading
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from ritornello.errors import RitornelloError
from ritornello.project import disk
from ritornello.project.project import MANIFEST, Project, Track
from ritornello.ui.jobs import Jobs
from ritornello.ui.workspace import Workspace

LOOK_EVERY_S = 0.7


class _Sight(NamedTuple):
    place: object
    """Which project, track and person it is of."""
    manifest: disk.Stamp | None
    versions: dict[str, disk.Stamp]
    own_files: int
    """A hash of the person's files about other tracks, which another computer of theirs may write."""


def versions_on_disk(project: Project, track: Track) -> dict[str, disk.Stamp]:
    """Who has a file about the track."""
    stamps = {}
    for name in project.annotators():
        with suppress(RitornelloError):  # A folder whose name is no annotator's holds no one's work.
            if stamp := disk.stamp(project.annotation_path(name, track)):
                stamps[name] = stamp
    return stamps


class Arrivals(QObject):
    versions_changed = Signal()
    """A file about the open track has come, changed or gone."""

    def __init__(self, parent: QObject, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__(parent)
        self._workspace, self._jobs = workspace, jobs
        self._stopped = threading.Event()
        self._listed: tuple[object, int] = (None, 0)
        threading.Thread(target=self._watch, name="arrivals", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        told: _Sight | None = None
        glimpsed: _Sight | None = None
        while not self._stopped.wait(LOOK_EVERY_S):
            if (project := self._workspace.project) is None or not self._workspace.annotator:
                continue
            earlier, glimpsed = glimpsed, self._look(project)
            if told is None or told.place != glimpsed.place:
                told = glimpsed._replace(versions={})
            # A file must look the same twice running, since git and synced drives write in place.
            if earlier is None:
                continue
            if earlier.manifest == glimpsed.manifest != project.stamp:
                with suppress(RitornelloError):  # The project stays as it was until its manifest can be read.
                    self._jobs.post(partial(self._take, project.reloaded()))
            if earlier.versions == glimpsed.versions != told.versions:
                told = told._replace(versions=glimpsed.versions)
                self._jobs.post(self.versions_changed.emit)
            if earlier.own_files == glimpsed.own_files != told.own_files:
                told = told._replace(own_files=glimpsed.own_files)
                self._jobs.post(self._workspace.project_changed.emit)

    def _take(self, project: Project) -> None:
        workspace = self._workspace
        if workspace.project and workspace.project.stamp != project.stamp:
            with suppress(RitornelloError):
                workspace.set_project(project)
                if workspace.track is None and workspace.project.tracks:
                    workspace.open_track(workspace.project.tracks[0])

    def _look(self, project: Project) -> _Sight:
        track, annotator = self._workspace.track, self._workspace.annotator
        place, folder = (project.folder, track and track.id, annotator), project.annotator_folder(annotator)
        if (key := (place, disk.stamp(folder))) != self._listed[0]:
            others = (
                entry for entry in disk.entries(folder) if not track or entry.name != f"{track.id}.jams"
            )
            self._listed = key, hash(frozenset((entry.name, disk.stamp(entry)) for entry in others))
        versions = versions_on_disk(project, track) if track else {}
        versions.pop(self._workspace.version_name, None)  # Its saver watches the file that is being edited.
        return _Sight(place, disk.stamp(project.folder / MANIFEST), versions, self._listed[1])
