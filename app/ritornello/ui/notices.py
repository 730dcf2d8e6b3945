"""Messages above the timeline, which wait for an answer without stopping anyone's work."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from ritornello.ui.icons import icon
from ritornello.ui.jobs import keys_meant_by
from ritornello.ui.widgets import button, plain_label, tool_button

_LONGEST_TEXT = 700


class Notice(QFrame):
    def __init__(
        self, text: str, tone: str, buttons: Mapping[str, Callable[[], object]], dismiss: Callable[[], None]
    ) -> None:
        super().__init__()
        self.text = text
        self.setObjectName("notice")
        self.setProperty("tone", tone)
        self.setAccessibleName(text)
        label = plain_label(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…", wrap=True)
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        label.setMinimumWidth(120)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 5, 6, 5)
        layout.addWidget(label, 1)
        self.buttons = {title: button(title, run) for title, run in buttons.items()}
        for each in self.buttons.values():
            layout.addWidget(each)
        close = QAction(icon("close"), "Dismiss", self)
        close.triggered.connect(lambda: dismiss())
        layout.addWidget(tool_button(close))


class Notices(QWidget):
    answered = Signal(object)
    """With the function of the button that was pressed."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, Notice] = {}
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)

    def post(
        self,
        key: str,
        text: str,
        *,
        tone: str = "",
        buttons: Mapping[str, Callable[[], object]] | None = None,
        on_dismiss: Callable[[], object] = lambda: None,
    ) -> None:
        """Replaces the notice with this key. `tone` is `warning` or `danger`. A button dismisses it first."""
        self.dismiss(key)
        answers = {title: partial(self._answer, key, run) for title, run in (buttons or {}).items()}
        self.shown[key] = Notice(text, tone, answers, partial(self._answer, key, on_dismiss))
        self._layout.addWidget(self.shown[key])

    def dismiss(self, key: str) -> None:
        for each in keys_meant_by(key, self.shown):
            notice = self.shown.pop(each)
            notice.hide()
            notice.deleteLater()

    def _answer(self, key: str, run: Callable[[], object]) -> None:
        self.dismiss(key)
        self.answered.emit(run)
