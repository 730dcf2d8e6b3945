"""Opening audio and projects, moving between tracks, and saying who is annotating."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence

from ritornello.model.checks import flaws
from ritornello.project.audio_files import AUDIO_SUFFIXES
from ritornello.project.manifest import MANIFEST
from ritornello.ui.commands import Command
from ritornello.ui.panels.files.choosers import choose_files, choose_folder
from ritornello.ui.panels.name_dialog import ask_name
from ritornello.ui.panels.tracks import TracksPanel
from ritornello.ui.panels.welcome import Welcome
from ritornello.ui.widgets import plain_title

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_MOST_RECENT = 8
_KINDS = f"Audio, video and projects (*{' *'.join(sorted(AUDIO_SUFFIXES))} {MANIFEST})"


class Opening:
    def __init__(self, window: Window) -> None:
        self._window, self._workspace = window, window.workspace

    def claim_until_named(self, paths: Sequence[Path]) -> bool:
        """Nothing opens before we know whose work it is."""
        return not (self._workspace.annotator or self.ask_name())

    def ask_name(self) -> bool:
        if name := ask_name(self._window, self._workspace.annotator):
            self._workspace.set_annotator(name)
        return bool(name)

    def open_files(self) -> None:
        choose_files(self._window, "Open", _KINDS, self._window.open, self._nearby())

    def open_folder(self) -> None:
        title = "Open a folder or project"
        choose_folder(self._window, title, lambda folder: self._window.open([folder]), self._nearby())

    def add_audio(self) -> None:
        choose_files(
            self._window, "Add audio", _KINDS, partial(self._workspace.add, show=True), self._nearby()
        )

    def step(self, by: int) -> None:
        if track := self._workspace.neighbour(by):
            self._workspace.open_track(track)

    def toggle_done(self) -> None:
        editor = self._window.editor
        done = not editor.annotation.done
        editor.commit("Mark as done" if done else "Mark as not done", replace(editor.annotation, done=done))
        self._window.notices.dismiss("track.done")
        if done and (found := flaws(editor.annotation, editor.scheme)):
            places = "1 place breaks" if len(found) == 1 else f"{len(found)} places break"
            show = partial(self._window.commands.run, "go.flaw")
            text = f"Marked as done, but {places} the scheme's rules."
            self._window.notices.post("track.done", text, tone="warning", buttons={"Show me": show})

    def remove_track(self) -> None:
        workspace = self._workspace
        assert workspace.project and workspace.track
        track, following = workspace.track, workspace.neighbour(1) or workspace.neighbour(-1)
        audio = workspace.project.audio_path(track)
        workspace.open_track(following)
        workspace.set_project(workspace.project.remove_track(track))
        text = f"{track.name} is off the list. Its audio and annotations are still on disk."
        buttons = {"Put it back": lambda: workspace.add([audio], show=True)}
        self._window.notices.post("project.removed", text, buttons=buttons)

    def recent(self) -> list[Path]:
        return list(map(Path, self._window.settings.get("recent", [])))

    def note_recent(self) -> None:
        if project := self._workspace.project:
            folders = dict.fromkeys(map(str, (project.folder, *self.recent())))
            self._window.settings.set("recent", list(folders)[:_MOST_RECENT])

    def _nearby(self) -> Path | None:
        project, track = self._workspace.project, self._workspace.track
        return project.audio_path(track).parent if project and track else None


def install(window: Window) -> None:
    opening, workspace, keys = Opening(window), window.workspace, QKeySequence.StandardKey
    window.openers.insert(0, opening.claim_until_named)
    workspace.project_opened.connect(lambda: opening.note_recent())
    window.commands.add(
        Command("file.open", "Open…", "File/open", opening.open_files, (keys.Open,)),
        Command(
            "file.open-folder",
            "Open a folder or project…",
            "File/open",
            opening.open_folder,
            ("Ctrl+Shift+O",),
        ),
    )
    recent = window.commands.submenu("File/open/Open recent")

    def list_recent() -> None:
        recent.clear()
        for folder in opening.recent():
            recent.addAction(plain_title(str(folder)), partial(window.open, [folder]))

    recent.aboutToShow.connect(list_recent)
    window.commands.add(
        Command(
            "file.add",
            "Add audio to this project…",
            "File/open",
            opening.add_audio,
            enabled=lambda: workspace.project,
        ),
        Command(
            "track.next",
            "Next track",
            "File/track",
            partial(opening.step, 1),
            ("Ctrl+Down",),
            lambda: workspace.track,
        ),
        Command(
            "track.previous",
            "Previous track",
            "File/track",
            partial(opening.step, -1),
            ("Ctrl+Up",),
            lambda: workspace.track,
        ),
        Command(
            "track.done",
            "Mark this track as done",
            "File/track",
            opening.toggle_done,
            ("Ctrl+D",),
            lambda: workspace.track,
            lambda: window.editor.annotation.done,
            icon="accept",
            short="Mark done",
        ),
        Command(
            "track.remove",
            "Take this track off the list",
            "File/track",
            opening.remove_track,
            enabled=lambda: workspace.track,
        ),
        Command("file.annotator", "Change annotator…", "File/last", opening.ask_name),
        Command(
            "file.quit",
            "Quit",
            "File/last",
            window.close,
            (keys.Quit, "Ctrl+Q"),
            role=QAction.MenuRole.QuitRole,
        ),
    )
    window.add_panel("tracks", "Tracks", TracksPanel(window), area="left")
    window.set_welcome(Welcome(window, opening.recent()))
