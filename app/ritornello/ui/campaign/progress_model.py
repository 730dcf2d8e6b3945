"""Tracks by annotator: status, time spent and agreement."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt

from ritornello.measures.boundaries import Trim
from ritornello.measures.figures import AGREEMENT
from ritornello.model.annotation import Status
from ritornello.model.time import clock_text, to_ticks
from ritornello.reports.campaign import Standing, Work, agreement_of
from ritornello.reports.table import NO_SCORE, printable
from ritornello.reports.wording import PROTOCOLS
from ritornello.ui import theme
from ritornello.ui.campaign.grids import LEFT, TOP, Index, Role
from ritornello.ui.campaign.monitor import Monitor
from ritornello.ui.widgets import plain_tip

TRACK, SCORE, CONSENSUS, FIRST_PERSON = range(4)
_SIGNS = {Status.NOT_STARTED: "○", Status.IN_PROGRESS: "◐", Status.DONE: "●"}
_POOR = 0.6


def _time_text(seconds: float) -> str:
    return f" · {clock_text(to_ticks(seconds), decimals=0)}" if 1 <= seconds < 1e9 else ""


class ProgressModel(QAbstractTableModel):
    def __init__(self, monitor: Monitor) -> None:
        super().__init__()
        self._monitor = monitor
        self.standings: list[Standing] = []
        self.people: list[str] = []
        self.words: list[str] = []
        """Only tracks whose names hold all of these are listed."""
        self._headings: list[str] = []
        self._sorting = (SCORE, Qt.SortOrder.AscendingOrder)

    def refresh(self) -> None:
        """The current cell stays on its track, wherever that is sorted to."""
        campaign, (column, order) = self._monitor.campaign, self._sorting
        standings = [
            each
            for each in campaign.standings
            if not self.words
            or all(word in f"{each.track.name} {each.track.id}".casefold() for word in self.words)
        ]
        same_shape = self.people == campaign.people and len(standings) == len(self.standings)
        self.layoutAboutToBeChanged.emit() if same_shape else self.beginResetModel()
        kept = [(index, self.standings[index.row()].track.id) for index in self.persistentIndexList()]
        self.people = list(campaign.people)
        self.standings = self._sorted(standings, column, order is Qt.SortOrder.DescendingOrder)
        self._headings = ["Track", "Agreement\ntrimmed", "Consensus", *map(self._heading, self.people)]
        if not same_shape:
            self.endResetModel()
            return
        rows = {each.track.id: row for row, each in enumerate(self.standings)}
        for index, track_id in kept:
            self.changePersistentIndex(index, self.index(rows.get(track_id, -1), index.column()))
        self.layoutChanged.emit()
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (column, order)
        self.refresh()

    def person_at(self, standing: Standing, column: int) -> str | None:
        """Whose version a cell is about."""
        if column == CONSENSUS:
            return standing.consensus
        return self.people[column - FIRST_PERSON] if FIRST_PERSON <= column < self.columnCount() else None

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.standings)

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else FIRST_PERSON + len(self.people)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole and orientation is Qt.Orientation.Horizontal and self._headings:
            return self._headings[section]
        if role == Role.ToolTipRole and section == SCORE:
            return plain_tip(AGREEMENT.title, AGREEMENT.meaning, PROTOCOLS[Trim.ENDS])
        return LEFT if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ForegroundRole, Role.ToolTipRole):
            return None
        standing, column = self.standings[index.row()], index.column()
        if column == TRACK:
            text, tone, tip = printable(standing.track.name), "text", standing.track.audio
        elif column == SCORE:
            text, tone, tip = self._score_cell(standing)
        else:
            text, tone, tip = self._work_cell(self._work(standing, column), column)
        if role == Role.ForegroundRole:
            return theme.colour(getattr(theme.current(), tone))
        return text if role == Role.DisplayRole else plain_tip(text, tip)

    def _score_cell(self, standing: Standing) -> tuple[str, str, str]:
        score, agreement = (
            self._monitor.scores.get(standing.signature),
            agreement_of(standing, self._monitor.scores),
        )
        if isinstance(score, str):
            return "can't be read", "danger", score
        if agreement is None:
            waiting = standing.signature and score is None
            return (
                ("…", "muted", "Being scored.") if waiting else (NO_SCORE, "muted", "It takes two versions.")
            )
        partial = any(standing.work[person].status is not Status.DONE for person in standing.compared)
        return (
            f"{agreement:.2f}{' so far' * partial}",
            "warning" if agreement < _POOR else "text",
            AGREEMENT.meaning,
        )

    def _work_cell(self, work: Work | None, column: int) -> tuple[str, str, str]:
        if work is None:
            return (
                NO_SCORE if column == CONSENSUS else f"{_SIGNS[Status.NOT_STARTED]} not started",
                "muted",
                "",
            )
        if work.problem:
            return "can't be read", "danger", work.problem
        text = f"{_SIGNS[work.status]} {work.status}{_time_text(work.seconds_spent)}"
        return text, "good" if work.status is Status.DONE else "text", f"{work.covered:.0%} is labelled."

    def _work(self, standing: Standing, column: int) -> Work | None:
        return standing.work.get(self.person_at(standing, column) or "")

    def _heading(self, person: str) -> str:
        standings = self._monitor.campaign.standings
        own = [each.work[person] for each in standings if person in each.work]
        done = sum(work.status is Status.DONE for work in own)
        return f"{printable(person)}\n{done:,} done{_time_text(sum(work.seconds_spent for work in own))}"

    def _sorted(self, standings: list[Standing], column: int, descending: bool) -> list[Standing]:
        """Tracks with no agreement come last either way."""
        if column == SCORE:
            scored = [(agreement_of(each, self._monitor.scores), each) for each in standings]
            scored.sort(key=lambda pair: (pair[0] is None, (pair[0] or 0) * (-1 if descending else 1)))
            return [each for _, each in scored]
        if column == TRACK:
            return standings[:: -1 if descending else 1]

        person = self.people[column - FIRST_PERSON] if FIRST_PERSON <= column < self.columnCount() else None

        def progress(standing: Standing) -> tuple[int, float]:
            work = standing.work.get(person or standing.consensus or "")
            return (1 + (work.status is Status.DONE), work.seconds_spent) if work else (0, 0.0)

        return sorted(standings, key=progress, reverse=descending)
