import multiprocessing
import sys
import threading

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QPushButton

from ritornello.model.time import SECOND
from ritornello.ui import theme
from ritornello.ui.faults import report_faults_in
from ritornello.ui.panels.foot import Foot
from ritornello.ui.panels.tracks import TracksPanel
from tests.audio.making import bursts, encode
from tests.workflows.driver import LEFT


@pytest.fixture
def album(tmp_path):
    folder = tmp_path / "Álbum & <b>more"
    folder.mkdir()
    for seconds, name, codec in ((3, "1.flac", "flac"), (4, "2.mp3", "libmp3lame"), (5, "10.m4a", "aac")):
        encode(folder / name, bursts(44_100, seconds=seconds), 44_100, codec)
    return folder


def test_a_newcomer_is_asked_only_for_a_name(launch, album):
    person = launch(name="")

    def answer():
        if (dialog := QApplication.activeModalWidget()) is None:
            return QTimer.singleShot(10, answer)
        person.qtbot.keyClicks(dialog.field, "Grace\r")
        return None

    QTimer.singleShot(0, answer)
    person.open(album / "1.flac").activate()
    person.press("1")
    person.until((album / "annotations" / "Grace" / "1.jams").exists)


def test_a_folder_becomes_a_list_that_shows_progress(launch, album):
    (album / "3.wav").write_text("Not audio")
    person = launch().open(album)
    tracks = person.window.findChild(TracksPanel).model
    assert [track.id for track in tracks.tracks] == ["1", "2", "10"]
    assert "3.wav" in person.notices
    person.press("1", "Ctrl+D", "Ctrl+Down")
    person.settle()
    person.drag("loop", 0, 2, unit="seconds")
    assert [tracks.progress_text(track) for track in tracks.tracks] == ["done", "50% labelled", "not started"]
    person.press("Ctrl+Up", "Ctrl+Down", "Ctrl+Z")
    assert person.annotation.segments("loop") == ()


def test_the_first_screen_offers_samples_and_recent_projects(launch, album, qtbot):
    person = launch().open(album)
    person.press("Ctrl+Down")
    person.quit()
    again = launch()
    offered = {each.text(): each for each in again.window.findChildren(QPushButton) if each.isVisible()}
    assert "First light" in offered
    qtbot.mouseClick(offered["Álbum && <b>more"], LEFT)
    assert again.window.workspace.track.id == "2"


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"\x89PNG" * 99, "isn't audio")])
def test_a_file_that_is_not_audio_leaves_all_as_it_was(person, tmp_path, content, cause):
    (tmp_path / "else").mkdir()
    (bad := tmp_path / "else" / "song.mp3").write_bytes(content)
    person.open(bad)
    assert "song.mp3" in person.notices and cause in person.notices
    assert person.window.workspace.track.id == "first-light" and list(bad.parent.iterdir()) == [bad]


def test_with_no_beat_the_person_annotates_in_free_time(launch, tmp_path):
    soundfile.write(tmp_path / "quiet.wav", np.zeros(80_000), 8000)
    person = launch(analyse=True).open(tmp_path / "quiet.wav")
    assert "No beat was found" in person.notices
    person.drag("sound", 1.3, 6.7, unit="seconds")
    person.press("1")
    assert person.annotation.segments("loop")[0].span == pytest.approx((1.3e9, 6.7e9), abs=0.02 * SECOND)


def test_every_command_that_needs_no_answer_copes_with_a_single_frame(launch, tmp_path):
    soundfile.write(tmp_path / "tick.wav", np.array([0.5]), 8000)
    person = launch().open(tmp_path / "tick.wav")
    for command in list(person.window.commands):
        if command.name.startswith(("edit.", "label.", "go.", "bars.", "review.", "view.z", "view.spec")):
            person.window.commands.run(command.name)
            person.window.repaint()
    person.settle()
    assert person.annotation.duration == SECOND // 8000


def test_a_worker_that_dies_leaves_editing_working_and_can_be_tried_again(launch, sample):
    person = launch(analyse=True)
    person.drop(sample)
    person.until(multiprocessing.active_children)
    for worker in multiprocessing.active_children():
        worker.kill()
    person.until(lambda: "analysis stopped" in person.notices)
    person.press("1")
    assert person.bars_of("loop")
    person.press("Ctrl+Z")
    person.answer("Try again")
    person.until(lambda: person.window.analyst.pending)


def test_analysis_is_cancelled_and_taken_up_again(launch, sample, qtbot):
    person = launch(analyse=True)
    person.drop(sample)
    person.until(lambda: person.window.analyst.busy)
    qtbot.mouseClick(person.window.findChild(Foot).cancel, LEFT)
    person.settle()
    assert "cancelled" in person.remark and not person.window.analyst.pending
    person.press("F5")
    person.until(lambda: person.window.analyst.pending)


def test_the_next_track_is_prepared_ahead(launch, album, home):
    launch(analyse=True).open(album)
    assert len(list((home / "cache").glob("*.pcm"))) == 2


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_logged_and_shown_with_the_work_saved(person, home, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    report_faults_in(person.window)
    person.press("1")
    QTimer.singleShot(0, lambda: 1 / 0)
    person.until(lambda: "Your work is saved" in person.notices)
    assert "ZeroDivisionError" in (home / "log" / "ritornello.log").read_text("utf-8")
    assert b"CSLoop1" in person.window.workspace.saver.path.read_bytes()


def test_the_wheel_zooms_about_the_pointer_and_scrolls_sideways(person):
    view = person.window.stage.viewport
    under = view.time_at(600)
    person.wheel(y=600, pixels=True)
    assert view.span.end - view.span.start < view.duration / 4
    assert view.x_of(under) == pytest.approx(600, abs=1)
    person.wheel(x=-50, pixels=True)
    assert view.x_of(under) == pytest.approx(550, abs=1)
    person.press("Ctrl+0")
    person.until(lambda: view.span == (0, view.duration))


def test_the_picture_follows_theme_and_spectrogram(person):
    def lightness():
        image = person.row("sound").grab().toImage()
        return np.mean([image.pixelColor(x, 3).lightness() for x in range(200, 800, 7)])

    person.choose("view.light")
    assert not theme.current().dark and lightness() > 200
    person.press("Shift+W")
    person.until(lambda: lightness() < 150)
    person.press("Shift+W")
    person.choose("view.dark")
    assert lightness() < 70
