"""Tune recognition on renders of PiJAMA: its speed, and what a band, noise and detuning do to it.

python -m tests.benchmarks.tunes library LIBRARY --corpus PATH --renders PATH
python -m tests.benchmarks.tunes speed LIBRARY
python -m tests.benchmarks.tunes disturbances LIBRARY --corpus PATH

The first makes a library of the corpus's `dev` split, for the others and for `ritornello tunes evaluate`.
The last needs fluidsynth.
"""

import argparse
import csv
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import soundfile

from ritornello.analysis.tunes.chroma import chroma_profile
from ritornello.analysis.tunes.index import Entry, Index, add_index
from ritornello.analysis.tunes.library import Library
from ritornello.analysis.tunes.pitches import pitch_spectrogram
from ritornello.analysis.tunes.protocol import choose_subset
from ritornello.analysis.tunes.ranking import rank
from ritornello.audio.sound import Sound
from ritornello.project.cache import Cache
from ritornello.project.project import Project
from tests.benchmarks.notes import DRUMS, RATE, Note, notes_of, synthesised

BEAT_S = 0.45
ACOUSTIC_BASS, KICK, SNARE, HI_HAT, RIDE = 32, 36, 38, 44, 51


def corpus_rows(options):
    rows = csv.DictReader((options.corpus / "tunes/index.csv").read_text("utf-8").splitlines())
    return {row["id"]: row for row in rows if row["split"] == "dev"}


def library(options):
    entries = [
        Entry(0, (options.renders / f"{name}.flac").resolve(), row["tune"], row["performer"])
        for name, row in corpus_rows(options).items()
    ]
    print(len(add_index(Project.create(options.library), Index(tuple(entries), ())).tracks), "performances")


def speed(options):
    """The library's performances are repeated to make up each size. Times are the processor's."""
    references = Library.of(Project.load(options.library), cache=Cache.default()).references
    queries = sorted((reference.profile for reference in references), key=lambda profile: len(profile.frames))
    median = queries[len(queries) // 2]
    print(f"Median query: {median.length / 1e9:.0f} s; longest: {queries[-1].length / 1e9:.0f} s")
    for size in (100, 400, 1600):
        seconds = []
        for query in (median, queries[-1]):
            profiles = [replace(each.profile) for each in islice(cycle(references), size)]
            start = time.process_time()
            rank(query, profiles, [n // 5 for n in range(size)])
            seconds.append(time.process_time() - start)
        print(f"{size:5} performances: median query {seconds[0]:.2f} s, longest {seconds[1]:.2f} s")
    peer_s = librosa_seconds(median, [reference.profile for reference in references[:10]])
    print(f"librosa.sequence.rqa in 12 keys at one pace: {40 * peer_s:.1f} s for 400, from 10")


def librosa_seconds(query, references):
    from librosa.sequence import rqa

    rqa(np.ones((4, 4), np.float32), backtrack=False)  # Compiles it.
    start = time.process_time()
    for reference in references:
        for shift in range(12):
            rolled = np.roll(reference.halved, shift, axis=1).reshape(-1, 48)
            rqa(np.maximum(query.halved.reshape(-1, 48) @ rolled.T - 0.2, 0), backtrack=False)
    return time.process_time() - start


def walking_bass(piano, start_s, frames, random):
    """The pianist's lowest note on each beat, or one time in three a neighbour of it."""
    line = []
    starts, ends, pitches = np.array([(note.start_s, note.end_s, note.pitch) for note in piano]).T
    for beat in np.arange(start_s, start_s + frames / RATE, BEAT_S):
        if (sounding := (starts < beat + BEAT_S) & (ends > beat - BEAT_S)).any():
            pitch = int(pitches[sounding].min() + random.choice([0] * 8 + [-2, -1, 1, 2]))
            line.append(Note(beat - start_s, beat - start_s + BEAT_S, 31 + (pitch - 31) % 12, 100, 0))
    return synthesised(line, {0: ACOUSTIC_BASS}, frames)


def swing_drums(random):
    hits = []
    for beat in range(128):
        hits += [(beat, RIDE), (beat, HI_HAT if beat % 2 else KICK), *[(beat + 2 / 3, RIDE)] * (beat % 2)]
        hits += [(beat + 2 / 3, SNARE)] * int(random.random() < 0.3)
    notes = [
        Note(at * BEAT_S, at * BEAT_S + 0.1, drum, int(random.integers(60, 110)), DRUMS) for at, drum in hits
    ]
    return synthesised(notes, {}, round(128 * BEAT_S * RATE))


def pink_noise(random, frames=1 << 20):
    spectrum = np.fft.rfft(random.normal(size=frames))
    hertz = np.fft.rfftfreq(frames, 1 / RATE)
    return np.fft.irfft(spectrum * (hertz > 20) / np.sqrt(hertz + 1)).astype(np.float32)


def mixed_profile(piano, *parts, cents=0):
    """Each part comes with its level against the piano's, in dB."""
    mix = piano + sum(
        np.resize(part, len(piano)) * (piano.std() / part.std() * 10 ** (db / 20)) for part, db in parts
    )
    return chroma_profile(
        pitch_spectrogram(Sound.from_array(0.9 * mix / abs(mix).max(), round(RATE * 2 ** (cents / 1200))))
    )


def disturbances(options):
    project, rows, random = Project.load(options.library), corpus_rows(options), np.random.default_rng(0)
    performances = choose_subset(project).performances
    clean = {each.track: each.profile for each in Library.of(project, cache=Cache.default()).references}
    drums, noise, heard = swing_drums(random), pink_noise(random), []
    for track in (each.track for each in performances):
        piano = soundfile.read(project.audio_path(track), dtype="float32")[0]
        notes, _ = notes_of(options.corpus / f"tunes/{track.id}.mid")
        bass = walking_bass(notes, float(rows[track.id]["start_s"]), len(piano), random)
        heard.append(
            {
                "clean": clean[track],
                "bass, -3 dB": mixed_profile(piano, (bass, -3)),
                "drums, 0 dB": mixed_profile(piano, (drums, 0)),
                "noise, 0 dB": mixed_profile(piano, (noise, 0)),
                "50 cents sharp": mixed_profile(piano, cents=50),
                "all": mixed_profile(
                    piano, (bass, -3), (drums, -3), (noise, -10), cents=random.uniform(-50, 50)
                ),
            }
        )
    print("Query, library: Top-1, Top-5, confident, of those right")
    for query, references in [*((name, "clean") for name in list(heard[0])[1:]), ("all", "all")]:
        outcomes = []
        for held_out, sounds in zip(performances, heard, strict=True):
            others = [n for n, each in enumerate(performances) if each.fold != held_out.fold]
            ranking = rank(
                sounds[query], [heard[n][references] for n in others], [performances[n].tune for n in others]
            )
            outcomes.append(([each.tune for each in ranking.tunes].index(held_out.tune), ranking.confident))
        places, sure = np.array(outcomes).T
        figures = (places == 0).mean(), (places < 5).mean(), sure.mean(), (places[sure > 0] == 0).mean()
        print(f"{query}, {references}:", *(f"{figure:.2f}" for figure in figures), flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (library, speed, disturbances)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    for name in ("library", "--corpus", "--renders"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
