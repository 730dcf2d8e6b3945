"""Every key on one page, to read or to print."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, Qt
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPaintEvent, QPdfWriter
from PySide6.QtWidgets import QDialog, QHBoxLayout, QVBoxLayout, QWidget

from ritornello.files import write_atomically
from ritornello.ui import theme
from ritornello.ui.commands import Commands
from ritornello.ui.timeline.row import LEFT_CENTRED
from ritornello.ui.widgets import button

_COLUMNS = 4
_MOUSE = (
    ("Drag", "Select bars, draw, or move"),
    ("Shift+drag", "Snap to beats"),
    ("Alt+drag", "Free time"),
    ("Ctrl+click", "Select several"),
    ("Double-click", "Play"),
    ("Wheel", "Zoom; with Shift, scroll"),
)

Line = tuple[str, str]
"""A key and what it does. With no key, a heading; with nothing, a gap."""


def lines_of(commands: Commands) -> list[Line]:
    lines: list[Line] = []
    keyed = [command for command in commands.in_menu_order() if commands.key_text(command.name)]
    for menu, group in groupby(keyed, lambda command: command.menu.partition("/")[0]):
        lines += [("", menu), *((commands.key_text(c.name), c.title) for c in group), ("", "")]
    return [*lines, ("", "Mouse"), *_MOUSE]


def paint_sheet(painter: QPainter, page: QRectF, lines: list[Line], colours: theme.Theme) -> None:
    rows = -(-len(lines) // _COLUMNS) + 1  # The spare row lets a heading move on to the next column.
    width, height = page.width() / _COLUMNS, page.height() / rows
    font, place = theme.font(), 0
    font.setPixelSize(round(min(height * 0.68, width / 27)))
    for key, title in lines:
        if not title and place % rows == 0:
            continue
        place += bool(title and not key and place % rows == rows - 1)
        cell = QRectF(page.left() + place // rows * width, page.top() + place % rows * height, width, height)
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(theme.colour(colours.text if key else colours.accent))
        painter.drawText(cell, LEFT_CENTRED, key or title)
        if key:
            cell.adjust(max(width * 0.33, painter.fontMetrics().horizontalAdvance(f"{key} ")), 0, -6, 0)
            font.setBold(False)
            painter.setFont(font)
            elided = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, int(cell.width()))
            painter.drawText(cell, LEFT_CENTRED, elided)
        place += 1


def save_sheet(commands: Commands, path: Path) -> None:
    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, a4 = QPdfWriter(content), QPageSize(QPageSize.PageSizeId.A4)
    writer.setTitle("Ritornello's keys")
    writer.setPageLayout(QPageLayout(a4, QPageLayout.Orientation.Landscape, QMarginsF(28, 28, 28, 28)))
    with QPainter(writer) as painter:
        paint_sheet(painter, QRectF(painter.viewport()), lines_of(commands), theme.LIGHT)
    write_atomically(path, bytes(content.data().data()))


class _Page(QWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._commands = commands
        self.setAccessibleName("Keys")
        self._read()
        commands.keys_changed.connect(self._read)

    def _read(self) -> None:
        self._lines = lines_of(self._commands)
        self.setAccessibleDescription("\n".join(f"{title} {key}" for key, title in self._lines))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_sheet(painter, QRectF(self.rect()), self._lines, theme.current())


class KeySheet(QDialog):
    def __init__(self, parent: QWidget, commands: Commands, save: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(min(parent.width() - 30, 1500), min(parent.height() - 40, 860))
        self.page = _Page(commands)
        buttons = QHBoxLayout()
        buttons.addStretch()
        buttons.addWidget(button("Change keys…", lambda: commands.run("help.remap")))
        buttons.addWidget(button("Save as PDF…", save))
        buttons.addWidget(close := button("Close", self.accept))
        close.setDefault(True)
        column = QVBoxLayout(self)
        column.setContentsMargins(18, 14, 14, 10)
        column.addWidget(self.page, 1)
        column.addLayout(buttons)
