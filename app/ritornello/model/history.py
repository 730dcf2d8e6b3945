"""Unlimited undo. Annotations are immutable and share what didn't change, so a step is just the old value."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ritornello.model.annotation import Annotation


class Step(NamedTuple):
    title: str
    annotation: Annotation


class History:
    def __init__(self, annotation: Annotation) -> None:
        self._steps = [Step("", annotation)]
        self._at = 0

    @property
    def current(self) -> Annotation:
        return self._steps[self._at].annotation

    @property
    def undo_title(self) -> str | None:
        return self._steps[self._at].title if self._at else None

    @property
    def redo_title(self) -> str | None:
        return self._steps[self._at + 1].title if self._at + 1 < len(self._steps) else None

    def push(self, title: str, annotation: Annotation, *, join: bool = False) -> None:
        """`join` folds a run of steps with one title, such as typing a note, into one."""
        if not (join and self.undo_title == title):
            self._at += 1
        self._steps[self._at :] = [Step(title, annotation)]

    def undo(self) -> None:
        self._at = max(self._at - 1, 0)

    def redo(self) -> None:
        self._at = min(self._at + 1, len(self._steps) - 1)

    def amend(self, change: Callable[[Annotation], Annotation]) -> None:
        """Change every step, for what isn't the person's doing and mustn't be undone: the first grid."""
        self._steps = [Step(step.title, change(step.annotation)) for step in self._steps]
