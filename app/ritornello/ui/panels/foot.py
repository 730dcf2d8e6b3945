"""The foot of the window: transport, position, remarks, background work and whether all is saved."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QMenu, QProgressBar, QSizePolicy, QSlider, QToolButton, QWidget

from ritornello.model.time import SECOND, clock_text
from ritornello.project.autosave import Saving
from ritornello.ui import theme
from ritornello.ui.icons import icon
from ritornello.ui.jobs import Job
from ritornello.ui.widgets import ElidedLabel, named, plain_tip, set_tone, tool_button

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_REMARK_MS = 6000
_SAVE_STATES = {
    Saving.SAVED: ("Saved", "muted"),
    Saving.SAVING: ("Saving…", "muted"),
    Saving.FAILED: ("Not saved", "danger"),
    Saving.CHANGED: ("Changed on disk", "warning"),
    Saving.CONFLICT: ("Two versions", "warning"),
    Saving.READ_ONLY: ("Read-only", "warning"),
}


def _fixed(width: int, *, tone: str = "", scale: float = 1.0, bold: bool = False) -> ElidedLabel:
    label = ElidedLabel(tone=tone)
    label.setFont(theme.font(scale, bold=bold))
    label.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    label.setFixedSize(width, 28)
    return label


class Foot(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._transport = window, window.transport
        self.setObjectName("bar")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.clock, self.bar = _fixed(92, scale=1.35, bold=True), _fixed(150, tone="muted")
        self.remark, self.saved = ElidedLabel(), _fixed(104)
        self.work = _fixed(190, tone="muted")
        for label in (self.work, self.saved):
            label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._progress = named(QProgressBar(textVisible=False), "Progress")
        self._progress.setMaximumWidth(60)
        self._progress.setMinimumWidth(60)
        stop = QAction(icon("close"), "Cancel", self)
        stop.triggered.connect(self._cancel)
        self.cancel = tool_button(stop)
        self.speed = self._speed_button()
        volume = named(QSlider(Qt.Orientation.Horizontal), "Volume")
        volume.setMaximum(100)
        volume.setValue(100)
        volume.setToolTip("Volume")
        volume.setFixedWidth(64)
        volume.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        volume.valueChanged.connect(lambda value: self._transport.set_mix(volume=(value / 100) ** 2))
        mute = QAction(icon("volume"), "Mute, or unmute", self)
        mute.triggered.connect(lambda: volume.setValue(0 if volume.value() else 100))
        layout, action = QHBoxLayout(self), window.commands.action
        layout.setContentsMargins(8, 5, 12, 5)
        layout.setSpacing(3)
        for name in ("go.previous-boundary", "play.play", "go.next-boundary"):
            layout.addWidget(tool_button(action(name)))
        layout.addSpacing(8)
        toggles = [
            tool_button(action(name), text=True) for name in ("play.loop", "play.clicks", "play.follow")
        ]
        for widget in (self.clock, self.bar, *toggles, self.speed, tool_button(mute), volume):
            layout.addWidget(widget)
        layout.addSpacing(12)
        layout.addWidget(self.remark, 1)
        for widget in (self.work, self._progress, self.cancel, self.saved):
            layout.addWidget(widget)
        self._fade, self._poll = (
            QTimer(self, singleShot=True, interval=_REMARK_MS),
            QTimer(self, interval=100),
        )
        self._fade.timeout.connect(self.remark.clear)
        self._poll.timeout.connect(self._show_work)
        self._was_playing = False
        window.said.connect(self._say)
        window.jobs.changed.connect(self._show_work)
        window.workspace.save_state_changed.connect(self._show_saved)
        window.workspace.track_opened.connect(self._show_saved)
        window.workspace.track_closing.connect(self.remark.clear)
        window.editor.shown_changed.connect(self._show_position)
        self._transport.moved.connect(self._show_position)
        self._transport.changed.connect(self._show_transport)
        self._show_transport()
        self._show_work()

    def _speed_button(self) -> QToolButton:
        speed = named(QToolButton(), "Speed")
        speed.setToolTip("Speed, at the same pitch")
        speed.setMinimumWidth(88)
        speed.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        speed.setMenu(QMenu(speed))
        for percent in (50, 60, 75, 90, 100, 110, 125, 150):
            speed.menu().addAction(f"{percent}%", partial(self._transport.set_speed, percent / 100))
        return speed

    def _say(self, text: str, tone: str = "") -> None:
        set_tone(self.remark, tone)
        self.remark.setToolTip(plain_tip(text))
        self.remark.setText(text)
        self._fade.start()

    def _show_position(self) -> None:
        time, grid = self._transport.position, self._window.editor.shown.grid
        self.clock.setText(clock_text(time))
        bar = grid.bar_at(time + SECOND // 50)
        if len(grid) < 2:
            self.bar.setText("free time")
            return
        beat = int(np.searchsorted(grid.times, time))
        nearby = grid.times[max(min(beat, len(grid) - 2) - 8, 0) : beat + 9]
        bpm = 60 * SECOND * (len(nearby) - 1) / (nearby[-1] - nearby[0])
        self.bar.setText(f"{f'bar {bar}' if bar else 'before bar 1'} · {bpm:.0f} bpm")

    def _show_transport(self) -> None:
        self.speed.setText(f"Speed {self._transport.mix.speed:.0%}")
        if self._transport.playing != self._was_playing:
            self._was_playing = self._transport.playing
            self._window.commands.action("play.play").setIcon(icon("pause" if self._was_playing else "play"))

    def _shown_job(self) -> Job | None:
        return next((job for job in reversed(self._window.jobs.running.values()) if job.title), None)

    def _show_work(self) -> None:
        job = self._shown_job()
        for widget in (self.work, self._progress, self.cancel):
            widget.setVisible(job is not None)
        if job:
            self.work.setText(f"{job.title}… {job.fraction:.0%} ")
            self._progress.setValue(round(100 * job.fraction))
            self._poll.start()
        else:
            self._poll.stop()

    def _cancel(self) -> None:
        if job := self._shown_job():
            self._window.jobs.cancel(job.key)
            self._say(f"{job.title} was cancelled.")

    def _show_saved(self) -> None:
        saver = self._window.workspace.saver
        text, tone = _SAVE_STATES[saver.state.kind] if saver else ("", "")
        self.saved.setText(text)
        set_tone(self.saved, tone)
