"""One method's loops, with a mark on each boundary that says whether the person has it too."""

from __future__ import annotations

from bisect import bisect_left

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPen

from ritornello.analysis.suggestions.loops import LOOP
from ritornello.measures.boundaries import STRICT_WINDOW, Score, edges, hit_score
from ritornello.model.annotation import Annotation, Lane
from ritornello.model.edits import Block
from ritornello.model.scheme import LaneKind
from ritornello.model.time import Ticks
from ritornello.ui import theme
from ritornello.ui.panels.methods.method import SEGMENTER_TITLES, Method
from ritornello.ui.timeline.lane_row import LaneRow
from ritornello.ui.timeline.stage import Stage
from ritornello.ui.timeline.viewport import GUTTER

_NO_LOOPS = Lane(LOOP, LaneKind.EXCLUSIVE)
_HEIGHT_PX = 30
_MARK_PX = 3.5


class MethodRow(LaneRow):
    picked = Signal()
    """Its title was clicked."""

    def __init__(self, stage: Stage, method: Method) -> None:
        super().__init__(stage, method.title, _NO_LOOPS, tier_px=_HEIGHT_PX)
        self.method = method
        self.draft: Annotation | None = None
        self.in_use = False
        self.offered: Block | None = None
        """What the last click here selected."""
        self.judged: dict[Ticks, bool] = {}
        """For each boundary in the time that the person has labelled, whether they have it too."""
        self.score: Score | None = None

    def show_draft(self, draft: Annotation | None, hint: str = "") -> None:
        self.draft, self.hint = draft, hint
        self.show_lane(_NO_LOOPS, suggestions=draft.segments(LOOP) if draft else ())
        self.annotation_changed()

    def annotation_changed(self) -> None:
        """Time that the person hasn't labelled yet counts neither for the method nor against it."""
        own = self.stage.editor.annotation.lane(LOOP) or _NO_LOOPS
        found = edges(self.suggested.segments)
        start, end = (found[0] + STRICT_WINDOW, found[-1] - STRICT_WINDOW) if found else (0, 0)
        mine = [time for time in edges(own.segments) if start < time < end]
        shared = {time: _near(mine, time) for time in found[1:-1]}
        self.judged = {time: hit for time, hit in shared.items() if hit or own.encloses(time)}
        self.score = hit_score(mine, list(self.judged), window=STRICT_WINDOW) if mine else None
        self.setAccessibleDescription(" ".join(self._verdict()))
        self.invalidate()

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        colours, seen = theme.current(), self.view.span
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for time, shared in self.judged.items():
            if seen.start <= time <= seen.end:
                centre, size = QPointF(self.x_of(time), self.height() - 7), _MARK_PX
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour(colours.canvas))
                painter.drawEllipse(centre, size + 2.5, size + 2.5)
                painter.setPen(QPen(theme.colour(colours.good if shared else colours.danger), 1.8))
                tick = [(-1, 0), (-0.3, 0.8), (-0.3, 0.8), (1, -0.9)]
                cross = [(-0.8, -0.8), (0.8, 0.8), (-0.8, 0.8), (0.8, -0.8)]
                painter.drawLines([centre + QPointF(x, y) * size for x, y in (tick if shared else cross)])

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        if self.offered and self.offered == self.stage.editor.selection.suggested:
            painter.setPen(QPen(theme.colour(theme.current().text), 2))
            painter.drawRoundedRect(self.rect_of(self.offered.segment.span).adjusted(1, 2, -1, -3), 3, 3)

    def paint_title(self, painter: QPainter) -> None:
        half = self.height() / 2
        if self.in_use:
            painter.fillRect(QRectF(0, 0, GUTTER, self.height()), theme.colour(theme.current().accent, 0.16))
            painter.fillRect(QRectF(0, 0, 3, self.height()), theme.colour(theme.current().accent))
        painter.setFont(theme.font(0.88, bold=True))
        self.draw_title(painter, SEGMENTER_TITLES[self.method.segmenter], QRectF(10, 1, GUTTER - 14, half))
        painter.setFont(theme.font(0.8))
        below = QRectF(10, half - 1, GUTTER - 14, half)
        self.draw_title(painter, self.method.hears, below)
        if self.score:
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(QRectF(0, 1, GUTTER - 5, half), right, f"{self.score.f:.0%}")

    def tip_at(self, point: QPointF) -> list[str]:
        if point.x() >= GUTTER:
            return super().tip_at(point)
        use = "The suggestions come from this method." if self.in_use else "Click to suggest with it."
        return [self.title, *self._verdict(), use]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and event.position().x() < GUTTER:
            self.picked.emit()
        super().mousePressEvent(event)

    def _verdict(self) -> list[str]:
        if self.score is None:
            return []
        figures = "Against your boundaries at 0.5 s: precision {:.0%}, recall {:.0%}, F {:.0%}."
        return [figures.format(*self.score)]


def _near(times: list[Ticks], time: Ticks) -> bool:
    return bisect_left(times, time - STRICT_WINDOW) < bisect_left(times, time + STRICT_WINDOW + 1)
