import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from ritornello.ui.panels.files.export import ExportDialog
from tests.formats.making import read
from tests.project.studio import fillable_disk
from tests.workflows.file_steps import dialog_of, labels, pick, press_in, told


@pytest.fixture
def ada(person):
    for key, start, end in (("1", 1, 5), ("2", 5, 9), ("P", 3, 7)):
        person.drag("sound", start, end)
        person.press(key, "Esc")
    return person


def export(person, format, *, scope=0, untick=()):
    person.press("Ctrl+E")
    dialog = dialog_of(person, ExportDialog)
    QTest.keyClicks(dialog.format, format)
    for _ in range(scope):
        QTest.keyClick(dialog.scope, Qt.Key.Key_Down)
    for row in untick:
        dialog.lanes.setCurrentRow(row)
        QTest.keyClick(dialog.lanes, Qt.Key.Key_Space)
    return dialog


def test_chosen_lanes_of_a_track_go_out_and_the_loss_is_said_first(ada, tmp_path):
    dialog = export(ada, "Praat", untick=[0])
    assert dialog.losses.text().startswith("It leaves out origins, the grid.")
    press_in(ada, dialog)
    pick(ada, tmp_path / "for Bo")
    told(ada, f"Wrote {tmp_path / 'for Bo.TextGrid'}.")
    assert labels(read(tmp_path / "for Bo.TextGrid").annotation) == labels(ada.annotation)[2:]


def test_with_nothing_chosen_there_is_nothing_to_export(ada):
    dialog = export(ada, "ELAN", untick=range(5))
    assert not dialog.go.isEnabled() and "nothing here to write" in dialog.losses.text()
    press_in(ada, dialog, Qt.Key.Key_Escape)


def test_everyones_work_goes_into_a_new_folder_and_replaces_nothing(ada, tmp_path):
    (earlier := tmp_path / "out" / "first light lab").mkdir(parents=True)
    press_in(ada, export(ada, "MIREX", scope=2))
    pick(ada, tmp_path / "out")
    told(ada, "Wrote 3 files")
    written = tmp_path / "out" / "First Light lab 2"
    assert sorted(path.name for path in written.iterdir()) == ["Ada", "example-a", "example-b"]
    assert labels(read(written / "Ada" / "first-light.lab").annotation) == labels(ada.annotation)
    assert not list(earlier.iterdir())


def test_excerpts_are_cut_on_the_bar_lines(ada, tmp_path):
    press_in(ada, export(ada, "Audio", untick=[3]))
    pick(ada, tmp_path)
    told(ada, "Wrote 2 files")
    files = sorted((tmp_path / "first-light excerpts").iterdir())
    assert [path.stem for path in files] == [
        "first-light 01 loop CSLoop1 bars 1-4",
        "first-light 02 loop CSLoop2 bars 5-8",
    ]
    assert soundfile.info(files[1]).duration == pytest.approx(16 * 60 / 112, abs=0.001)


def test_a_place_that_cant_be_written_is_named(ada, tmp_path, monkeypatch):
    disk = fillable_disk(monkeypatch)
    press_in(ada, export(ada, "ELAN"))
    disk.full = True
    pick(ada, tmp_path / "x.eaf")
    told(ada, "x.eaf: No space left on device")
    disk.full = False
    assert not (tmp_path / "x.eaf").exists()
