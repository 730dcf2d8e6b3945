"""Writing annotations and excerpts for other tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ritornello.ui.commands import Command

if TYPE_CHECKING:
    from ritornello.ui.window import Window


def install(window: Window) -> None:
    def ask() -> None:
        from ritornello.ui.panels.files.export import ExportDialog

        ExportDialog(window).open()

    window.commands.add(
        Command("file.export", "Export…", "File/exchange", ask, ("Ctrl+E",), lambda: window.workspace.track)
    )
