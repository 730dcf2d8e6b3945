"""The project's tracks, each with how far the person has got."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from ritornello.formats.jams import Summary
from ritornello.model.annotation import Status
from ritornello.model.time import clock_text
from ritornello.project.project import Track
from ritornello.ui import theme
from ritornello.ui.icons import icon
from ritornello.ui.timeline.row import LEFT_CENTRED
from ritornello.ui.timeline.waveform import main_lane
from ritornello.ui.widgets import named, plain_label, plain_tip

if TYPE_CHECKING:
    from ritornello.ui.window import Window

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_UNTOUCHED = Summary(Status.NOT_STARTED, 0.0, {})
_SEARCHABLE_FROM = 12


class TrackList(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.tracks: list[Track] = []
        self.summaries: dict[str, Summary] = {}
        self.lane_name = ""

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.tracks)

    def summary(self, track: Track) -> Summary:
        return self.summaries.get(track.id, _UNTOUCHED)

    def covered(self, track: Track) -> float:
        return self.summary(track).coverage.get(self.lane_name, 0.0)

    def progress_text(self, track: Track) -> str:
        status = self.summary(track).status
        return f"{self.covered(track):.0%} labelled" if status is Status.IN_PROGRESS else str(status)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.tracks[index.row()].name
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return self.progress_text(self.tracks[index.row()])
        if role == Qt.ItemDataRole.ToolTipRole:
            track = self.tracks[index.row()]
            return plain_tip(track.name, track.performer, track.audio)
        return None


class _Entry(QStyledItemDelegate):
    def __init__(self, model: TrackList) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 42)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        track, colours, rect = self._model.tracks[index.row()], theme.current(), QRectF(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(colours.accent, 0.2))
            painter.drawRoundedRect(rect.adjusted(4, 1, -4, -1), 5, 5)
        dial, done = (
            QRectF(rect.left() + 12, rect.center().y() - 7, 14, 14),
            self._model.summary(track).status is Status.DONE,
        )
        painter.setPen(QPen(theme.colour(colours.good if done else colours.muted), 1.3))
        painter.setBrush(theme.colour(colours.good, 0.45) if done else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(dial)
        if done:
            icon("accept").paint(painter, dial.adjusted(1, 1, -1, -1).toRect())
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(colours.accent))
            painter.drawPie(
                dial.adjusted(2.5, 2.5, -2.5, -2.5), 90 * 16, -round(self._model.covered(track) * 360 * 16)
            )
        details = f"{clock_text(track.duration, decimals=0)} · {self._model.progress_text(track)}"
        for top, text, ink, scale in ((4, track.name, colours.text, 1.0), (21, details, colours.muted, 0.86)):
            line = QRectF(rect.left() + 35, rect.top() + top, rect.width() - 42, 17)
            painter.setFont(theme.font(scale))
            painter.setPen(theme.colour(ink))
            painter.drawText(
                line,
                LEFT_CENTRED,
                painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(line.width())),
            )
        painter.restore()


class TracksPanel(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._workspace = window, window.workspace
        self.model = TrackList()
        self.search = named(
            QLineEdit(placeholderText="Find a track", clearButtonEnabled=True), "Find a track"
        )
        self.list = named(QListView(uniformItemSizes=True), "Tracks")
        self.list.setStyleSheet("QListView { background: transparent; }")
        self.list.setModel(self.model)
        self.list.setItemDelegate(_Entry(self.model))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._count = plain_label(tone="muted", scale=0.9)
        self._count.setContentsMargins(8, 2, 8, 4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 0, 2, 2)
        for widget in (self.search, self.list, self._count):
            layout.addWidget(widget)
        self.search.textChanged.connect(self._list_tracks)
        self.search.returnPressed.connect(lambda: self._open(self.model.index(0)))
        self.list.clicked.connect(self._open)
        self.list.activated.connect(self._open)
        self._workspace.project_opened.connect(self._start_afresh)
        self._workspace.project_changed.connect(self._read_project)
        self._workspace.track_opened.connect(self._mark_open_track)
        window.editor.edited.connect(self._note_progress)

    def sizeHint(self) -> QSize:
        return QSize(190, 400)

    def _start_afresh(self) -> None:
        self.model.summaries = {}
        self.search.clear()

    def _read_project(self) -> None:
        def take(summaries: dict[str, Summary]) -> None:
            self.model.summaries = summaries
            self._note_progress()

        if project := self._workspace.project:
            self._list_tracks()
            self._window.jobs.start(
                "project.progress", "", partial(project.summaries, self._workspace.annotator), take
            )

    def _list_tracks(self) -> None:
        tracks = self._workspace.project.tracks if self._workspace.project else ()
        words = self.search.text().casefold().split()
        self.search.setVisible(len(tracks) >= _SEARCHABLE_FROM)
        self.model.beginResetModel()
        self.model.tracks = [
            t for t in tracks if all(word in f"{t.name} {t.performer} {t.id}".casefold() for word in words)
        ]
        self.model.endResetModel()
        self._mark_open_track()

    def _mark_open_track(self) -> None:
        self.model.lane_name = main_lane(self._window.editor).name
        shown = self._workspace.track
        row = next((row for row, track in enumerate(self.model.tracks) if shown and track.id == shown.id), -1)
        self.list.setCurrentIndex(self.model.index(row))

    def _note_progress(self) -> None:
        workspace = self._workspace
        if workspace.track and workspace.version_name == workspace.annotator:
            self.model.summaries[workspace.track.id] = Summary.of(self._window.editor.annotation)
        done = sum(summary.status is Status.DONE for summary in self.model.summaries.values())
        self._count.setText(f"{done:,} of {len(workspace.project.tracks) if workspace.project else 0:,} done")
        self.list.viewport().update()

    def _open(self, index: QModelIndex) -> None:
        if index.isValid():
            track, shown = self.model.tracks[index.row()], self._workspace.track
            if shown is None or shown.id != track.id:
                self._window.attempt(partial(self._workspace.open_track, track))
            self._mark_open_track()
            self._window.timeline.setFocus()
