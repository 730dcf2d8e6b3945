"""The open track's tune and performer, and the question of which tune it is."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, QStringListModel, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCompleter, QFormLayout, QLineEdit, QVBoxLayout, QWidget

from ritornello.model.time import Span, clock_text
from ritornello.project.project import Track
from ritornello.ui.panels.tunes.recognition import Recognition
from ritornello.ui.widgets import button, named, plain_label, set_tone

if TYPE_CHECKING:
    from ritornello.ui.panels.tunes.matches import Matches
    from ritornello.ui.window import Window

_ADVICE = "Compares this track, or a selection, with the project's other tracks that have a tune, in any key."


def clock_span(span: Span) -> str:
    return "–".join(clock_text(time, decimals=0) for time in span)


class TunePanel(QWidget):
    def __init__(self, window: Window, recognition: Recognition) -> None:
        super().__init__()
        self._window, self._workspace, self._recognition = window, window.workspace, recognition
        self._track: Track | None = None
        self._tunes, self._performers = QStringListModel(self), QStringListModel(self)
        self.tune, self.performer = (
            self._field("Tune", self._tunes),
            self._field("Performer", self._performers),
        )
        self._shown = {self.tune: "", self.performer: ""}
        self.ask = button("Which tune is this?", lambda: window.commands.run("tunes.which"), primary=True)
        self.verdict = plain_label(wrap=True, bold=True, scale=1.05)
        self.detail = plain_label(tone="muted", wrap=True, scale=0.92)
        self.matches: Matches | None = None
        form = QFormLayout()
        form.setSpacing(5)
        for field in (self.tune, self.performer):
            form.addRow(plain_label(field.accessibleName(), tone="muted"), field)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(10, 6, 10, 8)
        self._layout.addLayout(form)
        for widget in (self.ask, self.verdict, self.detail):
            widget.setMinimumWidth(60)  # A long title or path must not widen the panel.
            self._layout.addWidget(widget)
        self._layout.addStretch()
        self._workspace.track_closing.connect(self.save)
        self._workspace.track_opened.connect(self._show_track)
        self._workspace.project_changed.connect(self._show_track)
        window.editor.selection_changed.connect(self._show_question)
        window.jobs.changed.connect(self._show_verdict)
        recognition.answered.connect(self._show_answer)

    def sizeHint(self) -> QSize:
        return QSize(190, 400)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_track()
        self._show_verdict()

    def save(self) -> None:
        """Only what was typed, so that a tag never hardens into a person's word."""
        project, track = self._workspace.project, self._track
        typed = {field: field.text() for field, text in self._shown.items() if field.text() != text}
        self._shown |= typed

        def write() -> None:
            if project and track and self.performer in typed:
                performer = " ".join(typed[self.performer].split())
                self._workspace.set_project(project.update_track(track, performer=performer))
            if self.tune in typed:
                self.name_tune(typed[self.tune])

        if typed:
            self._window.attempt(write)

    def name_tune(self, title: str) -> None:
        from ritornello.analysis.tunes.naming import with_tune

        if (project := self._workspace.project) and self._track:
            self._workspace.set_project(with_tune(project, self._track, title))

    def _field(self, name: str, known: QStringListModel) -> QLineEdit:
        field = named(QLineEdit(placeholderText="Not known"), name)
        field.setMinimumWidth(60)
        completer = QCompleter(known, field)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        field.setCompleter(completer)
        completer.activated.connect(field.setText)
        completer.activated.connect(self.save)
        field.editingFinished.connect(self.save)
        field.returnPressed.connect(self._window.timeline.setFocus)
        return field

    def _show_track(self) -> None:
        project, track = self._workspace.project, self._workspace.track
        self._track = track
        if not self.isVisible():
            return
        from ritornello.analysis.tunes.naming import known_names, tune_of

        for field, text in (
            (self.tune, track and tune_of(track)),
            (self.performer, track and track.performer),
        ):
            field.setEnabled(track is not None)
            if field.text() == self._shown[field] != (text or ""):  # Never under someone's typing.
                self._shown[field] = text or ""
                field.setText(text or "")
                field.setCursorPosition(0)
        if project:
            self._window.jobs.start(
                "project.tunes", "", lambda progress: known_names(project), self._take_names
            )

    def _take_names(self, names: tuple[list[str], list[str]]) -> None:
        for model, known in zip((self._tunes, self._performers), names, strict=True):
            if model.stringList() != known:
                model.setStringList(known)

    def _show_question(self) -> None:
        self.ask.setText(
            "Which tune is the selection?" if self._recognition.selected_span else "Which tune is this?"
        )

    def _show_answer(self) -> None:
        if self._recognition.answer and self.matches is None:
            from ritornello.ui.panels.tunes.matches import Matches

            self.matches = Matches(self._window, self._recognition)
            self._layout.insertWidget(self._layout.count() - 1, self.matches, 1)
        if self.matches:
            self.matches.show_answer()
        self._show_verdict()

    def _show_verdict(self) -> None:
        recognition, verdict, detail = self._recognition, "", _ADVICE
        if answer := recognition.answer:
            heard = clock_span(answer.span) if answer.span else "the whole track"
            verdict = answer.candidates[0].tune if answer.confident else "Not sure"
            detail = (
                f"A clear match, from {heard}." if answer.confident else f"Nothing stands out in {heard}."
            )
        elif recognition.busy:
            detail = "Listening…"
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))
        self.detail.setText(recognition.failure or detail)
        set_tone(self.detail, "warning" if recognition.failure else "muted")
