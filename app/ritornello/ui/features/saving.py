"""Tells the person when their work isn't simply saved, gives them a way on, and restores earlier versions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from ritornello.errors import RefusedEdit, RitornelloError
from ritornello.model.annotation import Annotation
from ritornello.project.autosave import Autosaver, SaveState, Saving
from ritornello.project.changes import change_text, same_work
from ritornello.project.names import unused_folder
from ritornello.project.project import Project
from ritornello.project.versions import Version
from ritornello.ui.commands import Command
from ritornello.ui.panels.files.choosers import choose_folder, choose_new_file

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_TROUBLE = "track.saving"


class Safekeeping:
    def __init__(self, window: Window) -> None:
        self._window, self._workspace, self._editor = window, window.workspace, window.editor
        self._told: tuple[Saving, str, bool] | None = None

    @property
    def _saver(self) -> Autosaver:
        assert self._workspace.saver
        return self._workspace.saver

    def tell_how_it_loaded(self) -> None:
        self._told = None
        loaded = self._workspace.saver and self._workspace.saver.loaded
        if not (loaded and loaded.notice):
            return
        text = loaded.notice + " This track can be played, but not edited." * loaded.read_only
        offers: dict[str, Callable[[], None]] = (
            {"Restore": partial(self.restore, loaded.offer), "See the versions…": self.browse}
            if loaded.offer
            else {}
        )
        self._window.notices.post("track.loaded", text, tone="warning", buttons=offers)

    def follow(self, state: SaveState) -> None:
        if state.kind is Saving.CHANGED:
            self._follow_the_file()
        elif state.kind in (Saving.FAILED, Saving.CONFLICT):
            self._tell(state)
        elif state.kind is Saving.SAVED and self._told:
            self._told = None
            self._window.notices.dismiss(_TROUBLE)
            self._window.say("Everything is saved.")

    def save_now(self) -> None:
        state = self._saver.flush()
        if state.kind is Saving.SAVED:
            self._window.say("Every edit is saved as you make it.")
        elif state.kind is Saving.READ_ONLY:
            self.tell_how_it_loaded()
        self.follow(state)

    def _tell(self, state: SaveState) -> None:
        """A notice that was dismissed comes back with the next edit, for as long as the trouble lasts."""
        telling = (state.kind, state.reason, state.copy is not None)
        if telling == self._told and _TROUBLE in self._window.notices.shown:
            return
        self._told = telling
        copy: dict[str, Callable[[], None]] = {"Save a copy…": self.save_copy}
        if state.kind is Saving.FAILED:
            kept = f"kept in {state.copy.parent}" if state.copy else "kept only in this window"
            text = f"{state.reason} The old file is intact. Your edits are {kept}, until saving works again."
            buttons = {"Go on in another folder…": self.move_project, **copy}
        else:
            text, buttons = self._choice_between_versions(state.reason)
            buttons = buttons if len(buttons) > 1 else buttons | copy
        answers = {title: partial(self._answer, run) for title, run in buttons.items()}
        self._window.notices.post(_TROUBLE, text, tone="danger", buttons=answers)

    def _answer(self, run: Callable[[], None]) -> None:
        try:
            run()
        finally:
            if self._workspace.saver:
                self._workspace.save_state_changed.emit(self._saver.flush())

    def _choice_between_versions(self, reason: str) -> tuple[str, dict[str, Callable[[], None]]]:
        try:
            theirs = self._theirs()
        except RitornelloError as error:
            return f"{reason} {error} Your version is safe.", {"Keep mine": self._saver.keep_mine}
        change = change_text(self._editor.annotation, theirs)
        text = f"{reason} Compared with yours, it has {change}. The other one stays in Earlier versions."
        return text, {
            "Keep mine": self._saver.keep_mine,
            "Take theirs": self._take_theirs,
            "Keep both": self._keep_both,
        }

    def _theirs(self) -> Annotation:
        workspace = self._workspace
        assert workspace.project and workspace.track
        return workspace.project.read(workspace.version_name, workspace.track) or self._editor.annotation

    def _follow_the_file(self) -> None:
        """With nothing of ours unsaved, the window shows what is on disk."""
        state, before = self._saver.flush(), self._editor.annotation
        if state.kind is not Saving.CHANGED:
            self.follow(state)
            return
        try:
            self._take_theirs()
        except RitornelloError:
            self._tell(state)
            return
        self._workspace.save_state_changed.emit(self._saver.state)
        if not same_work(before, self._editor.annotation):
            change = change_text(before, self._editor.annotation)
            text = f"{state.reason} This is the new version, with {change}."
            self._window.notices.post(
                "track.changed",
                text,
                buttons={"Go back to mine": partial(self._editor.commit, "Go back to mine", before)},
            )

    def _take_theirs(self) -> None:
        theirs = self._saver.take_theirs()
        self._window.timeline.cancel_gesture()
        self._workspace.adopt("Change from elsewhere", theirs)
        if self._window.analyst.evidence and not len(theirs.grid):
            self._window.analyst.start()

    def _keep_both(self) -> None:
        from ritornello.project.importing import merged

        both = merged(self._editor.annotation, self._theirs(), self._editor.scheme, title="theirs")
        self._saver.keep_mine()
        self._editor.commit("Keep both", both.annotation)

    def browse(self) -> None:
        from ritornello.ui.panels.files.versions import VersionsDialog

        VersionsDialog(self._window, self._saver, self.restore).open()

    def restore(self, version: Version) -> None:
        if self._editor.locked:
            raise RefusedEdit(self._editor.locked)
        self._editor.commit("Restore a version", self._saver.restore(version))
        self._workspace.save_state_changed.emit(self._saver.state)
        self._window.notices.dismiss("track.loaded")

    def save_copy(self) -> None:
        from ritornello.project.exporting import Choice, export_track

        def write(path: Path) -> None:
            export_track(self._workspace.annotation, path, Choice("jams"))
            self._window.say(f"A copy is saved as {path}.")

        choose_new_file(self._window, "Save a copy of this annotation", self._saver.path.name, write)

    def move_project(self) -> None:
        project = self._workspace.project
        assert project

        def copy(parent: Path) -> None:
            work = partial(project.copy_to, unused_folder(parent, project.name))
            self._window.jobs.start(
                "project.copy",
                "Copying the project",
                work,
                lambda new: self._window.attempt(partial(self._go_on_in, new, project.folder)),
            )

        choose_folder(self._window, "Choose where the project's copy goes", copy)

    def _go_on_in(self, copy: Project, original: Path) -> None:
        workspace = self._workspace
        track, version_name = workspace.track and copy.track(workspace.track.id), workspace.version_name
        if workspace.saver:
            workspace.saver.hand_over(copy)
        workspace.abandon_track()
        workspace.open_project(copy, track)
        if version_name != workspace.annotator:
            workspace.open_track(track, version_name=version_name)
        text = f"You are now working in {copy.folder}. The audio plays from where it was."
        if not original.exists():
            text += f" {original} can't be reached, so the copy has only this track and unsaved edits."
        self._window.notices.post("project.copied", text)


def install(window: Window) -> None:
    safekeeping, workspace = Safekeeping(window), window.workspace
    workspace.track_opened.connect(lambda: safekeeping.tell_how_it_loaded())
    workspace.save_state_changed.connect(lambda state: safekeeping.follow(state))
    window.editor.edited.connect(lambda: window.notices.dismiss("track.changed"))
    window.commands.add(
        Command(
            "file.save",
            "Save",
            "File/save",
            safekeeping.save_now,
            (QKeySequence.StandardKey.Save,),
            lambda: workspace.saver,
        ),
        Command(
            "file.save-copy",
            "Save a copy of this annotation…",
            "File/save",
            safekeeping.save_copy,
            ("Ctrl+Shift+S",),
            lambda: workspace.saver and not window.editor.locked,
        ),
        Command(
            "file.move",
            "Go on in a copy of this project…",
            "File/save",
            safekeeping.move_project,
            enabled=lambda: workspace.project,
        ),
        Command(
            "file.versions",
            "Earlier versions…",
            "File/save",
            safekeeping.browse,
            ("Ctrl+Shift+H",),
            lambda: workspace.saver,
        ),
    )
