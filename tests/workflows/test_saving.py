import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from ritornello.formats import jams
from ritornello.project import autosave
from ritornello.ui.panels.files.versions import VersionsDialog
from ritornello.ui.panels.foot import Foot
from tests.formats.making import read
from tests.project.studio import fillable_disk, labelled, record
from tests.workflows.file_steps import (
    dialog_of,
    label,
    labels,
    on_disk,
    pick,
    press_in,
    saved,
    told,
    with_song,
)

ONE, TWO, THREE = (1, 2, "CSLoop1"), (3, 4, "CSLoop2"), (5, 6, "CSLoop3")


@pytest.fixture
def ada(launch, tmp_path, monkeypatch):
    """With one label saved."""
    monkeypatch.setattr(autosave, "WATCH_S", 0.02)
    monkeypatch.setattr(autosave, "PAUSE_S", 0.0)
    ada = with_song(launch(), tmp_path / "study")
    label(ada, "1", 1, 2)
    saved(ada)
    return ada


def foot(person):
    return person.window.findChild(Foot).saved.text()


def test_a_full_disk_is_said_plainly_and_saving_resumes(ada, monkeypatch):
    disk = fillable_disk(monkeypatch)
    disk.full = True
    label(ada, "2", 3, 4)
    told(ada, "can't be saved: the disk is full")
    assert "kept only in this window" in ada.notices
    assert (on_disk(ada), labels(ada.annotation), foot(ada)) == ([ONE], [ONE, TWO], "Not saved")
    ada.window.notices.dismiss("track.")
    ada.press("Ctrl+S")
    assert "the disk is full" in ada.notices and "saved as you make it" not in ada.remark
    disk.full = False
    ada.until(lambda: not ada.notices)
    assert (on_disk(ada), foot(ada)) == ([ONE, TWO], "Saved")


def test_from_a_read_only_folder_work_goes_on_in_another_with_every_tracks_edits(ada, tmp_path):
    workspace = ada.window.workspace
    ada.open(record(tmp_path / "study" / "tune.wav", seed=1))
    old = workspace.project
    workspace.saver.path.parent.chmod(0o555)
    label(ada, "3", 5, 6)
    told(ada, "read-only")
    ada.press("Ctrl+Up")
    label(ada, "2", 3, 4)
    told(ada, "read-only")
    ada.answer("Save a copy…")
    pick(ada, tmp_path / "copy")
    assert labels(read(tmp_path / "copy.jams").annotation) == [ONE, TWO]
    (tmp_path / "stick").mkdir()
    ada.answer("Go on in another folder…")
    pick(ada, tmp_path / "stick")
    told(ada, f"You are now working in {tmp_path / 'stick' / 'study'}")
    ada.until(lambda: workspace.sound)
    assert on_disk(ada) == labels(ada.annotation) == [ONE, TWO]
    assert labels(old.read("Ada", workspace.track)) == [ONE]
    ada.press("Ctrl+Down")
    ada.answer("Restore")
    saved(ada)
    assert on_disk(ada) == [THREE]


def test_when_the_drive_is_pulled_out_the_edits_go_on_elsewhere(ada, tmp_path):
    (tmp_path / "study").rename(tmp_path / "unplugged")
    label(ada, "2", 3, 4)
    told(ada, "its drive unplugged")
    (tmp_path / "desk").mkdir()
    ada.answer("Go on in another folder…")
    pick(ada, tmp_path / "desk")
    told(ada, "can't be reached")
    assert on_disk(ada) == [ONE, TWO] and not (tmp_path / "study").exists()


def test_a_second_window_follows_the_first_and_neither_writes_back(ada, launch, tmp_path):
    second = launch().open(tmp_path / "study")
    label(second, "2", 3, 4)
    content = saved(second).read_bytes()
    told(ada, "This is the new version, with 1 label more")
    assert labels(ada.annotation) == [ONE, TWO]
    ada.window.workspace.saver.flush()
    assert saved(second).read_bytes() == content and not second.notices
    ada.activate()
    ada.answer("Go back to mine")
    second.until(lambda: labels(second.annotation) == [ONE])


@pytest.mark.parametrize(
    ("answer", "kept", "set_aside"),
    [
        ("Keep mine", [ONE, TWO], [ONE, THREE]),
        ("Take theirs", [ONE, THREE], [ONE, TWO]),
        ("Keep both", [ONE, TWO, THREE], [ONE, THREE]),
    ],
)
def test_when_both_sides_changed_neither_is_overwritten(ada, monkeypatch, tmp_path, answer, kept, set_aside):
    disk = fillable_disk(monkeypatch)
    theirs = jams.to_bytes(labelled(ada.annotation, "CSLoop3", 5, 6))
    disk.full = True
    label(ada, "2", 3, 4)
    told(ada, "the disk is full")
    ada.window.workspace.saver.path.write_bytes(theirs)
    disk.full = False
    told(ada, "Compared with yours, it has 1 label different")
    assert (on_disk(ada), labels(ada.annotation)) == ([ONE, THREE], [ONE, TWO])
    ada.answer(answer)
    saved(ada)
    ada.until(lambda: not ada.notices)
    assert on_disk(ada) == kept
    assert [labels(read(path).annotation) for path in (tmp_path / "study/set-aside").rglob("*.jams")] == [
        set_aside
    ]


def test_a_file_spoilt_by_a_merge_while_open_is_not_taken(ada):
    saved(ada).write_text("<<<<<<< HEAD\n")
    told(ada, "Your version is safe")
    ada.answer("Keep mine")
    assert on_disk(ada) == labels(ada.annotation) == [ONE]
    ada.until(lambda: not ada.notices)


def test_an_earlier_version_is_restored_after_a_restart(ada, launch, tmp_path):
    for key, start in (("2", 3), ("3", 5)):
        label(ada, key, start, start + 1)
        saved(ada)
    ada.quit()
    ada = launch().open(tmp_path / "study")
    ada.press("Ctrl+Shift+H")
    dialog = dialog_of(ada, VersionsDialog)
    ada.settle()
    rows = [dialog.list.topLevelItem(row).text(2) for row in range(dialog.list.topLevelItemCount())]
    assert rows == ["1 label fewer", "2 labels fewer"]
    QTest.keyClick(dialog.list, Qt.Key.Key_Down)
    assert len(dialog.sketch.lanes[0].segments) == 1 and not dialog.grab().isNull()
    press_in(ada, dialog.list)
    saved(ada)
    assert on_disk(ada) == [ONE]
    ada.press("Ctrl+Z")
    assert labels(ada.annotation) == [ONE, TWO, THREE]


def test_a_damaged_file_is_set_aside_and_its_last_good_version_offered(ada, launch, tmp_path):
    path = saved(ada)
    ada.quit()
    path.write_bytes(damaged := path.read_bytes()[:200])
    ada = launch().open(tmp_path / "study")
    assert "song.jams was damaged" in ada.notices and labels(ada.annotation) == []
    ada.answer("Restore")
    saved(ada)
    assert on_disk(ada) == [ONE]
    assert [file.read_bytes() for file in (tmp_path / "study/set-aside").rglob("*.jams")] == [damaged]


def test_a_newer_file_is_never_rewritten(ada, launch, tmp_path):
    path = saved(ada)
    ada.quit()
    document = json.loads(path.read_bytes())
    document["sandbox"]["ritornello"]["version"] += 1
    path.write_text(newer := json.dumps(document))
    ada = launch().open(tmp_path / "study")
    assert "newer Ritornello" in ada.notices and foot(ada) == "Read-only"
    label(ada, "2", 3, 4)
    ada.quit()
    assert path.read_text() == newer
