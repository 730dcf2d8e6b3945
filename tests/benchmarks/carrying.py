"""How well labels carry over from a song to a transposed, re-timed and re-orchestrated take of it.

python -m tests.benchmarks.carrying --corpus PATH --renders PATH

`--renders` holds the folders pop909 and rwc_pop. It needs fluidsynth. The first 8 songs of each set were
used for tuning, and are skipped.
"""

import argparse
import json
from pathlib import Path

import mir_eval
import numpy as np

from ritornello.analysis.tunes.carrying import carry_over
from ritornello.analysis.tunes.passages import shared_passages
from ritornello.analysis.tunes.profiles import profile_of_file, profile_of_sound
from ritornello.audio.sound import Sound
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.grid import Grid
from ritornello.model.scheme import Dimension, Label, LaneKind, Scheme
from ritornello.model.time import SECOND, to_ticks
from ritornello.project.cache import Cache
from tests.benchmarks.notes import DRUMS, RATE, notes_of, synthesised

SETS = {"pop909": "annotator1", "rwc_pop": "irisa_blocks"}
TUNING_SONGS, SONGS = 8, 15
INSTRUMENTS = (0, 4, 11, 16, 21, 24, 26, 48, 56, 65, 71)
BASSES = range(32, 40)


def segments(sections):
    return tuple(Segment(to_ticks(start), to_ticks(end), label) for start, end, label in sections)


def other_take(song, sections, folder, random):
    """The middle third of its sections is played twice. Returns its profile, sections, grid and duration."""
    again_from, again_to = (sections[n * len(sections) // 3][0] - 0.05 for n in (1, 2))
    pace, shift = (
        np.exp(random.uniform(np.log(0.7), np.log(1.4))),
        int(random.choice([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6])),
    )

    def warped(seconds):
        return float(pace * (seconds + 0.08 * 40 / (2 * np.pi) * np.sin(2 * np.pi * seconds / 40)))

    def plays(start_s, end_s):
        offsets = [0] * (start_s < again_to) + [again_to - again_from] * (start_s >= again_from)
        return [(warped(start_s + offset), warped(end_s + offset)) for offset in offsets]

    written, programs = notes_of(folder / song["sources"][0])
    notes = [
        note._replace(
            start_s=start, end_s=end, pitch=min(max(note.pitch + shift * (note.channel != DRUMS), 0), 127)
        )
        for note in written
        for start, end in plays(note.start_s, note.end_s)
        if random.random() > 0.15
    ]
    programs = {
        c: int(random.choice(BASSES if p in BASSES else INSTRUMENTS))
        for c, p in programs.items()
        if c != DRUMS
    }
    duration_s = plays(song["duration"], song["duration"])[0][0] + 1
    samples = synthesised(notes, programs, round(duration_s * RATE))
    profile = profile_of_sound(Sound.from_array(0.9 * samples / abs(samples).max(), RATE), cache=Cache(None))
    truth = sorted((*span, label) for start, end, label in sections for span in plays(start, end))
    beats = sorted((to_ticks(at), place) for time, place in song["beats"] for at, _ in plays(time, time))
    return profile, truth, Grid(*zip(*beats, strict=True)), to_ticks(duration_s)


def songs(options, name, first, count):
    for number, path in list(enumerate(sorted((options.corpus / name).glob("*.json"))))[
        first : first + count
    ]:
        song = json.loads(path.read_bytes())
        sections = [section for section in song["references"][SETS[name]] if section[2] != "#"]
        original = profile_of_file(options.renders / name / f"{song['id']}.flac", cache=Cache.default())
        yield original, sections, *other_take(song, sections, path.parent, np.random.default_rng(number))


def scheme_of(sections):
    labels = tuple(
        Label(name, "loop", name, name, "", "", "") for name in {section[2] for section in sections}
    )
    return Scheme("", (Dimension("loop", "Loop", LaneKind.EXCLUSIVE, labels),))


def scores(original, sections, profile, truth, grid, duration):
    """Boundary F at 0.5 s and 3 s, without the outer edges, and the share of time labelled rightly."""
    scheme = scheme_of(sections)
    source = Annotation(to_ticks(sections[-1][1]), (Lane("loop", LaneKind.EXCLUSIVE, segments(sections)),))
    passages = shared_passages(profile, original)
    carried = carry_over(source, passages, scheme=scheme, grid=grid, duration=duration).segments("loop")
    true_edges = np.unique(np.round([edge for section in truth for edge in section[:2]], 2))
    true_edges = true_edges[np.diff(true_edges, prepend=-1) > 0.1][1:-1]
    edges = np.unique([edge / SECOND for segment in carried for edge in segment.span])[1:-1]
    hits = [len(mir_eval.util.match_events(true_edges, edges, window)) for window in (0.5, 3)]
    right = sum(
        max(min(ours.end, true.end) - max(ours.start, true.start), 0)
        for ours in carried
        for true in segments(truth)
        if ours.label == true.label
    )
    return *(2 * each / (len(edges) + len(true_edges)) for each in hits), right / sum(
        s.length for s in segments(truth)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for option in ("--corpus", "--renders"):
        parser.add_argument(option, type=Path, required=True)
    arguments = parser.parse_args()
    print("Boundary F at 0.5 s and 3 s, and time labelled rightly")
    for each in SETS:
        takes = list(songs(arguments, each, TUNING_SONGS, SONGS))
        for title, bars in (("true bars", True), ("no bars", False)):
            table = [scores(*rest, grid if bars else Grid(), duration) for *rest, grid, duration in takes]
            print(f"{each}, {title}:", *(f"{figure:.2f}" for figure in np.mean(table, axis=0)), flush=True)
