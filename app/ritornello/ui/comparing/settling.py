"""Going through the differences of a pair, and taking a side at each."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from ritornello.errors import ProjectError, RefusedEdit
from ritornello.measures import consensus
from ritornello.measures.agreement import Comparison
from ritornello.measures.consensus import Side
from ritornello.measures.differences import Difference
from ritornello.measures.lanes import filled_lanes
from ritornello.model.annotation import Annotation
from ritornello.model.time import SECOND, Span
from ritornello.ui.comparing.side_by_side import SideBySide
from ritornello.ui.comparing.view import Source
from ritornello.ui.editor import Selection

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_LEAD_IN = 3 * SECOND // 2
"""At least this much is played on either side of a difference."""


def _place(difference: Difference) -> tuple[object, ...]:
    return difference.lane, difference.span, difference.first, difference.second


class Settling(QObject):
    changed = Signal()
    moved_on = Signal(Difference)

    def __init__(self, window: Window, versions: SideBySide) -> None:
        super().__init__(window)
        self._window, self._editor, self._versions = window, window.editor, versions
        self.current: Difference | None = None
        self.waiting: list[Difference] = []
        """All the differences or, in a consensus, those that aren't settled."""
        self._agenda: consensus.Agenda | None = None
        self._unheard: Span | None = None
        """A passage that was asked for before the sound was decoded."""
        window.workspace.sound_ready.connect(self._play_unheard)
        versions.changed.connect(self._update)
        self._editor.changed.connect(self._follow_edits)
        self._editor.selection_changed.connect(self._note_selection)

    @property
    def comparison(self) -> Comparison | None:
        return self._versions.view.comparison if self._versions.view else None

    @property
    def differences(self) -> list[Difference]:
        return self.comparison.differences if self.comparison else []

    def step(self, direction: int) -> None:
        """To the next that waits, from the current one or else from the playhead, and round at the ends."""
        differences, time = self.differences, self._window.transport.position
        if not differences:
            raise RefusedEdit("The two agree wherever both have labelled.")
        if self.current:
            first = differences.index(self.current) + direction
        else:
            later = (index for index, each in enumerate(differences) if each.span.start >= time)
            first = next(later, len(differences)) - (direction < 0)
        waiting = set(map(id, self.waiting or differences))
        ahead = (differences[(first + direction * n) % len(differences)] for n in range(len(differences)))
        self.visit(next(each for each in ahead if id(each) in waiting))

    def visit(self, difference: Difference) -> None:
        self.play(difference.span)
        self.current = difference
        self.changed.emit()
        self.moved_on.emit(difference)

    def play(self, span: Span) -> None:
        """Select a passage, so that a label's key acts on it, and play it with the bars around it."""
        transport, annotation = self._window.transport, self._editor.shown
        span = Span(*(min(time, annotation.duration) for time in span))
        self._editor.select(Selection.passage(span))
        start, end = max(span.start - _LEAD_IN, 0), min(span.end + _LEAD_IN, annotation.duration)
        if len(annotation.grid.downbeats):
            lines = annotation.grid.lines(annotation.duration)
            start, end = lines[
                [np.searchsorted(lines, start, "right") - 1, np.searchsorted(lines, end)]
            ].tolist()
        self._unheard = None if self._window.workspace.sound else span
        if transport.audible and not self._unheard:
            transport.play(Span(start, end), then=span.start)
        else:
            transport.seek(span.start)

    def settle(self) -> None:
        """Open the person's consensus of the pair, or start it."""
        versions, sources = self._versions, self._versions.sources
        names = [source.name for source in sources]
        if consensus.consensus_name(versions.me.name) in names:
            raise ProjectError(
                "One of these is your own consensus. To go on with it, settle the two it came from."
            )
        if self.comparison and not self.comparison.pairs:
            raise ProjectError("There is nothing to settle: they have labelled nothing in common.")
        versions.open_consensus()
        originals = consensus.originals_of(self._editor.annotation)
        if originals == names or originals == names[::-1]:
            versions.rearrange(sources if originals == names else sources[::-1], then=self._step_to_waiting)
        elif not filled_lanes(self._editor.annotation):
            versions.rearrange(sources, then=self._start)
        else:
            versions.show(sources)
            self._window.notices.post(
                "track.consensus",
                f"You have a consensus of this track already, from {' and '.join(originals) or 'others'}.",
                tone="warning",
                buttons={"Replace it": partial(self._start_again, list(sources))},
            )

    def take(self, side: Side) -> None:
        difference, comparison = self._asked()
        name = (comparison.first, comparison.second)[side.value].annotator
        self._answer(f"Take {name}'s", consensus.take(self._editor.annotation, comparison, difference, side))

    def keep(self) -> None:
        difference, _ = self._asked()
        self._answer("Keep as it is", consensus.mark_settled(self._editor.annotation, difference))

    def _start_again(self, sources: list[Source]) -> None:
        self._versions.show(sources)
        self._versions.open_consensus()
        self._versions.rearrange(sources, then=self._start)

    def _start(self) -> None:
        editor, old = self._editor, self._editor.annotation
        assert self.comparison
        new = consensus.start_consensus(self.comparison, old.annotator).with_lanes_of(editor.scheme)
        new = replace(
            new,
            duration=max(old.duration, *(lane.end for lane in new.lanes)),
            grid=new.grid if len(new.grid) else old.grid,
            audio_hash=new.audio_hash or old.audio_hash,
        )
        if not filled_lanes(old) and not editor.locked:
            editor.amend(lambda _: new)  # Undo stops here, and doesn't go back to an empty consensus.
            editor.edited.emit()
        else:
            editor.commit("Start the consensus again", new)
        self._step_to_waiting()

    def _play_unheard(self) -> None:
        span, self._unheard = self._unheard, None
        if span and self._window.transport.position == span.start and not self._window.transport.playing:
            self.play(span)

    def _step_to_waiting(self) -> None:
        if self.waiting:
            self.visit(self.waiting[0])

    def _asked(self) -> tuple[Difference, Comparison]:
        comparison, time = self.comparison, self._window.transport.position
        assert comparison
        names = [comparison.first.annotator, comparison.second.annotator]
        if consensus.originals_of(self._editor.annotation) != names:
            raise RefusedEdit("This consensus wasn't started from these two.")
        here = (each for each in self.waiting if each.span.start <= time <= each.span.end)
        if difference := self.current or next(here, None):
            return difference, comparison
        raise RefusedEdit("There is no difference at the playhead. Go to the next one first.")

    def _answer(self, title: str, annotation: Annotation) -> None:
        self.current = self._asked()[0]
        self._editor.commit(title, annotation)
        if self.waiting:
            self.step(1)
        else:
            self._window.transport.pause()
            self._window.say("Every difference is settled.")

    def _follow_edits(self) -> None:
        if self._versions.settling:
            before = set(map(id, self.waiting))
            self._update()
            reopened = [each for each in self.waiting if id(each) not in before]
            if len(reopened) == 1:  # By an undo.
                self._editor.select(Selection.passage(reopened[0].span))
                self.current = reopened[0]
                self.changed.emit()

    def _update(self) -> None:
        comparison, place = self.comparison, self.current and _place(self.current)
        self.current = (
            next((each for each in self.differences if _place(each) == place), None) if place else None
        )
        self.waiting = self.differences
        if comparison and self._versions.settling:
            if self._agenda is None or self._agenda.comparison is not comparison:
                self._agenda = consensus.Agenda(comparison)
            self.waiting = self._agenda.unsettled(self._editor.annotation)
        self.changed.emit()

    def _note_selection(self) -> None:
        if self.current and self._editor.selection.span != Selection.passage(self.current.span).span:
            self.current = None
            self.changed.emit()
