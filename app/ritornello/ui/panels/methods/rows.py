"""Keeps a row for each method that is being compared, and works their loops out one after another."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from ritornello.analysis import pipeline
from ritornello.analysis.on_file import on_file
from ritornello.analysis.suggestions.fitting import fitted_around
from ritornello.analysis.suggestions.habits import adopted
from ritornello.analysis.suggestions.loops import LOOP
from ritornello.errors import RitornelloError
from ritornello.model.annotation import Annotation
from ritornello.model.edits import Block
from ritornello.ui.editor import Selection
from ritornello.ui.panels.methods.method import Method
from ritornello.ui.panels.methods.row import MethodRow
from ritornello.ui.timeline.lane_row import Hit

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_JOB = "track.methods"
_WAITING = "Working…"


class MethodRows(QObject):
    changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._analyst, self._editor = window, window.analyst, window.editor
        self.shown: dict[Method, MethodRow] = {}
        self._waiting: list[Method] = []
        self._job_started = False
        self._grid = self._editor.annotation.grid
        window.workspace.track_opened.connect(self._start_again)
        window.workspace.sound_ready.connect(self._work)
        self._editor.changed.connect(self._follow_grid)
        self._analyst.analysis_changed.connect(self._follow_analyst)
        window.jobs.changed.connect(self._note_cancelling)

    @property
    def in_use(self) -> Method:
        return Method(self._analyst.embedding, self._analyst.segmenter)

    def add(self, method: Method) -> None:
        if method in self.shown:
            return
        row = self.shown[method] = MethodRow(self._window.stage, method)
        row.picked.connect(partial(self.use, method))
        row.clicked.connect(partial(self._select, row))
        self._window.timeline.add_row(row, below=LOOP)
        self._ask(method)
        self._mark_in_use()

    def remove(self, method: Method) -> None:
        self._window.timeline.remove_row(self.shown.pop(method))
        if method in self._waiting:
            if self._waiting.index(method) == 0:
                self._stop()
            self._waiting.remove(method)
            self._work()

    def clear(self) -> None:
        self._waiting = []
        self._stop()
        for method in list(self.shown):
            self.remove(method)

    def use(self, method: Method) -> None:
        """Its loops become the suggestions in the lanes, to be reviewed like any others."""
        if method != self.in_use:
            self._analyst.choose(embedding=method.embedding, segmenter=method.segmenter)
            if self._analyst.evidence is None and not self._analyst.busy:
                self._analyst.start()
        self.add(method)
        if self.shown[method].draft is None:
            self._ask(method)
        self._mark_in_use()

    def use_next(self) -> None:
        methods = list(dict.fromkeys([*self.shown, self.in_use]))
        self.use(methods[(methods.index(self.in_use) + 1) % len(methods)])
        self._window.say(f"Suggesting with {self.in_use.title}.")

    def _mark_in_use(self) -> None:
        for method, row in self.shown.items():
            row.in_use = method == self.in_use
            row.invalidate()
        self.changed.emit()

    def _select(self, row: MethodRow, hit: Hit) -> None:
        """Whatever of the loop there is room for is selected as a suggestion, ready to be accepted."""
        assert row.draft
        window, time = self._window, self._window.transport.position
        loops = fitted_around(row.draft, self._editor.annotation).segments(LOOP)
        if parts := [loop for loop in loops if loop.overlaps(*hit.segment.span)]:
            nearest = min(parts, key=lambda loop: max(loop.start - time, time - loop.end))
            row.offered = Block(LOOP, nearest)
            self._editor.select(Selection.suggestion(row.offered))
            window.say(f"{window.commands.key_text('review.accept')} accepts this loop of {row.title}.")
        else:
            window.transport.seek(min(hit.segment.span, key=lambda edge: abs(edge - time)))
            window.say(f"Your own loop is there. {window.commands.key_text('edit.split')} splits it here.")

    def _follow_grid(self) -> None:
        if self._editor.annotation.grid != self._grid:
            self._start_again()

    def _follow_analyst(self) -> None:
        """The project's habits, or the embedding in use, may have changed."""
        self._mark_in_use()
        if self._analyst.bars and self.in_use in self.shown and self.in_use.segmenter is None:
            self._ask(self.in_use)

    def _start_again(self) -> None:
        self._grid, self._waiting = self._editor.annotation.grid, []
        self._stop()
        for method, row in self.shown.items():
            row.show_draft(None)
            self._ask(method)

    def _ask(self, method: Method) -> None:
        row = self.shown[method]
        row.show_draft(row.draft, _WAITING if len(self._grid) else "This method needs the track's bars.")
        if method not in self._waiting:
            self._waiting.append(method)
        self._work()

    def _work(self) -> None:
        workspace = self._window.workspace
        sound, project = workspace.sound, workspace.project
        if self._job_started or not (self._waiting and len(self._grid) and project and sound and sound.path):
            return
        method = self._waiting[0]
        try:
            habits = None if method.segmenter else adopted(project.folder)
        except RitornelloError as error:
            self._take(method, None, str(error))
            return
        options = {"grid": self._grid, "habits": habits, "voice": False, **method._asdict()}
        self._window.jobs.start(
            _JOB,
            method.title,
            partial(on_file, pipeline.analyse, sound.path, workspace.cache, **options),
            partial(self._take, method),
            on_error=lambda error: self._take(method, None, str(error)),
            process=True,
        )
        self._job_started = True

    def _take(self, method: Method, draft: Annotation | None, problem: str = "") -> None:
        self._job_started = False
        self._waiting.remove(method)
        self.shown[method].show_draft(draft, problem or "It finds no loops.")
        self._work()

    def _stop(self) -> None:
        self._job_started = False
        self._window.jobs.cancel(_JOB)

    def _note_cancelling(self) -> None:
        """The person can cancel from the foot of the window. That stops the rest too."""
        if self._job_started and _JOB not in self._window.jobs.running:
            self._job_started = False
            for row in map(self.shown.__getitem__, self._waiting):
                row.show_draft(row.draft, "Cancelled. Click the title to try again.")
            self._waiting = []
