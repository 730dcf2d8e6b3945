"""A row that shows a lane, and suggestions for it. It edits nothing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter

from ritornello.model.annotation import Annotation, Lane, Origin, Segment
from ritornello.model.edits import Side
from ritornello.model.scheme import LaneKind
from ritornello.model.time import Span, clock_text
from ritornello.ui import theme
from ritornello.ui.timeline.blocks import Blocks, Tiers
from ritornello.ui.timeline.row import LEFT_CENTRED, Gesture, Row
from ritornello.ui.timeline.stage import Stage
from ritornello.ui.timeline.viewport import GUTTER

_GRIP_PX = 6


class Hit(NamedTuple):
    segment: Segment
    suggested: bool
    edge: Side | None


def span_text(annotation: Annotation, span: Span) -> str:
    """`Bars 9–16 · 0:17.8–0:35.5`."""
    first, last = annotation.grid.bar_at(span.start), annotation.grid.bar_at(max(span.end - 1, span.start))
    times = clock_text(span.start) + (f"–{clock_text(span.end)}" if span.end > span.start else "")
    if not len(annotation.grid.downbeats):
        return times
    first = max(first, min(last, 1))
    return f"Bar {first} · {times}" if first == last else f"Bars {first}–{last} · {times}"


class LaneRow(Row):
    clicked = Signal(Hit)

    def __init__(self, stage: Stage, title: str, lane: Lane, *, tier_px: int = 24) -> None:
        super().__init__(stage, title, tier_px + 1)
        self.tier_px = self._least_tier_px = tier_px
        self.hint = ""
        """Shown in the first tier while that is empty."""
        self.show_lane(lane)

    def show_lane(
        self, lane: Lane, *, suggestions: Sequence[Segment] = (), colours: Mapping[str, str] | None = None
    ) -> None:
        """`colours` overrides the colours of labels, as when another person's loops are matched to ours."""
        scheme = self.stage.editor.scheme
        self.lane, self.tiers = lane, Tiers.of(scheme, lane)
        self.own = Blocks(scheme, lane, lane.segments, self.tiers, colours)
        self.suggested = Blocks(scheme, lane, suggestions, self.tiers, colours)
        self.setFixedHeight(self.own.tier_count * self.tier_px + 1)
        self.invalidate()

    @property
    def least_height(self) -> int:
        return self.own.tier_count * self._least_tier_px + 1

    def grow(self, factor: float) -> None:
        """Take more height than is needed, on a large screen."""
        self.tier_px = round(self._least_tier_px * factor)
        self.setFixedHeight(self.own.tier_count * self.tier_px + 1)

    def tier_at(self, point: QPointF) -> int:
        return min(max(int(point.y() // self.tier_px), 0), self.own.tier_count - 1)

    def hit_at(self, point: QPointF) -> Hit | None:
        for blocks in (self.own, self.suggested) if point.x() >= GUTTER else ():
            for segment in blocks.near(self.view, point.x(), self.tier_at(point), _GRIP_PX)[:1]:
                left, right = (point.x() - self.x_of(time) for time in segment.span)
                grip = min(_GRIP_PX, (left - right) / 3)
                edge: Side | None = "start" if left < grip else "end" if right > -grip else None
                return Hit(segment, blocks is self.suggested, edge if segment.length else None)
        return None

    def rect_of_segment(self, segment: Segment) -> QRectF:
        tier = next((i for i, names in enumerate(self.tiers.labels) if segment.label in names), 0)
        if self.lane.kind is LaneKind.FREE and segment in self.lane.segments:
            tier = self.own.tier[self.lane.segments.index(segment)]
        rect, widen = self.rect_of(segment.span), 0 if segment.length else 8
        return QRectF(rect.left() - widen, tier * self.tier_px, rect.width() + 2 * widen, self.tier_px)

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        for tier in range(1, self.own.tier_count, 2):
            painter.fillRect(
                0, tier * self.tier_px, self.width(), self.tier_px, theme.colour(theme.current().text, 0.025)
            )
        self.suggested.paint(painter, self.view, self.tier_px, outlined=True)
        self.own.paint(painter, self.view, self.tier_px)
        if self.hint and 0 not in self.own.tier and 0 not in self.suggested.tier:
            painter.setPen(theme.colour(theme.current().muted))
            painter.drawText(QRectF(GUTTER + 10, 0, self.width(), self.tier_px), LEFT_CENTRED, self.hint)

    def gesture_at(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> Gesture:
        plain = super().gesture_at(point, modifiers)
        if (hit := self.hit_at(point)) is None:
            return plain

        def click() -> None:
            plain.click()
            self.clicked.emit(hit)

        return Gesture(click, plain.drag)

    def double_clicked(self, point: QPointF) -> None:
        hit = self.hit_at(point)
        if hit and hit.segment.length:
            self.stage.transport.play(hit.segment.span)
        else:
            super().double_clicked(point)

    def tip_at(self, point: QPointF) -> list[str]:
        if (hit := self.hit_at(point)) is None:
            return super().tip_at(point)
        segment, editor = hit.segment, self.stage.editor
        label = editor.scheme.label_in(self.lane.name, segment.label)
        return [
            label.title if label else segment.label[:500],
            span_text(editor.annotation, segment.span),
            provenance(segment) + (", in doubt" if segment.doubt else ""),
            segment.note[:500],
        ]


def provenance(segment: Segment) -> str:
    if segment.origin is Origin.SUGGESTED and segment.confidence is not None:
        return f"Suggested, {segment.confidence:.0%} sure"
    return segment.origin.capitalize()
