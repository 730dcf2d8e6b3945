"""Small widgets that keep users' text plain and leave the keys with the timeline."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QDockWidget, QHBoxLayout, QLabel, QPushButton, QSizePolicy, QToolButton, QWidget

from ritornello.ui import theme
from ritornello.ui.icons import icon

Widget = TypeVar("Widget", bound=QWidget)


def plain_label(
    text: str = "", *, tone: str = "", wrap: bool = False, scale: float = 1.0, bold: bool = False
) -> QLabel:
    """`tone` is `muted`, `warning`, `danger` or `good`."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    label.setProperty("tone", tone)
    label.setFont(theme.font(scale, bold=bold))
    return label


def set_tone(widget: QWidget, tone: str) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def plain_tip(*lines: str) -> str:
    """A tooltip that shows markup as text. Its first line is bold."""
    first, *rest = (html.escape(line).replace("\n", "<br>") for line in lines)
    return "<br>".join([f"<b>{first}</b>", *filter(None, rest)])


def plain_title(text: str) -> str:
    """For menus and buttons, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def button(title: str, run: Callable[[], object], *, primary: bool = False) -> QPushButton:
    result = QPushButton(plain_title(title))
    result.setProperty("primary", primary)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.clicked.connect(lambda: run())
    return result


def tool_button(action: QAction, *, text: bool = False) -> QToolButton:
    result = QToolButton()
    result.setDefaultAction(action)
    result.setAccessibleName(action.iconText())
    result.setIconSize(QSize(18, 18))
    if text:
        result.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return result


class ElidedLabel(QLabel):
    """One line of plain text that takes the room there is, so changing it never moves its neighbours."""

    def __init__(self, *, tone: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("tone", tone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self.alignment(), text)


class PanelTitle(QWidget):
    """Qt's own title bar has a close button that ignores the theme."""

    def __init__(self, dock: QDockWidget) -> None:
        super().__init__(dock)
        title = ElidedLabel(tone="muted")
        title.setFont(theme.font(bold=True))
        title.setText(dock.windowTitle())
        dock.windowTitleChanged.connect(title.setText)
        hide = QAction(icon("close", faint=True), f"Close {dock.windowTitle()}", self)
        hide.triggered.connect(dock.close)
        close = tool_button(hide)
        close.setIconSize(QSize(12, 12))
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 2, 2, 0)
        layout.addWidget(title, 1)
        layout.addWidget(close)
        self._parts = title, close

    def collapse(self, collapsed: bool) -> None:
        for part in self._parts:
            part.setVisible(not collapsed)


def named(widget: Widget, name: str) -> Widget:
    """Gives it the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget
