"""What "Which tune is this?" found for the open track, and what the person has chosen among it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from ritornello.errors import RefusedEdit, RitornelloError
from ritornello.model.annotation import Annotation
from ritornello.model.time import Span
from ritornello.ui.editor import Selected
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.analysis.tunes.matching import Answer, Match
    from ritornello.analysis.tunes.passages import Passage
    from ritornello.ui.window import Window

_JOBS = "track.tunes."


class Recognition(QObject):
    answered = Signal()
    """The answer, or the reason why there is none, has changed."""
    matched = Signal()
    """Another performance was chosen, or its passages have come."""
    changed = Signal()
    """Anything has."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._workspace, self._jobs = window, window.workspace, window.jobs
        self.answer: Answer | None = None
        self.failure = ""
        self.match: Match | None = None
        self.passages: list[Passage] | None = None
        self.passage: Passage | None = None
        self._carried: tuple[Match, list[Passage]] | None = None
        self._offered: Annotation | None = None
        for signal in (self.answered, self.matched):
            signal.connect(self.changed)
        self._workspace.track_opened.connect(self._forget)
        window.editor.changed.connect(self._follow_grid)

    @property
    def busy(self) -> bool:
        return _JOBS + "which" in self._jobs.running

    @property
    def selected_span(self) -> Span | None:
        """What the person has selected. A suggestion under review isn't their choice."""
        selection = self._window.editor.selection
        span = selection.span if selection.kind is not Selected.SUGGESTION else None
        return span if span and span.end > span.start else None

    @property
    def can_carry(self) -> bool:
        return bool(
            self.match and self.match.annotation and self.passages and self._window.analyst.may_suggest
        )

    @property
    def carrying(self) -> bool:
        """Whether the suggestions on show are the carried ones."""
        return self._offered is not None and self._offered is self._window.analyst.offered

    def ask(self) -> None:
        from ritornello.analysis.tunes.matching import which_tune

        space = self._workspace
        assert space.project and space.track
        work = partial(
            which_tune,
            space.project,
            space.track,
            self.selected_span,
            annotator=space.annotator,
            cache=space.cache,
        )
        self._jobs.start(
            _JOBS + "which", "Recognising the tune", work, self._take, on_error=self._fail, process=True
        )
        self._take(None)

    def choose(self, match: Match | None) -> None:
        def take(passages: list[Passage]) -> None:
            self.passages, self.passage = passages, next(iter(passages), None)
            self.matched.emit()

        if match is self.match:
            return
        self._jobs.cancel(_JOBS + "passages")
        self._jobs.cancel(_JOBS + "sound")
        self.match, self.passages, self.passage = match, None, None
        self.matched.emit()
        if match and self.answer:
            self._jobs.start(_JOBS + "passages", "", partial(self.answer.passages, match), take)

    def choose_passage(self, passage: Passage) -> None:
        self.passage = passage
        self.changed.emit()

    def play_here(self) -> None:
        assert self.passage
        self._jobs.cancel(_JOBS + "sound")
        self._window.transport.play(self.passage.here)

    def play_there(self) -> None:
        assert self._workspace.project and self.match and self.passage
        path = self._workspace.project.audio_path(self.match.reference.track)
        play = partial(self._window.transport.play_other, span=self.passage.there)
        self._jobs.start(_JOBS + "sound", "Decoding", partial(self._workspace.cache.sound, path), play)

    def carry(self) -> None:
        assert self.match and self.passages
        self._carried = self.match, self.passages
        self._offer()
        if not (count := len(self._window.analyst.pending)):
            self.withdraw()
            raise RefusedEdit(
                "Nothing to carry over: the matching passages have no labels, or yours are there."
            )
        self.changed.emit()
        self._window.timeline.setFocus()
        self._window.say(f"Carried over as {counted(count, 'suggestion')}, for you to review.")

    def withdraw(self) -> None:
        self._carried = self._offered = None
        self._window.analyst.offer(None)
        self.changed.emit()

    def _offer(self) -> None:
        from ritornello.analysis.tunes.carrying import carry_over

        assert self._carried
        (match, passages), editor = self._carried, self._window.editor
        assert match.annotation
        grid, duration = editor.annotation.grid, editor.annotation.duration
        self._offered = carry_over(
            match.annotation, passages, scheme=editor.scheme, grid=grid, duration=duration
        )
        self._window.analyst.offer(self._offered)

    def _follow_grid(self) -> None:
        offered = self._offered if self.carrying and self._workspace.saver else None
        if offered and offered.grid is not self._window.editor.annotation.grid:
            self._offer()

    def _take(self, answer: Answer | None, failure: str = "") -> None:
        self.answer, self.failure = answer, failure
        self.choose(None)
        self.answered.emit()

    def _fail(self, error: RitornelloError) -> None:
        self._take(None, str(error))

    def _forget(self) -> None:
        self._carried = self._offered = None
        self._take(None)
