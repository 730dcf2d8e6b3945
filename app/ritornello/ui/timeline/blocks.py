"""Lays out and draws a lane's segments. Only what is in sight costs time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from ritornello.model.annotation import Lane, Segment
from ritornello.model.scheme import LaneKind, Scheme
from ritornello.ui import theme
from ritornello.ui.timeline.row import LEFT_CENTRED
from ritornello.ui.timeline.viewport import GUTTER, Viewport

_DETAILED_PX = 14
"""Narrower blocks are plain rectangles, which keeps thousands of them quick."""
_TALL_TIER_PX = 38
_MOST_TIERS = 6
_POINT_PX = 5


class Tiers(NamedTuple):
    """The rows within a lane. Labels that exclude each other share one."""

    labels: list[list[str]]

    @classmethod
    def of(cls, scheme: Scheme, lane: Lane) -> Tiers:
        if lane.kind is not LaneKind.LAYERED:
            return cls([[]])
        dimension = scheme.dimension(lane.name)
        tiers: list[list[str]] = []
        for label in dimension.labels if dimension else ():
            if tiers and set(tiers[-1]) <= set(label.excludes):
                tiers[-1].append(label.name)
            else:
                tiers.append([label.name])
        others = {segment.label for segment in lane.segments}.difference(*tiers)
        return cls([*tiers, *([name] for name in sorted(others))] or [[]])


class Blocks:
    """Segments with their tiers and colours, in arrays."""

    def __init__(
        self,
        scheme: Scheme,
        lane: Lane,
        segments: Sequence[Segment],
        tiers: Tiers,
        colours: Mapping[str, str] | None = None,
    ) -> None:
        self.segments, self._scheme, self._lane = segments, scheme, lane
        self._starts = np.array([segment.start for segment in segments], np.int64)
        self._ends = np.array([segment.end for segment in segments], np.int64)
        tier_of = {name: index for index, names in enumerate(tiers.labels) for name in names}
        free = lane.kind is LaneKind.FREE
        self.tier = _packed(segments) if free else [tier_of.get(segment.label, 0) for segment in segments]
        self.tier_count = max(len(tiers.labels), max(self.tier, default=0) + 1)
        self._colours = {
            label: (colours or {}).get(label) or theme.label_colour(scheme, lane.name, label)
            for label in {segment.label for segment in segments}
        }

    def _seen(self, view: Viewport) -> Iterator[tuple[int, float, float]]:
        lefts, rights = view.xs_of(self._starts), view.xs_of(self._ends)
        low, high = GUTTER - 8, GUTTER + view.width + 8
        seen = np.flatnonzero((rights > low) & (lefts < high))
        lefts, rights = (np.rint(np.clip(xs[seen], low, high)).tolist() for xs in (lefts, rights))
        return zip(seen.tolist(), lefts, rights, strict=True)

    def near(self, view: Viewport, x: float, tier: int, reach_px: float) -> list[Segment]:
        """The segments of a tier within reach of a pixel, nearest first."""
        away = np.maximum(view.xs_of(self._starts) - x, x - view.xs_of(self._ends))
        close = sorted(np.flatnonzero(away <= reach_px).tolist(), key=lambda index: away[index])
        return [self.segments[index] for index in close if self.tier[index] == tier]

    def paint(self, painter: QPainter, view: Viewport, tier_px: float, *, outlined: bool = False) -> None:
        inset = 3 if tier_px > _TALL_TIER_PX else 2
        points, detailed = self._lane.kind is LaneKind.POINTS, []
        inks = {label: theme.colour(name, 0.3 if outlined else 1.0) for label, name in self._colours.items()}
        seen = list(self._seen(view))
        roomy_points = points and len(seen) * 10 < view.width
        height = int(tier_px - 2 * inset)
        for index, left, right in seen:
            top = int(self.tier[index] * tier_px + inset)
            if roomy_points or right - left >= _DETAILED_PX:
                detailed.append((self.segments[index], QRectF(left, top, right - left, height)))
            else:
                painter.fillRect(
                    int(left), top, max(int(right - left) - 1, 1), height, inks[self.segments[index].label]
                )
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(1.15 if tier_px > _TALL_TIER_PX else 0.88, bold=not outlined))
        for place, (segment, rect) in enumerate(detailed):
            if points:
                room = (
                    detailed[place + 1][1].left() - rect.left() if place + 1 < len(detailed) else view.width
                )
                self._paint_point(painter, segment, rect, room, outlined)
            else:
                self._paint_block(painter, segment, rect.adjusted(0.5, 0, -0.5, 0), outlined)
        painter.restore()

    def _paint_block(self, painter: QPainter, segment: Segment, rect: QRectF, outlined: bool) -> None:
        name, colours = self._colours[segment.label], theme.current()
        if outlined:
            ink = theme.colour(name) if colours.dark else theme.colour(name).darker(135)
            painter.setPen(QPen(ink, 0, Qt.PenStyle.DashLine))
            painter.setBrush(theme.colour(name, 0.14 if colours.dark else 0.2))
            painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(name))
            painter.drawRoundedRect(rect, 3, 3)
        if segment.note:
            corner = rect.topRight() + QPointF(-2, 2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(theme.BLOCK_TEXT, 0.75))
            painter.drawPolygon([corner, corner + QPointF(-7, 0), corner + QPointF(0, 7)])
        painter.setPen(theme.colour(colours.text if outlined else theme.BLOCK_TEXT))
        rect.setLeft(max(rect.left(), GUTTER))
        margin = 6 if rect.width() > 40 else 3
        rect.adjust(margin, 0, -1, 0)
        painter.drawText(rect, LEFT_CENTRED, self._caption(painter, segment, rect.width() - 2, outlined))

    def _paint_point(
        self, painter: QPainter, segment: Segment, rect: QRectF, room: float, outlined: bool
    ) -> None:
        ink, centre = theme.colour(self._colours[segment.label]), rect.center()
        painter.setPen(QPen(ink, 1))
        painter.setBrush(Qt.BrushStyle.NoBrush if outlined else ink)
        corners = ((0, -_POINT_PX), (_POINT_PX, 0), (0, _POINT_PX), (-_POINT_PX, 0))
        painter.drawPolygon([centre + QPointF(*corner) for corner in corners])
        painter.setPen(theme.colour(theme.current().muted if outlined else theme.current().text))
        text = QRectF(centre.x() + _POINT_PX + 2, rect.top(), room, rect.height())
        painter.drawText(text, LEFT_CENTRED, self._caption(painter, segment, room - 2 * _POINT_PX - 3, False))

    def _caption(self, painter: QPainter, segment: Segment, room: float, with_confidence: bool) -> str:
        label, metrics = self._scheme.label_in(self._lane.name, segment.label), painter.fontMetrics()
        doubt = " ?" if segment.doubt else ""
        if label is None:
            return metrics.elidedText(segment.label[:200] + doubt, Qt.TextElideMode.ElideRight, int(room))
        names = (
            [label.short] if label.short == label.key or not segment.length else [label.title, label.short]
        )
        captions = [name + doubt for name in names]
        if with_confidence and segment.confidence is not None:
            captions = [*(f"{name}  {segment.confidence:.0%}" for name in names if room > 72), *captions]
        return next((caption for caption in captions if metrics.horizontalAdvance(caption) <= room), "")


def _packed(segments: Sequence[Segment]) -> list[int]:
    """For overlapping free labels: the first tier with room."""
    ends, tiers = [0] * _MOST_TIERS, []
    for segment in segments:
        tier = next((index for index, end in enumerate(ends) if end <= segment.start), _MOST_TIERS - 1)
        ends[tier] = segment.end
        tiers.append(tier)
    return tiers
