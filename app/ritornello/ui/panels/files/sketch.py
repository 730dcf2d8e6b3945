"""A small picture of a whole annotation."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ritornello.model.annotation import Lane
from ritornello.model.scheme import Scheme
from ritornello.model.time import Ticks
from ritornello.ui import theme
from ritornello.ui.timeline.blocks import Tiers
from ritornello.ui.timeline.row import LEFT_CENTRED

_TITLES_PX = 110
_LANE_PX = 21
_ROOM_FOR_TEXT_PX = 12


def lane_title(scheme: Scheme, name: str) -> str:
    dimension = scheme.dimension(name)
    return dimension.title if dimension else name


class Sketch(QWidget):
    def __init__(self, scheme: Scheme, name: str, *, rows: int) -> None:
        super().__init__()
        self._scheme, self._rows, self._duration = scheme, rows, 1
        self.lanes: Sequence[Lane] = ()
        self.setAccessibleName(name)
        self.setFont(theme.font(0.9))
        self.setFixedHeight(rows * _LANE_PX + 8)

    def show_lanes(self, lanes: Sequence[Lane], duration: Ticks) -> None:
        self.lanes, self._duration = lanes, max(duration, 1)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        height = (self.height() - 8) / max(len(self.lanes), self._rows)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(theme.current().canvas))
            for index, lane in enumerate(self.lanes):
                top = 4 + index * height
                painter.setPen(theme.colour(theme.current().muted))
                self._write(
                    painter, QRectF(8, top, _TITLES_PX - 14, height), lane_title(self._scheme, lane.name)
                )
                self._paint_lane(
                    painter, lane, QRectF(_TITLES_PX, top + 1, self.width() - _TITLES_PX - 8, height - 2)
                )

    def _paint_lane(self, painter: QPainter, lane: Lane, area: QRectF) -> None:
        used, scale = {segment.label for segment in lane.segments}, area.width() / self._duration
        tiers = [labels for labels in Tiers.of(self._scheme, lane).labels if used & set(labels)] or [[]]
        tier_of = {label: tier for tier, labels in enumerate(tiers) for label in labels}
        height = area.height() / len(tiers)
        painter.fillRect(area, theme.colour(theme.current().text, 0.04))
        painter.setPen(theme.colour(theme.BLOCK_TEXT))
        for segment in lane.segments:
            top = area.top() + tier_of.get(segment.label, 0) * height
            block = QRectF(
                area.left() + segment.start * scale, top, max(segment.length * scale - 1, 2), height
            )
            painter.fillRect(block, theme.colour(theme.label_colour(self._scheme, lane.name, segment.label)))
            label = self._scheme.label_in(lane.name, segment.label)
            self._write(painter, block.adjusted(3, 0, -1, 0), label.short if label else segment.label[:80])

    def _write(self, painter: QPainter, area: QRectF, text: str) -> None:
        if min(area.width(), area.height()) >= _ROOM_FOR_TEXT_PX:
            text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
            painter.drawText(area, LEFT_CENTRED, text)
