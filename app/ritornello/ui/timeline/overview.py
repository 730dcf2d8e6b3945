"""The whole track in one strip, coloured by loop, with a frame round the part in sight."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from ritornello.model.grid import Snap
from ritornello.model.time import Span, Ticks
from ritornello.ui import theme
from ritornello.ui.timeline.row import Gesture, Row
from ritornello.ui.timeline.stage import Stage
from ritornello.ui.timeline.viewport import GUTTER
from ritornello.ui.timeline.waveform import Tints, main_lane, paint_waveform
from ritornello.ui.workspace import Workspace

_GRIP_PX = 5


class Overview(Row):
    def __init__(self, stage: Stage, workspace: Workspace) -> None:
        super().__init__(stage, "Overview", 38)
        self._workspace = workspace
        self._tints = Tints(stage.editor)
        self._drawn_scale = 0.0
        workspace.track_opened.connect(self.invalidate)
        workspace.sound_grew.connect(self.invalidate)

    @property
    def _scale(self) -> float:
        return self.view.width / self.view.duration

    def x_of(self, time: Ticks) -> float:
        return GUTTER + time * self._scale

    def time_at(self, x: float) -> Ticks:
        return min(max(round((x - GUTTER) / self._scale), 0), self.view.duration)

    def view_changed(self) -> None:
        if self._scale != self._drawn_scale:
            self.invalidate()
        self.update()

    def annotation_changed(self) -> None:
        editor = self.stage.editor
        dragged = editor.shown is not editor.annotation and not editor.locked
        if not dragged and main_lane(editor) is not self._tints.lane:
            self._tints = Tints(editor)
            self.invalidate()

    def paint(self, painter: QPainter) -> None:
        self._drawn_scale = self._scale
        if peaks := self._workspace.peaks:
            rect = QRectF(GUTTER, 2, self.view.width, self.height() - 5)
            paint_waveform(painter, rect, peaks, 0, self._scale, self._tints)

    def paint_over(self, painter: QPainter) -> None:
        seen, colours = self.view.span, theme.current()
        if seen.end - seen.start < self.view.duration:
            for hidden in (Span(0, seen.start), Span(seen.end, self.view.duration)):
                painter.fillRect(self.rect_of(hidden), theme.colour(colours.window, 0.6))
            painter.setPen(QPen(theme.colour(colours.accent), 2))
            painter.drawRect(self.rect_of(seen).adjusted(0, 1, 0, -2))

    def _grips(self, point: QPointF) -> list[bool]:
        wide = self.rect_of(self.view.span).width() > 4 * _GRIP_PX
        return [wide and abs(point.x() - self.x_of(time)) <= _GRIP_PX for time in self.view.span]

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.SizeHorCursor if any(self._grips(point)) else Qt.CursorShape.ArrowCursor

    def gesture_at(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> Gesture:
        """A click goes there. Dragging moves the frame or its edge, or draws one when there is none."""
        seen, origin = self.view.span, self.time_at(point.x())
        (left, right), length = self._grips(point), seen.end - seen.start
        held = origin - seen.start if seen.start <= origin <= seen.end else length // 2

        def drag(time: Ticks, snap: Snap) -> None:
            if left or right or length >= self.view.duration:
                self.view.show(Span(*sorted((seen.end if left else seen.start if right else origin, time))))
            else:
                self.view.show(Span(time - held, time - held + length))

        def click() -> None:
            self.stage.transport.seek(origin)
            self.view.reveal(origin, lead=0.5)

        return Gesture(click, drag)
