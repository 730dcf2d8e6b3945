"""The corpus's measures. Choosing a figure lists the passages behind it, and choosing one plays it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QListWidget,
    QPushButton,
    QSplitter,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from ritornello.measures.boundaries import Trim
from ritornello.measures.versions import Passage
from ritornello.model.time import Span
from ritornello.reports import project_measures
from ritornello.reports.project_measures import MOST_PASSAGES, Measured, Question
from ritornello.reports.table import Column, Table
from ritornello.reports.wording import span_text
from ritornello.ui.campaign.grids import TableModel, fit_columns, table_view
from ritornello.ui.campaign.monitor import Monitor
from ritornello.ui.comparing.exporting import announce, ask_where
from ritornello.ui.widgets import ElidedLabel, button, plain_label, plain_tip
from ritornello.ui.workers import Workers
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_JOBS = "project.measures."
_PASSAGE_COLUMNS = [Column(title) for title in ("Track", "Annotator", "Time", "What")]
_HINT = "Choose a figure to list the passages behind it."


class MeasuresPage(QWidget):
    opened = Signal(Passage)

    def __init__(self, window: Window, monitor: Monitor, trim: Callable[[], Trim]) -> None:
        super().__init__()
        self._window, self._monitor, self._trim = window, monitor, trim
        self._workers = Workers()
        """Its own, so that the process that holds the corpus is the one that is asked."""
        self._question: Question | None = None
        self._tables: list[Table] = []
        self._passages: list[Passage] = []
        self.contents = QListWidget()
        self.contents.setAccessibleName("Tables")
        self.contents.setMaximumWidth(235)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setSpacing(2)
        self.figures_model, self.passages_model = TableModel(), TableModel()
        self.figures = table_view("Figures", self.figures_model)
        self.passages = table_view("Passages", self.passages_model)
        self.passages.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.passages.horizontalHeader().setStretchLastSection(True)
        self.note = plain_label(tone="muted", scale=0.9, wrap=True)
        self.caption, self.state = ElidedLabel(), ElidedLabel(tone="muted")
        self.again = button("Measure again", self.measure, primary=True)
        self.only_done = QCheckBox("Only those that are done")
        self.only_done.clicked.connect(self.measure)
        self._ticker = QTimer(self, interval=200)
        self._ticker.timeout.connect(self._show_progress)
        self._lay_out()
        self.contents.currentRowChanged.connect(self._show_table)
        self.figures.selectionModel().currentChanged.connect(self._find_passages)
        self.passages.activated.connect(lambda index: self.opened.emit(self._passages[index.row()]))
        monitor.changed.connect(self.catch_up)
        window.workspace.project_opened.connect(self._forget)
        self._forget()

    def catch_up(self) -> None:
        """It measures by itself only once, lest a table change under someone who is reading it."""
        if self._question is None and self.isVisible() and self._monitor.campaign.standings:
            self.measure()
        self.again.setVisible(self._question not in (None, self._latest()))

    def measure(self) -> None:
        self._question = self._latest()
        self._window.jobs.cancel(_JOBS + "passages")
        self.again.hide()
        self._ticker.start()
        self._ask("tables", "Measuring", partial(project_measures.measure, self._question), self._take)

    def report_button(self, title: str, write: Callable[..., None], ending: str) -> QPushButton:
        """It writes about the project as it then is."""

        def start(path: Path) -> None:
            work = partial(write, self._latest(), path)
            self._ask(f"write {path}", "Writing the report", work, lambda _: announce(self._window, path))

        def ask() -> None:
            project = self._window.workspace.project
            assert project
            ask_where(self._window, title, project.name, [ending], start)

        return button(f"{title}…", ask)

    def rest(self) -> None:
        """Give back the memory that holds the corpus, unless a report is being written."""
        if not any(key.startswith(_JOBS + "write") for key in self._window.jobs.running):
            self._forget()
            self._workers.close()
            self._workers = Workers()

    def _latest(self) -> Question:
        project = self._window.workspace.project
        assert project
        return Question(
            project.folder, self._trim(), self.only_done.isChecked(), self._monitor.campaign.signature
        )

    def _ask(self, key: str, title: str, work: Callable[..., Any], on_done: Callable[[Any], object]) -> None:
        self._window.jobs.start(_JOBS + key, title, partial(self._workers.run, work), on_done)

    def _forget(self) -> None:
        self._window.jobs.cancel(_JOBS)
        self._question = None
        self._take(Measured([], []))
        self.state.setText("")
        self.again.hide()

    def _show_progress(self) -> None:
        if job := self._window.jobs.running.get(_JOBS + "tables"):
            self.state.setText(f"Measuring… {job.fraction:.0%}")
        else:
            self._ticker.stop()
            self.state.setText("Measuring was stopped.")
            self.again.show()

    def _take(self, measured: Measured) -> None:
        self._ticker.stop()
        self._tables, titles = measured.tables, [table.title for table in measured.tables]
        shown = self.figures_model.table.title
        self.contents.clear()
        self.contents.addItems(titles)
        self.contents.setCurrentRow(titles.index(shown) if shown in titles else 0)
        left_out = f"{counted(len(measured.failures), 'file')} left out: " * bool(measured.failures)
        self.state.setText(
            left_out + " ".join(measured.failures[:3])
            or "There is nothing to measure yet." * (not self._tables)
        )
        self.state.setToolTip(plain_tip(*measured.failures[:20]) if measured.failures else "")

    def _show_table(self, row: int) -> None:
        table = self._tables[row] if 0 <= row < len(self._tables) else Table("", [], [])
        self.figures_model.show(table, shaded=table.title.startswith("Confusion"))
        fit_columns(self.figures)
        self.note.setText(table.note)
        self._window.jobs.cancel(_JOBS + "passages")
        self._list(_HINT if table.rows else "", [])

    def _find_passages(self, index: QModelIndex) -> None:
        if not (index.isValid() and self._question):
            return
        table, row, column = self.figures_model.table, index.row(), index.column()
        first = table.rows[row][0]
        names = (
            [first, table.columns[column].title * bool(column)] if isinstance(first, str) else [table.title]
        )
        figure = " · ".join(filter(None, names))

        def take(passages: list[Passage]) -> None:
            count = counted(min(len(passages), MOST_PASSAGES), "passage")
            hint = " Double-click one to hear it." * bool(passages)
            self._list(
                f"{figure}: {'the first ' * (len(passages) > MOST_PASSAGES)}{count}.{hint}",
                passages[:MOST_PASSAGES],
            )

        self._ask(
            "passages", "", partial(project_measures.passages, self._question, table.title, row, column), take
        )

    def _list(self, caption: str, passages: list[Passage]) -> None:
        self._passages = passages
        project = self._window.workspace.project
        tracks = {id: project and project.track(id) for id in {passage.track for passage in passages}}
        names = {id: track.name if track else id for id, track in tracks.items()}
        rows = [(names[p.track], p.annotator, span_text(Span(p.start, p.end)), p.what) for p in passages]
        self.caption.setText(caption)
        self.passages_model.show(Table("Passages", _PASSAGE_COLUMNS, rows))
        fit_columns(self.passages)

    def _lay_out(self) -> None:
        tables = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for widgets in ((self.figures, self.note), (self.caption, self.passages)):
            half = QWidget()
            layout = QVBoxLayout(half)
            layout.setContentsMargins(0, 0, 0, 0)
            for widget in widgets:
                layout.addWidget(widget)
            tables.addWidget(half)
        tables.setSizes([560, 440])
        body, foot, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        body.addWidget(self.contents)
        body.addWidget(tables, 1)
        foot.addWidget(self.only_done)
        foot.addWidget(self.state, 1)
        foot.addWidget(self.again)
        foot.addWidget(self.report_button("Save as CSV", project_measures.write_measures, ".csv"))
        foot.addWidget(self.report_button("Corpus report", project_measures.write_measures, ".html"))
        column.addLayout(body, 1)
        column.addLayout(foot)
