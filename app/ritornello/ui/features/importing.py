"""Decides where annotation files and data sets go, when they come by drop or by menu."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ritornello.errors import ProjectError
from ritornello.formats import catalogue
from ritornello.model.annotation import Lane
from ritornello.project.arrivals import annotations_beside, audio_beside, is_to_import
from ritornello.project.file_matching import Plan
from ritornello.project.opening import find_project
from ritornello.ui.commands import Command
from ritornello.ui.panels.files.choosers import choose_files, choose_folder
from ritornello.ui.widgets import plain_title
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_MOST_FOR_ONE_TRACK = 8


class Importing:
    def __init__(self, window: Window) -> None:
        self._window, self._workspace = window, window.workspace
        self._once_added: Callable[[], None] | None = None

    def claim(self, paths: Sequence[Path]) -> bool:
        files = [path for path in paths if is_to_import(path)]
        audio = [path for path in paths if path not in files]
        if not files:
            if paths[0].exists() and find_project(paths[0].resolve()) is None:
                self._open_then(audio, partial(self._offer_neighbours, audio))
                return True
            return False
        if not audio and self._workspace.track is None:
            audio = list(dict.fromkeys(filter(None, map(audio_beside, files))))
            if not audio and all(map(Path.is_dir, files)):
                return False
            if not audio:
                raise ProjectError(
                    f"{files[0].name} isn't audio, and no audio beside it has its name. "
                    "If it is an annotation, open the audio first, then drop this on it."
                )
        if audio:
            self._open_then(audio, partial(self.bring_in, files))
        else:
            self.bring_in(files)
        return True

    def _open_then(self, audio: Sequence[Path], then: Callable[[], None]) -> None:
        self._once_added = None
        self._workspace.open(audio)
        self._once_added = then
        self.go_on_if_added()

    def go_on_if_added(self) -> None:
        if self._once_added and not any(key.startswith("project.add") for key in self._window.jobs.running):
            then, self._once_added = self._once_added, None
            self._window.attempt(then)

    def forget(self) -> None:
        self._once_added = None

    def _match(self, paths: Callable[[], Sequence[Path]], title: str, then: Callable[[Plan], None]) -> None:
        from ritornello.project import data_sets

        project = self._workspace.project
        assert project
        self._window.jobs.start(
            "project.match",
            title,
            lambda progress: data_sets.plan(project, paths()),
            lambda plan: self._window.attempt(partial(then, plan)),
        )

    def _offer_neighbours(self, audio: Sequence[Path]) -> None:
        """When audio first becomes a project, the annotations that lie with it are pointed out."""

        def offer(plan: Plan) -> None:
            paths = [match.path for match in plan.matches]
            if paths:
                what = paths[0].name if len(paths) == 1 else counted(len(paths), "annotation file")
                buttons = {"Import": partial(self._place, paths, plan, True)}
                self._window.notices.post(
                    "project.neighbours", f"Found {what} with the audio.", buttons=buttons
                )

        self._match(lambda: audio if audio[0].is_dir() else annotations_beside(audio[0]), "", offer)

    def bring_in(self, paths: Sequence[Path]) -> None:
        loose = not any(map(Path.is_dir, paths))
        self._match(lambda: paths, "Matching files", lambda plan: self._place(paths, plan, loose))

    def _place(self, paths: Sequence[Path], plan: Plan, loose: bool) -> None:
        """A few loose files are for the open track, unless their names say otherwise."""
        from ritornello.ui.panels.files.data_set import DataSetDialog
        from ritornello.ui.panels.files.track_import import TrackImport

        project, track = self._workspace.project, self._workspace.track
        assert project
        named = {match.track for match in plan.matches}
        one_person = len({match.author for match in plan.matches}) <= 1
        if not (loose and track and len(paths) <= _MOST_FOR_ONE_TRACK and len(named) <= 1 and one_person):
            if not plan.matches and not plan.unmatched:
                raise ProjectError(f"{paths[0]}: there is no audio or annotation file in this folder.")
            DataSetDialog(
                self._window, plan, name=(paths[0].parent if loose else paths[0]).resolve().name
            ).open()
            return
        here = TrackImport(self._window, paths).start
        if (other := project.track(min(named, default=track.id))) is None or other.id == track.id:
            here()
            return

        def there() -> None:
            self._workspace.open_track(other)
            here()

        text = f"{plan.matches[0].path.name} is named after another track, {other.name}."
        self._window.notices.post(
            "track.import.where", text, buttons={"Import into that track": there, "Import here": here}
        )

    def choose_files(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in sorted({*catalogue.SUFFIXES, ".TextGrid"}))
        choose_files(
            self._window, "Import annotations or beats", f"Annotations and beats ({patterns})", self.bring_in
        )

    def choose_data_set(self) -> None:
        choose_folder(self._window, "Import a folder of annotations", lambda folder: self.bring_in([folder]))

    def map_labels(self) -> None:
        from ritornello.ui.panels.files.mapping import MappingDialog

        MappingDialog(self._window).open()

    def imported_lanes(self) -> list[Lane]:
        editor = self._window.editor
        return [lane for lane in editor.annotation.lanes if editor.scheme.dimension(lane.name) is None]

    def remove_lane(self, name: str) -> None:
        editor = self._window.editor
        lanes = tuple(lane for lane in editor.annotation.lanes if lane.name != name)
        editor.commit("Remove a lane", replace(editor.annotation, lanes=lanes))


def install(window: Window) -> None:
    importing, workspace = Importing(window), window.workspace
    window.openers.append(importing.claim)
    window.jobs.changed.connect(lambda: window.jobs.post(importing.go_on_if_added))
    workspace.project_opened.connect(lambda: importing.forget())
    window.commands.add(
        Command(
            "file.import",
            "Import annotations or beats…",
            "File/exchange",
            importing.choose_files,
            ("Ctrl+I",),
            lambda: workspace.track,
        ),
        Command(
            "file.import-set",
            "Import a data set…",
            "File/exchange",
            importing.choose_data_set,
            enabled=lambda: workspace.track,
        ),
        Command(
            "edit.map",
            "Map imported labels to the scheme…",
            "Edit/lanes",
            importing.map_labels,
            enabled=lambda: any(lane.segments for lane in importing.imported_lanes()),
        ),
    )
    removal = window.commands.submenu("Edit/lanes/Remove an imported lane")

    def list_lanes() -> None:
        removal.clear()
        for lane in importing.imported_lanes():
            remove = partial(importing.remove_lane, lane.name)
            removal.addAction(plain_title(lane.name), partial(window.attempt, remove))
        if removal.isEmpty():
            removal.addAction("This track has none").setEnabled(False)

    removal.aboutToShow.connect(list_lanes)
