"""What the window shows while no track is open."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from ritornello.project.opening import sample_projects
from ritornello.resources import RESOURCES
from ritornello.ui.widgets import button, plain_label, plain_tip

if TYPE_CHECKING:
    from ritornello.ui.window import Window


class Welcome(QWidget):
    def __init__(self, window: Window, recent: Sequence[Path]) -> None:
        super().__init__()
        self._window = window
        logo = QLabel()
        logo.setPixmap(QIcon(str(RESOURCES / "icon.svg")).pixmap(72))
        starts = QHBoxLayout()
        for title, name in (
            ("Open audio…", "file.open"),
            ("Open a folder or project…", "file.open-folder"),
            ("Take the one-minute tour", "help.tour"),
        ):
            starts.addWidget(button(title, partial(window.commands.run, name), primary=name == "file.open"))
        lists = QHBoxLayout()
        lists.setSpacing(40)
        samples = {folder: folder.name.replace("-", " ").capitalize() for folder in sample_projects()}
        lists.addLayout(self._list("Samples", samples), 1)
        if recent:
            lists.addLayout(self._list("Recent", {folder: folder.name for folder in recent[:6]}), 1)
        column = QVBoxLayout()
        column.addStretch(2)
        column.addWidget(logo)
        column.addWidget(plain_label("Ritornello", scale=2.4, bold=True))
        column.addWidget(plain_label("Drop a song, a folder or a project here.", tone="muted", scale=1.2))
        for part in (starts, lists):
            column.addSpacing(22)
            column.addLayout(part)
        column.addStretch(3)
        page = QHBoxLayout(self)
        page.addStretch()
        page.addLayout(column)
        page.addStretch()

    def _list(self, title: str, names: dict[Path, str]) -> QVBoxLayout:
        column = QVBoxLayout()
        column.setSpacing(4)
        column.addWidget(plain_label(title, tone="muted", bold=True))
        for folder, name in names.items():
            entry = button(
                self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 220),
                partial(self._window.open, [folder]),
            )
            entry.setProperty("link", True)
            entry.setToolTip(plain_tip(name, str(folder)))
            entry.setCursor(Qt.CursorShape.PointingHandCursor)
            column.addWidget(entry)
        column.addStretch()
        return column
