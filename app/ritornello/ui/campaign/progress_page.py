"""The campaign's table, and what can be done from it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from ritornello.measures.agreement import mean_of
from ritornello.reports.campaign import agreement_of, campaign_table
from ritornello.reports.files import write_report
from ritornello.ui.campaign.grids import table_view
from ritornello.ui.campaign.monitor import Monitor
from ritornello.ui.campaign.progress_model import CONSENSUS, FIRST_PERSON, SCORE, TRACK, ProgressModel
from ritornello.ui.comparing.exporting import ask_where, write_in_background
from ritornello.ui.widgets import ElidedLabel, button, plain_label
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_WIDTHS = {TRACK: 260, SCORE: 110, CONSENSUS: 150}
_PERSON_PX = 160


class ProgressPage(QWidget):
    opened = Signal(str, object)
    """With a track's id, and the people to show. None leaves it to whether the person may look."""

    def __init__(self, window: Window, monitor: Monitor) -> None:
        super().__init__()
        self._window, self._monitor = window, monitor
        self.model = ProgressModel(monitor)
        self.table = table_view("Tracks by annotator", self.model)
        self.table.horizontalHeader().setDefaultSectionSize(_PERSON_PX)
        self.table.horizontalHeader().setSortIndicator(SCORE, Qt.SortOrder.AscendingOrder)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.setSortingEnabled(True)
        self.table.activated.connect(self._open)
        self.model.modelReset.connect(self._size_columns)
        self.search = QLineEdit(placeholderText="Find a track", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a track")
        self.search.textChanged.connect(self._filter)
        self.summary = ElidedLabel()
        self.blind = QCheckBox("Blind study")
        self.blind.setToolTip(
            "No one gets suggestions, and other versions stay hidden while a track is in progress."
        )
        self.blind.clicked.connect(lambda: window.commands.run("compare.blind"))
        self.foot, head, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for widget in (self.search, self.summary, self.blind):
            head.addWidget(widget, int(widget is self.summary))
        hint = "Double-click an agreement for the versions side by side, or a status for that person's."
        self.foot.addWidget(plain_label(hint, tone="muted", scale=0.9, wrap=True), 1)
        self.foot.addWidget(button("Open", lambda: self._open(self.table.currentIndex())))
        self.foot.addWidget(button("Save as CSV…", partial(window.attempt, self._save)))
        column.addLayout(head)
        column.addWidget(self.table)
        column.addLayout(self.foot)
        monitor.changed.connect(self._show)
        window.workspace.project_changed.connect(self._show_blind)
        window.commands.ran.connect(self._show_blind)
        self._size_columns()
        self._show()

    def _size_columns(self) -> None:
        for column, width in _WIDTHS.items():
            self.table.setColumnWidth(column, width)

    def _filter(self, text: str) -> None:
        self.model.words = text.casefold().split()
        self.model.refresh()

    def _show_blind(self) -> None:
        project = self._window.workspace.project
        self.blind.setChecked(bool(project and not project.suggestions))

    def _show(self) -> None:
        campaign, scores = self._monitor.campaign, self._monitor.scores
        self.model.refresh()
        self._show_blind()
        self.table.setColumnHidden(CONSENSUS, not any(each.consensus for each in campaign.standings))
        agreements = [agreement_of(each, scores) for each in campaign.standings]
        parts = [counted(len(campaign.standings), "track"), counted(len(campaign.people), "annotator")]
        if (mean := mean_of(agreements)) is not None:
            parts.append(
                f"mean agreement {mean:.2f} on {counted(len(agreements) - agreements.count(None), 'track')}"
            )
        if waiting := len(campaign.unscored(scores)):
            parts.append(f"{waiting:,} still to score")
        self.summary.setText("  " + " · ".join(parts))

    def _open(self, index: QModelIndex) -> None:
        if index.isValid():
            standing, column = self.model.standings[index.row()], index.column()
            people = standing.compared if column == SCORE else None
            if column >= FIRST_PERSON or column == CONSENSUS:
                person = self.model.person_at(standing, column)
                people = [person] if person and person in standing.work else []
            self.opened.emit(standing.track.id, people)

    def _save(self) -> None:
        project = self._window.workspace.project
        assert project
        table = campaign_table(self.model.people, self.model.standings, self._monitor.scores)
        write = partial(write_in_background, self._window, lambda path: write_report(path, table.to_csv()))
        ask_where(self._window, "Save the table", project.name, [".csv"], write)
