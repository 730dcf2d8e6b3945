"""Bar numbers over clock time. Bar lines are dragged here."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from ritornello.errors import RefusedEdit
from ritornello.model import grid_edits
from ritornello.model.grid import Snap
from ritornello.model.time import MILLISECOND, SECOND, Ticks, clock_text
from ritornello.ui import theme
from ritornello.ui.timeline.row import LEFT_CENTRED, Gesture, Row
from ritornello.ui.timeline.stage import Stage
from ritornello.ui.timeline.viewport import GUTTER

_TIME_PX, _BARS_PX = 17, 21
_STEPS_MS = (
    10,
    20,
    50,
    100,
    200,
    500,
    *(1000 * s for s in (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)),
)
_GRIP_PX = 4


class Ruler(Row):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, "Ruler", _TIME_PX + _BARS_PX + 1)
        stage.transport.changed.connect(self.update)

    def paint_title(self, painter: QPainter) -> None:
        painter.setFont(theme.font(0.86))
        self.draw_title(painter, "Time", QRectF(10, 0, GUTTER, _TIME_PX))
        painter.setFont(theme.font(0.95, bold=True))
        self.draw_title(painter, "Bar", QRectF(10, _TIME_PX, GUTTER, _BARS_PX))

    def paint(self, painter: QPainter) -> None:
        colours = theme.current()
        painter.fillRect(self.rect(), theme.colour(colours.window))
        for span in self.stage.editor.shown.grid.unsure:
            painter.fillRect(
                self.rect_of(span).adjusted(0, _TIME_PX, 0, 0), theme.colour(colours.warning, 0.3)
            )
        self._paint_times(painter)
        self._paint_bars(painter)

    def _paint_times(self, painter: QPainter) -> None:
        step = MILLISECOND * next(
            (ms for ms in _STEPS_MS if ms * MILLISECOND * self.view.scale >= 84), _STEPS_MS[-1]
        )
        decimals = 0 if step >= SECOND else 1 if step >= SECOND // 10 else 2
        painter.setFont(theme.font(0.82))
        painter.setPen(QPen(theme.colour(theme.current().muted), 0))
        for time in range(self.view.span.start // step * step, self.view.span.end, step):
            x = self.x_of(time)
            painter.drawLine(QLineF(x, 0, x, 5))
            painter.drawText(
                QRectF(x + 4, 0, 80, _TIME_PX), LEFT_CENTRED, clock_text(time, decimals=decimals)
            )

    def _paint_bars(self, painter: QPainter) -> None:
        grid, colours = self.stage.editor.shown.grid, theme.current()
        first, last = np.searchsorted(grid.downbeats, self.view.span).tolist()
        numbered, ticked = self.stage.bar_stride(42), self.stage.bar_stride(7)
        ticks, foot = [], self.height()
        painter.setFont(theme.font(0.9))
        painter.setPen(theme.colour(colours.text))
        indices = np.arange(max(first - numbered, 0) // numbered * numbered, last, ticked)
        for index, x in zip(indices.tolist(), self.view.xs_of(grid.downbeats[indices]).tolist(), strict=True):
            ticks.append(QLineF(x, foot - (5 if index % numbered else _BARS_PX - 2), x, foot))
            if index % numbered == 0:
                painter.drawText(int(x) + 4, foot - 8, str(index + 1))
        painter.setPen(QPen(theme.colour(colours.muted), 0))
        painter.drawLines(ticks)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colours.accent))
        for anchor in grid.hints.anchors:
            painter.drawEllipse(QPointF(self.x_of(anchor), self.height() - 5), 3.5, 3.5)

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        if loop := self.stage.transport.mix.loop:
            painter.fillRect(
                self.rect_of(loop).adjusted(0, 0, 0, 4 - self.height()), theme.colour(theme.current().good)
            )
        x = self.x_of(self.stage.transport.position)
        if 0 < x < self.width() + 8:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(theme.current().playhead))
            painter.drawPolygon([QPointF(x - 6, 0), QPointF(x + 6, 0), QPointF(x, 8)])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _bar_line_at(self, point: QPointF) -> Ticks | None:
        """Only while bars are wide enough to aim between their lines."""
        downbeats = self.stage.editor.annotation.grid.downbeats
        if point.y() < _TIME_PX or not len(downbeats) or self.stage.bar_stride(5 * _GRIP_PX) > 1:
            return None
        nearest = int(downbeats[np.abs(downbeats - self.time_at(point.x())).argmin()])
        return nearest if abs(self.x_of(nearest) - point.x()) <= _GRIP_PX else None

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor if self._bar_line_at(point) is None else Qt.CursorShape.SplitHCursor

    def tip_at(self, point: QPointF) -> list[str]:
        time = self.time_at(point.x())
        if self._bar_line_at(point) is not None:
            return ["Bar line", "Drag to move it"]
        unsure = any(start <= time < end for start, end in self.stage.editor.annotation.grid.unsure)
        return ["The tracker is unsure of these bars", "Listen with clicks on"] if unsure else []

    def gesture_at(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> Gesture:
        editor, line = self.stage.editor, self._bar_line_at(point)
        if line is None:
            seek = self.stage.transport.seek
            return replace(super().gesture_at(point, modifiers), click=lambda: seek(self.time_at(point.x())))

        def drag(time: Ticks, snap: Snap) -> None:
            with suppress(RefusedEdit):
                grid = grid_edits.move_line(editor.annotation.grid, line, time)
                editor.preview(replace(editor.annotation, grid=grid))

        return Gesture(
            lambda: self.stage.transport.seek(line),
            drag,
            lambda: editor.commit("Move bar line", editor.shown),
        )
