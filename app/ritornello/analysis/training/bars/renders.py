"""Examples from MIDI, with instruments swapped or dropped, distortion and reverberation."""

from __future__ import annotations

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from ritornello.analysis.bars.features import RATE
from ritornello.analysis.training.bars.examples import save_example, seed_of
from ritornello.audio.decode import decode
from ritornello.audio.sound import Samples

RWC_DELAY_S = 0.02
"""RWC's beats lie this far after the onsets."""
_EXCERPT_S = 75
_DRUMS = 9
_VOLUME, _PAN = 7, 10
_KEPT_CONTROLS = (1, 7, 11, 64, 6, 100, 101)
_KITS = (0, 8, 16, 16, 24, 25, 32)
_BASSES = range(32, 40)
_GUITARS = (27, 28, 29, 29, 30, 30)
_SYNTHS = (50, 51, 62, 63, 80, 81, 81, 84, 87, 89, 90, 95)
_OTHERS = (0, 2, 4, 5, 11, 16, 18, 21, 24, 25, 26, 40, 45, 48, 52, 53, 54, 56, 61, 65, 71, 85)


def corpus_beats(description: Path) -> np.ndarray:
    """Rows of seconds and position in the bar."""
    beats = np.array(json.loads(description.read_text("utf-8"))["beats"], float).reshape(-1, 2)
    return beats - (RWC_DELAY_S if description.stem.startswith("RWC") else 0, 0)


def make_render(source: Path, target: Path, soundfonts: list[Path]) -> None:
    """`source` is a corpus track's description, or a MIDI file whose own time signatures give the beats."""
    import mido

    rng = np.random.default_rng(seed_of(target.stem))
    described = source.suffix == ".json"
    names = json.loads(source.read_text("utf-8"))["sources"] if described else [source.name]
    try:
        parts = [_timeline(mido.MidiFile(source.with_name(name), clip=True)) for name in names]
    except (OSError, EOFError, mido.KeySignatureError):
        return
    beats = corpus_beats(source) if described else parts[0][1]
    if len(beats) < 32 or beats[-1, 0] < 25:
        return
    start_s = float(np.clip(rng.uniform(-30, beats[-1, 0] - 45), 0, max(beats[-1, 0] - _EXCERPT_S + 5, 0)))
    sounds = [
        _synthesised(_arranged(events, start_s, rng), soundfonts[rng.integers(len(soundfonts))])
        for events, _ in parts
    ]
    length = max(map(len, sounds))
    drums, pitched = np.sum([np.pad(sound, ((0, length - len(sound)), (0, 0))) for sound in sounds], axis=0).T
    if rng.random() < 0.3:
        level = pitched.std() / rng.uniform(0.5, 4) + 1e-9
        pitched = np.tanh(pitched / level) * pitched.std()
    stems = [_reverberant(drums, rng.uniform(0, 0.4), rng), _reverberant(pitched, rng.uniform(0, 0.9), rng)]
    save_example(target, stems, times_s=beats[:, 0] - start_s, positions=beats[:, 1].astype(int))


def make_whole(source: Path, target: Path, renders: Path) -> None:
    """The corpus's own render of a track, from its first note to its last."""
    beats, sound = corpus_beats(source), decode(renders / f"{source.stem}.flac")
    save_example(target, [sound.mono(RATE)], times_s=beats[:, 0], positions=beats[:, 1].astype(int))


def _synthesised(midi: Any, soundfont: Path) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        score, wave = Path(folder, "excerpt.mid"), Path(folder, "excerpt.wav")
        midi.save(score)
        options = ["-niq", "-R0", "-C0", f"-r{RATE}", "-Ofloat", "-Twav", "-o", "synth.polyphony=64"]
        options += ["-o", "synth.dynamic-sample-loading=1", "-o", "synth.default-soundfont="]
        subprocess.run(
            ["fluidsynth", *options, "-F", wave, soundfont, score], check=True, capture_output=True
        )
        return soundfile.read(wave, _EXCERPT_S * RATE, dtype="float32")[0]


