"""The base of every row. Its picture is kept, so the playhead and the selection move at almost no cost."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from ritornello.model.grid import Snap
from ritornello.model.time import Span, Ticks
from ritornello.ui import theme
from ritornello.ui.editor import Selected, Selection
from ritornello.ui.timeline.stage import Stage, snap_for
from ritornello.ui.timeline.viewport import GUTTER
from ritornello.ui.widgets import plain_tip

LEFT_CENTRED = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


def _nothing() -> None:
    pass


@dataclass(frozen=True)
class Gesture:
    """What a press of the mouse goes on to do: a click, or a drag that is shown as it goes."""

    click: Callable[[], object] = _nothing
    drag: Callable[[Ticks, Snap], object] | None = None
    drop: Callable[[], object] = _nothing


class Row(QWidget):
    """Subclasses draw in `paint`, call `invalidate` when that would differ, and may answer the mouse."""

    menu_wanted = Signal(object, object)
    """With the time and the place on the screen."""

    def __init__(self, stage: Stage, title: str, height: int) -> None:
        super().__init__()
        self.stage, self.view, self.title = stage, stage.viewport, title
        self.setAccessibleName(title)
        self.setFixedHeight(height)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._picture = QPixmap()
        self._stale = self._title_stale = True
        self._playhead_x = 0.0
        self._gesture: Gesture | None = None
        self._pressed_at = self._pointer = QPointF()
        self._snap = Snap.BAR
        self._dragging = False
        self._edge_scroll = QTimer(self, interval=16)
        self._edge_scroll.timeout.connect(self._scroll_at_edge)
        self._grid = stage.editor.shown.grid
        stage.viewport.changed.connect(self.view_changed)
        stage.editor.shown_changed.connect(self.annotation_changed)
        stage.editor.selection_changed.connect(self.selection_changed)
        stage.transport.moved.connect(self._move_playhead)

    def paint(self, painter: QPainter) -> None:
        """Draw what is in sight. The painter is clipped to the right of the title."""
        self.stage.paint_grid(painter, strength=0.6)

    def paint_title(self, painter: QPainter) -> None:
        painter.setFont(theme.font(0.95, bold=True))
        self.draw_title(painter, self.title, QRectF(10, 0, GUTTER - 14, min(self.height(), 44)))

    def draw_title(self, painter: QPainter, text: str, rect: QRectF) -> None:
        painter.setPen(theme.colour(theme.current().muted))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(rect.width()))
        painter.drawText(rect, LEFT_CENTRED, text)

    def paint_over(self, painter: QPainter) -> None:
        """Drawn afresh each time, so keep it cheap."""
        selection, accent = self.stage.editor.selection, theme.current().accent
        if selection.span:
            rect = self.rect_of(selection.span)
            passage = selection.kind is Selected.PASSAGE
            painter.fillRect(rect, theme.colour(accent, 0.2 if passage else 0.08))
            painter.setPen(QPen(theme.colour(accent, 0.9 if passage else 0.3), 0))
            painter.drawLines([QLineF(x, 0, x, self.height()) for x in (rect.left(), rect.right())])

    def gesture_at(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> Gesture:
        """By default a click moves the playhead, and a drag selects a passage."""
        editor, origin = self.stage.editor, self.time_at(point.x())

        def click() -> None:
            editor.select(Selection())
            self.stage.transport.seek(origin)

        def drag(time: Ticks, snap: Snap) -> None:
            editor.select(
                Selection.passage(Span(*sorted((editor.snap(origin, snap), editor.snap(time, snap)))))
            )

        return Gesture(click, drag)

    def double_clicked(self, point: QPointF) -> None:
        self.stage.transport.seek(self.stage.editor.snap(self.time_at(point.x())))
        self.stage.transport.play()

    def tip_at(self, point: QPointF) -> list[str]:
        """Lines of plain text."""
        return [self.title] if point.x() < GUTTER else []

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def x_of(self, time: Ticks) -> float:
        return self.view.x_of(time)

    def time_at(self, x: float) -> Ticks:
        return self.view.time_at(x)

    def rect_of(self, span: Span) -> QRectF:
        """Full height, and cut off just out of sight, since huge shapes are slow to draw."""
        left, right = (min(max(self.x_of(time), GUTTER - 8.0), self.width() + 8.0) for time in span)
        return QRectF(left, 0, right - left, self.height())

    def invalidate(self) -> None:
        self._stale = self._title_stale = True
        self.update()

    def view_changed(self) -> None:
        self._stale = True
        self.update()

    def selection_changed(self) -> None:
        self.update()

    def annotation_changed(self) -> None:
        if self.stage.editor.shown.grid is not self._grid:
            self._grid = self.stage.editor.shown.grid
            self.invalidate()

    def cancel_gesture(self) -> bool:
        """Returns whether there was a drag to cancel."""
        dragging, self._gesture, self._dragging = self._dragging, None, False
        self._edge_scroll.stop()
        if dragging:
            self.stage.editor.preview(None)
        return dragging

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        size = (self.size() + QSize(1, 1)) * ratio  # At a fractional scale, a row can own one more pixel.
        if self._picture.size() != size:
            self._picture, self._stale, self._title_stale = QPixmap(size), True, True
            self._picture.setDevicePixelRatio(ratio)
        if self._stale:
            self._stale = False
            self._redraw()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setClipRect(GUTTER, 0, self.width(), self.height())
            self.paint_over(painter)
            x = self._playhead_x = min(self.x_of(self.stage.transport.position), self.width() + 9.0)
            painter.fillRect(QRectF(x - 1, 0, 2, self.height()), theme.colour(theme.current().playhead))

    def _redraw(self) -> None:
        colours = theme.current()
        if self._title_stale:
            self._picture.fill(theme.colour(colours.window))
        with QPainter(self._picture) as painter:
            if self._title_stale:
                self._title_stale = False
                self.paint_title(painter)
                painter.setPen(QPen(theme.colour(colours.border), 0))
                painter.drawLine(QLineF(GUTTER - 0.5, 0, GUTTER - 0.5, self.height()))
                painter.drawLine(QLineF(0, self.height() - 0.5, self.width(), self.height() - 0.5))
            painter.setClipRect(GUTTER, 0, self.width(), self.height() - 1)
            painter.fillRect(self.rect(), theme.colour(colours.canvas))
            painter.setFont(theme.font(0.92))
            self.paint(painter)

    def _move_playhead(self) -> None:
        x = self.x_of(self.stage.transport.position)
        if abs(x - self._playhead_x) >= 0.25:
            for each in (x, self._playhead_x):
                if 0 < each < self.width() + 8:
                    self.update(int(each) - 8, 0, 17, self.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and event.position().x() >= GUTTER:
            self._pressed_at = event.position()
            self._gesture = self.gesture_at(event.position(), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer, self._snap = event.position(), snap_for(event.modifiers())
        if self._gesture is None:
            self.setCursor(self.cursor_at(self._pointer))
            return
        far = abs(self._pointer.x() - self._pressed_at.x()) >= QApplication.startDragDistance() / 2
        if self._gesture.drag and (self._dragging or far):
            self._dragging = True
            self._edge_scroll.start()
            self._gesture.drag(self.time_at(self._pointer.x()), self._snap)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (gesture := self._gesture):
            finish = gesture.drop if self._dragging else gesture.click
            self._gesture = None
            self.stage.attempt(finish)
            self.cancel_gesture()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and event.position().x() >= GUTTER:
            self.stage.attempt(lambda: self.double_clicked(event.position()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.pos().x() >= GUTTER:
            self.menu_wanted.emit(self.time_at(event.pos().x()), event.globalPos())

    def _scroll_at_edge(self) -> None:
        x = self._pointer.x()
        beyond = min(x - GUTTER, 0) + max(x - GUTTER - self.view.width, 0)
        if beyond and self._gesture and self._gesture.drag:
            self.view.scroll(max(min(beyond / 2, 40), -40))
            self._gesture.drag(self.time_at(x), self._snap)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            lines = self.tip_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), plain_tip(*lines) if lines else "", self)
            return True
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self.invalidate()
        return super().event(event)
