"""Background analysis of the open track: its bars, then suggestions, then the voice, then the next track."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from ritornello.analysis.bars.decoder import decode
from ritornello.analysis.bars.evidence import Evidence
from ritornello.analysis.bars.trackers import listen
from ritornello.analysis.features import Features, features_of
from ritornello.analysis.on_file import on_file, prepare
from ritornello.analysis.suggestions.analysis import BarAnalysis, analyse_bars
from ritornello.analysis.suggestions.draft import suggest
from ritornello.analysis.suggestions.fitting import fitted_around
from ritornello.analysis.suggestions.habits import adopted
from ritornello.analysis.suggestions.voice import Voice, voice_installed, voice_of
from ritornello.errors import RitornelloError
from ritornello.model import review
from ritornello.model.annotation import Annotation
from ritornello.model.edits import Block
from ritornello.model.grid import Grid
from ritornello.ui.editor import Editor
from ritornello.ui.jobs import Jobs, pause_after_edit_s
from ritornello.ui.settings import Settings
from ritornello.ui.workspace import Workspace

_JOBS = "track.analysis."
_SOLVED_AT_ONCE_BEATS = 1600
"""Up to here, suggesting again is quick enough to do between two key presses."""


class Analyst(QObject):
    bars_found = Signal(Grid)
    """The tracker's own grid, which is empty if it found no beat."""
    analysis_changed = Signal()
    suggestions_changed = Signal()
    granularity_changed = Signal()
    failed = Signal(RitornelloError)

    def __init__(
        self, parent: QObject, workspace: Workspace, editor: Editor, jobs: Jobs, settings: Settings
    ) -> None:
        super().__init__(parent)
        self._workspace, self._editor, self._jobs, self._settings = workspace, editor, jobs, settings
        self.tracker: str | None = None
        self.embedding: str | None = None
        self.segmenter: str | None = None
        self.granularity = 0.0
        self.pending: list[Block] = []
        """The suggestions on show, by time."""
        self.offered: Annotation | None = None
        self._analysed_grid: Grid | None = None
        self._forget()
        # Not on opening: by then the next annotation has met this sound's features.
        workspace.track_closing.connect(self._forget)
        workspace.sound_ready.connect(self._start_if_wanted)
        workspace.project_changed.connect(self._show_pending)
        editor.changed.connect(self._annotation_changed)

    @property
    def automatic(self) -> bool:
        return self._settings.get("analyse", True)

    @property
    def may_suggest(self) -> bool:
        """Not in a blind study."""
        return self._workspace.project is not None and self._workspace.project.suggestions

    @property
    def busy(self) -> bool:
        return any(key.startswith(_JOBS) and job.title for key, job in self._jobs.running.items())

    def start(self, *, replace_grid: bool = False) -> None:
        """The tracker's grid is taken if the annotation has none, or as an undoable step if asked for."""
        self._jobs.cancel(_JOBS)
        self._jobs.cancel("project.ahead")
        self._asked = self._workspace.sound is None
        if self._asked and "track.sound" not in self._jobs.running:  # Its decoding was cancelled, or failed.
            self._workspace.load_sound()
        self._on_sound(
            "bars", "Finding bars", listen, partial(self._take_evidence, replace_grid), tracker=self.tracker
        )

    def choose(self, *, embedding: str | None, segmenter: str | None) -> None:
        """None is the learned default."""
        self.embedding, self.segmenter = embedding, segmenter
        self.refresh()

    def refresh(self) -> None:
        """Suggest afresh, after a change of models or habits."""
        self._analysed_grid = None
        self._annotation_changed()
        self._listen_for_voice()

    def set_granularity(self, granularity: float) -> None:
        self.granularity = min(max(granularity, -1.0), 1.0)
        self._suggest()
        self.granularity_changed.emit()

    def catch_up(self) -> None:
        """If an edit's suggestions are still to come, make them now: the person is waiting for them."""
        if _JOBS + "suggest" in self._jobs.running:
            self._suggest()

    def offer(self, suggestions: Annotation | None) -> None:
        """Show suggestions from elsewhere in place of the analysis's own, until None or the next track."""
        self.offered = suggestions
        self._show_pending()

    def _forget(self) -> None:
        self._jobs.cancel(_JOBS)
        self.evidence: Evidence | None = None
        self.bars: BarAnalysis | None = None
        self.offered = None
        self._asked = False
        """Whether analysis was asked for before there was sound."""
        self._features: Features | None = None
        self.voice: Voice | None = None
        self._draft: Annotation | None = None
        self._analysed_grid = None
        self._show_pending()
        self.analysis_changed.emit()

    def _start_if_wanted(self) -> None:
        if self.automatic or self._asked:
            self.start()

    def _on_sound(
        self, key: str, title: str, step: Callable, on_done: Callable[[Any], object], **options: Any
    ) -> None:
        if (sound := self._workspace.sound) and sound.path:
            work = partial(on_file, step, sound.path, self._workspace.cache, **options)
            self._jobs.start(_JOBS + key, title, work, on_done, on_error=self.failed.emit, process=True)

    def _on_thread(
        self, key: str, title: str, work: Callable[[], Any], on_done: Callable[[Any], object]
    ) -> None:
        self._jobs.start(_JOBS + key, title, lambda progress: work(), on_done, on_error=self.failed.emit)

    def _take_evidence(self, replace_grid: bool, evidence: Evidence) -> None:
        def take_grid(grid: Grid) -> None:
            self.evidence = evidence
            if replace_grid and len(grid) and not self._editor.locked:
                self._editor.commit("Find bars", replace(self._editor.annotation, grid=grid))
            elif len(grid) and not len(self._editor.annotation.grid):
                self._workspace.amend(lambda old: old if len(old.grid) else replace(old, grid=grid))
            self.bars_found.emit(grid)
            self._annotation_changed()

        self._on_thread("grid", "Finding bars", partial(decode, evidence), take_grid)
        self._on_sound("features", "Suggesting", features_of, self._take_features)

    def _take_features(self, features: Features) -> None:
        self._features = features
        self._annotation_changed()
        if not self._listen_for_voice():
            self._prepare_next_track()

    def _listen_for_voice(self) -> bool:
        def take_voice(voice: Voice) -> None:
            self.voice = voice
            self._suggest()
            self._prepare_next_track()

        wanted = bool(self._features and self.voice is None and self.may_suggest and voice_installed())
        if wanted:
            self._on_sound("voice", "Listening for the voice", voice_of, take_voice)
        return wanted

    def _prepare_next_track(self) -> None:
        project, track = self._workspace.project, self._workspace.track
        if project and track and (ahead := self._workspace.neighbour(1)):
            work = partial(prepare, project.audio_path(ahead), self._workspace.cache, tracker=self.tracker)
            # Any fault of that track is shown when it is opened.
            self._jobs.start("project.ahead", "", work, lambda _: None, on_error=lambda _: None, process=True)

    def _annotation_changed(self) -> None:
        grid = self._editor.annotation.grid
        if self._features is None or self.evidence is None or grid == self._analysed_grid:
            self._suggest(after_s=pause_after_edit_s(self._editor.annotation.duration))
            return
        self._analysed_grid, self._draft, self.bars = grid, None, None
        for stale in ("vectors", "segments", "suggest", "similarity"):
            self._jobs.cancel(_JOBS + stale)
        self._show_pending()
        if self.embedding:
            from ritornello.analysis import pipeline  # Few need its embeddings and segmenters at launch.

            options = {"grid": grid, "embedding": self.embedding}
            self._on_sound(
                "vectors", "Embedding bars", pipeline.vectors_for, partial(self._analyse, grid), **options
            )
        else:
            self._analyse(grid, None)

    def _analyse(self, grid: Grid, vectors: Any) -> None:
        features, project = self._features, self._workspace.project
        assert features and project

        def take(bars: BarAnalysis) -> None:
            self.bars = bars
            self.analysis_changed.emit()
            if self.segmenter:
                from ritornello.analysis import pipeline

                options = {"grid": grid, "embedding": self.embedding, "segmenter": self.segmenter}
                self._on_sound("segments", "Segmenting", pipeline.analyse, self._take_draft, **options)
            self._suggest()

        self._on_thread(
            "similarity",
            "Suggesting",
            lambda: analyse_bars(features, grid, vectors=vectors, habits=adopted(project.folder)),
            take,
        )

    def _suggest(self, *, after_s: float = 0.0) -> None:
        annotation = self._editor.annotation
        if self.bars and self.may_suggest and not self.segmenter:
            solve = partial(suggest, self.bars, annotation, granularity=self.granularity, voice=self.voice)
            if after_s or len(annotation.grid) > _SOLVED_AT_ONCE_BEATS:
                self._jobs.start(
                    _JOBS + "suggest", "", lambda progress: solve(), self._take_draft, after_s=after_s
                )
            else:
                self._jobs.cancel(_JOBS + "suggest")
                self._draft = solve()
        self._show_pending()

    def _take_draft(self, draft: Annotation) -> None:
        self._draft = draft
        self._show_pending()

    def _show_pending(self) -> None:
        draft, editor = self.offered or self._draft, self._editor
        if draft and (self.offered or self.segmenter):  # These were made without regard to the person's work.
            draft = fitted_around(draft, editor.annotation)
        pending = (
            review.pending(editor.annotation, editor.scheme, draft) if draft and self.may_suggest else []
        )
        if pending != self.pending:
            self.pending = pending
            self.suggestions_changed.emit()
