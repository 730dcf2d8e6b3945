"""A 30 s clip, a 4-minute song, a 60-minute concert with 2,000 segments, and a project of 5,000 tracks."""

from dataclasses import replace
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
import soundfile

from ritornello.audio.decode import decode
from ritornello.formats import jams
from ritornello.model.annotation import Annotation, Segment
from ritornello.model.grid_edits import constant_tempo
from ritornello.model.time import SECOND
from ritornello.project.audio_files import audio_under
from ritornello.project.opening import open_paths
from ritornello.resources import default_scheme
from tests.benchmarks.projects import annotated_project

RATE = 44_100
PERSON = "Ada"
SIZES = {"clip": (30, 12), "song": (240, 130), "concert": (3600, 2000)}
"""Seconds and segments."""


def make_all(songs: Path, work: Path) -> None:
    """Each of the three is a project of its own, cut from `songs`, the longest first."""
    files = sorted(audio_under(songs), key=lambda path: -path.stat().st_size)
    for name, (seconds, segments) in SIZES.items():
        if not annotation_of(work, name, "Other").exists():
            _join(files, seconds, audio_of(work, name))
            opened = open_paths([audio_of(work, name)])
            for person, shift in ((PERSON, 0), ("Other", 1)):
                path = opened.project.annotation_path(person, opened.track)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(jams.to_bytes(_labelled(seconds, segments, person, shift)))
    if not (work / "archive").exists():
        annotated_project(work / "archive", 5000)


def audio_of(work: Path, name: str) -> Path:
    return work / name / f"{name}.flac"


def annotation_of(work: Path, name: str, person: str = PERSON) -> Path:
    return work / name / "annotations" / person / f"{name}.jams"


def _join(files: list[Path], seconds: int, out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(out, "w", RATE, 2, compression_level=0) as joined:
        for file in cycle(files):
            samples = decode(file).mono(RATE)[: seconds * RATE - joined.frames]
            joined.write(np.clip(np.stack([samples, np.roll(samples, 9)], 1), -1, 1))
            if joined.frames == seconds * RATE:
                return


def _labelled(seconds: int, segments: int, person: str, shift: int) -> Annotation:
    """A quarter of the segments in each of four lanes."""
    scheme, duration = default_scheme(), seconds * SECOND
    grid = constant_tempo(bpm=120, downbeat=0, duration=duration)
    annotation = replace(Annotation.blank(scheme, duration, person), grid=grid)
    lines, rng = grid.lines(duration), np.random.default_rng(shift)
    for name in ("loop", "variation", "instrument", "role"):
        labels = [label.name for label in scheme.dimension(name).labels]
        edges = [0, *np.sort(rng.choice(lines[1:-1], segments // 4 - 1, replace=False)).tolist(), duration]
        filled = (Segment(*span, labels[rng.integers(len(labels))]) for span in pairwise(edges))
        annotation = annotation.with_lane(annotation.lane(name).with_segments(filled))
    return annotation
