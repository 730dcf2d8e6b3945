"""Playback on a thread of its own. Every method returns at once."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ritornello.audio.mixer import Mix, Mixer
from ritornello.audio.output import Output
from ritornello.audio.sound import Sound
from ritornello.errors import AudioError
from ritornello.model.time import SECOND, Ticks, to_ticks

_REMEMBERED_BLOCKS = 256


class _Mark(NamedTuple):
    """A block's place in the output, and in the sound."""

    output_s: float
    time: Ticks
    mix: Mix


@dataclass
class Run:
    """One unbroken stretch of playing."""

    sound: Sound
    start: Ticks
    until: Ticks | None = None
    output: Output | None = None
    marks: deque[_Mark] = field(default_factory=lambda: deque(maxlen=_REMEMBERED_BLOCKS))

    @property
    def end(self) -> Ticks:
        return self.sound.duration if self.until is None else min(self.until, self.sound.duration)

    def position(self) -> Ticks:
        """The time that is being heard now, output latency allowed for."""
        heard_s = self.output.heard_s if self.output else 0.0
        mark = next((mark for mark in reversed(self.marks.copy()) if mark.output_s <= heard_s), None)
        if mark is None:
            return self.start
        time, loop = mark.time + to_ticks((heard_s - mark.output_s) * mark.mix.speed), mark.mix.loop
        if loop and mark.time < loop.end <= time:
            time = loop.start + (time - loop.end) % (loop.end - loop.start)
        return min(time, self.end)


class Player:
    """`on_stop` is called on the player's thread when a run ends by itself or by an error."""

    def __init__(self, on_stop: Callable[[Run, AudioError | None], None]) -> None:
        self.mix = Mix()
        self.device_name = ""
        self._on_stop = on_stop
        self._run: Run | None = None
        self._closed = False
        self._changed = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="player", daemon=True)
        self._thread.start()

    def play(self, run: Run | None) -> None:
        """Start a run in place of the present one; None stops."""
        self._run = run
        self._changed.set()

    def close(self) -> None:
        self._closed = True
        self.play(None)
        self._thread.join(2)

    def _serve(self) -> None:
        output, opened_as = None, None
        while not self._closed:
            self._changed.wait()
            self._changed.clear()
            run, failure = self._run, None
            wanted = (self.device_name, run.sound.rate) if run else None
            if output and wanted != opened_as:
                output.close()
                output = None
            if run is None or wanted is None:
                continue
            try:
                if output:
                    output.discard()
                else:
                    output, opened_as = Output(*wanted), wanted
                run.output = output
                self._feed(run, output)
            except AudioError as error:
                failure, opened_as = error, None
            if self._run is run and not self._changed.is_set():
                self._on_stop(run, failure)
        if output:
            output.close()

    def _feed(self, run: Run, output: Output) -> None:
        mixer = Mixer(run.sound, run.start)
        while not self._changed.is_set():
            mix, time = self.mix, mixer.time
            looping = mix.loop is not None and time < mix.loop.end <= run.end
            left = round((run.end - time) * run.sound.rate / SECOND / mix.speed)
            if left <= 0 and not looping:
                break
            run.marks.append(_Mark(output.written_s, time, mix))
            block = mixer.next_block(mix)
            output.write(block if looping else block[:left])
        # Silence pushes the last sound through the buffer, and can be interrupted, unlike draining.
        ending_s = output.written_s
        while not self._changed.is_set() and output.heard_s < ending_s:
            output.write(np.zeros((mixer.block_frames, run.sound.channels), np.float32))
