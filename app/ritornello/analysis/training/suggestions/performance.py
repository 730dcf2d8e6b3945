"""Renders MIDI as a band in a room might play it, since plain renders repeat themselves too exactly.

A loosened take drifts in tempo, swaps instruments, misses and mistimes notes, varies their force, and goes
through reverberation, compression, distortion and noise. A seed of None plays the file as written.
"""

from __future__ import annotations

import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ritornello.errors import AudioError
from ritornello.files import written_aside

if TYPE_CHECKING:
    import mido

RATE = 22_050
DRUM_CHANNEL = 9

_TICKS_PER_S = 2000
_FLUTE = 73  # It stands in for the singer in most files.
_SINGERS = (52, 53, 54, 65, 40, 71, 85)
_TIMING_SPREAD_S = 0.02
_MISSED_NOTES = 0.1


def played_at(written_s: ArrayLike, seed: bytes | None) -> NDArray[np.float64]:
    """When written times are played. The tempo wanders by up to 4%."""
    times = np.asarray(written_s, float)
    if seed is None:
        return times
    periods_s = np.random.default_rng(zlib.crc32(seed)).uniform((15, 50), (40, 150))
    return times + sum(
        0.02 * period / (2 * np.pi) * np.sin(2 * np.pi * times / period) for period in periods_s
    )


def timed_messages(path: Path) -> Iterator[tuple[float, mido.Message]]:
    import mido

    now = 0.0
    for message in mido.MidiFile(path, clip=True):
        now += message.time
        if not message.is_meta:
            yield now, message


def render(parts: list[Path], duration_s: float, soundfont: Path, seed: bytes | None, flac: Path) -> None:
    import soundfile

    rng = np.random.default_rng(zlib.crc32(seed or b""))
    mix = np.zeros(round(float(played_at(duration_s, seed)) * RATE), np.float32)
    with tempfile.TemporaryDirectory() as folder:
        score, wave = Path(folder, "part.mid"), Path(folder, "part.wav")
        for part in parts:
            if seed:
                _loosen(part, seed, rng).save(score)
            options = ["-ni", "-q", "-r", str(RATE), "-O", "float", "-T", "wav", "-F", str(wave)]
            effects = ["-R0", "-C0"] if seed else []
            command = ["fluidsynth", *options, *effects, str(soundfont), str(score if seed else part)]
            if not soundfont.exists() or subprocess.run(command, capture_output=True, check=False).returncode:
                raise AudioError(f"{part}: fluidsynth can't render it with {soundfont}.")
            samples = soundfile.read(wave, dtype="float32", frames=len(mix))[0] @ np.ones(2, np.float32)
            mix[: len(samples)] += samples
    mix = _degrade(mix, rng) if seed else mix
    flac.parent.mkdir(parents=True, exist_ok=True)
    with written_aside(flac, durable=False) as aside:
        soundfile.write(aside, 0.9 * mix / np.abs(mix).max(), RATE, format="FLAC")


def _loosen(path: Path, seed: bytes, rng: np.random.Generator) -> mido.MidiFile:
    import mido

    written_s, messages = zip(*timed_messages(path), strict=True)
    times_s = played_at(written_s, seed)
    swell_phases = rng.uniform(0, 2 * np.pi, 16)
    delays: dict[tuple[int, int], float] = {}
    for index, message in enumerate(messages):
        if message.type == "program_change" and message.channel != DRUM_CHANNEL:
            sibling = message.program // 8 * 8 + rng.integers(8)
            message.program = int(rng.choice(_SINGERS) if message.program == _FLUTE else sibling)
        elif message.type in ("note_on", "note_off"):
            key = (message.channel, message.note)
            if message.type == "note_on" and message.velocity:
                drum = message.channel == DRUM_CHANNEL
                delays[key] = rng.normal(0, _TIMING_SPREAD_S / (1 + drum))
                swell = 0.1 * np.sin(times_s[index] / 3 + swell_phases[message.channel])
                force = np.clip(message.velocity * (1 + swell + rng.normal(0, 0.12)), 1, 127)
                message.velocity = 0 if rng.random() < _MISSED_NOTES / (1 + 2 * drum) else int(force)
            times_s[index] += delays.get(key, 0) + 0.03 * (times_s[index] < 0.1)  # After the file's set-up.
    ticks = np.rint(times_s.clip(0) * _TICKS_PER_S).astype(int)
    order = np.argsort(ticks, kind="stable")
    for index, wait in zip(order, np.diff(ticks[order], prepend=0), strict=True):
        messages[index].time = int(wait)
    # MIDI's default tempo is two beats a second.
    return mido.MidiFile(
        ticks_per_beat=_TICKS_PER_S // 2, tracks=[mido.MidiTrack(messages[i] for i in order)]
    )


def _degrade(samples: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
    from scipy.ndimage import uniform_filter1d
    from scipy.signal import oaconvolve

    length = round(rng.uniform(0.5, 1.8) * RATE)
    room = rng.standard_normal(length, np.float32) * np.exp(-7 * np.arange(length, dtype=np.float32) / length)
    room *= rng.uniform(0.3, 0.9) / np.linalg.norm(room)
    room[0] = 1
    tone = np.array([1, rng.uniform(-0.7, 0.9)], np.float32)
    wet = oaconvolve(samples, np.convolve(room, tone))[: len(samples)]
    wet /= wet.std()
    envelope = np.sqrt(uniform_filter1d(np.square(wet), RATE // 4).clip(0))
    squeezed = wet / np.maximum(envelope, 0.3) ** np.float32(rng.uniform(0.4, 0.8))
    drive = np.float32(rng.uniform(0.2, 0.8))
    return np.tanh(drive * squeezed) / drive + np.float32(0.002) * rng.standard_normal(len(wet), np.float32)
