"""The controls for reviewing suggestions, under the lanes that hold them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSlider, QToolButton, QWidget

from ritornello.ui.widgets import ElidedLabel, named, plain_label, tool_button
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_STEPS = 8


class ReviewStrip(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._analyst = window, window.analyst
        action = window.commands.action
        self.count = ElidedLabel()
        self.count.setMinimumWidth(100)
        self.grain = named(QSlider(Qt.Orientation.Horizontal), "Size of suggested loops")
        self.grain.setMinimum(-_STEPS)
        self.grain.setMaximum(_STEPS)
        self.grain.setPageStep(2)
        self.grain.setFixedWidth(80)
        self.grain.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.grain.valueChanged.connect(lambda value: self._analyst.set_granularity(value / _STEPS))
        answers = [tool_button(action(name)) for name in ("review.next", "review.accept", "review.reject")]
        self._repeats = tool_button(action("review.repeats"))
        self._several = several = named(QToolButton(), "Accept many")
        several.setText("Accept many ▾")
        several.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        several.setMenu(QMenu(several))
        several.menu().addActions([action("review.accept-all"), action("review.accept-lane")])
        several.menu().addActions(window.commands.submenu("Suggestions/answer/Accept all that are").actions())
        self._controls = [
            *answers,
            several,
            plain_label("  Coarser", tone="muted", scale=0.9),
            self.grain,
            plain_label("Finer  ", tone="muted", scale=0.9),
        ]
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 3, 6, 3)
        layout.setSpacing(4)
        layout.addWidget(self.count, 1)
        for widget in (self._repeats, *self._controls, tool_button(action("track.done"), text=True)):
            layout.addWidget(widget)
        action("review.repeats").enabledChanged.connect(self._show)
        for signal in (
            self._analyst.suggestions_changed,
            self._analyst.granularity_changed,
            window.jobs.changed,
            window.workspace.project_changed,
        ):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        analyst, count = self._analyst, len(self._analyst.pending)
        if count:
            self.count.setText(counted(count, "suggestion"))
        elif not analyst.may_suggest:
            self.count.setText("Suggestions are off in this project.")
        else:
            self.count.setText(
                "Listening…" if analyst.busy else "No suggestions left" if analyst.bars else ""
            )
        self._several.setEnabled(count > 0)
        self._repeats.setVisible(self._repeats.defaultAction().isEnabled())
        for widget in self._controls:
            widget.setVisible(analyst.may_suggest)
        with QSignalBlocker(self.grain):
            self.grain.setValue(round(analyst.granularity * _STEPS))
