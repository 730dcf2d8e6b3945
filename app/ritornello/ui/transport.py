"""The playhead, and playing. With no sound or no device, the playhead can still be put anywhere."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ritornello.audio.mixer import FASTEST, SLOWEST, Mix
from ritornello.audio.player import Player, Run
from ritornello.audio.sound import Sound
from ritornello.errors import AudioError
from ritornello.model.time import MILLISECOND, Span, Ticks
from ritornello.ui.editor import Editor
from ritornello.ui.jobs import Jobs
from ritornello.ui.workspace import Workspace


class Transport(QObject):
    moved = Signal()
    """Every frame while playing, and after a seek."""
    sought = Signal()
    changed = Signal()
    """Playing started or stopped, or a setting changed."""
    failed = Signal(AudioError)

    def __init__(self, parent: QObject, workspace: Workspace, editor: Editor, jobs: Jobs) -> None:
        super().__init__(parent)
        self._workspace, self._editor = workspace, editor
        self._player = Player(lambda run, error: jobs.post(partial(self._stopped, run, error)))
        self._run: Run | None = None
        self._resting: Ticks = 0
        self._return_to: Ticks | None = None
        self._device_failed = False
        self.clicks_downbeats = self.clicks_boundaries = False
        self._frames = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._frames.timeout.connect(self._frame)
        editor.changed.connect(self._update_clicks)
        workspace.track_closing.connect(self.pause)
        workspace.track_opened.connect(self._rewind)

    @property
    def playing(self) -> bool:
        return self._run is not None

    @property
    def audible(self) -> bool:
        """Whether playing is likely to work: there is sound, and the device didn't fail last time."""
        return self._own_sound() is not None and not self._device_failed

    @property
    def dropouts(self) -> int:
        """How often the device has run dry since it was opened."""
        return self._run.output.dropouts if self._run and self._run.output else 0

    @property
    def mix(self) -> Mix:
        return self._player.mix

    @property
    def device_name(self) -> str:
        return self._player.device_name

    @property
    def position(self) -> Ticks:
        """What is being heard at this instant, so a tap lands where the person meant it."""
        own = self._run and self._run.sound is self._own_sound()
        return min(
            self._run.position() if self._run and own else self._resting, self._editor.annotation.duration
        )

    def play(self, span: Span | None = None, *, then: Ticks | None = None) -> None:
        """From the playhead on, or only `span`, after which the playhead goes to `then` or back."""
        sound = self._own_sound()
        if sound is None:
            raise AudioError("There is no sound to play.")
        self._device_failed = False
        if span:
            self.set_mix(loop=None)
            self._return_to = span.start if then is None else then
            self._start(Run(sound, span.start, span.end))
            self.sought.emit()
        else:
            at_end = self.position >= self._editor.annotation.duration - 50 * MILLISECOND
            self._return_to = None
            self._start(Run(sound, 0 if at_end else self.position))

    def play_other(self, sound: Sound, span: Span) -> None:
        """A passage of another recording. The playhead stays where it is."""
        self.pause()
        self._return_to = self._resting
        self.set_mix(loop=None)
        self._start(Run(sound, span.start, span.end))

    def pause(self) -> None:
        if self._run:
            self._resting = self.position
            self._start(None)

    def seek(self, time: Ticks) -> None:
        """Playing goes on from there. Leaving a loop ends it."""
        self._resting = time = min(max(time, 0), self._editor.annotation.duration)
        if (loop := self.mix.loop) and not loop.start <= time < loop.end:
            self.set_mix(loop=None)
        if self._run and (sound := self._own_sound()):
            self._return_to = None
            self._start(Run(sound, time))
        self.moved.emit()
        self.sought.emit()

    def set_mix(self, **changes: Any) -> None:
        self._player.mix = replace(self.mix, **changes)
        self.changed.emit()

    def set_speed(self, speed: float) -> None:
        self.set_mix(speed=round(min(max(speed, SLOWEST), FASTEST), 2))

    def set_clicks(self, *, downbeats: bool, boundaries: bool) -> None:
        self.clicks_downbeats, self.clicks_boundaries = downbeats, boundaries
        self._update_clicks()
        self.changed.emit()

    def set_device(self, name: str) -> None:
        self._player.device_name = name
        if self.playing:
            self.seek(self.position)

    def close(self) -> None:
        self.pause()
        self._player.close()

    def _own_sound(self) -> Sound | None:
        return self._workspace.peaks.sound if self._workspace.peaks else None

    def _start(self, run: Run | None) -> None:
        self._run = run
        self._update_clicks()
        self._player.play(run)
        if run:
            self._frames.start()
        else:
            self._frames.stop()
        self.changed.emit()
        self.moved.emit()

    def _frame(self) -> None:
        self._workspace.note_action()
        self.moved.emit()

    def _stopped(self, run: Run, error: AudioError | None) -> None:
        if run is self._run:
            self._resting = self.position if error or self._return_to is None else self._return_to
            self._start(None)
            if error:
                self._device_failed = True
                self.failed.emit(error)

    def _rewind(self) -> None:
        self.set_mix(loop=None)
        self.seek(0)

    def _update_clicks(self) -> None:
        annotation, none = self._editor.annotation, np.zeros(0, np.int64)
        own = self._run is None or self._run.sound is self._own_sound()
        boundaries = none
        if own and self.clicks_boundaries:
            boundaries = np.array(sorted({t for lane in annotation.lanes for t in lane.edges}), np.int64)
        downbeats = annotation.grid.downbeats if own and self.clicks_downbeats else none
        self._player.mix = replace(self.mix, downbeat_clicks=downbeats, boundary_clicks=boundaries)
