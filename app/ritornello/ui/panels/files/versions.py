"""Lists an annotation's earlier versions, pictures each beside the present one, and restores one."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTreeWidgetItem

from ritornello.project.autosave import Autosaver
from ritornello.project.changes import Earlier, earlier_versions
from ritornello.project.versions import Kind, Version
from ritornello.ui.panels.files.dialog import Dialog, table
from ritornello.ui.panels.files.sketch import Sketch
from ritornello.ui.widgets import plain_label

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_KINDS = {
    Kind.SAVED: "Saved",
    Kind.MILESTONE: "As opened or replaced",
    Kind.UNSAVED: "Couldn't be saved",
    Kind.MINE: "Yours, set aside",
    Kind.THEIRS: "From elsewhere, set aside",
    Kind.DAMAGED: "Damaged, set aside",
}
_JOB = "track.versions"


def _when(version: Version) -> str:
    time = version.time.astimezone()
    day = {0: "Today", 1: "Yesterday"}.get((datetime.now().date() - time.date()).days)
    return f"{day or f'{time.day} {time:%b %Y}'}, {time:%H:%M:%S}"


class VersionsDialog(Dialog):
    def __init__(self, window: Window, saver: Autosaver, restore: Callable[[Version], None]) -> None:
        super().__init__(window, "Earlier versions", "Looking for earlier versions…", "Restore")
        self._restore, self._now = restore, window.editor.annotation
        self._found: list[Earlier] = []
        self.list = table("Earlier versions", "When", "What it is", "Compared with now")
        self.list.setColumnWidth(0, 170)
        self.list.setColumnWidth(1, 190)
        self.list.currentItemChanged.connect(self._show_chosen)
        self.list.itemDoubleClicked.connect(self.go.click)
        self.body.addWidget(self.list, 1)
        rows = min(len(self._now.lanes), 6)
        self.sketch, now = (Sketch(window.editor.scheme, name, rows=rows) for name in ("That version", "Now"))
        now.show_lanes(self._now.lanes, self._now.duration)
        for sketch in (self.sketch, now):
            self.body.addWidget(plain_label(sketch.accessibleName(), tone="muted", bold=True))
            self.body.addWidget(sketch)
        self.go.setEnabled(False)
        self.list.setFocus()  # Or Cancel would take it, and with it the Enter key.
        self.resize(820, 660)
        self.finished.connect(lambda: window.jobs.cancel(_JOB))
        window.jobs.start(_JOB, "Reading versions", partial(earlier_versions, saver, self._now), self._list)

    def _list(self, found: list[Earlier]) -> None:
        self._found = found
        self.advice.setText(
            "Restoring one can be undone, and what it replaces stays in this list."
            if found
            else "There are none yet. They are kept as you work, and outlast a restart."
        )
        self.list.addTopLevelItems(
            [QTreeWidgetItem([_when(each.version), _KINDS[each.version.kind], each.change]) for each in found]
        )
        self.list.setCurrentIndex(self.list.model().index(0, 0))

    def _chosen(self) -> Earlier:
        return self._found[self.list.currentIndex().row()]

    def _show_chosen(self) -> None:
        annotation = self._chosen().annotation
        self.sketch.show_lanes(annotation.lanes if annotation else (), (annotation or self._now).duration)
        self.go.setEnabled(annotation is not None and not self._window.editor.locked)

    def act(self) -> None:
        self._restore(self._chosen().version)
