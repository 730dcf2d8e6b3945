import json
import shutil
import threading
from datetime import UTC, datetime, timedelta

import pytest

from ritornello.errors import FormatError, ProjectError
from ritornello.formats.jams import to_bytes
from ritornello.project import store
from ritornello.project.autosave import Saving
from ritornello.project.project import Project
from ritornello.project.versions import MOST_VERSIONS, Kind, Versions
from tests.project.studio import eventually, labelled, labels


def edit(saver, *names):
    """Save an annotation with just these labels."""
    annotation = saver.loaded.annotation
    for lane in annotation.lanes:
        annotation = annotation.with_lane(lane.with_segments(()))
    for name in names:
        annotation = labelled(annotation, name)
    saver.save(annotation)
    saver.flush()
    return annotation


def kept(saver, *kinds):
    return [labels(saver.read(version)) for version in saver.versions() if not kinds or version.kind in kinds]


def test_an_edit_reaches_the_disk_unasked_and_is_reported(project, track, open_saver):
    states = []
    saver = open_saver(on_state=lambda state: states.append(state.kind))
    saver.save(annotation := labelled(saver.loaded.annotation, "CSLoop1"))
    eventually(lambda: states == [Saving.SAVING, Saving.SAVED] and saver.state.kind is Saving.SAVED)
    assert project.read("Ada", track) == annotation == open_saver().loaded.annotation
    assert annotation.audio_hash == track.content_hash


def test_looking_at_a_track_writes_no_annotation(project, open_saver):
    saver = open_saver()
    saver.save(saver.loaded.annotation)
    assert saver.close().kind is Saving.SAVED
    assert project.annotators() == []


def test_saving_doesnt_wait_for_a_slow_disk_and_closing_does(project, track, open_saver, monkeypatch):
    writing, go_on = threading.Event(), threading.Event()
    monkeypatch.setattr(store, "to_bytes", lambda a: (writing.set(), go_on.wait(), to_bytes(a))[-1])
    saver = open_saver()
    saver.save(labelled(saver.loaded.annotation, "CSLoop1"))
    writing.wait()
    saver.save(labelled(saver.loaded.annotation, "CSLoop2"))
    assert saver.state.kind is Saving.SAVING
    go_on.set()
    saver.close()
    assert labels(project.read("Ada", track)) == ["CSLoop2"]


def test_a_full_disk_keeps_the_old_file_and_the_edits_until_there_is_room(
    project, track, open_saver, full_disk
):
    saver = open_saver()
    edit(saver, "CSLoop1")
    full_disk.full = True
    edit(saver, "CSLoop2")
    assert (saver.state.kind, saver.state.copy) == (Saving.FAILED, None)
    assert saver.state.reason.endswith("song.jams can't be saved: the disk is full.")
    assert labels(project.read("Ada", track)) == ["CSLoop1"]
    full_disk.full = False
    eventually(lambda: saver.state.kind is Saving.SAVED)
    assert labels(project.read("Ada", track)) == ["CSLoop2"]
    assert list(saver.path.parent.iterdir()) == [saver.path]


@pytest.mark.parametrize("locked", ["file", "folder", "project"])
def test_edits_to_something_read_only_go_elsewhere_and_are_offered_after_a_restart(
    project, track, open_saver, tmp_path, locked
):
    saver = open_saver()
    edit(saver, "CSLoop1")
    {"file": saver.path, "folder": saver.path.parent, "project": project.folder}[locked].chmod(0o555)
    edit(saver, "CSLoop2")
    saver.hand_over(rescued := project.copy_to(tmp_path / "rescued"))
    state = saver.close()
    assert state.kind is Saving.FAILED and "read-only" in state.reason
    assert labels(project.read("Ada", track)) == ["CSLoop1"]
    assert state.copy.read_bytes() == rescued.annotation_path("Ada", track).read_bytes()
    again = open_saver()
    assert labels(again.read(again.loaded.offer)) == ["CSLoop2"]
    assert open_saver().loaded.offer is None
    assert kept(again, Kind.MINE) == [["CSLoop2"]]


