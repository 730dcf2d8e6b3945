"""A piece as notes in seconds, with its beats: what a MIDI file says, ready to be played in many ways."""

from __future__ import annotations

import io
import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ritornello.analysis.training.bars.examples import save_arrays

PROGRAM, BEND = 128, 129
"""Numbers in `Score.controls`, after MIDI's own controllers."""
DRUM_CHANNEL = 9
_KEPT_CONTROLS = (1, 6, 7, 11, 64, 100, 101)
_GS_RHYTHM_PART = (0x41, 0x10, 0x42, 0x12, 0x40)
_SNARES = (37, 38, 39, 40)
_RWC_DELAY_S = 0.02
_FEWEST_BEATS = 32
_SHORTEST_S = 25


@dataclass(frozen=True)
class Score:
    notes: np.ndarray
    """Rows of start, end, channel, pitch and velocity."""
    controls: np.ndarray
    """Rows of time, channel, number and value."""
    drum_channels: np.ndarray
    beats: np.ndarray
    """Rows of time and position in the bar."""

    @classmethod
    def load(cls, path: Path) -> Score:
        return cls(**np.load(path))

    def save(self, path: Path) -> None:
        save_arrays(path, **{name: values.astype(np.float32) for name, values in vars(self).items()})

    def joined(self, other: Score) -> Score:
        """Both at once, with this one's beats."""
        free = 16 * (1 + self.notes[:, 2].max(initial=0) // 16)
        return Score(
            np.vstack((self.notes, other.notes + np.array([0, 0, free, 0, 0]))),
            np.vstack((self.controls, other.controls + np.array([0, free, 0, 0]))),
            np.concatenate((self.drum_channels, other.drum_channels + free)),
            self.beats,
        )


def make_annotated_score(description: Path, target: Path) -> None:
    """From a track of the corpus."""
    facts = json.loads(description.read_text("utf-8"))
    score, *others = (read_midi(description.with_name(name).read_bytes()) for name in facts["sources"])
    for other in others:
        score = score.joined(other)
    beats = np.array(facts["beats"], float).reshape(-1, 2)
    if len(beats) >= _FEWEST_BEATS:
        beats[:, 0] = _on_the_onsets(beats[:, 0] - _RWC_DELAY_S * target.stem.startswith("RWC"), score)
        replace(score, beats=beats).save(target)


def make_written_score(source: Path, target: Path, offset: int = 0) -> None:
    """From a MIDI file that starts `offset` bytes into `source`. Its own time signatures give the beats."""
    import mido

    try:
        score = read_midi(source.read_bytes()[offset:])
    except (OSError, EOFError, ValueError, mido.KeySignatureError):
        return
    if _keeps_to_its_beats(score) and is_counted_as_heard(score):
        score.save(target)


def is_counted_as_heard(score: Score) -> bool:
    """No, if the tempo or the place of the snare shows that it was written at half or twice its pace."""
    times_s, positions = score.beats.T
    drums = score.notes[np.isin(score.notes[:, 2], score.drum_channels)]
    snares = drums[np.isin(drums[:, 3], _SNARES)]
    halves = np.rint(2 * np.interp(snares[:, 0], times_s, np.arange(len(times_s)))).astype(int)
    accents = np.zeros(2 * len(times_s))
    np.maximum.at(accents, halves, np.square(snares[:, 4] / 127))
    if np.mean(positions == 4) > 0.2:
        backbeat, third = (accents[::2][np.isin(positions, at)].mean() for at in ((2, 4), 3))
        between = min(accents[1::2][positions == at].mean() for at in (1, 2, 3, 4))
        if max(third, between) > 2 * backbeat + 0.1:
            return False
    return bool(50 <= 60 / np.median(np.diff(times_s)) <= 220)


def _keeps_to_its_beats(score: Score) -> bool:
    """Some files were played in without regard to the written beats."""
    times_s, positions = score.beats.T
    if len(times_s) < _FEWEST_BEATS or times_s[-1] < _SHORTEST_S:
        return False
    onsets = np.sort(score.notes[:, 0])
    near = np.searchsorted(onsets, times_s + 0.03) - np.searchsorted(onsets, times_s - 0.03)
    return bool(np.mean(near > 0) > 0.7 and near[positions == 1].mean() > near.mean())


def read_midi(content: bytes) -> Score:
    import mido

    midi = mido.MidiFile(file=io.BytesIO(content), clip=True)
    tick, time_s, tempo = 0, 0.0, 500_000
    clock, signatures, drums = [(0, 0.0)], {0: (4, 4)}, {DRUM_CHANNEL}
    notes: list[list[float]] = []
    controls: list[tuple[float, ...]] = []
    sounding: dict[tuple[int, int], list[float]] = {}
    for message in mido.merge_tracks(midi.tracks, skip_checks=True):
        tick += message.time
        time_s += message.time * tempo / 1e6 / midi.ticks_per_beat
        clock.append((tick, time_s))
        match message.type:
            case "note_on" | "note_off":
                if ended := sounding.pop((message.channel, message.note), None):
                    ended[1] = time_s
                if message.type == "note_on" and message.velocity:
                    notes.append([time_s, time_s + 1, message.channel, message.note, message.velocity])
                    sounding[message.channel, message.note] = notes[-1]
            case "control_change" if message.control in _KEPT_CONTROLS:
                controls.append((time_s, message.channel, message.control, message.value))
            case "program_change":
                controls.append((time_s, message.channel, PROGRAM, message.program))
            case "pitchwheel":
                controls.append((time_s, message.channel, BEND, message.pitch + 8192))
            case "sysex" if message.data[:5] == _GS_RHYTHM_PART and message.data[6:8] in ((21, 1), (21, 2)):
                part = message.data[5] % 16
                drums.add(part - 1 if 0 < part < 10 else part or DRUM_CHANNEL)
            case "set_tempo":
                tempo = message.tempo
            case "time_signature":
                signatures[tick] = (message.numerator, message.denominator)
    beats = _written_beats(signatures, tick, midi.ticks_per_beat)
    beats[:, 0] = np.interp(beats[:, 0], *np.transpose(clock))
    return Score(np.reshape(notes, (-1, 5)), np.reshape(controls, (-1, 4)), np.array(sorted(drums)), beats)


def _written_beats(signatures: dict[int, tuple[int, int]], last_tick: int, quarter_ticks: int) -> np.ndarray:
    rows = []
    for start, end in zip(signatures, [*list(signatures)[1:], last_tick], strict=True):
        count, unit = signatures[start]
        group = 3 if unit == 8 and count % 3 == 0 and count > 3 else 1
        steps = np.arange(start, end, quarter_ticks * 4 * group / unit)
        rows += [(tick, 1 + n % (count // group)) for n, tick in enumerate(steps)]
    return np.array(rows, float).reshape(-1, 2)


def _on_the_onsets(times_s: np.ndarray, score: Score) -> np.ndarray:
    """Annotated beats stray from the notes by up to 50 ms, differently in each piece."""
    onsets = np.sort(score.notes[:, 0])
    first, last = (np.searchsorted(onsets, times_s + reach) for reach in (-0.06, 0.06))
    middle = onsets.take((first + last - 1) // 2, mode="clip")
    struck = np.flatnonzero(last > first)
    if len(struck) < _FEWEST_BEATS:
        return times_s
    usual = np.median(sliding_window_view(np.pad((middle - times_s)[struck], 4, "reflect"), 9), axis=1)
    expected = times_s + np.interp(np.arange(len(times_s)), struck, usual)
    return np.where(np.abs(middle - expected) < 0.015, middle, expected)
