"""One dimension on the timeline: a strip of differences, over a line for each version."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen

from ritornello.measures.differences import Difference, Kind
from ritornello.model.annotation import Segment
from ritornello.model.time import Span, clock_text
from ritornello.reports.bands import KIND_COLOURS, KIND_SIGNS, Band, strip_levels
from ritornello.reports.wording import describe, kind_text
from ritornello.ui import theme
from ritornello.ui.comparing.settling import Settling
from ritornello.ui.comparing.view import View
from ritornello.ui.editor import Selection
from ritornello.ui.timeline.blocks import Blocks, Tiers
from ritornello.ui.timeline.lane_row import provenance, span_text
from ritornello.ui.timeline.row import Gesture, Row
from ritornello.ui.timeline.stage import Stage
from ritornello.ui.timeline.viewport import GUTTER

_STRIP_PX = 16
_LINE_PX = 20
_MAIN_LINE_PX = 28
_ROOMY_LINE_PX = 44
_FEW_LINES = 6
_LEAST_MARK_PX = 9
_MOST_DETAILED = 30
_DETAILED_PX = 30
"""With more differences in sight, narrower ones are plain colour."""


def _fill(kind: Kind, settled: bool) -> QColor:
    return theme.colour(KIND_COLOURS[kind], 0.22 if settled else 1.0)


class _Line(NamedTuple):
    owner: str
    lane: str
    blocks: Blocks


class BandRow(Row):
    def __init__(self, stage: Stage, settling: Settling, title: str) -> None:
        super().__init__(stage, title, 1)
        self._settling = settling
        self.lines: list[_Line] = []
        self._waiting: object = None
        settling.changed.connect(self._note_settled)

    def show_band(self, view: View, band: Band, *, without_first: bool, titled: bool) -> None:
        """`titled` is for a row that isn't under a lane of its dimension."""
        scheme = self.stage.editor.scheme
        self.band, self._shown, self._titled = band, view, titled
        self.lines = [
            _Line(
                view.versions[row.owner].annotator,
                row.lane.name,
                Blocks(
                    scheme,
                    row.lane,
                    [box.segment for box in row.boxes],
                    Tiers([[]]),
                    {box.segment.label: box.colour for box in row.boxes},
                ),
            )
            for row in band.rows
            if row.owner or not without_first
        ]
        self._levels = np.array(strip_levels(band.differences), int)
        self._spans = np.array([each.span for each in band.differences], np.int64).reshape(-1, 2)
        numbers = {kind: number for number, kind in enumerate(Kind)}
        self._kinds = np.array([numbers[each.kind] for each in band.differences], int)
        strip_lines = max(int(self._levels.max(initial=-1)) + 1, titled or bool(band.votes))
        self.strip_px = strip_lines * _STRIP_PX + 2 * bool(strip_lines)
        roomy = titled and sum(len(each.rows) for each in view.bands) <= _FEW_LINES
        self.line_px = _ROOMY_LINE_PX if roomy else _MAIN_LINE_PX if band is view.bands[0] else _LINE_PX
        self.setFixedHeight(self.strip_px + len(self.lines) * self.line_px + 2)
        self._waiting = None
        self._note_settled()

    def rect_of_difference(self, difference: Difference) -> QRectF:
        return self._marks([list(map(id, self.band.differences)).index(id(difference))])[0]

    def paint_title(self, painter: QPainter) -> None:
        painter.setFont(theme.font(0.95, bold=True) if self._titled else theme.font(0.8))
        if self.strip_px:
            caption = self.title if self._titled else "boundaries" if self.band.votes else "differences"
            self.draw_title(painter, caption, QRectF(10 if self._titled else 22, 1, GUTTER - 14, _STRIP_PX))
        painter.setFont(theme.font(0.86))
        for index, line in enumerate(self.lines):
            top = self.strip_px + index * self.line_px
            self.draw_title(painter, line.owner, QRectF(22, top, GUTTER - 24, self.line_px))

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        colours = theme.current()
        painter.fillRect(0, 0, self.width(), self.height(), theme.colour(colours.text, 0.035))
        for index, line in enumerate(self.lines):
            painter.save()
            painter.translate(0, self.strip_px + index * self.line_px)
            line.blocks.paint(painter, self.view, self.line_px)
            painter.restore()
        for span in self._unscored():
            painter.fillRect(self.rect_of(span), theme.colour(colours.canvas, 0.5))
            painter.fillRect(
                self.rect_of(span), QBrush(theme.colour(colours.muted, 0.3), Qt.BrushStyle.FDiagPattern)
            )
        people = len({row.owner for row in self.band.rows})
        for time, voters in self.band.votes:
            if GUTTER <= (x := self.x_of(time)) <= self.width():
                height = _STRIP_PX * voters / people
                ink = theme.colour(colours.text, 0.3 + 0.7 * voters / people)
                painter.fillRect(QRectF(x - 1.5, self.strip_px - height, 3, height), ink)
        self._paint_differences(painter)

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        current = self._settling.current
        if current and current.lane == self.band.lane and self._settling.comparison is self._shown.comparison:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour(theme.current().text), 2))
            painter.drawRoundedRect(self.rect_of_difference(current), 3, 3)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _unscored(self) -> list[Span]:
        return self.band.unscored(Span(0, self.view.duration))

    def _marks(self, indices: Sequence[int] | np.ndarray) -> list[QRectF]:
        lefts, rights = np.clip(self.view.xs_of(self._spans[indices]), GUTTER - 20, self.width() + 20).T
        widths = np.maximum(rights - lefts - 1, _LEAST_MARK_PX)
        places = np.rint([(lefts + rights - widths) / 2, self._levels[indices] * _STRIP_PX + 2, widths])
        return [QRectF(left, top, width, _STRIP_PX - 2) for left, top, width in places.T.tolist()]

    def _between(self, left: float, right: float) -> np.ndarray:
        xs = self.view.xs_of(self._spans)
        return np.flatnonzero((xs[:, 1] >= left - _LEAST_MARK_PX) & (xs[:, 0] <= right + _LEAST_MARK_PX))

    def _note_settled(self) -> None:
        if self._waiting is not self._settling.waiting:
            self._waiting = self._settling.waiting
            waiting = set(map(id, self._waiting))
            self._settled = np.array([id(each) not in waiting for each in self.band.differences], bool)
            self.invalidate()
        self.update()

    def _paint_differences(self, painter: QPainter) -> None:
        comparison, seen = self._shown.comparison, self._between(GUTTER, self.width())
        if comparison is None:
            return
        if len(seen) > _MOST_DETAILED:
            wide = np.diff(self._spans[seen])[:, 0] * self.view.scale >= _DETAILED_PX
            self._paint_crowd(painter, seen[~wide])
            seen = seen[wide]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(0.78, bold=True))
        width_of = painter.fontMetrics().horizontalAdvance
        for index, rect in zip(seen.tolist(), self._marks(seen), strict=True):
            difference, settled = self.band.differences[index], self._settled[index]
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(_fill(difference.kind, settled))
            painter.drawRoundedRect(rect, 3, 3)
            caption = "✓" if settled else KIND_SIGNS[difference.kind]
            if rect.width() > _DETAILED_PX:
                worded = f"{caption} {kind_text(comparison, difference)}"
                caption = worded if width_of(worded) < rect.width() else caption
            painter.setPen(theme.colour(theme.current().muted if settled else "#FFFFFF"))
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, caption)

    def _paint_crowd(self, painter: QPainter, indices: np.ndarray) -> None:
        """As one row of pixels for each line of the strip, so that thousands cost no more than a few."""
        inks = np.array(
            [[_fill(kind, settled).rgba() for settled in (False, True)] for kind in Kind], np.uint32
        )
        xs = np.arange(self.width())
        for level in np.unique(self._levels[indices]).tolist():
            own = indices[self._levels[indices] == level]
            lefts, rights = self.view.xs_of(self._spans[own]).T
            under = np.maximum(np.searchsorted(lefts, xs, "right") - 1, 0)
            inside = (lefts[under] <= xs) & (xs < np.maximum(rights - 1, lefts + 2)[under])
            pixels = inks[self._kinds[own[under]], self._settled[own[under]].astype(int)] * inside
            image = QImage(pixels.data, len(xs), 1, QImage.Format.Format_ARGB32)
            painter.drawImage(QRectF(0, level * _STRIP_PX + 2, len(xs), _STRIP_PX - 2), image)

    def _difference_at(self, point: QPointF) -> Difference | None:
        near = self._between(point.x(), point.x())
        hits = [
            (rect.width(), index)
            for index, rect in zip(near.tolist(), self._marks(near), strict=True)
            if rect.adjusted(-2, -1, 2, 1).contains(point)
        ]
        return self.band.differences[min(hits)[1]] if hits and point.x() >= GUTTER else None

    def _line_at(self, point: QPointF) -> _Line | None:
        index = int((point.y() - self.strip_px) // self.line_px)
        return self.lines[index] if 0 <= index < len(self.lines) else None

    def _segment_at(self, point: QPointF) -> Segment | None:
        line = self._line_at(point) if point.x() >= GUTTER else None
        return next(iter(line.blocks.near(self.view, point.x(), 0, 4)), None) if line else None

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.PointingHandCursor if self._difference_at(point) else Qt.CursorShape.ArrowCursor

    def gesture_at(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> Gesture:
        plain = super().gesture_at(point, modifiers)
        if (difference := self._difference_at(point)) and difference in self._settling.differences:
            return Gesture(partial(self._settling.visit, difference), plain.drag)
        if segment := self._segment_at(point):
            select = partial(self.stage.editor.select, Selection.passage(segment.span))
            return Gesture(lambda: (plain.click(), select()), plain.drag)
        return plain

    def double_clicked(self, point: QPointF) -> None:
        if (segment := self._segment_at(point)) and segment.length:
            self.stage.transport.play(segment.span)
        elif not self._difference_at(point):
            super().double_clicked(point)

    def tip_at(self, point: QPointF) -> list[str]:
        annotation, comparison, line = self.stage.editor.shown, self._shown.comparison, self._line_at(point)
        time = self.time_at(point.x())
        if point.x() < GUTTER:
            return [line.owner, line.lane] if line else [self.title]
        if comparison and (difference := self._difference_at(point)):
            kind = kind_text(comparison, difference).capitalize()
            return [kind, span_text(annotation, difference.span), describe(comparison, difference)]
        unscored = ["Left out of the scores"] * any(start <= time <= end for start, end in self._unscored())
        if line and (segment := self._segment_at(point)):
            label = self.stage.editor.scheme.label_in(line.lane, segment.label)
            return [
                f"{line.owner}: {label.title if label else segment.label[:500]}",
                span_text(annotation, segment.span),
                provenance(segment) + (", in doubt" if segment.doubt else ""),
                segment.note[:500],
                *unscored,
            ]
        for vote in self.band.votes if point.y() < self.strip_px else ():
            if abs(self.x_of(vote.time) - point.x()) <= 5:
                people = len({row.owner for row in self.band.rows})
                return [f"{vote.voters} of {people} have a boundary near {clock_text(vote.time)}"]
        return unscored