def _timeline(midi: Any) -> tuple[list[tuple[float, Any]], np.ndarray]:
    """Timed messages, and the written beats: none if the notes were played without regard to them."""
    timed: list[tuple[int, Any]] = []
    for track in midi.tracks:
        timed += zip(np.cumsum([message.time for message in track]).tolist(), track, strict=True)
    timed.sort(key=lambda event: event[0])
    ticks, seconds, tempo, signatures = [0], [0.0], 500_000, {0: (4, 4)}
    for tick, message in timed:
        seconds.append(seconds[-1] + (tick - ticks[-1]) * tempo / 1e6 / midi.ticks_per_beat)
        ticks.append(tick)
        if message.type == "set_tempo":
            tempo = message.tempo
        elif message.type == "time_signature":
            signatures[tick] = (message.numerator, message.denominator)
    rows = []
    for start, end in zip(signatures, [*list(signatures)[1:], ticks[-1]], strict=True):
        count, unit = signatures[start]
        group = 3 if unit == 8 and count % 3 == 0 and count > 3 else 1
        steps = np.arange(start, end, midi.ticks_per_beat * 4 * group / unit)
        rows += [(tick, 1 + n % (count // group)) for n, tick in enumerate(steps)]
    beats = np.array(rows, float).reshape(-1, 2)
    beats[:, 0] = np.interp(beats[:, 0], ticks, seconds)
    events = [(time, message) for time, (_, message) in zip(seconds[1:], timed, strict=True)]
    onsets = np.array([time for time, message in events if message.type == "note_on" and message.velocity])
    near = np.searchsorted(onsets, beats[:, 0] + 0.03) - np.searchsorted(onsets, beats[:, 0] - 0.03)
    plausible = np.mean(near > 0) > 0.75 and near[beats[:, 1] == 1].mean() > near.mean()
    return events, beats if plausible else beats[:0]


def _arranged(events: list[tuple[float, Any]], start_s: float, rng: np.random.Generator) -> Any:
    """Drums on the left and all else on the right, so that one render gives two stems."""
    import mido

    palette = (_GUITARS, _SYNTHS, _OTHERS, _GUITARS + _SYNTHS + _OTHERS)[rng.integers(4)]
    swapped = rng.random(16) < rng.choice([0, 0.5, 0.9])
    dropped = rng.random(16) < 0.1 * (len({getattr(message, "channel", 0) for _, message in events}) > 5)
    gains, key_shift = rng.uniform(0.7, 1, 16), int(rng.integers(-3, 4))
    track = mido.MidiTrack(
        mido.Message("control_change", channel=channel, control=_PAN, value=127 * (channel != _DRUMS))
        for channel in range(16)
    )
    written_ms = 0
    for time_s, message in events:
        if time_s > start_s + _EXCERPT_S:
            break
        if not hasattr(message, "channel") or message.is_meta or dropped[message.channel]:
            continue
        changes: dict[str, int] = {}
        if message.type in ("note_on", "note_off"):
            if time_s < start_s:
                continue
            changes["note"] = min(max(message.note + key_shift * (message.channel != _DRUMS), 0), 127)
        elif message.type == "control_change":
            if message.control not in _KEPT_CONTROLS:
                continue
            changes["value"] = int(
                message.value * (gains[message.channel] if message.control == _VOLUME else 1)
            )
        elif message.type == "program_change" and swapped[message.channel]:
            choices = (
                _KITS if message.channel == _DRUMS else _BASSES if message.program in _BASSES else palette
            )
            changes["program"] = int(rng.choice(choices))
        due_ms = max(round((time_s - start_s) * 1000), 0)
        track.append(message.copy(skip_checks=True, time=due_ms - written_ms, **changes))
        written_ms = due_ms
    track += [mido.Message("control_change", channel=channel, control=120) for channel in range(16)]
    return mido.MidiFile(ticks_per_beat=500, tracks=[track])


def _reverberant(samples: Samples, wet: float, rng: np.random.Generator) -> Samples:
    times_s = np.arange(2 * RATE) / RATE
    response = (
        rng.standard_normal(len(times_s)) * np.exp(-times_s / rng.uniform(0.06, 0.4)) * (times_s > 0.015)
    )
    response = np.convolve(response, np.ones(rng.integers(1, 5)), "same")
    response *= wet / np.linalg.norm(response)
    response[0] = 1
    size = (_EXCERPT_S + 5) * RATE
    spectrum = np.fft.rfft(samples, size) * np.fft.rfft(response.astype(np.float32), size)
    return np.fft.irfft(spectrum)[: len(samples)].astype(np.float32)
