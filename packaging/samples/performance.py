"""Plays the score, and mixes it."""

import re

import instruments
import numpy as np
from instruments import RATE, Instrument
from score import BEATS_A_BAR, CHORDS, FILL, FORM, GROOVES, TEMPO, Phrase

BEAT_S = 60 / TEMPO
_TAIL_S = 1.5
_LEADS: dict[str, tuple[Instrument, float, float]] = {  # With gain and pan
    "PLead1": (instruments.reed, 0.34, 0.0),
    "PLead2": (instruments.flute, 0.24, -0.25),
    "OLead1": (instruments.bell, 0.2, 0.45),
    "SMode": (instruments.lead_guitar, 0.27, 0.15),
}


def _pitch(name: str) -> int:
    letter, sharp, octave = re.fullmatch(r"([A-G])(#?)(\d)", name).groups()
    return "C D EF G A B".index(letter) + len(sharp) + 12 * (int(octave) + 1)


class _Desk:
    """Adds notes to a stereo mix, each a little off in time and force so that no two bars are equal."""

    def __init__(self, seconds: float) -> None:
        self.dry, self.wet = np.zeros((2, round(seconds * RATE), 2))
        self.level = 1.0
        self._chance = np.random.default_rng(2009)

    def add(self, samples: np.ndarray, beat: float, gain: float, pan: float = 0.0, room: float = 0.3) -> None:
        start = max(round((beat * BEAT_S + self._chance.normal(0, 0.002)) * RATE), 0)
        gain *= self.level * self._chance.uniform(0.9, 1.05)
        stereo = samples[: len(self.dry) - start, None] * gain * np.sqrt([(1 - pan) / 2, (1 + pan) / 2])
        self.dry[start : start + len(stereo)] += stereo
        self.wet[start : start + len(stereo)] += stereo * room


def perform() -> np.ndarray:
    """Frames by two channels."""
    desk = _Desk(sum(phrase.bars for phrase in FORM) * BEATS_A_BAR * BEAT_S + _TAIL_S)
    start = 0
    for phrase in FORM:
        desk.level = {"-": 0.7, "++": 1.4}.get(phrase.variation, 1.0)
        for role, notes in phrase.tunes:
            _tune(desk, role, notes, start)
        for bar, chord in enumerate(phrase.chords.split()):
            _accompaniment(desk, phrase, [_pitch(name) for name in CHORDS[chord].split()], start)
            _drums(desk, phrase, bar, start)
            start += BEATS_A_BAR
    mix = desk.dry + instruments.in_a_room(desk.wet)
    mix[-RATE:] *= np.linspace(1, 0, RATE)[:, None]
    return 0.9 * np.tanh(mix / np.quantile(np.abs(mix), 0.9999))


def _tune(desk: _Desk, role: str, notes: str, start: float) -> None:
    instrument, gain, pan = _LEADS[role]
    for bar, text in enumerate(notes.split("|")):
        beat = start + bar * BEATS_A_BAR
        for name, length in (note.split(":") for note in text.split()):
            if name != "r":
                desk.add(instrument(_pitch(name), float(length) * BEAT_S * 0.92), beat, gain, pan, room=0.4)
            beat += float(length)
        assert beat == start + (bar + 1) * BEATS_A_BAR, f"This doesn't fill a bar: {text}"


def _accompaniment(desk: _Desk, phrase: Phrase, chord: list[int], start: int) -> None:
    root, *voicing = chord
    quiet, driving = phrase.groove == "ticking", phrase.groove in ("build", "chorus")
    for beat, length in ((0, 3.8),) if quiet else ((0, 1.3), (1.5, 1.3), (3, 0.8)):
        for finger, pitch in enumerate(voicing):
            note = instruments.electric_piano(pitch, length * BEAT_S)
            desk.add(note, start + beat + finger * 0.015, 0.13, pan=-0.35)
    if driving:
        line = [
            (eighth / 2, 0.42, 12 * (phrase.groove == "chorus" and eighth % 4 == 3)) for eighth in range(8)
        ]
    else:
        line = [(0, 3.8, 0)] if quiet else [(0, 1.3, 0), (1.5, 0.4, 0), (2, 1.3, 0), (3.5, 0.4, 7)]
    for beat, length, step in line:
        desk.add(instruments.bass(root + step, length * BEAT_S), start + beat, 0.22 if quiet else 0.4, room=0)
    if phrase.groove != "verse":
        for place, pitch in enumerate(voicing):
            note = instruments.strings(pitch + 12 * driving, BEATS_A_BAR * BEAT_S)
            desk.add(note, start, 0.07, pan=(place - 1) * 0.6, room=0.6)
    if phrase.role in ("IO", "Chorus1"):
        for eighth, finger in enumerate((0, 1, 2, 1, 0, 2, 1, 2)):
            desk.add(instruments.guitar(voicing[finger] + 12, BEAT_S), start + eighth / 2, 0.15, pan=0.5)


def _drums(desk: _Desk, phrase: Phrase, bar: int, start: int) -> None:
    groove = FILL if phrase.fill and bar == phrase.bars - 1 else GROOVES[phrase.groove]
    if bar == 0 and phrase.groove != "ticking":
        groove = groove | {"crash": "x" if phrase.groove == "chorus" else "o"}
    for name, strokes in groove.items():
        pan = {"hat": 0.3, "open": 0.3, "crash": -0.4, "tom": -0.2}.get(name, 0.0)
        for sixteenth, stroke in enumerate(strokes):
            if stroke != ".":
                gain, room = 0.75 if stroke == "x" else 0.42, 0.0 if name == "kick" else 0.2
                desk.add(instruments.drum(name), start + sixteenth / 4, gain, pan, room)
