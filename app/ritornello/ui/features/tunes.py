"""Recognising the tune: the Tunes menu and the Tune panel."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from ritornello.ui.commands import Command
from ritornello.ui.panels.tunes.panel import TunePanel
from ritornello.ui.panels.tunes.recognition import Recognition

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_ROOM_FOR_MATCHES_PX = 270


def install(window: Window) -> None:
    recognition = Recognition(window)
    panel, workspace = TunePanel(window, recognition), window.workspace
    dock = window.add_panel("tune", "Tune", panel, area="left", behind="tracks")

    def edit() -> None:
        window.show_panel("tune")
        panel.tune.setFocus()
        panel.tune.selectAll()

    def ask() -> None:
        window.show_panel("tune")
        panel.save()
        recognition.ask()

    def make_room() -> None:
        if recognition.answer and dock.width() < _ROOM_FOR_MATCHES_PX:
            window.resizeDocks([dock], [_ROOM_FOR_MATCHES_PX], Qt.Orientation.Horizontal)

    def name() -> None:
        assert recognition.match
        panel.name_tune(recognition.match.reference.tune)
        window.say(f"This track's tune is now {recognition.match.reference.tune}.")

    def focus_matches() -> None:
        assert panel.matches
        window.show_panel("tune")
        panel.matches.tunes.setFocus()

    def add(
        name: str, title: str, group: str, run: Callable[[], object], when: Callable[[], object], *keys: str
    ) -> None:
        window.commands.add(Command(f"tunes.{name}", title, f"Tunes/{group}", run, keys, when))

    def has_passage() -> object:
        return recognition.passage

    add("which", "Which tune is this?", "ask", ask, lambda: workspace.track, "F9")
    add("edit", "Edit tune and performer", "ask", edit, lambda: workspace.track, "Ctrl+U")
    add("matches", "Choose a match", "match", focus_matches, lambda: recognition.answer, "Ctrl+Shift+U")
    add("name", "Name the track's tune after the match", "match", name, lambda: recognition.match)
    add("here", "Play the matching passage here", "play", recognition.play_here, has_passage, "Shift+F9")
    add(
        "there",
        "Play it in the other performance",
        "play",
        recognition.play_there,
        has_passage,
        "Ctrl+Shift+F9",
    )
    add(
        "carry", "Carry its labels over", "carry", recognition.carry, lambda: recognition.can_carry, "Ctrl+F9"
    )
    add("withdraw", "Withdraw carried labels", "carry", recognition.withdraw, lambda: recognition.carrying)
    recognition.changed.connect(window.commands.refresh)
    recognition.answered.connect(make_room)
