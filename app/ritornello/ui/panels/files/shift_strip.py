"""Shifts labels and bars to fit another copy of the audio. The timeline shows the shift before it is made."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QHBoxLayout, QWidget

from ritornello.model.annotation import Annotation
from ritornello.model.grid import Grid
from ritornello.model.time import LONGEST_TRACK, Ticks, to_seconds, to_ticks
from ritornello.project.copies import Parts, fitted, shifted
from ritornello.ui.panels.files.sketch import lane_title
from ritornello.ui.widgets import ElidedLabel, button, named, plain_label

if TYPE_CHECKING:
    from ritornello.ui.window import Window


class ShiftStrip(QWidget):
    shifted = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._editor = window, window.editor
        self._heard_here = Grid()
        """The tracker's bars, which come from this very audio and so need no shift."""
        self._choices: list[Parts] = []
        furthest = to_seconds(LONGEST_TRACK)
        self.seconds = named(
            QDoubleSpinBox(decimals=3, minimum=-furthest, maximum=furthest, singleStep=0.01, suffix=" s"),
            "Offset",
        )
        self.what = named(QComboBox(), "What to shift")
        self.what.setFixedWidth(190)
        advice = ElidedLabel(tone="muted")
        advice.setText("A positive offset is later. What falls outside the audio is cut.")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 5, 8, 5)
        shift, close = button("Shift", self._accept, primary=True), button("Close", self._leave)
        for widget in (self.what, plain_label("by"), self.seconds, shift, advice, close):
            layout.addWidget(widget, int(widget is advice))
        self.seconds.valueChanged.connect(self._preview)
        self.what.activated.connect(self._preview)
        window.analyst.bars_found.connect(self._note_bars)
        window.workspace.track_opened.connect(self.hide)
        self._editor.edited.connect(self.hide)
        self.hide()

    @classmethod
    def of(cls, window: Window) -> ShiftStrip:
        strip = window.findChild(cls)
        assert strip
        return strip

    def shift(self, offset: Ticks, parts: Parts | None = None) -> None:
        self._editor.commit("Shift", self._moved(offset, parts or self._made_elsewhere()))
        self.shifted.emit()

    def ask(self, offset: Ticks = 0, imported: Parts | None = None) -> None:
        annotation, scheme = self._editor.annotation, self._editor.scheme
        choices = {
            **({"What was imported": imported} if imported else {}),
            "Labels and bars": Parts.of(annotation),
            "Labels only": Parts.of(annotation, grid=False),
            "Bars only": Parts(frozenset(), True),
            **{
                f"Lane: {lane_title(scheme, lane.name)}": Parts(frozenset([lane.name]), False)
                for lane in annotation.lanes
                if lane.segments
            },
        }
        self._choices = list(choices.values())
        self.what.clear()
        self.what.addItems(list(choices))
        self.what.setCurrentIndex(self._choices.index(imported or self._made_elsewhere()))
        self.seconds.setValue(to_seconds(offset))
        self.show()
        self.seconds.setFocus()
        self.seconds.selectAll()
        self._preview()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._accept()
        elif event.key() == Qt.Key.Key_Escape:
            self._leave()

    def _note_bars(self, grid: Grid) -> None:
        self._heard_here = grid

    def _made_elsewhere(self) -> Parts:
        annotation = self._editor.annotation
        return Parts.of(annotation, grid=len(annotation.grid) > 0 and annotation.grid != self._heard_here)

    def _moved(self, offset: Ticks, parts: Parts) -> Annotation:
        annotation, sound = self._editor.annotation, self._window.workspace.sound
        moved = shifted(annotation, parts, offset, (sound or annotation).duration)
        return fitted(moved, sound) if sound else moved

    def _chosen(self) -> tuple[Ticks, Parts]:
        return to_ticks(self.seconds.value()), self._choices[self.what.currentIndex()]

    def _preview(self) -> None:
        self._editor.preview(self._moved(*self._chosen()))

    def _accept(self) -> None:
        self._window.attempt(lambda: self.shift(*self._chosen()))
        self._leave()

    def _leave(self) -> None:
        self._editor.preview(None)
        self.hide()
        self._window.timeline.setFocus()
