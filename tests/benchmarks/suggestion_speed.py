"""CPU time of the suggestions after imports, and how it grows with the length of a recording.

OMP_NUM_THREADS=1 python -m tests.benchmarks.suggestion_speed AUDIO [--madmom-python PYTHON]

The audio is cut or repeated to 4 minutes. With madmom's Python, and as-seg installed as
tests/benchmarks/segmenters.py says, the two peers are timed on the same file.
"""

import argparse
import subprocess
import tempfile
import time
import timeit
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from ritornello.analysis import pipeline
from ritornello.analysis.bars.trackers import BUILT_IN
from ritornello.analysis.embeddings.embedder import bar_spans
from ritornello.analysis.features import Features, features_of
from ritornello.analysis.suggestions.analysis import analyse_bars
from ritornello.analysis.suggestions.draft import suggest
from ritornello.audio.decode import decode
from ritornello.audio.sound import Sound
from ritornello.model import review
from ritornello.model.annotation import Annotation
from ritornello.model.grid import Grid
from ritornello.project.cache import Cache
from ritornello.resources import default_scheme
from tests.benchmarks.segmenters import THEIR_RATE, their_boundaries

SONG_S = 240
NO_CACHE, SCHEME = Cache(None), default_scheme()


def cpu_s(work, repeat=3):
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeat))


def draft_of(audio):
    return pipeline.analyse(decode(audio), tracker=BUILT_IN, voice=False, cache=NO_CACHE)


def peers_s(audio, madmom_python):
    samples, beats, clip = (audio.with_suffix(suffix) for suffix in (".npy", ".beats", ".wav"))
    sound = decode(audio)
    np.save(samples, sound.mono(THEIR_RATE))
    command = [madmom_python, Path(__file__).with_name("madmom_bars.py"), samples, beats]
    madmom_s = float(subprocess.run(command, capture_output=True, check=True).stdout)
    spans = bar_spans(Grid.from_seconds(*np.loadtxt(beats).T), sound.duration)
    soundfile.write(clip, sound.mono(THEIR_RATE, 0, spans[12].end / 1e9), THEIR_RATE)
    their_boundaries(clip, spans[:12])  # For its imports.
    return madmom_s, cpu_s(partial(their_boundaries, audio, spans), repeat=1)


def growth(sound: Sound, grid):
    song = features_of(sound, cache=NO_CACHE)
    print("minutes  bars  after a change of grid, ms  after an edit, ms")
    for copies in (1, 4, 15):
        features = Features(
            copies * song.duration, *(np.tile(a, (copies, 1)) for a in (song.mel, song.pitch))
        )
        shifts = np.arange(copies)[:, None] * song.duration
        long = Grid((grid.times + shifts).ravel(), np.tile(grid.positions, copies))
        analysis = analyse_bars(features, long)
        blank = replace(Annotation.blank(SCHEME, features.duration), grid=long)
        pending = review.pending(blank, SCHEME, suggest(analysis, blank))
        edited = review.reject(review.accept(blank, SCHEME, pending[:1]), SCHEME, pending[4], pending)
        times_s = cpu_s(partial(analyse_bars, features, long)), cpu_s(partial(suggest, analysis, edited))
        print(f"{copies * SONG_S // 60:7} {len(long.downbeats):5}", *(f"{1e3 * s:22.1f}" for s in times_s))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("audio", type=Path)
    parser.add_argument("--madmom-python", type=Path)
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # as-seg uses calls that SciPy deprecates.
    with tempfile.TemporaryDirectory() as folder:
        song_file = Path(folder, "song.flac")
        mono = np.resize(decode(options.audio).mono(THEIR_RATE), SONG_S * THEIR_RATE)
        soundfile.write(song_file, mono.clip(-1, 1), THEIR_RATE)
        ours_s = cpu_s(partial(draft_of, song_file))
        print(f"From a FLAC file to all suggestions but the voice: {ours_s:.2f} s", flush=True)
        growth(decode(song_file), draft_of(song_file).grid)
        if options.madmom_python:
            theirs_s = peers_s(song_file, options.madmom_python)
            print(
                "madmom {:.1f} s + as-seg {:.1f} s".format(*theirs_s),
                f"= {sum(theirs_s) / ours_s:.0f} times as long",
            )
