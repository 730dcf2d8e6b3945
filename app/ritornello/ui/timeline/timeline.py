"""Stacks the rows, keeps one for each lane, and turns the wheel and trackpad into scroll and zoom."""

from __future__ import annotations

import time

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from ritornello.model.time import Span
from ritornello.ui.jobs import Jobs
from ritornello.ui.timeline.editable_row import EditableRow
from ritornello.ui.timeline.lane_row import LaneRow
from ritornello.ui.timeline.overview import Overview
from ritornello.ui.timeline.row import Row
from ritornello.ui.timeline.ruler import Ruler
from ritornello.ui.timeline.stage import Stage
from ritornello.ui.timeline.viewport import GUTTER
from ritornello.ui.timeline.waveform import SoundRow
from ritornello.ui.workspace import Workspace

_NOTCH = 120
_LANES_SHARE = 0.38
_MOST_GROWTH = 1.5
_LOOKING_AROUND_S = 3.0
"""After the person scrolls, following waits this long before it takes the view back."""


class Timeline(QWidget):
    menu_wanted = Signal(Row, object, object)
    lanes_changed = Signal()

    def __init__(self, stage: Stage, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__()
        self.stage, self.view = stage, stage.viewport
        self.follows_playhead = True
        self.lanes: dict[str, EditableRow] = {}
        self._extra: dict[Row, str] = {}
        self._lane_shape: object = None
        self._scrolled_at = 0.0
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.overview, self.ruler, self.sound = (
            Overview(stage, workspace),
            Ruler(stage),
            SoundRow(stage, workspace, jobs),
        )
        self._stack = QWidget()
        self._rows = _column(self._stack)
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setWidget(self._stack)
        self._stack.installEventFilter(self)
        column = _column(self)
        for widget in (self.overview, self.ruler, self._scroller):
            column.addWidget(widget)
        for row in (self.ruler, self.sound):
            self._adopt(row)
        stage.editor.changed.connect(self._match_lanes)
        stage.transport.moved.connect(self._follow)
        stage.transport.sought.connect(self._reveal_playhead)
        workspace.track_opened.connect(lambda: self.view.show(Span(0, self.view.duration)))
        self._match_lanes()

    def add_row(self, row: Row, *, below: str) -> None:
        """Put a row under the lane of that name: with "" above all lanes, with any other name at the foot."""
        self._extra[row] = below
        self._adopt(row)
        self._arrange()

    def remove_row(self, row: Row) -> None:
        del self._extra[row]
        self._discard(row)
        self._share_height()

    def cancel_gesture(self) -> bool:
        return any(
            row.cancel_gesture() for row in (self.ruler, self.sound, *self.lanes.values(), *self._extra)
        )

    def reveal_row(self, row: Row) -> None:
        self._scroller.ensureWidgetVisible(row, 0, 0)

    def _adopt(self, row: Row) -> None:
        row.menu_wanted.connect(lambda time, point: self.menu_wanted.emit(row, time, point))

    def _discard(self, row: Row) -> None:
        self._rows.removeWidget(row)
        row.hide()
        row.deleteLater()

    def _match_lanes(self) -> None:
        editor = self.stage.editor
        self.view.set_duration(editor.annotation.duration)
        shape = (editor.scheme, [(lane.name, lane.kind) for lane in editor.annotation.lanes])
        if shape != self._lane_shape:
            self._lane_shape = shape
            for row in self.lanes.values():
                self._discard(row)
            self.lanes = {lane.name: EditableRow(self.stage, lane) for lane in editor.annotation.lanes}
            for row in self.lanes.values():
                self._adopt(row)
            self._arrange()
            self.lanes_changed.emit()

    def _arrange(self) -> None:
        rows: list[Row] = [self.sound, *(row for row, below in self._extra.items() if not below)]
        for name, lane in self.lanes.items():
            rows += [lane, *(row for row, below in self._extra.items() if below == name)]
        for row in (*rows, *(row for row in self._extra if row not in rows)):
            self._rows.removeWidget(row)
            self._rows.addWidget(row, int(row is self.sound))
        self._share_height()

    def _share_height(self) -> None:
        """By the window's height, not ours, so that a notice never moves a lane from under the mouse."""
        lanes = [row for row in (*self.lanes.values(), *self._extra) if isinstance(row, LaneRow)]
        room = _LANES_SHARE * self.window().height() / max(sum(row.least_height for row in lanes), 1)
        for row in lanes:
            row.grow(min(max(room, 1.0), _MOST_GROWTH))

    def _follow(self) -> None:
        transport = self.stage.transport
        if (
            transport.playing
            and self.follows_playhead
            and time.monotonic() - self._scrolled_at > _LOOKING_AROUND_S
        ):
            self.view.reveal(transport.position, lead=0.08)

    def _reveal_playhead(self) -> None:
        self.view.reveal(self.stage.transport.position)

    def note_scrolling(self) -> None:
        self._scrolled_at = time.monotonic()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Up and down zooms; sideways, or with Shift, scrolls. A trackpad is followed and a wheel glides."""
        self.note_scrolling()
        angle, glide = (
            event.angleDelta(),
            event.pixelDelta().isNull() and event.angleDelta().manhattanLength() >= _NOTCH,
        )
        sideways = abs(angle.x()) > abs(angle.y())
        notches = (angle.x() if sideways else angle.y()) / _NOTCH
        if sideways or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            pixels = event.pixelDelta().x() if sideways else event.pixelDelta().y()
            self.view.scroll(-(pixels or notches * 120), glide=glide)
        else:
            self.view.zoom(1.35**notches, self.view.time_at(event.position().x()), glide=glide)
        event.accept()

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.view.zoom(
                1 + event.value(), self.view.time_at(self.mapFromGlobal(event.globalPosition()).x())
            )
            return True
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.view.set_width(self._stack.width() - GUTTER)
            self._share_height()
        elif isinstance(event, QWheelEvent) and event.position().x() >= GUTTER:
            self.wheelEvent(event)  # Over the titles, the wheel scrolls the rows instead.
            return True
        return False


def _column(widget: QWidget) -> QVBoxLayout:
    layout = QVBoxLayout(widget)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    return layout