def test_a_project_that_moves_while_open_isnt_made_again(project, open_saver, home):
    saver = open_saver()
    edit(saver, "CSLoop1")
    project.folder.rename(project.folder.with_name("moved"))
    edit(saver, "CSLoop2")
    assert "has been moved" in saver.state.reason
    assert saver.state.copy.is_relative_to(home)
    assert not project.folder.exists()


@pytest.mark.parametrize(("choice", "in_file"), [("keep_mine", "CSLoop2"), ("take_theirs", "CSLoop1")])
def test_two_windows_overwrite_neither_version(project, track, open_saver, choice, in_file):
    first, second = open_saver(), open_saver()
    edit(first, "CSLoop1")
    edit(second, "CSLoop3")
    edit(second, "CSLoop2")
    assert second.state.kind is Saving.CONFLICT
    assert labels(project.read("Ada", track)) == ["CSLoop1"]
    assert kept(second, Kind.UNSAVED) == [["CSLoop2"]]
    getattr(second, choice)()
    assert second.close().kind is Saving.SAVED
    assert labels(project.read("Ada", track)) == [in_file]
    (loser,) = {"CSLoop1", "CSLoop2"} - {in_file}
    assert kept(second, Kind.MINE, Kind.THEIRS, Kind.UNSAVED) == [[loser]]


def test_of_windows_that_write_at_once_exactly_one_gets_the_file(project, track, open_saver):
    savers = [open_saver() for _ in range(5)]
    for number, saver in enumerate(savers, 1):
        saver.save(labelled(saver.loaded.annotation, f"CSLoop{number}"))
    assert [saver.close().kind for saver in savers].count(Saving.SAVED) == 1
    survivors = [labels(project.read("Ada", track)), *kept(savers[0], Kind.UNSAVED)]
    assert sorted(survivors) == [[f"CSLoop{number}"] for number in range(1, 6)]


def test_a_change_by_git_is_noticed_and_what_it_replaced_outlasts_later_saves(open_saver):
    saver = open_saver()
    mine = edit(saver, "CSLoop1")
    saver.path.write_bytes(to_bytes(labelled(mine, "CSLoop2")))
    eventually(lambda: saver.state.kind is Saving.CHANGED)
    assert labels(saver.take_theirs()) == ["CSLoop2"]
    for number in range(30):
        edit(saver, "IO", f"CSLoop{3 + number % 2}")
    assert saver.state.kind is Saving.SAVED
    assert ["CSLoop1"] in kept(saver)


def test_a_change_made_just_before_our_save_is_not_overwritten(project, track, open_saver):
    saver = open_saver()
    mine = edit(saver, "CSLoop1")
    saver.path.write_bytes(to_bytes(labelled(mine, "CSLoop2")))
    edit(saver, "CSLoop3")
    assert saver.close().kind is Saving.CONFLICT
    again = open_saver()
    assert (labels(again.loaded.annotation), labels(again.read(again.loaded.offer))) == (
        ["CSLoop2"],
        ["CSLoop3"],
    )


def test_new_line_endings_are_no_conflict(open_saver):
    saver = open_saver()
    edit(saver, "CSLoop1")
    saver.path.write_bytes(saver.path.read_bytes().replace(b"\n", b"\r\n"))
    edit(saver, "CSLoop2")
    assert saver.state.kind is Saving.SAVED


def test_a_file_deleted_while_open_is_written_again(project, track, open_saver):
    saver = open_saver()
    edit(saver, "CSLoop1")
    shutil.rmtree(saver.path.parent)
    eventually(saver.path.exists)
    assert labels(project.read("Ada", track)) == ["CSLoop1"]


