"""Keeps the state of a campaign up to date while someone is looking."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from ritornello.progress import Progress
from ritornello.project.project import Project
from ritornello.reports.campaign import Campaign, Scores, remember_scores, remembered_scores, score, survey

if TYPE_CHECKING:
    from ritornello.ui.window import Window

SURVEY_EVERY_MS = 2000
_BATCH = 250
_FEW = 6
"""So few tracks are scored sooner than a process starts."""
_SURVEY, _SCORE = "project.campaign.survey", "project.campaign.score"


class Monitor(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, window: Window) -> None:
        super().__init__(parent)
        self._workspace, self._jobs = window.workspace, window.jobs
        self.campaign = Campaign()
        self.scores: Scores = {}
        self._watching = False
        self._pause = QTimer(self, singleShot=True, interval=SURVEY_EVERY_MS)
        self._pause.timeout.connect(self._survey)
        self._workspace.project_opened.connect(self._start_afresh)

    def watch(self, watching: bool) -> None:
        self._watching = watching
        self._pause.stop()
        self._jobs.cancel("project.campaign.")
        self._survey()

    def _start_afresh(self) -> None:
        self.campaign, self.scores = Campaign(), {}
        self.changed.emit()
        self._survey()

    def _survey(self) -> None:
        project, earlier, cache = self._workspace.project, self.campaign, self._workspace.cache
        if project is None or not self._watching:
            return

        def work(progress: Progress) -> tuple[Campaign, Scores]:
            campaign = survey(project, earlier, progress=progress)
            return campaign, {} if earlier.standings else remembered_scores(project, cache)

        def take(result: tuple[Campaign, Scores]) -> None:
            self._pause.start()
            if result[0] is not self.campaign:
                self.campaign, self.scores = result[0], {**result[1], **self.scores}
                self.changed.emit()
            if _SCORE not in self._jobs.running:
                self._score(project)

        self._jobs.start(_SURVEY, "", work, take)

    def _score(self, project: Project) -> None:
        def take(scores: Scores) -> None:
            self.scores = {**self.scores, **scores}
            self.changed.emit()
            remember = partial(remember_scores, project, self._workspace.cache, self.campaign, self.scores)
            self._jobs.start("project.remember-scores", "", lambda progress: remember(), lambda _: None)
            self._score(project)

        if batch := self.campaign.unscored(self.scores)[:_BATCH]:
            work = partial(score, replace(project, tracks=()), batch)
            self._jobs.start(_SCORE, "", work, take, process=len(batch) > _FEW)
