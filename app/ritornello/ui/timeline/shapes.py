"""How blocks, markers and their captions look. Each function takes the shapes of one label."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen

from ritornello.model.annotation import Segment
from ritornello.model.scheme import Label
from ritornello.ui import theme
from ritornello.ui.timeline.viewport import GUTTER

_POINT_PX = 5
_ROOM_FOR_CONFIDENCE_PX = 72

Style = tuple[float, bool]
"""A font's scale, and whether it is bold."""


class Shape(NamedTuple):
    """In pixels. A marker's width is the room up to the next one."""

    segment: Segment
    left: int
    top: int
    width: int
    height: int


def paint_blocks(painter: QPainter, shapes: Sequence[Shape], colour: str, outlined: bool) -> None:
    dark, inset = theme.current().dark, 0.5 * outlined
    if outlined:
        painter.setPen(QPen(theme.colour(colour).darker(100 if dark else 135), 0, Qt.PenStyle.DashLine))
        painter.setBrush(theme.colour(colour, 0.14 if dark else 0.2))
    else:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colour))
    for _, left, top, width, height in shapes:
        rect = QRectF(left + inset, top + inset, width - 1 - 2 * inset, height - 2 * inset)
        painter.drawRoundedRect(rect, 3, 3)
    for segment, left, top, width, _ in shapes:
        if segment.note:
            corner = QPointF(left + width - 3, top + 2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(theme.BLOCK_TEXT, 0.75))
            painter.drawPolygon([corner, corner + QPointF(-7, 0), corner + QPointF(0, 7)])


def paint_points(painter: QPainter, shapes: Sequence[Shape], colour: str, outlined: bool) -> None:
    painter.setPen(QPen(theme.colour(colour), 1))
    painter.setBrush(Qt.BrushStyle.NoBrush if outlined else theme.colour(colour))
    corners = ((0, -_POINT_PX), (_POINT_PX, 0), (0, _POINT_PX), (-_POINT_PX, 0))
    for shape in shapes:
        painter.drawPolygon([QPointF(shape.left + x, shape.top + shape.height / 2 + y) for x, y in corners])


def paint_captions(
    painter: QPainter, shapes: Sequence[Shape], label: Label | None, style: Style, outlined: bool
) -> None:
    """The longest caption that fits. `label` is None for free text, which is cut short instead."""
    colours, metrics, points = theme.current(), _metrics(style), not shapes[0].segment.length
    on_canvas = colours.muted if points and outlined else colours.text
    painter.setPen(theme.colour(on_canvas if points or outlined else theme.BLOCK_TEXT))
    baseline = (shapes[0].height + metrics.capHeight()) // 2
    for segment, left, top, width, _ in shapes:
        x = left + _POINT_PX + 2 if points else max(left, GUTTER) + (6 if width > 40 else 3)
        room, doubt = left + width - x - (_POINT_PX if points else 3), " ?" if segment.doubt else ""
        if label is None:
            text = " ".join(segment.label[:200].split()) + doubt
            caption = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
        else:
            sure = segment.confidence if outlined and not points and room > _ROOM_FOR_CONFIDENCE_PX else None
            plain = points or label.short == label.key
            names = (label.short,) if plain else (label.title, label.short, label.key.replace("Shift+", "⇧"))
            captions = _captions(names, doubt, sure, style)
            caption = next((text for text, needed in captions if needed <= room), "")
        if caption:
            painter.drawText(x, top + baseline, caption)


@lru_cache
def _metrics(style: Style) -> QFontMetrics:
    return QFontMetrics(theme.font(style[0], bold=style[1]))


@lru_cache(4096)
def _captions(names: tuple[str, ...], doubt: str, sure: float | None, style: Style) -> list[tuple[str, int]]:
    """Longest first, with their widths."""
    endings = [doubt] if sure is None else [f"  {sure:.0%}", doubt]
    texts = (name + ending for ending in endings for name in names)
    return [(text, _metrics(style).horizontalAdvance(text)) for text in texts]
