"""Going through the suggestions: which one is next, and what accepting or rejecting it does."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, Signal

from ritornello.errors import RefusedEdit
from ritornello.model import review
from ritornello.model.annotation import Annotation
from ritornello.model.edits import Block
from ritornello.model.time import SECOND, Span, Ticks
from ritornello.ui.analyst import Analyst
from ritornello.ui.editor import Editor, Selection
from ritornello.ui.transport import Transport

_BARS_AROUND = 2


class Review(QObject):
    moved_on = Signal(Block)

    def __init__(self, parent: QObject, editor: Editor, analyst: Analyst, transport: Transport) -> None:
        super().__init__(parent)
        self._editor, self._analyst, self._transport = editor, analyst, transport
        self.least_sure_first = False
        self._stepping = False
        """Whether the selected suggestion was reached by key, so that answering it goes on to the next."""
        analyst.suggestions_changed.connect(self._keep_selection)
        editor.selection_changed.connect(self._note_selection)

    def step(self, direction: int) -> None:
        self._analyst.catch_up()
        queue, chosen = self._queue(), self._editor.selection.suggested
        if chosen in queue:
            index = queue.index(chosen) + direction
        elif self.least_sure_first:
            index = min(direction, 0)
        else:
            time = self._transport.position
            index = next((i for i, block in enumerate(queue) if block.segment.end > time), 0) - (
                direction < 0
            )
        self._visit(queue[index % len(queue)])

    def accept(self, block: Block | None = None) -> None:
        """`block` stands in for the selected suggestion, as when it is taken under another label."""
        editor, asked = self._editor, self._asked()
        self._answer("Accept", review.accept(editor.annotation, editor.scheme, [block or asked]), asked)

    def reject(self) -> None:
        editor, asked = self._editor, self._asked()
        annotation = review.reject(editor.annotation, editor.scheme, asked, self._analyst.pending)
        self._answer("Reject", annotation, asked)

    def accept_where(self, title: str, wanted: Callable[[Block], bool]) -> int:
        self._analyst.catch_up()
        editor, blocks = self._editor, list(filter(wanted, self._analyst.pending))
        editor.commit(title, review.accept(editor.annotation, editor.scheme, blocks), select=Selection())
        return len(blocks)

    def _asked(self) -> Block:
        """The selected suggestion or, while listening through, the first one at the playhead."""
        time = self._transport.position
        here = (block for block in self._analyst.pending if block.segment.overlaps(time, time + 1))
        lanes = [dimension.name for dimension in self._editor.scheme.dimensions]
        if block := self._editor.selection.suggested or min(
            here, key=lambda b: lanes.index(b.lane), default=None
        ):
            return block
        raise RefusedEdit("There is no suggestion at the playhead.")

    def _answer(self, title: str, annotation: Annotation, asked: Block) -> None:
        stepping, place = self._stepping, self._order(asked)
        self._editor.commit(title, annotation, select=Selection())
        self._analyst.catch_up()
        if stepping and self._analyst.pending:
            queue = self._queue()
            self._visit(
                next(
                    (block for block in queue if self.least_sure_first or self._order(block) >= place),
                    queue[0],
                )
            )

    def _order(self, block: Block) -> tuple[float, ...]:
        lanes = [dimension.name for dimension in self._editor.scheme.dimensions]
        by_time = (block.segment.start, lanes.index(block.lane))
        return (block.segment.confidence or 0.0, *by_time) if self.least_sure_first else by_time

    def _queue(self) -> list[Block]:
        if not self._analyst.pending:
            raise RefusedEdit("There are no suggestions left.")
        return sorted(self._analyst.pending, key=self._order)

    def _visit(self, block: Block) -> None:
        """Select it, and play the bars around the edge that is in question."""
        self._editor.select(Selection.suggestion(block))
        self._stepping = True
        edge = review.open_edge(self._editor.scheme, block, self._analyst.pending)
        time = block.segment.start if edge is None else edge
        if self._transport.audible:
            self._transport.play(self._bars_around(time), then=block.segment.start)
        else:
            self._transport.seek(block.segment.start)
        self.moved_on.emit(block)

    def _bars_around(self, time: Ticks) -> Span:
        annotation = self._editor.annotation
        if not len(annotation.grid):
            return Span(max(time - 3 * SECOND, 0), time + 3 * SECOND)
        lines = annotation.grid.lines(annotation.duration)
        index = int(np.searchsorted(lines, time))
        return Span(
            int(lines[max(index - _BARS_AROUND, 0)]), int(lines[min(index + _BARS_AROUND, len(lines) - 1)])
        )

    def _note_selection(self) -> None:
        self._stepping = False

    def _keep_selection(self) -> None:
        """A suggestion that the solver has reshaped stays selected, by its start."""
        chosen, stepping = self._editor.selection.suggested, self._stepping
        if chosen and chosen not in self._analyst.pending:
            alike = [
                b
                for b in self._analyst.pending
                if b.lane == chosen.lane and b.segment.start == chosen.segment.start
            ]
            self._editor.select(Selection.suggestion(alike[0]) if alike else Selection())
            self._stepping = stepping and bool(alike)