def test_an_earlier_version_is_restored_after_a_restart_in_a_moved_project(project, open_saver):
    saver = open_saver()
    for number in (1, 2, 3):
        edit(saver, f"CSLoop{number}")
    saver.close()
    moved = Project.load(project.folder.rename(project.folder.with_name("moved")))
    saver = open_saver(moved)
    eventually(lambda: saver.versions()[0].kind is Kind.MILESTONE)
    assert kept(saver) == [["CSLoop3"], ["CSLoop2"], ["CSLoop1"]]
    saver.restore(saver.versions()[-1])
    saver.close()
    assert labels(moved.read("Ada", moved.tracks[0])) == ["CSLoop1"]
    assert ["CSLoop3"] in kept(saver, Kind.MILESTONE)


def test_versions_are_bounded_and_reach_far_back(project, track):
    versions = Versions(project, project.annotation_path("Ada", track))
    start = datetime(2026, 1, 1, tzinfo=UTC)
    times = [start + timedelta(days=9 * day, seconds=20 * save) for day in range(30) for save in range(12)]
    for number, time in enumerate(times):
        versions.keep(str(number).encode(), Kind.SAVED if number % 12 else Kind.MILESTONE, time=time)
    left = [version.time for version in versions.all()]
    assert len(left) <= MOST_VERSIONS
    assert left[:10] == times[:-11:-1]
    assert left[-1] < start + timedelta(days=31)


@pytest.mark.parametrize("damage", [b"", b"\0" * 500, b'{"annotations": [', b"<<<<<<< HEAD\n{}", b"[1]"])
def test_a_damaged_file_is_set_aside_and_its_last_good_version_offered(project, track, open_saver, damage):
    saver = open_saver()
    edit(saver, "CSLoop1")
    edit(saver, "CSLoop2")
    edit(saver, "CSLoop3")
    saver.close()
    saver.path.write_bytes(damage)
    saver.versions()[0].path.write_bytes(damage)
    saver = open_saver()
    assert "song.jams was damaged" in saver.loaded.notice
    assert [path.read_bytes() for path in project.folder.glob("set-aside/Ada/*")] == [damage]
    saver.close()
    saver = open_saver()  # The offer stands until there is a file again.
    saver.restore(saver.loaded.offer)
    assert saver.flush().kind is Saving.SAVED
    assert labels(project.read("Ada", track)) == ["CSLoop2"]


def test_damage_while_open_is_set_aside_when_we_keep_ours(project, track, open_saver):
    saver = open_saver()
    edit(saver, "CSLoop1")
    saver.path.write_text("<<<<<<< HEAD")
    eventually(lambda: saver.state.kind is Saving.CHANGED)
    with pytest.raises(FormatError):
        saver.take_theirs()
    saver.keep_mine()
    saver.close()
    assert labels(project.read("Ada", track)) == ["CSLoop1"]
    assert [v.content() for v in saver.versions() if v.kind is Kind.DAMAGED] == [b"<<<<<<< HEAD"]


def test_a_newer_file_is_never_rewritten(open_saver):
    already_open = open_saver()
    document = json.loads(to_bytes(edit(already_open, "CSLoop1")))
    document["sandbox"]["ritornello"]["version"] += 1
    already_open.path.write_text(newer := json.dumps(document))
    opened_later = open_saver()
    assert opened_later.loaded.read_only and "newer Ritornello" in opened_later.loaded.notice
    for saver in (already_open, opened_later):
        edit(saver, "CSLoop2")
        with pytest.raises((FormatError, ProjectError), match="newer Ritornello"):
            saver.keep_mine()
        assert saver.close().kind in (Saving.CONFLICT, Saving.READ_ONLY)
    assert already_open.path.read_text() == newer


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_fault_in_the_saver_is_never_shown_as_saved(open_saver, monkeypatch):
    saver = open_saver()
    with monkeypatch.context() as patch:
        patch.setattr(store, "to_bytes", None)
        saver.save(labelled(saver.loaded.annotation, "CSLoop1"))
        eventually(lambda: saver.state.kind is Saving.FAILED)
    assert saver.close().kind is Saving.SAVED
