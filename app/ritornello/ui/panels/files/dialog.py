"""What these dialogs share. None blocks: sound and background work go on behind them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QPlainTextEdit,
    QTreeWidget,
    QVBoxLayout,
)

from ritornello.ui.widgets import named, plain_label

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_MOST_LINES = 5000


class Dialog(QDialog):
    """A heading, a `body` to fill, and a button called `verb` that runs `act` once the dialog has closed."""

    def __init__(self, window: Window, title: str, advice: str, verb: str = "") -> None:
        super().__init__(window)
        self._window = window
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.advice, self.body = plain_label(advice, tone="muted", wrap=True), QVBoxLayout()
        self.body.setSpacing(10)
        buttons, roles = QDialogButtonBox(), QDialogButtonBox.ButtonRole
        self.go = buttons.addButton(verb or "Close", roles.AcceptRole)
        self.go.setProperty("primary", True)
        self.go.setDefault(True)
        if verb:
            buttons.addButton("Cancel", roles.RejectRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: window.attempt(self.act))
        window.workspace.track_closing.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.addWidget(plain_label(title, scale=1.3, bold=True))
        layout.addWidget(self.advice)
        layout.addSpacing(6)
        layout.addLayout(self.body, 1)
        layout.addSpacing(6)
        layout.addWidget(buttons)

    def act(self) -> None:
        pass


def table(name: str, *columns: str) -> QTreeWidget:
    tree = named(QTreeWidget(), name)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setHeaderLabels(columns)
    tree.setAllColumnsShowFocus(True)
    tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    tree.setStyleSheet("QTreeView::item { padding: 3px 2px; }")
    return tree


def show_lines(window: Window, title: str, advice: str, lines: Sequence[str]) -> None:
    more = [f"… and {len(lines) - _MOST_LINES:,} more."] * (len(lines) > _MOST_LINES)
    text = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), title)
    text.setFrameShape(QFrame.Shape.NoFrame)
    text.setPlainText("\n".join([*lines[:_MOST_LINES], *more]))
    dialog = Dialog(window, title, advice)
    dialog.body.addWidget(text)
    dialog.resize(760, 420)
    dialog.open()
