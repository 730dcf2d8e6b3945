"""Reopening brings back the window's layout, the track, the view and the playhead."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, QTimer

from ritornello.model.time import Span
from ritornello.ui.commands import Command

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_MOST_REMEMBERED = 300
_FRAME = QSize(8, 40)
"""Room for the title bar and border, whose size isn't known until the window shows."""
_NOTE_EVERY_MS = 4000


class Resuming:
    def __init__(self, window: Window) -> None:
        self._window, self._settings, self._workspace = window, window.settings, window.workspace
        self.first_layout = window.saveState()
        self._layout = QByteArray.fromBase64(self._settings.get("layout", "").encode())
        self._panels_shown = False

    def hide_panels(self) -> None:
        """They mean nothing until a track is open."""
        for panel in self._window.panels.values():
            panel.hide()

    def restore_place(self) -> None:
        window, key = self._window, self._key()
        if key and not self._panels_shown:
            self._panels_shown = True
            if not window.restoreState(self._layout):
                window.restoreState(self.first_layout)
        match self._settings.get("places", {}).get(key):
            case [int(position), int(start), int(end)]:
                window.transport.seek(position)
                window.stage.viewport.show(Span(start, end or window.stage.viewport.duration))
        self.note_place()

    def note_place(self) -> None:
        project, track, view = self._workspace.project, self._workspace.track, self._window.stage.viewport
        if project and track and self._workspace.saver:
            start, end = view.goal
            whole = end - start >= view.duration  # It stays whole when decoding finds the exact length.
            self._note("places", self._key(), [self._window.transport.position, start, 0 if whole else end])
            self._note("last-tracks", str(project.folder), track.id)

    def note_layout(self) -> None:
        self._settings.set("geometry", self._window.saveGeometry().toBase64().toStdString())
        if self._panels_shown:
            self._settings.set("layout", self._window.saveState().toBase64().toStdString())

    def _key(self) -> str:
        project, track = self._workspace.project, self._workspace.track
        return f"{project.folder}/{track.id}" if project and track else ""

    def _note(self, setting: str, key: str, value: object) -> None:
        others = [item for item in self._settings.get(setting, {}).items() if item[0] != key]
        self._settings.set(setting, dict([*others[-_MOST_REMEMBERED:], (key, value)]))


def install(window: Window) -> None:
    resuming = Resuming(window)
    if not window.restoreGeometry(QByteArray.fromBase64(window.settings.get("geometry", "").encode())):
        window.resize(window.size().boundedTo(window.screen().availableSize() - _FRAME))
    resuming.hide_panels()
    window.workspace.track_opened.connect(lambda: resuming.restore_place())
    window.workspace.track_closing.connect(lambda: resuming.note_place())
    window.closing.connect(lambda: resuming.note_layout())
    timer = QTimer(window, interval=_NOTE_EVERY_MS)
    timer.timeout.connect(lambda: resuming.note_place())
    timer.start()
    reset = Command(
        "view.reset",
        "Reset the panels",
        "View/panels",
        lambda: window.restoreState(resuming.first_layout),
        enabled=lambda: window.workspace.track,
    )
    window.commands.add(reset)
