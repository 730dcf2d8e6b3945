"""Lays out and draws a lane's segments. Only what is in sight costs time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QImage, QPainter

from ritornello.model.annotation import Lane, Segment
from ritornello.model.scheme import LaneKind, Scheme
from ritornello.ui import theme
from ritornello.ui.timeline.shapes import Shape, paint_blocks, paint_captions, paint_points
from ritornello.ui.timeline.viewport import GUTTER, Viewport

_DETAILED_PX = 14
"""Narrower blocks are plain rectangles, which keeps thousands of them quick."""
_TALL_TIER_PX = 38
_MOST_TIERS = 6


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
        inks = {label: theme.colour(name).rgba() for label, name in self._colours.items()}
        self._inks = np.array([inks[segment.label] for segment in segments], np.uint32)
        self._tiers = np.array(self.tier, int)

    def near(self, view: Viewport, x: float, tier: int, reach_px: float) -> list[Segment]:
        """The segments of a tier within reach of a pixel, nearest first."""
        away = np.maximum(view.xs_of(self._starts) - x, x - view.xs_of(self._ends))
        close = sorted(np.flatnonzero(away <= reach_px).tolist(), key=lambda index: away[index])
        return [self.segments[index] for index in close if self.tier[index] == tier]

    def paint(self, painter: QPainter, view: Viewport, tier_px: int, *, outlined: bool = False) -> None:
        """A label at a time, since each call into Qt costs more than the pixels that it draws."""
        if not self.segments:
            return
        tall, points = tier_px > _TALL_TIER_PX, self._lane.kind is LaneKind.POINTS
        inset = 3 if tall else 2
        low, high, height = GUTTER - 8, GUTTER + view.width + 8, tier_px - 2 * inset
        lefts, rights = view.xs_of(self._starts), view.xs_of(self._ends)
        seen = np.flatnonzero((rights > low) & (lefts < high))
        lefts, rights = (np.rint(xs[seen].clip(low, high)).astype(int) for xs in (lefts, rights))
        roomy_points = points and len(seen) * 10 < view.width
        widths = np.diff(lefts, append=high + view.width) if roomy_points else rights - lefts
        wide = (widths >= _DETAILED_PX) | roomy_points
        painter.save()
        if not wide.all():
            painter.setOpacity(0.3 if outlined else 1.0)
            strips = self._slivers(seen[~wide], lefts[~wide], widths[~wide], high + 1)
            for tier in np.flatnonzero(strips.any(1)).tolist():
                strip = QImage(strips[tier].data, high + 1, 1, QImage.Format.Format_ARGB32_Premultiplied)
                painter.drawImage(QRect(0, tier * tier_px + inset, high + 1, height), strip)
            painter.setOpacity(1.0)
        detailed: dict[str, list[Shape]] = defaultdict(list)
        for index, left, width in np.stack([seen, lefts, widths], 1)[wide].tolist():
            segment, top = self.segments[index], self.tier[index] * tier_px + inset
            detailed[segment.label].append(Shape(segment, left, top, width, height))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        style = (1.15 if tall else 0.88, not outlined)
        painter.setFont(theme.font(style[0], bold=style[1]))
        for label, shapes in detailed.items():
            (paint_points if points else paint_blocks)(painter, shapes, self._colours[label], outlined)
            known = self._scheme.label_in(self._lane.name, label)
            paint_captions(painter, shapes, known, style, outlined)
        painter.restore()

    def _slivers(self, indices: np.ndarray, lefts: np.ndarray, widths: np.ndarray, length: int) -> np.ndarray:
        """A line of pixels for each tier."""
        widths = np.maximum(widths - 1, 1)
        xs = np.arange(widths.sum()) + np.repeat(lefts - (widths.cumsum() - widths), widths)
        owners, strips = np.repeat(indices, widths), np.zeros((self.tier_count, length), np.uint32)
        strips[self._tiers[owners], xs] = self._inks[owners]
        return strips


def _packed(segments: Sequence[Segment]) -> list[int]:
    """For overlapping free labels: the first tier with room."""
    ends, tiers = [0] * _MOST_TIERS, []
    for segment in segments:
        tier = next((index for index, end in enumerate(ends) if end <= segment.start), _MOST_TIERS - 1)
        ends[tier] = segment.end
        tiers.append(tier)
    return tiers
