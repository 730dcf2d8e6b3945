"""The passages that the track shares with another performance, each marked with its time over there."""

from __future__ import annotations

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from ritornello.analysis.tunes.passages import Passage
from ritornello.analysis.tunes.ranking import shift_text
from ritornello.ui import theme
from ritornello.ui.panels.tunes.panel import clock_span
from ritornello.ui.panels.tunes.recognition import Recognition
from ritornello.ui.timeline.row import LEFT_CENTRED, Gesture, Row
from ritornello.ui.timeline.stage import Stage


class MatchRow(Row):
    def __init__(self, stage: Stage, recognition: Recognition) -> None:
        super().__init__(stage, "Match", 28)
        self._recognition = recognition
        recognition.changed.connect(self.invalidate)

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        colours = theme.current()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for passage in self._recognition.passages or ():
            chosen = passage is self._recognition.passage
            rect = self.rect_of(passage.here).adjusted(1, 4, -1, -5)
            painter.setPen(QPen(theme.colour(colours.accent, 1.0 if chosen else 0.5), 2 if chosen else 1))
            painter.setBrush(theme.colour(colours.accent, 0.3 if chosen else 0.14))
            painter.drawRoundedRect(rect, 4, 4)
            rect.adjust(6, 0, -3, 0)
            text = f"{clock_span(passage.there)} there"
            fitting = (
                t
                for t in (text, text.split()[0])
                if painter.fontMetrics().horizontalAdvance(t) <= rect.width()
            )
            painter.setPen(theme.colour(colours.text))
            painter.drawText(rect, LEFT_CENTRED, next(fitting, ""))

    def gesture_at(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> Gesture:
        usual, recognition = super().gesture_at(point, modifiers), self._recognition
        if (passage := self._passage_at(point)) is None:
            return usual

        def click() -> None:
            recognition.choose_passage(passage)
            (
                recognition.play_there
                if modifiers & Qt.KeyboardModifier.ShiftModifier
                else recognition.play_here
            )()

        return Gesture(click, usual.drag)

    def tip_at(self, point: QPointF) -> list[str]:
        if (passage := self._passage_at(point)) is None or (match := self._recognition.match) is None:
            return super().tip_at(point)
        return [
            f"{match.reference.track.name}, {clock_span(passage.there)}",
            f"The open track is {shift_text(passage.shift)}.",
            "Click to hear it here, and Shift+click to hear it there.",
        ]

    def _passage_at(self, point: QPointF) -> Passage | None:
        time = self.time_at(point.x())
        return next((p for p in self._recognition.passages or () if p.here.start <= time < p.here.end), None)
