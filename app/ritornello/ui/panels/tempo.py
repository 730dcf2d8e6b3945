"""Asks for a constant tempo, in a strip that leaves the timeline usable."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDoubleSpinBox, QHBoxLayout, QSpinBox, QWidget

from ritornello.model.grid_edits import FASTEST_BPM, MOST_BEATS_A_BAR, SLOWEST_BPM
from ritornello.model.time import SECOND
from ritornello.ui.widgets import ElidedLabel, button, named

if TYPE_CHECKING:
    from ritornello.ui.window import Window


class TempoStrip(QWidget):
    chosen = Signal(float, int)

    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.bpm = named(
            QDoubleSpinBox(minimum=SLOWEST_BPM, maximum=FASTEST_BPM, value=120, suffix=" bpm"), "Tempo"
        )
        self.beats = named(
            QSpinBox(minimum=1, maximum=MOST_BEATS_A_BAR, value=4, suffix=" beats a bar"), "Beats a bar"
        )
        advice = ElidedLabel(tone="muted")
        advice.setText("The whole track gets this tempo, with a downbeat at the playhead.")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 5, 8, 5)
        for widget in (
            self.bpm,
            self.beats,
            button("Set tempo", self._choose, primary=True),
            advice,
            button("Close", self._leave),
        ):
            layout.addWidget(widget, int(widget is advice))
        window.workspace.track_opened.connect(self.hide)
        self.hide()

    def ask(self) -> None:
        if beat := self._window.editor.annotation.grid.usual_beat:
            self.bpm.setValue(60 * SECOND / beat)
        self.show()
        self.bpm.setFocus()
        self.bpm.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        elif event.key() == Qt.Key.Key_Escape:
            self._leave()

    def _choose(self) -> None:
        self.chosen.emit(self.bpm.value(), self.beats.value())
        self._leave()

    def _leave(self) -> None:
        self.hide()
        self._window.timeline.setFocus()
