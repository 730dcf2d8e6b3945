import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit

from ritornello.formats import catalogue, registry
from ritornello.ui.panels.files.data_set import DataSetDialog
from ritornello.ui.panels.files.dialog import Dialog
from ritornello.ui.panels.files.mapping import MappingDialog
from ritornello.ui.panels.files.track_import import EncodingDialog
from tests.project.studio import record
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

SECTIONS = "0\t2\tIntro\n2\t5\tverse\n5\t8\tchorus\n"
AS_READ = [(0, 2, "Intro"), (2, 5, "verse"), (5, 8, "chorus")]


@pytest.fixture
def ada(launch, tmp_path):
    return with_song(launch(), tmp_path / "study")


@pytest.fixture
def file(tmp_path):
    def write(name, text=SECTIONS, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


def test_a_dropped_file_gets_an_editable_lane_and_is_one_undo_step(ada, file):
    ada.open(file("form.sections"))
    assert "Imported 3 labels from form.sections (Audacity labels)" in ada.notices
    saved(ada)
    assert on_disk(ada) == AS_READ
    ada.click("section", seconds=3)
    ada.press("Delete")
    assert labels(ada.annotation) == [AS_READ[0], AS_READ[2]]
    ada.press("Ctrl+Z", "Ctrl+Z")
    assert "section" not in ada.window.timeline.lanes


def test_every_format_that_is_written_comes_in_by_drop(person, sample, tmp_path):
    workspace = person.window.workspace
    truth = workspace.project.read("example-a", workspace.track)
    for known in catalogue.WRITABLE[1:]:
        if known.name != "beats":
            registry.write(truth, path := tmp_path / f"theirs{known.suffix}")
            person.open(path)
            assert labels(person.annotation) == labels(truth), known.name
            person.press("Ctrl+Z")


def test_beats_by_menu_become_the_grid_and_move_no_label(ada, file):
    label(ada, "1", 1.2, 3.3)
    before = ada.annotation.lanes
    ada.press("Ctrl+I")
    pick(ada, file("taps.txt", "".join(f"{n / 2}\t{n % 4 + 1}\n" for n in range(16))))
    told(ada, "Imported 16 beats")
    assert len(ada.annotation.grid.downbeats) == 4 and ada.annotation.lanes == before


def test_bad_rows_are_listed_by_line_and_markup_stays_text(ada, file):
    ada.open(file("rows.lab", SECTIONS + "".join(f"<b>{n}</b>\t9\tx\n" for n in range(4))))
    assert labels(ada.annotation) == AS_READ and "rows.lab: line 4: '<b>0</b>' isn't a time" in ada.notices
    ada.answer("See all 4…")
    listed = dialog_of(ada, Dialog).findChild(QPlainTextEdit)
    assert [line.split(": ")[1] for line in listed.toPlainText().splitlines()] == [
        f"line {n}" for n in (4, 5, 6, 7)
    ]
    press_in(ada, listed, Qt.Key.Key_Escape)


def test_an_unreadable_file_is_named_and_costs_only_itself(ada, file):
    ada.open(file("notes.txt", "Remember the milk\n"), file("form.txt"))
    assert labels(ada.annotation) == AS_READ and "notes.txt: it isn't an annotation" in ada.notices


def test_another_code_page_is_chosen_and_replaces_the_wrong_letters(ada, file):
    ada.open(file("form.txt", "0\t8\tПрипев\n", "cp1251"))
    ada.answer("Choose the encoding…")
    dialog = dialog_of(ada, EncodingDialog)
    QTest.keyClicks(dialog.pages, "Cyr")
    press_in(ada, dialog)
    ada.settle()
    assert labels(ada.annotation) == [(0, 8, "Припев")]


def test_labels_are_mapped_on_request_and_their_lane_can_go(ada, file):
    ada.open(file("form.txt"))
    ada.answer("Map to the scheme…")
    dialog = dialog_of(ada, MappingDialog)
    QTest.keyClick(dialog.choices["Intro"]["loop"], Qt.Key.Key_Home)
    assert dialog.outcome.text() == "This adds 4 labels." and not dialog.grab().isNull()
    press_in(ada, dialog)
    ours = [(2, 5, "CSLoop2"), (5, 8, "CSLoop3"), (0, 2, "IO"), (5, 8, "Chorus1")]
    assert labels(ada.annotation) == ours + AS_READ
    menu = ada.window.commands.submenu("Edit/lanes/Remove an imported lane")
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    assert labels(ada.annotation) == ours


def test_someone_elses_file_goes_under_their_name(ada, file):
    ada.open(file("form.txt"))
    ada.answer("It's someone else's…")
    dialog = dialog_of(ada, DataSetDialog)
    QTest.keyClicks(dialog.name, "Bo")
    press_in(ada, dialog.name)
    told(ada, "Imported 1 track as Bo.")
    assert (labels(ada.annotation), on_disk(ada, "Bo")) == ([], AS_READ)


def test_a_file_named_after_another_track_waits_for_an_answer(ada, file, tmp_path):
    ada.open(record(tmp_path / "study" / "tune.wav", seed=1)).open(file("song.lab"))
    assert labels(ada.annotation) == [] and "named after another track" in ada.notices
    ada.answer("Import into that track")
    ada.settle()
    assert (ada.window.workspace.track.id, labels(ada.annotation)) == ("song", AS_READ)


def test_a_data_set_is_matched_to_the_tracks_by_name(ada, file, tmp_path):
    ada.open(record(tmp_path / "study" / "tune.wav", seed=1))
    file("set/SONG.lab"), file("set/tune.txt", "0\t4\tA\nsoon\t5\tB\n4\t8\tC\n"), file("set/stray.lab")
    ada.open(tmp_path / "set")
    dialog = dialog_of(ada, DataSetDialog)
    assert dialog.advice.text().startswith("2 files for 2 tracks. 1 can't be matched")
    press_in(ada, dialog.name)
    told(ada, "Imported 2 tracks as set. Left out: 1 file. Skipped or changed: 1 row.")
    assert on_disk(ada, "set") == [(0, 4, "A"), (4, 8, "C")]


@pytest.mark.parametrize("dropped", [["waltz.lab"], ["waltz.lab", "waltz.wav"], ["waltz.wav"], ["."]])
def test_with_nothing_open_audio_and_annotation_find_each_other(launch, file, tmp_path, dropped):
    file("music/waltz.lab"), file("music/other.lab", "0 1 x\n"), record(tmp_path / "music" / "waltz.wav")
    ada = launch().open(*(tmp_path / "music" / name for name in dropped))
    if "waltz.lab" not in dropped:
        told(ada, "Found waltz.lab with the audio.")
        ada.answer("Import")
    told(ada, "Imported 3 labels")
    assert labels(ada.annotation) == AS_READ


def test_an_annotation_with_no_audio_says_what_to_do(launch, file, tmp_path):
    assert "open the audio first" in launch().open(file("lone/song.lab")).notices
    assert [path.name for path in (tmp_path / "lone").iterdir()] == ["song.lab"]


def test_labels_for_a_longer_copy_are_shifted_apart_from_ones_own(ada, file):
    label(ada, "1", 1, 2)
    ada.open(file("form.txt", "2\t6\tA\n6\t10\tB\n"))
    ada.answer("Try a shift…")
    ada.press("Return")
    assert labels(ada.annotation) == [(1, 2, "CSLoop1"), (0, 4, "A"), (4, 8, "B")]
