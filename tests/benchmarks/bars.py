"""The bar trackers beside madmom, on tracks that the built-in one never learned from.

python -m tests.benchmarks.bars scores --corpus PATH --renders PATH [--madmom-python PATH] [--sets NAME...]
python -m tests.benchmarks.bars corrections --corpus PATH --renders PATH
python -m tests.benchmarks.bars agreement --corpus PATH --madmom-python PATH
python -m tests.benchmarks.bars speed --corpus PATH --madmom-python PATH

`--renders` holds a folder for each MIDI set, made by the corpus's render.py. Beat This! takes part if its
weights are in the model store. madmom is slow, so `--keep FOLDER` keeps its bars between runs.
"""

import argparse
import json
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ritornello.analysis.bars import mending
from ritornello.analysis.bars.decoder import decode
from ritornello.analysis.bars.evidence import Evidence, runs_of
from ritornello.analysis.bars.trackers import BUILT_IN, default_tracker, listen
from ritornello.analysis.training.bars.corpus import SINGER_FOR_TRAINING, held_out
from ritornello.analysis.training.bars.validation import WINDOW, f_measure
from ritornello.audio.decode import decode as decode_audio
from ritornello.audio.sound import Sound
from ritornello.errors import RefusedEdit
from ritornello.model.bar_counts import nearest
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND, Span
from ritornello.project.cache import Cache

SETS = {
    "recordings": ("recorded_bars", "", None),
    "pop": ("rwc_pop", "", None),
    "jazz": ("rwc_other", "RWC_J", 60),
    "classical": ("rwc_other", "RWC_C", 60),
    "genres": ("rwc_other", "RWC_G", 60),
    "piano": ("pop909", "", 60),
}
"""Folder, start of the name, and how many seconds of each track are used."""
MADMOM_RATE = 44_100
SUNG_S = 60
GOOD_F = 0.95
PLACES_TRIED = 6


class Track(NamedTuple):
    name: str
    sound: Sound
    truth: Grid
    span: Span

    def score(self, grid):
        return f_measure(self.truth.downbeats, grid.downbeats, self.span)


def opening_of(audio, seconds):
    sound = decode_audio(audio)
    return Sound.from_array(sound.read(0, min(sound.frames, seconds * sound.rate)), sound.rate)


def tracks(name, options):
    folder, prefix, longest_s = SETS[name]
    recorded = folder == "recorded_bars"
    paths = (
        sorted((options.corpus / folder).glob("*.json")) if recorded else held_out(options.corpus / folder)
    )
    for path in (path for path in paths if path.stem.startswith(prefix)):
        facts = json.loads(path.read_bytes())
        audio = path.with_suffix(".opus") if recorded else options.renders / folder / f"{path.stem}.flac"
        sound = opening_of(audio, longest_s) if longest_s else decode_audio(audio)
        start_s, end_s = facts.get("annotated_span", (0, sound.duration_s))
        span = Span(round(start_s * SECOND), round(end_s * SECOND))
        yield Track(path.stem, sound, Grid.from_seconds(*np.transpose(facts["beats"])), span)


def trackers():
    return list(dict.fromkeys([BUILT_IN, default_tracker()]))


def heard(sound, tracker=BUILT_IN):
    return listen(sound, tracker=tracker, cache=Cache(None))


def run_madmom(sound, out, options):
    """Returns the seconds of CPU that it took."""
    with tempfile.NamedTemporaryFile(suffix=".npy") as samples:
        np.save(samples.name, sound.mono(MADMOM_RATE))
        command = [options.madmom_python, Path(__file__).with_name("madmom_bars.py"), samples.name, out]
        return float(subprocess.run(command, check=True, capture_output=True).stdout)


def madmom_grid(name, sound, options):
    path = options.keep / f"{name}.beats"
    if not path.exists():
        run_madmom(sound, path, options)
    return Grid.from_seconds(*np.loadtxt(path).reshape(-1, 2).T)


def scores(options):
    columns = [*trackers(), "madmom"] if options.madmom_python else trackers()
    print(f"{'downbeat F (beat F)':36}", *(f"{name:>12}" for name in columns))
    for name in options.sets or SETS:
        rows = []
        for track in tracks(name, options):
            grids = [decode(heard(track.sound, tracker)) for tracker in trackers()]
            if options.madmom_python:
                grids.append(madmom_grid(track.name, track.sound, options))
            rows.append([(track.score(g), f_measure(track.truth.times, g.times, track.span)) for g in grids])
            if options.each:
                print(f"  {track.name:34}", *(f"{bars:.3f} ({beats:.2f})" for bars, beats in rows[-1]))
        means = (f"{bars:.3f} ({beats:.2f})" for bars, beats in np.mean(rows, axis=0))
        print(f"{f'{name}, {len(rows)} tracks':36}", *means, flush=True)


