"""Made-up standards, played in any key, at any tempo, with a partly improvised melody."""

from dataclasses import replace

import numpy as np
import soundfile

from ritornello.formats import jams
from ritornello.model.annotation import Annotation, Segment
from ritornello.model.grid import Grid
from ritornello.model.time import to_ticks

RATE = 8000
BARS_A_SECTION = 8
TITLES = ("Blue Harbour", "Café Noir", "I Hear You, Lou", "Slow Tide", "Paper Moth")
LOOPS = {"A": "CSLoop1", "B": "CSLoop2", "C": "CSLoop3"}

_CHORDS = ((0, 4, 7, 11), (0, 3, 7, 10), (0, 4, 7, 10))


def play(path, tune, *, key=0.0, bar_s=1.5, form="ABC", take=0, silence_s=0.0):
    """`tune` is any number. Sections other than A, B and C belong to this take alone."""
    player, times = np.random.default_rng([tune, take, 99]), np.arange(round(bar_s / 2 * RATE)) / RATE
    halves = [np.zeros(round(silence_s * RATE))]
    for section in form:
        composer = np.random.default_rng([tune, ord(section), 0 if section in LOOPS else take + 1])
        for _ in range(BARS_A_SECTION):
            root, chord = composer.integers(12), np.array(_CHORDS[composer.integers(3)])
            for written in root + composer.choice(chord, 2):
                melody = written if player.random() < 0.7 else root + player.choice(chord)
                notes = np.array([40 + root, *(52 + (root + chord) % 12), 69 + melody % 12]) + key
                phases = (2 * np.pi * 440 * 2 ** ((notes[:, None] - 69) / 12) * times).astype(np.float32)
                halves.append(np.sin(phases).mean(axis=0) * np.exp(-2 * times) * np.minimum(200 * times, 1))
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, 0.8 * np.concatenate(halves), RATE)
    return path


def write_index(folder, *, tunes=3, performers=2):
    """Performances in `folder`/audio, in several keys and tempos, and their index."""
    rows = ["file,tune,performer"]
    for tune in range(tunes):
        for take in range(performers):
            name = f"audio/{tune}-{take}.wav"
            play(folder / name, tune, key=-take, bar_s=1.5 - 0.125 * take, take=take)
            rows.append(f'{name},"{TITLES[tune]}",Player {take}')
    (folder / "index.csv").write_text("\n".join(rows), "utf-8")
    return folder / "index.csv"


def annotate(project, track, annotator, *, form="ABC", bar_s=1.5, labelled=True):
    """Saves the true grid, and if `labelled` a loop for each section and a chorus on B."""
    beats = np.arange(len(form) * BARS_A_SECTION * 4)
    grid = Grid(beats * to_ticks(bar_s / 4), beats % 4 + 1)
    annotation = replace(Annotation.blank(project.scheme, track.duration, annotator), grid=grid)
    length = to_ticks(BARS_A_SECTION * bar_s)
    for name, labels in (("loop", LOOPS), ("role", {"B": "Chorus1"}), ("variation", {"B": "++"})) * labelled:
        [lane] = [lane for lane in annotation.lanes if lane.name == name]
        segments = [
            Segment(n * length, (n + 1) * length, labels[s]) for n, s in enumerate(form) if s in labels
        ]
        annotation = annotation.with_lane(lane.with_segments(segments))
    path = project.annotation_path(annotator, track)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(jams.to_bytes(annotation))
