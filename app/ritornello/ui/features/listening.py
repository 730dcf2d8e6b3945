"""The Play menu, and the bar at the foot of the window."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from ritornello.audio.output import output_devices
from ritornello.errors import AudioError, RefusedEdit
from ritornello.model.time import Span
from ritornello.ui.commands import Command
from ritornello.ui.timeline.waveform import main_lane
from ritornello.ui.widgets import plain_title

if TYPE_CHECKING:
    from ritornello.ui.window import Window


class Listening:
    def __init__(self, window: Window) -> None:
        self._window, self._transport = window, window.transport

    def toggle_playing(self) -> None:
        self._window.notices.dismiss("sound")
        self._transport.pause() if self._transport.playing else self._transport.play()

    def passage(self) -> Span:
        """The selection, or else the loop at the playhead, be it only suggested."""
        editor, time = self._window.editor, self._transport.position
        lane = main_lane(editor)
        suggested = [block.segment for block in self._window.analyst.pending if block.lane == lane.name]
        here = (loop.span for loop in (*lane.segments, *suggested) if loop.overlaps(time, time + 1))
        span = editor.selection.span or next(here, None)
        if span is None or span.start == span.end:
            raise RefusedEdit("Select a passage or a segment to play.")
        return span

    def toggle_loop(self) -> None:
        transport = self._transport
        if transport.mix.loop:
            transport.set_mix(loop=None)
            return
        span = self.passage()
        transport.set_mix(loop=span)
        transport.seek(
            transport.position
            if transport.playing and span.start <= transport.position < span.end
            else span.start
        )
        if not transport.playing:
            transport.play()

    def follow_selection(self) -> None:
        """While looping, a passage whose edge is moved, or another that is picked, is looped instead."""
        span, transport = self._window.editor.selection.span, self._transport
        if transport.mix.loop and span and span.end > span.start and span != transport.mix.loop:
            transport.set_mix(loop=span)
            if not span.start <= transport.position < span.end:
                transport.seek(span.start)

    def toggle_clicks(self, *, downbeats: bool) -> None:
        transport = self._transport
        transport.set_clicks(
            downbeats=transport.clicks_downbeats != downbeats,
            boundaries=transport.clicks_boundaries == downbeats,
        )

    def toggle_following(self) -> None:
        timeline = self._window.timeline
        timeline.follows_playhead = not timeline.follows_playhead
        self._window.settings.set("follow", timeline.follows_playhead)

    def list_devices(self, menu: QMenu) -> None:
        menu.clear()
        try:
            names = list(output_devices())
        except AudioError as error:
            menu.addAction(plain_title(str(error))).setEnabled(False)
            return
        chosen = self._transport.device_name if self._transport.device_name in names else ""
        for name in ("", *names):
            action = menu.addAction(
                plain_title(name or "The system's default"), partial(self._choose_device, name)
            )
            action.setCheckable(True)
            action.setChecked(name == chosen)

    def _choose_device(self, name: str) -> None:
        self._transport.set_device(name)
        self._window.settings.set("device", name)

    def tell_failure(self, error: AudioError) -> None:
        text, buttons = f"{error} You can go on annotating.", {"Try again": self._transport.play}
        self._window.notices.post("sound", text, tone="warning", buttons=buttons)


def install(window: Window) -> None:
    listening, transport = Listening(window), window.transport
    transport.set_device(window.settings.get("device", ""))
    window.timeline.follows_playhead = window.settings.get("follow", True)
    transport.failed.connect(lambda error: listening.tell_failure(error))
    window.editor.selection_changed.connect(lambda: listening.follow_selection())

    def has_track() -> bool:
        return window.workspace.track is not None

    window.commands.add(
        Command(
            "play.play",
            "Play or pause",
            "Play/play",
            listening.toggle_playing,
            ("Space",),
            has_track,
            icon="play",
        ),
        Command(
            "play.selection",
            "Play the selection",
            "Play/play",
            lambda: transport.play(listening.passage()),
            ("Shift+Space",),
            has_track,
        ),
        Command(
            "play.loop",
            "Loop the selection",
            "Play/play",
            listening.toggle_loop,
            ("L",),
            has_track,
            lambda: transport.mix.loop,
            icon="loop",
            short="Loop",
        ),
        Command(
            "play.clicks",
            "Click on downbeats",
            "Play/options",
            partial(listening.toggle_clicks, downbeats=True),
            ("K",),
            checked=lambda: transport.clicks_downbeats,
            icon="click",
            short="Click",
        ),
        Command(
            "play.edge-clicks",
            "Click on boundaries",
            "Play/options",
            partial(listening.toggle_clicks, downbeats=False),
            ("Shift+K",),
            checked=lambda: transport.clicks_boundaries,
        ),
        Command(
            "play.follow",
            "Follow the playhead",
            "Play/options",
            listening.toggle_following,
            ("F",),
            checked=lambda: window.timeline.follows_playhead,
            icon="follow",
            short="Follow",
        ),
        Command(
            "play.slower",
            "Slower",
            "Play/options/Speed",
            lambda: transport.set_speed(transport.mix.speed - 0.1),
            (",",),
            repeats=True,
        ),
        Command(
            "play.faster",
            "Faster",
            "Play/options/Speed",
            lambda: transport.set_speed(transport.mix.speed + 0.1),
            (".", ";"),
            repeats=True,
        ),
        Command("play.true-speed", "True speed", "Play/options/Speed", lambda: transport.set_speed(1.0)),
    )
    devices = window.commands.submenu("Play/last/Sound device")
    devices.aboutToShow.connect(lambda: listening.list_devices(devices))
