"""A window of its own, so that it can stay open beside the timeline and no label's key reaches a track."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QTabWidget

from ritornello.errors import ProjectError
from ritornello.measures.versions import Passage
from ritornello.model.time import Span
from ritornello.reports.project_measures import write_agreement
from ritornello.ui.campaign.measures_page import MeasuresPage
from ritornello.ui.campaign.monitor import Monitor
from ritornello.ui.campaign.progress_page import ProgressPage
from ritornello.ui.comparing.parts import Parts

if TYPE_CHECKING:
    from ritornello.ui.window import Window


class CampaignWindow(QTabWidget):
    def __init__(self, window: Window, parts: Parts) -> None:
        super().__init__()
        self._window, self._workspace = window, window.workspace
        self._versions, self._settling = parts.versions, parts.settling
        self.setDocumentMode(True)
        self.resize(window.size() * 0.8)
        self.monitor = Monitor(self, window)
        self.progress = ProgressPage(window, self.monitor)
        self.measures = MeasuresPage(window, self.monitor, lambda: self._versions.trim)
        self.addTab(self.progress, "Tracks and annotators")
        self.addTab(self.measures, "Corpus measures")
        self.progress.foot.addWidget(
            self.measures.report_button("Agreement report", write_agreement, ".html")
        )
        self.progress.opened.connect(self._open_track)
        self.measures.opened.connect(self._open_passage)
        self.currentChanged.connect(self.measures.catch_up)
        for key in ("Esc", "Ctrl+W"):
            QShortcut(QKeySequence(key), self).activated.connect(self.close)
        self._workspace.project_changed.connect(self._name)
        window.destroyed.connect(self.deleteLater)
        self._name()

    def show_page(self, index: int) -> None:
        if not self.isVisible():
            self.monitor.watch(True)
        self.setCurrentIndex(index)
        self.showNormal()
        self.raise_()
        self.activateWindow()
        (self.measures.contents if index else self.progress.table).setFocus()
        self.measures.catch_up()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.monitor.watch(False)
        self.measures.rest()

    def _name(self) -> None:
        if project := self._workspace.project:
            self.setWindowTitle(f"Campaign – {project.name} – Ritornello".replace("[*]", "[*][*]"))

    def _open_track(self, track_id: str, people: Sequence[str] | None) -> None:
        self._window.attempt(partial(self._show, track_id, people, None))

    def _open_passage(self, passage: Passage) -> None:
        people = [name for name in (passage.annotator, passage.against) if name]
        self._window.attempt(partial(self._show, passage.track, people, Span(passage.start, passage.end)))

    def _show(self, track_id: str, people: Sequence[str] | None, span: Span | None) -> None:
        workspace, versions, window = self._workspace, self._versions, self._window
        window.raise_()
        window.activateWindow()
        assert workspace.project
        if (track := workspace.project.track(track_id)) is None:
            raise ProjectError(f"{track_id} is no longer in this project.")
        versions.stop()
        if workspace.track is None or workspace.track.id != track.id:
            workspace.open_track(track)
        if people is None:
            sources = [] if versions.still_to_annotate else versions.people()
        else:
            sources = list(map(versions.person, people))
        play = partial(self._settling.play, span) if span else None
        if sources and sources != [versions.me]:
            versions.show(sources, then=play)
        elif play:
            play()
