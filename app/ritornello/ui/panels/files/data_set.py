"""Shows which file goes to which track, and imports them all under a name."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QTreeWidgetItem

from ritornello.formats.text import CODE_PAGES
from ritornello.project.data_sets import Outcome, import_data_set
from ritornello.project.file_matching import Plan
from ritornello.project.names import annotator_name
from ritornello.ui import theme
from ritornello.ui.panels.files.dialog import Dialog, show_lines, table
from ritornello.ui.widgets import named
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_MOST_ROWS = 1000
_MOST_NAMES = 6


class DataSetDialog(Dialog):
    def __init__(self, window: Window, plan: Plan, *, name: str) -> None:
        project, tracks = window.workspace.project, {match.track for match in plan.matches}
        assert project
        self._project, self._plan = project, plan
        advice = f"{counted(len(plan.matches), 'file')} for {counted(len(tracks), 'track')}."
        advice += f" {len(plan.unmatched):,} can't be matched to a track by name." * bool(plan.unmatched)
        advice += " Labels that are already here stay as they are."
        if not plan.matches:
            advice = "No file is named after a track of this project. Add their audio to it first."
        super().__init__(window, "Import annotations", advice, "Import")
        self.list = table("Files and their tracks", "File", "Track", "Person")
        self.list.setColumnWidth(0, 330)
        self.list.setColumnWidth(1, 220)
        for path, track_id, author in plan.matches[:_MOST_ROWS]:
            track = project.track(track_id)
            QTreeWidgetItem(
                self.list, [f"{path.parent.name}/{path.name}", track.name if track else "", author]
            )
        for reason in plan.unmatched[:_MOST_ROWS]:
            row = QTreeWidgetItem(self.list, [f"Left out: {reason}"])
            row.setFirstColumnSpanned(True)
            row.setForeground(0, theme.colour(theme.current().muted))
        self.list.setColumnHidden(2, not any(match.author for match in plan.matches))
        self.name = named(QLineEdit(name), "Annotator")
        self.name.textChanged.connect(self._enable)
        self.encoding = named(QComboBox(), "Encoding")
        self.encoding.addItem("Unicode or Western", None)
        for page, title in CODE_PAGES.items():
            self.encoding.addItem(f"{title} ({page})", page)
        form = QFormLayout()
        form.addRow("&Annotator, unless a file names its own", self.name)
        form.addRow("&Encoding", self.encoding)
        self.body.addWidget(self.list, 1)
        self.body.addLayout(form)
        self.name.setFocus()
        self.name.selectAll()
        self._enable()
        self.resize(720, 520 if len(plan.matches) + len(plan.unmatched) > 4 else 340)

    def _enable(self) -> None:
        self.go.setEnabled(bool(self._plan.matches and self.name.text().strip()))

    def act(self) -> None:
        name, encoding = annotator_name(self.name.text()), self.encoding.currentData()
        work = partial(import_data_set, self._project, self._plan.matches, annotator=name, encoding=encoding)
        key, report = (
            f"project.import {self._plan.matches[0].path}",
            partial(_report, self._window, self._plan),
        )
        self._window.jobs.start(key, "Importing", work, report, process=True)


def _report(window: Window, plan: Plan, outcome: Outcome) -> None:
    people = sorted(outcome.annotators)
    names = ", ".join(people) if len(people) <= _MOST_NAMES else counted(len(people), "annotator")
    text = (
        f"Imported {counted(len(outcome.tracks), 'track')} as {names}." if people else "Nothing was imported."
    )
    if left_out := len(outcome.failures) + len(plan.unmatched):
        text += f" Left out: {counted(left_out, 'file')}."
    if outcome.problems:
        text += f" Skipped or changed: {counted(len(outcome.problems), 'row')}."
    lines = [*outcome.failures, *plan.unmatched, *outcome.problems]
    details = partial(show_lines, window, "What was skipped or changed", text, lines)
    window.notices.post(
        "project.imported",
        text,
        tone="warning" if lines else "",
        buttons={"Details…": details} if lines else {},
    )
    window.workspace.project_changed.emit()
