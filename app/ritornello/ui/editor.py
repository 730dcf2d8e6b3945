"""The annotation that is being edited, with its history and the selection."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from PySide6.QtCore import QObject, Signal

from ritornello.errors import RefusedEdit
from ritornello.model.annotation import Annotation
from ritornello.model.edits import Block, holds, substitute
from ritornello.model.grid import Snap
from ritornello.model.history import History
from ritornello.model.scheme import Scheme
from ritornello.model.time import Span, Ticks
from ritornello.resources import default_scheme


class Selected(Enum):
    NOTHING = "nothing"
    PASSAGE = "passage"
    """A stretch of time. Its `blocks` are what was last labelled on it."""
    BLOCKS = "blocks"
    SUGGESTION = "suggestion"


@dataclass(frozen=True)
class Selection:
    kind: Selected = Selected.NOTHING
    span: Span | None = None
    blocks: tuple[Block, ...] = ()

    @classmethod
    def passage(cls, span: Span) -> Selection:
        return cls(Selected.PASSAGE, span) if span.end > span.start else cls()

    @classmethod
    def of(cls, *blocks: Block) -> Selection:
        if not blocks:
            return cls()
        span = Span(min(b.segment.start for b in blocks), max(b.segment.end for b in blocks))
        return cls(Selected.BLOCKS, span, blocks)

    @classmethod
    def suggestion(cls, block: Block) -> Selection:
        return cls(Selected.SUGGESTION, block.segment.span, (block,))

    @property
    def own_blocks(self) -> tuple[Block, ...]:
        return () if self.kind is Selected.SUGGESTION else self.blocks

    @property
    def suggested(self) -> Block | None:
        return self.blocks[0] if self.kind is Selected.SUGGESTION else None


class Editor(QObject):
    shown_changed = Signal()
    """What to draw has changed, perhaps only as the preview of a drag."""
    changed = Signal()
    """The annotation has changed, for any reason."""
    edited = Signal()
    """The person has changed it. Follows `changed`."""
    selection_changed = Signal()
    labelled = Signal(Block)
    """The person has given this finished segment its label, by key or by mouse."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.scheme: Scheme = default_scheme()
        self.history = History(Annotation.blank(self.scheme, 0))
        self.selection = Selection()
        self.locked = "No track is open."
        """Why the annotation can't be changed; empty if it can."""
        self._preview: Annotation | None = None

    @property
    def annotation(self) -> Annotation:
        return self.history.current

    @property
    def shown(self) -> Annotation:
        return self._preview or self.annotation

    def snap(self, time: Ticks, snap: Snap = Snap.BAR) -> Ticks:
        return self.annotation.grid.snap(time, self.annotation.duration, snap)

    def load(self, history: History, scheme: Scheme, *, locked: str = "") -> None:
        self.history, self.scheme, self.locked = history, scheme, locked
        self._announce(Selection())

    def commit(
        self, title: str, annotation: Annotation, *, select: Selection | None = None, join: bool = False
    ) -> None:
        """Make `annotation` the next undo step."""
        if self.locked:
            self.preview(None)
            raise RefusedEdit(self.locked)
        differs = annotation != self.annotation
        if differs:
            self.history.push(title, annotation, join=join)
        self._announce(select)
        if differs:
            self.edited.emit()

    def change_blocks(
        self, title: str, blocks: Sequence[Block], *, join: bool = False, **changes: Any
    ) -> tuple[Block, ...]:
        """Give segments another label, note or doubt. Those that were selected stay so."""
        annotation, changed = self.annotation, []
        for block in blocks:
            if holds(annotation, block):  # An earlier one may have pushed it out.
                changed.append(Block(block.lane, replace(block.segment, **changes)))
                annotation = substitute(annotation, self.scheme, block, changed[-1].segment)
        kept = tuple(block for block in changed if holds(annotation, block))
        selection = replace(self.selection, blocks=kept) if self.selection.own_blocks else None
        self.commit(title, annotation, select=selection, join=join)
        return kept

    def amend(self, change: Callable[[Annotation], Annotation]) -> None:
        """A change that isn't the person's, and so is no undo step."""
        self.history.amend(change)
        self._announce(None)

    def take(self, title: str, annotation: Annotation) -> None:
        """An undo step that isn't the person's edit."""
        self.history.push(title, annotation)
        self._announce(None)

    def undo(self) -> None:
        self._travel(self.history.undo)

    def redo(self) -> None:
        self._travel(self.history.redo)

    def preview(self, annotation: Annotation | None) -> None:
        self._preview = annotation
        self.shown_changed.emit()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def _travel(self, step: Callable[[], None]) -> None:
        if self.locked:
            raise RefusedEdit(self.locked)
        step()
        self._announce(None)
        self.edited.emit()

    def _announce(self, selection: Selection | None) -> None:
        self._preview = None
        self.select(selection or self._what_is_left_selected())
        self.changed.emit()
        self.shown_changed.emit()

    def _what_is_left_selected(self) -> Selection:
        selection = self.selection
        kept = tuple(block for block in selection.own_blocks if holds(self.annotation, block))
        if selection.span and selection.span.end > self.annotation.duration:
            return Selection()
        if selection.kind is Selected.PASSAGE:
            return replace(selection, blocks=kept)
        return Selection.of(*kept) if selection.kind is Selected.BLOCKS else selection
