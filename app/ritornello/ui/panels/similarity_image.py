"""The similarity image, linked to the timeline: it shows the loops, the selection and the playhead."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsRectItem

from ritornello.analysis.suggestions.analysis import BarAnalysis
from ritornello.model.time import Ticks
from ritornello.ui import theme
from ritornello.ui.heat import heat_colours
from ritornello.ui.jobs import pause_after_edit_s
from ritornello.ui.timeline.waveform import main_lane
from ritornello.ui.widgets import plain_tip

if TYPE_CHECKING:
    from ritornello.ui.window import Window


class SimilarityImage(pg.GraphicsView):
    def __init__(self, window: Window) -> None:
        super().__init__(background=None)
        self._window = window
        self._edges = np.arange(2)
        self._playhead_cell = -1
        self._pressed: QPointF | None = None
        self.box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0.02)
        self.setCentralItem(self.box)
        self.setStyleSheet("background: transparent")
        self.setAccessibleName("Similarity of bars")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._image = pg.ImageItem(axisOrder="row-major")
        self._loops, self._selection, self._playhead = (
            QGraphicsPathItem(),
            QGraphicsRectItem(),
            QGraphicsPathItem(),
        )
        self._loops.setPen(pg.mkPen(255, 255, 255, 170))
        self._selection.setPen(pg.mkPen(theme.DARK.accent))
        self._selection.setBrush(theme.colour(theme.DARK.accent, 0.2))
        self._playhead.setPen(pg.mkPen(theme.DARK.good))
        self.box.addItem(self._image)
        for item in (self._loops, self._selection, self._playhead):
            self.box.addItem(item, ignoreBounds=True)
        soon = self._soon = QTimer(self, singleShot=True)
        soon.timeout.connect(self._outline_loops)
        window.editor.changed.connect(soon.start)
        window.analyst.suggestions_changed.connect(soon.start)
        window.editor.selection_changed.connect(self._mark_selection)
        window.transport.moved.connect(self._mark_playhead)

    def show_analysis(self, bars: BarAnalysis) -> None:
        self._edges, self._playhead_cell = bars.similarity_edges, -1
        self._image.setImage((bars.similarity * 255).astype(np.uint8), levels=(0, 255), lut=heat_colours())
        cells = len(bars.similarity)
        self._soon.setInterval(round(1000 * pause_after_edit_s(bars.duration)))
        self.box.setLimits(minXRange=min(8, cells), minYRange=min(8, cells))
        self.box.setRange(QRectF(0, 0, cells, cells))
        self.box.enableAutoRange()
        self._outline_loops()
        self._mark_selection()
        self._mark_playhead()

    def _cells(self, times: object) -> np.ndarray:
        return np.interp(np.asarray(times, float), self._edges, np.arange(len(self._edges)))

    def _times_at(self, point: QPointF) -> tuple[Ticks, Ticks]:
        """The starts of the bars across and down."""
        cell = self.box.mapSceneToView(self.mapToScene(point.toPoint()))
        across, down = (
            int(self._edges[int(np.clip(each, 0, len(self._edges) - 2))]) for each in (cell.x(), cell.y())
        )
        return across, down

    def _outline_loops(self) -> None:
        lane, path = main_lane(self._window.editor), QPainterPath()
        suggested = (block.segment for block in self._window.analyst.pending if block.lane == lane.name)
        spans = np.array([loop.span for loop in (*lane.segments, *suggested)]).reshape(-1, 2)
        for start, end in self._cells(spans).tolist():
            path.addRect(start, start, end - start, end - start)
        self._loops.setPath(path)

    def _mark_selection(self) -> None:
        span = self._window.editor.selection.span
        self._selection.setVisible(span is not None)
        if span:
            start, end = self._cells(span)
            self._selection.setRect(start, 0, end - start, len(self._edges) - 1)

    def _mark_playhead(self) -> None:
        cells = len(self._edges) - 1
        cell = min(int(self._cells(self._window.transport.position)), cells - 1)
        if cell != self._playhead_cell:
            self._playhead_cell, path = cell, QPainterPath()
            path.moveTo(cell + 0.5, 0)
            path.lineTo(cell + 0.5, cells)
            self._playhead.setPath(path)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        across, down = map(self._window.editor.annotation.grid.bar_at, self._times_at(event.position()))
        self.setToolTip(
            plain_tip(
                f"Bar {across} against bar {down}",
                "Bright is alike. Click to go to the first, right-click for the second.",
            )
        )
        super().mouseMoveEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and (event.position() - self._pressed).manhattanLength() < 4:
            across, down = self._times_at(event.position())
            self._window.transport.seek(across if event.button() == Qt.MouseButton.LeftButton else down)
        super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed = None
        self.box.enableAutoRange()
