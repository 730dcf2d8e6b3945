"""Each label with its key. Clicking one is pressing its key, and pointing at one gives its definition."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QFrame, QGridLayout, QScrollArea, QVBoxLayout, QWidget

from ritornello.model.scheme import Label
from ritornello.ui import theme
from ritornello.ui.timeline.row import LEFT_CENTRED
from ritornello.ui.widgets import plain_label, plain_tip

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_INVITATION = "Point at a label for its definition."


class LabelButton(QAbstractButton):
    pointed = Signal(str)

    def __init__(self, label: Label, key: str) -> None:
        super().__init__()
        self._label, self._key = label, key.replace("Shift+", "⇧")
        self.setAccessibleName(label.title)
        self.setAccessibleDescription(label.definition)
        self.setToolTip(plain_tip(label.title, label.definition, f"Key: {key}" if key else ""))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setMinimumSize(QSize(100, 20))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Enter:
            self.pointed.emit(self._label.definition)
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, rect = theme.current(), QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(Qt.PenStyle.NoPen))
            if self.underMouse():
                painter.setBrush(theme.colour(colours.border if self.isDown() else colours.raised))
                painter.drawRoundedRect(rect, 4, 4)
            painter.setFont(theme.font(0.88, bold=True))
            cap = QRectF(
                2, 2, max(painter.fontMetrics().horizontalAdvance(self._key) + 6, 24), rect.height() - 4
            )
            painter.setBrush(theme.colour(self._label.colour))
            painter.drawRoundedRect(cap, 4, 4)
            painter.setPen(theme.colour(theme.BLOCK_TEXT))
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self._key)
            painter.setFont(theme.font(0.92))
            painter.setPen(theme.colour(colours.text))
            rect.setLeft(cap.right() + 5)
            title = (
                self._label.title.removeprefix(f"{self._label.short} ")
                if len(self._label.short) < 3 and not self._label.short.isalnum()
                else self._label.title
            )
            fits = painter.fontMetrics().horizontalAdvance(title) <= rect.width()
            painter.drawText(rect, LEFT_CENTRED, title if fits else self._label.short)


class LabelPalette(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.buttons: dict[str, LabelButton] = {}
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.definition = plain_label(_INVITATION, tone="muted", wrap=True, scale=0.88)
        self.definition.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.definition.setFixedHeight(2 * self.definition.fontMetrics().lineSpacing() + 2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 0, 4, 2)
        layout.setSpacing(2)
        layout.addWidget(self._scroller)
        layout.addWidget(self.definition)
        window.commands.keys_changed.connect(self._fill)

    def sizeHint(self) -> QSize:
        return QSize(256, 340)

    def _fill(self) -> None:
        commands, page = self._window.commands, QWidget()
        grid, self.buttons = QGridLayout(page), {}
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for dimension in self._window.editor.scheme.dimensions:
            first_row = grid.rowCount()
            for place, label in enumerate(dimension.labels):
                name = f"label.{label.name}"
                entry = self.buttons[label.name] = LabelButton(label, commands.key_text(name))
                entry.clicked.connect(partial(lambda name, *_: commands.run(name), name))
                entry.pointed.connect(self.definition.setText)
                grid.addWidget(entry, first_row + place // 2, place % 2)
            grid.setRowMinimumHeight(grid.rowCount(), 5)
        grid.setRowStretch(grid.rowCount(), 1)
        self._scroller.setWidget(page)
