from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from ritornello.analysis.tunes.index import add_index, read_index
from ritornello.model.annotation import Origin
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND
from ritornello.project.adding import add_audio
from ritornello.project.project import Project
from ritornello.ui.panels.tunes.panel import TunePanel
from tests.analysis.tunes.standards import TITLES, annotate, play, write_index
from tests.workflows.driver import LEFT

FORM = "xABCABC"


@pytest.fixture
def gig(tmp_path):
    """Three tunes, one performance of the second labelled by Bo, and that tune again with only its bars."""
    folder = tmp_path / "gig"
    index = read_index(write_index(folder, performers=1), library=folder)
    project = add_index(Project.create(folder), index).project
    added = add_audio(project, [play(folder / "new.wav", 1, key=2, bar_s=2, form=FORM, take=4)])
    annotate(added.project, project.track("1-0"), "Bo")
    annotate(added.project, added.tracks[0], "Ada", form=FORM, bar_s=2, labelled=False)
    return folder


def ask(person):
    person.press("F9")
    person.settle()
    return person.window.findChild(TunePanel)


def saved(folder, name="new"):
    track = Project.load(folder).track(name)
    return track.tune, track.performer


def test_a_tune_is_recognised_named_and_its_labels_carried_to_each_chorus(launch, gig):
    person = launch().open(gig / "new.wav")
    panel = ask(person)
    assert panel.verdict.text() == TITLES[1] and panel.matches.tunes.topLevelItemCount() == 3
    assert panel.matches.about.text() == "This track is 2 semitones higher. Labels there by Bo."
    QTest.mouseClick(panel.matches.name, LEFT)
    assert saved(gig) == (TITLES[1], "") and panel.tune.text() == TITLES[1]

    QTest.mouseClick(panel.matches.carry, LEFT)
    assert len(person.window.analyst.pending) == 8 and not person.annotation.segments("loop")
    QTest.mouseClick(panel.matches.withdraw, LEFT)
    assert not person.window.analyst.pending
    person.press("Ctrl+F9", "Ctrl+Return")
    assert person.bars_of("loop") == [(f"CSLoop{n % 3 + 1}", 9 + 8 * n, 17 + 8 * n) for n in range(6)]
    assert person.bars_of("role") == [("Chorus1", 17, 25), ("Chorus1", 41, 49)]
    assert not person.bars_of("variation")
    assert {segment.origin for segment in person.annotation.segments("loop")} == {Origin.ACCEPTED}

    person.window.workspace.open_track(person.window.workspace.project.track("0-0"))
    assert not panel.matches.isVisible() and panel.matches.row is None and not person.window.analyst.pending


def test_either_side_of_a_passage_plays(launch, gig, monkeypatch):
    person, runs = launch().open(gig / "new.wav"), []
    monkeypatch.setattr("ritornello.audio.player.Player.play", lambda player, run: run and runs.append(run))
    panel = ask(person)
    person.click(panel.matches.row, bar=45)
    person.click(panel.matches.row, bar=45, modifier=Qt.KeyboardModifier.ShiftModifier)
    person.settle()
    assert panel.matches.passages.currentIndex().row() == 1
    person.press("Ctrl+Shift+U", "Tab", "Tab", "Up", "Return")
    heard = [(run.sound.path.name, run.start / SECOND, run.end / SECOND) for run in runs]
    expected = [("new.wav", 64, 112), ("1-0.wav", 0, 36), ("new.wav", 16, 64)]
    assert heard == [(name, pytest.approx(a, abs=2), pytest.approx(b, abs=2)) for name, a, b in expected]


def test_a_selection_is_asked_about_alone(launch, gig):
    person = launch().open(gig / "new.wav")
    person.drag("sound", 1, 9)
    panel = ask(person)
    assert (panel.verdict.text(), panel.detail.text()) == ("Not sure", "Nothing stands out in 0:00–0:16.")
    person.drag("sound", 33, 57)
    assert ask(person).verdict.text() == TITLES[1]
    assert panel.matches.passages.topLevelItem(0).text(0).startswith("1:0")
    person.drag("sound", 3, 4)
    assert "at least 5 seconds" in ask(person).detail.text() and not panel.matches.isVisible()


def test_carried_labels_follow_the_bars(launch, gig):
    person = launch().open(gig / "new.wav")
    ask(person)
    person.press("Ctrl+F9")
    grid = person.annotation.grid
    late = Grid(grid.times + SECOND // 10, grid.positions)
    person.window.editor.commit("Move the bars", replace(person.annotation, grid=late))
    starts = {block.segment.start for block in person.window.analyst.pending}
    assert len(starts) == 6 and starts <= set(late.downbeats.tolist())


def test_a_blind_study_carries_nothing(launch, gig):
    Project.load(gig).configure(suggestions=False)
    assert not ask(launch().open(gig / "new.wav")).matches.carry.isEnabled()


def test_tune_and_performer_come_from_tags_and_can_be_typed_or_cleared(launch, gig):
    project = Project.load(gig)
    project.update_track(project.track("new"), title="Slow Tide - Live at Home", performer="Zoe")
    person = launch().open(gig / "new.wav")
    person.press("Ctrl+U")
    panel = person.window.findChild(TunePanel)
    assert (panel.tune.text(), panel.performer.text()) == ("Slow Tide", "Zoe")
    person.press("Delete", "Tab")
    person.type("<b>Al</b> & Co")
    person.press("Return")
    assert saved(gig) == ("?", "<b>Al</b> & Co") and panel.tune.text() == ""
    assert not person.annotation.segments("loop")
    person.press("Ctrl+U")
    person.type("Unfinished")
    person.window.workspace.open_track(project.track("0-0"))
    assert saved(gig)[0] == "Unfinished" and saved(gig, "0-0")[0] == panel.tune.text() == TITLES[0]


def test_a_known_tune_is_completed_in_its_spelling(launch, gig):
    person = launch().open(gig / "new.wav")
    person.press("Ctrl+U")
    person.settle()
    person.type("noir")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(person.window.findChild(TunePanel).tune.completer().popup(), key)
    assert saved(gig) == ("Café Noir", "")


def test_with_no_other_tune_the_panel_says_so(person):
    assert "no other track has a tune yet" in ask(person).detail.text()