def keystrokes(track, grid):
    """What a person might press: keys for the whole track, and the others in the longest wrong stretches."""
    lines = track.truth.downbeats
    lines = lines[(lines >= track.span.start) & (lines <= track.span.end)]
    missed = np.abs(grid.times[nearest(grid.times, lines)] - lines) > WINDOW if len(grid) else lines >= 0
    missed |= len(grid) > 0 and grid.positions[nearest(grid.times, lines)] != 1
    wrong = sorted(runs_of(missed), key=lambda run: run.start - run.stop)[:PLACES_TRIED]
    yield from (mending.halve_bars, mending.double_bars)
    yield from (partial(mending.shift_phase, beats=beats) for beats in (1, -1))
    for bar in sorted({bar for run in wrong for bar in (run.start, (run.start + run.stop) // 2)}):
        yield partial(mending.mark_downbeat, time=int(lines[bar]))
    for bar in sorted({0, *(max(run.start - 1, 0) for run in wrong[:2])}):
        yield from (partial(mending.set_metre, time=int(lines[bar]), beats_a_bar=n) for n in range(2, 8))


def best_correction(track, grid, evidence):
    grids = [grid]
    for press in keystrokes(track, grid):
        with suppress(RefusedEdit):
            grids.append(press(grid, evidence=evidence))
    return max(grids, key=track.score)


def corrections(options):
    for name in options.sets or ("recordings", "pop"):
        rows, shading = [], []
        for track in tracks(name, options):
            evidence = heard(track.sound)
            grids = [decode(evidence)]
            for _ in range(3):
                grids.append(best_correction(track, grids[-1], evidence))
            rows.append([track.score(grid) for grid in grids])
            shading += shaded_lines(track, grids[0])
            if options.each:
                print(f"  {track.name:34}", *(f"{f:.3f}" for f in rows[-1]))
        for count, column in enumerate(np.transpose(rows)):
            good = f"{np.sum(column >= GOOD_F)} of {len(column)} at {GOOD_F}"
            print(f"{name}, {count} keys: median F {np.median(column):.3f}, mean {column.mean():.3f}, {good}")
        right, shaded = np.transpose(shading)
        print(
            f"{name}: shaded {shaded[~right].mean():.0%} of wrong lines, {shaded[right].mean():.0%} of right"
        )


def shaded_lines(track, grid):
    """For each bar line: is it right, and is it in an unsure stretch."""
    truth = track.truth.downbeats
    return [
        (np.abs(truth - line).min() <= WINDOW, any(start <= line <= end for start, end in grid.unsure))
        for line in grid.downbeats
        if track.span.start <= line <= track.span.end
    ]


def sung_recordings(options):
    paths = sorted((options.corpus / "recorded_vocals").glob("*.opus"))
    return [path for path in paths if not path.stem.startswith(SINGER_FOR_TRAINING)]


def agreement(options):
    rows = []
    for path in sung_recordings(options):
        sound = opening_of(path, SUNG_S)
        ours, theirs, span = (
            decode(heard(sound)),
            madmom_grid(path.stem, sound, options),
            Span(0, sound.duration),
        )
        rows.append(
            [f_measure(theirs.downbeats, ours.downbeats, span), f_measure(theirs.times, ours.times, span)]
        )
        bars = f"{len(ours.downbeats)} bars against {len(theirs.downbeats)}"
        print(f"  {path.stem:44} downbeats {rows[-1][0]:.2f}, beats {rows[-1][1]:.2f}, {bars}", flush=True)
    print(
        f"{len(rows)} sung recordings: mean", np.mean(rows, 0).round(3), "median", np.median(rows, 0).round(3)
    )


def cpu_s(work):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(3))


def speed(options):
    """CPU time on four minutes of a sung recording, as 44.1 kHz stereo. Run it with one BLAS thread."""
    song = np.resize(decode_audio(sung_recordings(options)[0]).mono(MADMOM_RATE), 240 * MADMOM_RATE)
    sound = Sound.from_array(np.stack((song, song), axis=1), MADMOM_RATE)
    theirs = run_madmom(sound, options.keep / "timed.beats", options)
    print(f"madmom: {theirs:.2f} s")
    for tracker in trackers():
        ours = cpu_s(lambda tracker=tracker: decode(heard(sound, tracker)))
        print(f"{tracker}: {ours:.3f} s, {theirs / ours:.1f} times as fast")
    short = heard(sound)
    for minutes in (4, 60):
        evidence = Evidence(*(np.tile(values, minutes // 4) for values in (short.beat, short.downbeat)))
        grid = decode(evidence)
        start = time.process_time()
        mending.mark_downbeat(grid, int(grid.times[grid.positions == 2][20]), evidence=evidence)
        print(f"an anchor in {minutes} minutes: {time.process_time() - start:.3f} s")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (scores, corrections, agreement, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--renders", type=Path)
    parser.add_argument("--madmom-python", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS)
    parser.add_argument("--each", action="store_true", help="a line for each track")
    with tempfile.TemporaryDirectory() as temporary:
        parser.add_argument("--keep", type=Path, default=Path(temporary))
        arguments = parser.parse_args()
        arguments.keep.mkdir(parents=True, exist_ok=True)
        jobs[arguments.job](arguments)
