"""A lane of the person's own annotation, which the mouse edits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QContextMenuEvent, QPainter, QPen

from ritornello.errors import RefusedEdit
from ritornello.model import edits, passages, review
from ritornello.model.annotation import Annotation, Lane, Origin, Segment
from ritornello.model.checks import off_grid_edges
from ritornello.model.edits import Block
from ritornello.model.grid import Grid, Snap
from ritornello.model.scheme import LaneKind
from ritornello.model.time import Span, Ticks
from ritornello.ui import theme
from ritornello.ui.editor import Selected, Selection
from ritornello.ui.timeline.lane_row import Hit, LaneRow
from ritornello.ui.timeline.row import Gesture
from ritornello.ui.timeline.stage import Stage
from ritornello.ui.timeline.viewport import GUTTER

Change = Callable[[Annotation, Ticks, Snap], tuple[Annotation, Block]]


class EditableRow(LaneRow):
    def __init__(self, stage: Stage, lane: Lane) -> None:
        self.dimension = stage.editor.scheme.dimension(lane.name)
        self.mandatory = bool(self.dimension and self.dimension.mandatory)
        self._suggestions: Sequence[Segment] = ()
        self._off_grid: list[Ticks] = []
        self._checked: tuple[Grid, Lane] | None = None
        self._last_label = ""
        tier_px = 44 if self.mandatory else 20 if lane.kind in (LaneKind.LAYERED, LaneKind.POINTS) else 24
        super().__init__(stage, self.dimension.title if self.dimension else lane.name, lane, tier_px=tier_px)

    def set_suggestions(self, suggestions: Sequence[Segment]) -> None:
        if suggestions != self._suggestions:
            self._suggestions = suggestions
            self.show_lane(self.lane, suggestions=suggestions)

    def annotation_changed(self) -> None:
        super().annotation_changed()
        lane = self.stage.editor.shown.lane(self.lane.name)
        if lane and lane is not self.lane:
            self.show_lane(lane, suggestions=self._suggestions)

    def selection_changed(self) -> None:
        super().selection_changed()
        for block in self.stage.editor.selection.own_blocks:
            if block.lane == self.lane.name:
                self._last_label = block.segment.label

    def paint_title(self, painter: QPainter) -> None:
        if self.lane.kind is not LaneKind.LAYERED:
            super().paint_title(painter)
            return
        # The lane's name runs up the side, which leaves each tier a line for its label.
        labels = self.stage.editor.scheme.labels
        painter.setFont(theme.font(0.86))
        for tier, names in enumerate(self.tiers.labels):
            titles = [labels[name].title if name in labels else name for name in names]
            text = titles[0].rstrip(" 0123456789") if len(titles) > 1 else "".join(titles)
            rect = QRectF(22, tier * self.tier_px, GUTTER - 24, self.tier_px)
            if painter.fontMetrics().horizontalAdvance(text) > rect.width() and names[0] in labels:
                text = labels[names[0]].short
            self.draw_title(painter, text, rect)
        painter.save()
        painter.setFont(theme.font(0.86, bold=True))
        painter.translate(2, self.height())
        painter.rotate(-90)
        margin = max((self.height() - painter.fontMetrics().horizontalAdvance(self.title)) / 2 - 1, 0)
        self.draw_title(painter, self.title, QRectF(margin, 0, self.height() - margin, 16))
        painter.restore()

    def paint(self, painter: QPainter) -> None:
        annotation, warning = self.stage.editor.shown, theme.current().warning
        if self.mandatory and self.lane.segments:
            hatching = QBrush(
                theme.colour(warning, 0.22 if self._suggestions else 0.6), Qt.BrushStyle.BDiagPattern
            )
            for gap in self.lane.gaps(annotation.duration):
                if (rect := self.rect_of(gap)).width() >= 1:
                    painter.fillRect(rect.adjusted(0, 3, 0, -4), hatching)
        super().paint(painter)
        if (
            self._checked is None
            or self._checked[0] is not annotation.grid
            or self._checked[1] is not self.lane
        ):
            self._checked = annotation.grid, self.lane
            self._off_grid = off_grid_edges(annotation, self.lane) if self.dimension else []
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.colour(theme.current().canvas), 1))
        painter.setBrush(theme.colour(warning))
        first, last = self.view.span
        for x in {
            round(self.x_of(time) / 2) * 2
            for time in self._off_grid[:: len(self._off_grid) // 400 + 1]
            if first <= time <= last
        }:
            painter.drawPolygon([QPointF(x - 6, -1), QPointF(x + 6, -1), QPointF(x, 8)])

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        editor = self.stage.editor
        if editor.shown is editor.annotation:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour(theme.current().text), 2))
            for block in editor.selection.blocks:
                if block.lane == self.lane.name:
                    painter.drawRoundedRect(self.rect_of_segment(block.segment).adjusted(1, 1, -1, -1), 4, 4)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        if hit := self.hit_at(point):
            return Qt.CursorShape.SizeHorCursor if hit.edge else Qt.CursorShape.PointingHandCursor
        return Qt.CursorShape.CrossCursor if point.x() >= GUTTER else Qt.CursorShape.ArrowCursor

    def gesture_at(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> Gesture:
        editor, hit, origin = self.stage.editor, self.hit_at(point), self.time_at(point.x())
        if hit is None:
            plain = super().gesture_at(point, modifiers)
            return replace(
                self._dragging_to("Draw", self._drawing(point, origin), drawn=True), click=plain.click
            )
        block = Block(self.lane.name, hit.segment)

        def click() -> None:
            self._select(hit, add=bool(modifiers & Qt.KeyboardModifier.ControlModifier))
            if not self.stage.transport.playing:
                self.stage.transport.seek(origin)

        def move_edge(annotation: Annotation, time: Ticks, snap: Snap) -> tuple[Annotation, Block]:
            assert hit.edge
            own = block
            if hit.suggested:
                own = Block(block.lane, replace(block.segment, origin=Origin.ACCEPTED))
                annotation = review.accept(annotation, editor.scheme, [block])
            return edits.move_edge(annotation, editor.scheme, own, hit.edge, editor.snap(time, snap))

        def move(annotation: Annotation, time: Ticks, snap: Snap) -> tuple[Annotation, Block]:
            start = min(block.segment.start + time - origin, annotation.duration - block.segment.length)
            return passages.move_block(annotation, editor.scheme, block, editor.snap(start, snap))

        if hit.edge:
            return replace(self._dragging_to("Move edge", move_edge), click=click)
        if hit.suggested:
            return replace(
                self._dragging_to("Draw", self._drawing(point, origin, hit.segment.label), drawn=True),
                click=click,
            )
        return replace(self._dragging_to("Move", move), click=click)

    def _drawing(self, point: QPointF, origin: Ticks, label: str = "") -> Change:
        editor = self.stage.editor
        choices = self.tiers.labels[self.tier_at(point)]
        choices = choices or [each.name for each in (self.dimension.labels if self.dimension else ())]
        label = label or (choices[0] if choices and self._last_label not in choices else self._last_label)

        def draw(annotation: Annotation, time: Ticks, snap: Snap) -> tuple[Annotation, Block]:
            end = editor.snap(time, snap)
            span = Span(
                *sorted((end if self.lane.kind is LaneKind.POINTS else editor.snap(origin, snap), end))
            )
            if known := editor.scheme.label_in(self.lane.name, label):
                return edits.label_span(annotation, editor.scheme, known, span)
            block = Block(self.lane.name, Segment(*span, label))
            return edits.place(annotation, editor.scheme, block), block

        return draw

    def _dragging_to(self, title: str, change: Change, *, drawn: bool = False) -> Gesture:
        """Previews `change` as the mouse moves. Where it is refused, the last good preview stands."""
        editor = self.stage.editor
        latest: list[tuple[Ticks, Snap]] = []

        def drag(time: Ticks, snap: Snap) -> None:
            with suppress(RefusedEdit):
                editor.preview(change(editor.annotation, time, snap)[0])
                latest[:] = [(time, snap)]

        def drop() -> None:
            if latest:
                annotation, block = change(editor.annotation, *latest[0])
                editor.commit(title, annotation, select=Selection.of(block))
                if drawn:
                    editor.labelled.emit(block)

        return Gesture(drag=drag, drop=drop)

    def _select(self, hit: Hit, *, add: bool) -> None:
        editor, block = self.stage.editor, Block(self.lane.name, hit.segment)
        others = editor.selection.blocks if add and editor.selection.kind is Selected.BLOCKS else ()
        if hit.suggested:
            editor.select(Selection.suggestion(block))
        elif block in others:
            editor.select(Selection.of(*(other for other in others if other != block)))
        else:
            editor.select(Selection.of(*others, block))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        hit = self.hit_at(QPointF(event.pos()))
        if hit and Block(self.lane.name, hit.segment) not in self.stage.editor.selection.blocks:
            self._select(hit, add=False)
        super().contextMenuEvent(event)
