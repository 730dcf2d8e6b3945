"""`version_1/` is a project as format version 1 wrote it. Never write it again: it must open for ever."""

import shutil
from dataclasses import replace
from pathlib import Path

from ritornello.model.annotation import Origin, Rejection
from ritornello.model.grid import Hints
from ritornello.model.time import SECOND, Span
from ritornello.project.autosave import Autosaver, Saving
from ritornello.project.opening import open_paths
from tests.formats.making import ODD_LABEL, labels


def test_a_version_1_project_opens_whole_and_can_be_worked_on(tmp_path):
    project = open_paths([shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "moved")]).project
    [track] = project.tracks
    assert (project.name, project.suggestions, project.annotators()) == ("Frozen", False, ["AC/DC"])
    assert (track.id, track.tune, track.performer, track.duration) == (
        "Etude",
        "Solar",
        "A trio",
        24 * SECOND,
    )
    assert project.has_audio(track)
    with Autosaver(project, "AC/DC", track) as saver:
        old = saver.loaded.annotation
        assert labels(old) == {
            "loop": [(0, 8, "CSLoop1"), (8, 16.25, "CSLoop2"), (16.25, 24, "CSLoop1")],
            "marker": [(4, 4, "V1"), (8, 8, "V2")],
            "variation": [(0, 4, "-"), (8, 16, "++")],
            "instrument": [(0, 16, "PLead1"), (4, 20, "OLead1")],
            "section": [(0.5, 10, ODD_LABEL), (10, 24, "16")],
        }
        first, second, _ = old.segments("loop")
        assert (first.note, first.doubt, first.origin) == ("=SUM(A1)\nsecond line", True, Origin.DRAWN)
        assert (second.origin, second.confidence) == (Origin.ACCEPTED, 0.75)
        assert (old.done, old.seconds_spent, old.audio_hash) == (True, 95, track.content_hash)
        assert old.rejected == (Rejection("role", "IO", 0, 8 * SECOND),)
        assert old.grid.downbeats.tolist() == list(range(0, 24 * SECOND, 2 * SECOND))
        assert old.grid.unsure == (Span(16 * SECOND, 20 * SECOND),)
        assert old.grid.hints == Hints((2 * SECOND,), ((0, 4),), 2 * SECOND)
        assert not saver.read(saver.versions()[-1]).done
        saver.save(edited := replace(old, done=False))
        assert saver.flush().kind is Saving.SAVED
    assert project.read("AC/DC", track) == edited
