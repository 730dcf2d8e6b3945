"""The sample song, and a small study made of it."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import soundfile

from ritornello.audio.decode import decode
from ritornello.formats import jams
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.grid import Grid
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND
from ritornello.project.adding import add_audio
from ritornello.project.project import Project
from ritornello.resources import SAMPLE_PROJECTS

RATE = 22_050


@cache
def sample_song():
    """Its sound, and its true annotation."""
    project = Project.load(SAMPLE_PROJECTS / "first-light")
    [track] = project.tracks
    return decode(project.audio_path(track)), project.read("example-a", track)


def study_of_sixes(folder):
    """Three excerpts of 30 bars, which Bea has finished, cutting a loop every 6 bars whatever she hears."""
    sound, truth = sample_song()
    project, grids = Project.create(folder), {}
    for first in (4, 20, 36):
        start, end = truth.grid.downbeats[[first, first + 30]].tolist()
        path = folder / f"from-{first}.wav"
        soundfile.write(path, sound.mono(RATE, start / SECOND, end / SECOND), RATE)
        inside = (truth.grid.times >= start) & (truth.grid.times < end)
        grids[path] = Grid(truth.grid.times[inside] - start, truth.grid.positions[inside])
    project = add_audio(project, list(grids)).project
    for track in project.tracks:
        grid = grids[project.audio_path(track)]
        edges = np.append(grid.downbeats[::6], track.duration).tolist()
        loops = Lane("loop", LaneKind.EXCLUSIVE, tuple(Segment(*span, "CSLoopA") for span in pairwise(edges)))
        blank = replace(Annotation.blank(project.scheme, track.duration, "Bea"), grid=grid, done=True)
        path = project.annotation_path("Bea", track)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jams.to_bytes(blank.with_lane(loops)))
    return folder
