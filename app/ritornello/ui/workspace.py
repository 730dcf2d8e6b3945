"""What is open: a project, one person's annotation of one of its tracks, and that track's sound."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from ritornello.audio.peaks import Peaks
from ritornello.audio.sound import Sound
from ritornello.errors import ProjectError, RitornelloError
from ritornello.model.annotation import Annotation
from ritornello.model.history import History
from ritornello.project.adding import Added, add_audio
from ritornello.project.autosave import Autosaver, SaveState, Saving
from ritornello.project.cache import Cache
from ritornello.project.copies import fitted, is_other_copy, note_decoded
from ritornello.project.opening import open_paths
from ritornello.project.project import Project, Track
from ritornello.project.waveforms import load_peaks
from ritornello.ui.editor import Editor
from ritornello.ui.jobs import Jobs
from ritornello.ui.settings import Settings

_IDLE_S = 60
"""Time counts as work while sound plays, and for this long after the last action."""


class Workspace(QObject):
    project_opened = Signal()
    """Another project altogether."""
    project_changed = Signal()
    """Its tracks or settings have changed, or it is another one."""
    track_closing = Signal()
    track_opened = Signal()
    """The annotation is in the editor; the sound is on its way. `track` is None in an empty project."""
    sound_grew = Signal()
    sound_ready = Signal()
    sound_failed = Signal(RitornelloError)
    save_state_changed = Signal(SaveState)
    remarked = Signal(str)
    """Something that the person should know about what they opened."""

    def __init__(self, parent: QObject, editor: Editor, jobs: Jobs, settings: Settings) -> None:
        super().__init__(parent)
        self._editor, self._jobs, self._settings = editor, jobs, settings
        self.cache = Cache.default()
        self.annotator: str = settings.get("annotator", "")
        """The person at the keyboard."""
        self.version_name = self.annotator
        """Whose annotation is in the editor: theirs, or a shared one such as a consensus."""
        self.project: Project | None = None
        self.track: Track | None = None
        self.saver: Autosaver | None = None
        self.peaks: Peaks | None = None
        """Grows while the track is decoded."""
        self.sound: Sound | None = None
        """Set once it is whole."""
        self._histories: dict[Path, History] = {}
        self._seconds_spent = 0.0
        self._last_action = 0.0
        self._touched = False
        editor.edited.connect(self._save_edit)
        clock = QTimer(self, interval=1000)
        clock.timeout.connect(self._count_a_second)
        clock.start()

    @property
    def annotation(self) -> Annotation:
        """As it is saved: with the time spent, which undo doesn't turn back."""
        return replace(self._editor.annotation, seconds_spent=self._seconds_spent)

    def neighbour(self, step: int) -> Track | None:
        """The next track, or with -1 the one before."""
        ids = [track.id for track in self.project.tracks] if self.project else []
        if self.project is None or self.track is None or self.track.id not in ids:
            return None
        index = ids.index(self.track.id) + step
        return self.project.tracks[index] if 0 <= index < len(ids) else None

    def open(self, paths: Sequence[Path]) -> None:
        opened = open_paths(paths)
        project = opened.project
        last = project.track(self._settings.get("last-tracks", {}).get(str(project.folder), ""))
        self.open_project(project, opened.track or last or next(iter(project.tracks), None))
        if opened.notices:
            self.remarked.emit("\n".join(opened.notices))
        if opened.pending:
            self.add(opened.pending)

    def open_project(self, project: Project, track: Track | None) -> None:
        self.close_track()
        self._jobs.cancel("project.")
        self.project = project
        self.project_opened.emit()
        self.project_changed.emit()
        self.open_track(track)

    def add(self, paths: Sequence[Path], *, show: bool = False) -> None:
        """Add audio to the open project, in the background."""

        def added(result: Added) -> None:
            self.set_project(result.project)
            if result.problems:
                self.remarked.emit("Left out: " + "\n".join(result.problems))
            if result.tracks and (show or self.track is None):
                self.open_track(result.tracks[0])

        def grown(project: Project) -> None:
            self._jobs.post(partial(self.set_project, project))

        assert self.project
        work = partial(add_audio, self.project, paths, on_batch=grown)
        self._jobs.start(f"project.add {paths[0]}", "Adding tracks", work, added)

    def set_project(self, project: Project) -> None:
        """Take a newer state of the open project. One from a project that has been left is ignored."""
        if self.project and project is not self.project and project.folder == self.project.folder:
            self.project = project.reloaded()
            self.track = (self.track and self.project.track(self.track.id)) or self.track
            self.project_changed.emit()

    def set_annotator(self, name: str) -> None:
        self.close_track()
        self.annotator = name
        self._settings.set("annotator", name)
        if self.project:
            self.project_changed.emit()
            self.open_track(self.track)

    def open_track(self, track: Track | None, *, version_name: str = "") -> None:
        """`version_name` edits a shared version, such as a consensus, in place of the person's own."""
        assert self.project
        self.close_track()
        self._jobs.cancel("track.")
        self.track, self.version_name = track, version_name or self.annotator
        self.peaks = self.sound = None
        self._touched, self._seconds_spent = False, 0.0
        scheme = self.project.scheme
        history, locked = History(Annotation.blank(scheme, 0)), "No track is open."
        try:
            if track:
                history, locked = self._load(self.project, track)
        finally:
            self._editor.load(history, scheme, locked=locked)
            self.track_opened.emit()
        if track:
            self.note_action()
            self.load_sound()

    def close_track(self) -> None:
        """Refuses while the edits exist nowhere but in memory."""
        if self.saver is None:
            return
        if self._touched:
            self.saver.save(self.annotation)
        state = self.saver.flush()
        if state.kind in (Saving.FAILED, Saving.CONFLICT) and state.copy is None:
            raise ProjectError(f"{state.reason} Save a copy elsewhere before you leave this track.")
        self.abandon_track()

    def abandon_track(self) -> None:
        """Close the track whether or not its edits could be saved."""
        if self.saver:
            self.track_closing.emit()
            self.saver.close()
            self.saver = None

    def load_sound(self) -> None:
        assert self.project and self.track
        project, track, saver = self.project, self.track, self.saver

        def grew(peaks: Peaks) -> None:
            if saver is self.saver and self.sound is None:
                self.peaks = peaks
                self.sound_grew.emit()

        def on_growth(peaks: Peaks) -> None:
            self._jobs.post(partial(grew, peaks))

        self.sound = None
        work = partial(load_peaks, project.audio_path(track), self.cache, on_growth=on_growth)
        self._jobs.start("track.sound", "Decoding", work, self._take_sound, on_error=self.sound_failed.emit)

    def note_action(self) -> None:
        self._last_action = time.monotonic()

    def _load(self, project: Project, track: Track) -> tuple[History, str]:
        def on_state(state: SaveState) -> None:
            self._jobs.post(self._tell_save_state)

        self.saver = Autosaver(project, self.version_name, track, on_state=on_state)
        loaded = self.saver.loaded
        self._seconds_spent = loaded.annotation.seconds_spent
        history = self._histories.get(self.saver.path)
        if (
            history is None
            or replace(history.current, seconds_spent=self._seconds_spent) != loaded.annotation
        ):
            history = self._histories[self.saver.path] = History(loaded.annotation)
        return history, loaded.notice if loaded.read_only else ""

    def _tell_save_state(self) -> None:
        if self.saver:
            self.save_state_changed.emit(self.saver.state)

    def _take_sound(self, peaks: Peaks) -> None:
        assert self.project and self.track
        self.peaks, self.sound = peaks, peaks.sound
        if not is_other_copy(self._editor.annotation, peaks.sound):
            self.amend(partial(fitted, sound=peaks.sound))
        self.sound_grew.emit()
        self.sound_ready.emit()
        note = partial(note_decoded, self.project, self.track, peaks.sound)
        self._jobs.start("track.note", "", lambda progress: note(), self.set_project)

    def amend(self, change: Callable[[Annotation], Annotation]) -> None:
        """A change that the program makes. It is saved only with a person's work: looking leaves no file."""
        self._editor.amend(change)
        if self._touched and self.saver:
            self.saver.save(self.annotation)

    def adopt(self, title: str, annotation: Annotation) -> None:
        """Show what is on disk already, as an undo step."""
        self._seconds_spent, self._touched = max(self._seconds_spent, annotation.seconds_spent), False
        self._editor.take(title, annotation)

    def _save_edit(self) -> None:
        if self.saver:
            self._touched = True
            self.note_action()
            self.saver.save(self.annotation)
            self._tell_save_state()

    def _count_a_second(self) -> None:
        if self.saver and time.monotonic() - self._last_action < _IDLE_S:
            self._seconds_spent += 1
