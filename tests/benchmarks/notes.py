"""MIDI as a list of notes, and back to sound through fluidsynth."""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np
import soundfile

from ritornello.analysis.training.suggestions.performance import timed_messages

RATE = 22_050
DRUMS = 9
SOUNDFONT = "/usr/share/sounds/sf2/TimGM6mb.sf2"
"""Not the one that the corpus is rendered with."""


class Note(NamedTuple):
    start_s: float
    end_s: float
    pitch: int
    velocity: int
    channel: int


def notes_of(path):
    """Its notes, without the pedal, and each channel's instrument."""
    notes, held, programs = [], {}, {}
    for now, message in timed_messages(path):
        if message.type == "program_change":
            programs[message.channel] = message.program
        elif message.type in ("note_on", "note_off"):
            if note := held.pop((message.channel, message.note), None):
                notes.append(note._replace(end_s=now))
            if message.type == "note_on" and message.velocity:
                held[message.channel, message.note] = Note(
                    now, now, message.note, message.velocity, message.channel
                )
    return notes, programs


def synthesised(notes, programs, frames):
    events = [(0, mido.Message("program_change", channel=c, program=p)) for c, p in programs.items()]
    for note in notes:
        on = mido.Message("note_on", channel=note.channel, note=note.pitch, velocity=note.velocity)
        events += [(note.start_s, on), (max(note.end_s - 0.002, note.start_s), on.copy(velocity=0))]
    track, before = mido.MidiTrack(), 0
    for seconds, message in sorted(events, key=lambda event: event[0]):
        message.time, before = round(1000 * seconds) - before, round(1000 * seconds)
        track.append(message)
    with tempfile.TemporaryDirectory() as folder:
        score, wave = Path(folder, "score.mid"), Path(folder, "sound.wav")
        mido.MidiFile(ticks_per_beat=500, tracks=[track]).save(score)
        options = ["-ni", "-q", "-R0", "-C0", "-r", str(RATE), "-O", "float", "-T", "wav", "-F", wave]
        subprocess.run(["fluidsynth", *options, SOUNDFONT, score], check=True, capture_output=True)
        return soundfile.read(wave, frames, dtype="float32", fill_value=0)[0] @ np.ones(2, np.float32)
