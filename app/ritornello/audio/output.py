"""A PortAudio output that is written ahead, so sound doesn't need the interpreter to be punctual."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

import numpy as np
import soxr

from ritornello.audio.sound import Samples
from ritornello.errors import AudioError

BUFFER_S = 0.2
_CLOCK_DRIFT = 1e-3

_lock = threading.RLock()
_open_outputs: set[Output] = set()


@contextmanager
def _portaudio() -> Iterator[ModuleType]:
    try:
        import sounddevice
    except OSError as error:
        raise AudioError(
            "Sound needs the PortAudio library (on Linux, the package libportaudio2)."
        ) from error
    try:
        yield sounddevice
    except sounddevice.PortAudioError as error:
        raise AudioError(f"The sound device doesn't answer: {error.args[0]}.") from error


def output_devices() -> dict[str, int]:
    """Indices by name. PortAudio lists devices only when it starts, so restart it unless it is playing."""
    with _lock, _portaudio() as portaudio:
        if not _open_outputs:
            portaudio._terminate()
            portaudio._initialize()
        systems = portaudio.query_hostapis()
        return {
            f"{device['name']} ({systems[device['hostapi']]['name']})": device["index"]
            for device in portaudio.query_devices()
            if device["max_output_channels"]
        }


class Output:
    """Used by one thread. An absent `device_name` gives the system's default device."""

    def __init__(self, device_name: str, rate: int) -> None:
        with _lock, _portaudio() as portaudio:
            devices = output_devices()
            index = devices.get(device_name, portaudio.default.device[1])
            if index < 0:
                raise AudioError("No sound device was found.")
            device = portaudio.query_devices(index)
            channels, device_rate = min(device["max_output_channels"], 2), rate
            try:
                portaudio.check_output_settings(index, channels, "float32", samplerate=rate)
            except portaudio.PortAudioError:
                device_rate = device["default_samplerate"]
            self._stream = portaudio.OutputStream(device_rate, 0, index, channels, "float32", BUFFER_S)
            _open_outputs.add(self)
        self._resampler = None if device_rate == rate else soxr.ResampleStream(rate, device_rate, channels)
        self._rate = rate
        self.written_s = 0.0
        self.dropouts = 0
        self._first_heard_at = np.inf

    @property
    def heard_s(self) -> float:
        """How much of what was written has left the speakers. Any thread may ask."""
        return float(np.clip(time.monotonic() - self._first_heard_at, 0, self.written_s))

    def write(self, block: Samples) -> None:
        """Blocks while the buffer is full."""
        duration_s = len(block) / self._rate
        if block.shape[1] != self._stream.channels:
            block = np.repeat(block.mean(1, keepdims=True), self._stream.channels, axis=1)
        if self._resampler:
            block = self._resampler.resample_chunk(block)
        with _portaudio():
            if not self._stream.active:
                self._stream.start()
            ran_dry = self._stream.write(np.ascontiguousarray(block, np.float32))
        self.dropouts += bool(ran_dry and self.written_s)
        self.written_s += duration_s
        # A write can return late but never early, so the earliest estimate is the true one.
        estimate = time.monotonic() + self._stream.latency - self.written_s
        self._first_heard_at = (
            estimate if ran_dry else min(estimate, self._first_heard_at + duration_s * _CLOCK_DRIFT)
        )

    def discard(self) -> None:
        """Drop what hasn't been heard yet, and count from zero again."""
        with _portaudio():
            self._stream.abort()
        self.written_s, self._first_heard_at = 0.0, np.inf
        if self._resampler:
            self._resampler.clear()

    def close(self) -> None:
        with _lock:
            self._stream.close()
            _open_outputs.discard(self)
