"""Agreement on POP909's two labellings, and the speed of comparing, beside mir_eval.

python -m tests.benchmarks.agreement --corpus PATH
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path
from statistics import fmean, median

import mir_eval
import numpy as np

from ritornello.formats import registry
from ritornello.measures.agreement import compare
from ritornello.measures.boundaries import Trim, segments_from
from ritornello.measures.overlay import clipped
from ritornello.measures.versions import Version
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.grid import Grid
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND, Span, to_ticks
from ritornello.resources import default_scheme

SCHEME = default_scheme()
PEOPLE = ("annotator1", "annotator2")


def version_of(song, person):
    grid = Grid.from_seconds(*zip(*song["beats"], strict=True))
    lane = Lane("phrase", LaneKind.EXCLUSIVE, tuple(segments_from(song["references"][person])))
    duration = max(to_ticks(song["duration"]), lane.end)
    return Version(song["id"], person, Annotation(duration, (lane,), grid, person))


def five_lane_version(seed, minutes, lengths=(4, 8, 8, 8, 9)):
    """A loop every 8 bars or so, with layers and markers, as densely as the paper's annotators."""
    random, bars = np.random.default_rng(seed), minutes * 30
    lanes = []
    for dimension in SCHEME.dimensions:
        segments, bar = [], 0
        while bar < bars:
            end = min(bar + int(random.choice(lengths)), bars)
            if dimension.mandatory or random.random() < 0.6:
                label = dimension.labels[random.integers(min(len(dimension.labels), 5))].name
                last = bar if dimension.kind is LaneKind.POINTS else end
                segments.append(Segment(bar * 2 * SECOND, last * 2 * SECOND, label))
            bar = end
        lanes.append(Lane(dimension.name, dimension.kind, tuple(segments)))
    grid = Grid.from_seconds(np.arange(bars * 4) / 2, np.arange(bars * 4) % 4 + 1)
    return Version("song", f"person{seed % 2}", Annotation(bars * 2 * SECOND, tuple(lanes), grid))


def for_mir_eval(version):
    segments = version.annotation.lanes[0].segments
    # mir_eval folds case, and POP909's a is not its A.
    return np.array([s.span for s in segments]) / SECOND, [s.label.encode().hex() for s in segments]


def seconds(work):
    """Of processor time, with that of child processes. Nothing here uses two cores or waits."""
    start = time.process_time() + sum(os.times()[2:4])
    work()
    return time.process_time() + sum(os.times()[2:4]) - start


def command(*arguments):
    subprocess.run(
        [sys.executable, "-m", "ritornello", *map(str, arguments)], check=True, capture_output=True
    )


def scores(pairs):
    ours = [compare(*pair, SCHEME).scores["phrase"] for pair in pairs]
    boundary, grouping = fmean(s.strict.f for s in ours), fmean(s.grouping.pairwise.f for s in ours)
    print(f"POP909, {len(pairs)} pairs: trimmed F at 0.5 s {boundary:.3f}, pairwise F {grouping:.3f}")


def equality(title, pairs):
    """The protocols coincide once both versions are cut to the time that they share."""
    worst = 0.0
    for pair in pairs:
        rows = [version.annotation.lanes[0].segments for version in pair]
        span = Span(0, min(row[-1].end for row in rows))
        rows = [clipped([replace(row[0], start=0), *row[1:]], span) for row in rows]
        rows = [[replace(a, end=b.start) for a, b in pairwise(row)] + row[-1:] for row in rows]
        cut = [
            Version("", "", Annotation(span.end, (Lane("s", LaneKind.EXCLUSIVE, tuple(row)),)))
            for row in rows
        ]
        peer = (*for_mir_eval(cut[0]), *for_mir_eval(cut[1]))
        for trim in (Trim.NONE, Trim.ENDS):
            ours = compare(*cut, SCHEME, trim=trim).scores["s"]
            for score, window in ((ours.strict, 0.5), (ours.loose, 3)):
                theirs = mir_eval.segment.detection(*peer[::2], window=window, trim=trim is Trim.ENDS)
                worst = max(worst, np.abs(np.subtract(score, theirs)).max())
        theirs = (*mir_eval.segment.pairwise(*peer), *mir_eval.segment.nce(*peer))
        worst = max(
            worst, np.abs(np.subtract((*ours.grouping.pairwise, *ours.grouping.entropy), theirs)).max()
        )
    print(f"{title}, {len(pairs)} pairs: 18 scores each differ from mir_eval's by at most {worst:.0e}")


def spam_pairs(corpus):
    song = json.loads((corpus / "rwc_other" / "RWC_J020.json").read_text())
    levels = [
        [name for name in song["references"] if name.endswith(f"_{level}")] for level in ("upper", "lower")
    ]
    return [[version_of(song, name) for name in pair] for names in levels for pair in combinations(names, 2)]


def one_pair():
    for minutes in (4, 60, 480):
        pair = five_lane_version(0, minutes), five_lane_version(1, minutes)
        taken = median(seconds(lambda pair=pair: compare(*pair, SCHEME).differences) for _ in range(5))
        print(f"One pair, five lanes, {minutes} min, scores and differences: {taken * 1000:.1f} ms")


def thousand_tracks(title, pairs, peer_pairs):
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, person) for person in PEOPLE]
        for side, folder in enumerate(folders):
            folder.mkdir()
            for index, pair in enumerate(pairs):
                registry.write(
                    replace(pair[side].annotation, annotator=folder.name), folder / f"{index}.jams"
                )
            for index in range(len(pairs), 1000):
                (folder / f"{index}.jams").write_bytes((folder / f"{index % len(pairs)}.jams").read_bytes())
        single = seconds(lambda: command("compare", *(folder / "0.jams" for folder in folders), "--json"))
        whole = seconds(lambda: command("compare", *folders, "--json"))
        stats = seconds(lambda: command("stats", name, "--json"))
        memory_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    sample = [(*for_mir_eval(one), *for_mir_eval(other)) for one, other in pairs[:peer_pairs]]
    peer = seconds(lambda: [mir_eval.segment.evaluate(*pair) for pair in sample]) * 1000 / len(sample)
    print(
        f"{title} (whole processes): 1 track {single:.2f} s; 1,000 tracks {whole:.1f} s; stats {stats:.1f} s"
        f" in at most {memory_mb:.0f} MB"
    )
    print(
        f"  mir_eval on the first lane, from {len(sample)} pairs: {peer:.0f} s, {peer / whole:.0f}× as long"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--peer-pairs", type=int, default=50, help="how many pairs mir_eval is timed on")
    options = parser.parse_args()
    songs = [json.loads(path.read_text()) for path in sorted((options.corpus / "pop909").glob("*.json"))]
    pairs = [[version_of(song, person) for person in PEOPLE] for song in songs]
    scores(pairs)
    equality("POP909", pairs)
    equality("RWC_J020", spam_pairs(options.corpus))
    one_pair()
    thousand_tracks("POP909 ten times over", pairs, options.peer_pairs)
    dense = [[five_lane_version(2 * index + side, 4) for side in (0, 1)] for index in range(100)]
    thousand_tracks("Five lanes, 4 min", dense, options.peer_pairs)


if __name__ == "__main__":
    main()
