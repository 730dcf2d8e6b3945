"""The Help menu: finding commands, the key sheet, changing keys, and the tour."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMessageBox

from ritornello import __version__
from ritornello.errors import RitornelloError
from ritornello.ui.commands import Command
from ritornello.ui.panels.command_list import CommandSearch, KeyEditor
from ritornello.ui.panels.files.choosers import choose_new_file
from ritornello.ui.panels.key_sheet import KeySheet, save_sheet
from ritornello.ui.tour import Tour

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_ABOUT = f"""<h3>Ritornello {__version__}</h3>
<p>A workstation for annotating the structure of music, under the MIT licence.</p>
<p>Its labels follow Peeters and Deruty's multi-dimensional scheme.
It runs on Qt (LGPL), FFmpeg and PortAudio.</p>"""


def install(window: Window) -> None:
    commands, tour = window.commands, Tour(window)

    def save_keys(path: Path) -> None:
        try:
            save_sheet(commands, path)
        except OSError as error:
            raise RitornelloError(f"{path}: {error.strerror}.") from error

    def show_keys() -> None:
        title, name = "Save the key sheet", "Ritornello keys.pdf"
        KeySheet(window, commands, lambda: choose_new_file(window, title, name, save_keys)).show()

    def search() -> None:
        CommandSearch(window, commands).show()

    def about() -> None:
        QMessageBox.about(window, "About Ritornello", _ABOUT)

    commands.add(
        Command("help.search", "Find a command…", "Help/keys", search, ("Ctrl+K", "Ctrl+Shift+P")),
        Command("help.keys", "Key sheet", "Help/keys", show_keys, ("F1",)),
        Command("help.remap", "Change keys…", "Help/keys", lambda: KeyEditor(window, commands).open()),
        Command("help.tour", "Take the one-minute tour", "Help/tour", tour.start),
        Command("help.about", "About Ritornello", "Help/last", about, role=QAction.MenuRole.AboutRole),
    )
