import csv
import shutil

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from ritornello.model.time import SECOND
from ritornello.project.adding import add_audio
from ritornello.project.cache import Cache
from ritornello.reports import campaign as reports
from ritornello.ui import arrivals
from ritornello.ui.campaign import monitor
from ritornello.ui.campaign.campaign_window import CampaignWindow
from ritornello.ui.panels.tracks import TracksPanel
from tests.project.studio import record
from tests.workflows.comparing_steps import ANN, BOB, campaign_in, cells, click_cell, deliver, on_show
from tests.workflows.driver import LEFT
from tests.workflows.file_steps import pick, told


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(arrivals, "LOOK_EVERY_S", 0.05)
    monkeypatch.setattr(monitor, "SURVEY_EVERY_MS", 200)
    project = campaign_in(tmp_path / "study", alike={}, lone={"Ann": ANN}, unlike={"Ann": ANN, "Bob": BOB})
    for person, seconds in (("Ann", 75.0), ("Bob", 130.0)):
        deliver(project, "alike", person, ANN, done=True, seconds_spent=seconds)
    return project


@pytest.fixture
def lead(launch, project):
    return launch(name="Lee").open(project.folder)


def campaign_of(person, key="Ctrl+Shift+L"):
    person.press(key)
    [window] = [w for w in QApplication.topLevelWidgets() if isinstance(w, CampaignWindow) and w.isVisible()]
    person.until(lambda: window.progress.model.rowCount() and "…" not in str(cells(window.progress.table)))
    return window


def press_button(page, title):
    [button] = [button for button in page.findChildren(QPushButton) if button.text() == title]
    QTest.mouseClick(button, LEFT)


def test_the_table_lists_the_worst_agreement_first_and_opens_it(lead, tmp_path):
    page = campaign_of(lead).progress
    assert cells(page.table) == [
        ["unlike", "0.57 so far", "◐ in progress", "◐ in progress"],
        ["alike", "1.00", "● done · 1:15", "● done · 2:10"],
        ["lone", "–", "◐ in progress", "○ not started"],
    ]
    click_cell(page.table, 0, 1, double=True)
    lead.until(lambda: on_show(lead) == ["Ann", "Bob"])
    assert lead.window.workspace.track.id == "unlike"
    header = page.table.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(4) + 30, 10))
    assert [row[0] for row in cells(page.table)] == ["lone", "unlike", "alike"]
    assert page.table.currentIndex().row() == 1
    QTest.keyClicks(page.search, "like")
    press_button(page, "Save as CSV…")
    pick(lead, tmp_path / "table.csv")
    told(lead, "table.csv")
    with (tmp_path / "table.csv").open() as file:
        assert [(r["track"], r["Bob seconds"]) for r in csv.DictReader(file)] == [
            ("unlike", "0.0"),
            ("alike", "130.0"),
        ]


def test_opening_a_track_from_the_table_shows_an_annotator_no_one_elses_work(launch, project):
    bob = launch(name="Bob").open(project.folder)
    click_cell(campaign_of(bob).progress.table, 2, 0, double=True)
    bob.until(lambda: bob.window.workspace.sound and bob.window.workspace.track.id == "lone")
    assert on_show(bob) == []


def test_files_tracks_and_settings_that_arrive_appear_without_a_restart(lead, project, tmp_path):
    page, tracks = campaign_of(lead).progress, lead.window.findChild(TracksPanel).model
    deliver(project, "lone", "Cy", ANN, done=True)
    lead.until(
        lambda: ["lone", "1.00 so far", "◐ in progress", "○ not started", "● done"] in cells(page.table)
    )
    project.annotation_path("Bob", project.track("unlike")).write_text("<<<<<<< HEAD")
    lead.until(
        lambda: ["unlike", "–", "◐ in progress", "can't be read", "○ not started"] in cells(page.table)
    )
    add_audio(project, [record(project.folder / "new.wav", seed=9)]).project.configure(suggestions=False)
    lead.until(lambda: len(cells(page.table)) == len(tracks.tracks) == 4 and page.blind.isChecked())
    assert not lead.window.analyst.may_suggest
    deliver(project, "lone", "Lee", ANN, done=True)
    lead.until(lambda: tracks.progress_text(project.track("lone")) == "done")
    QTest.mouseClick(page.blind, LEFT, pos=QPoint(8, page.blind.height() // 2))
    assert project.reloaded().suggestions
    shutil.rmtree(project.folder / "annotations" / "Bob")
    lead.until(lambda: page.model.people == ["Ann", "Cy", "Lee"])


def test_a_figure_lists_its_passages_and_a_passage_opens_at_its_place(lead, project, tmp_path):
    page = campaign_of(lead, "Ctrl+Shift+M").measures
    lead.until(page.contents.count)
    assert cells(page.figures)[0] == ["T: tracks", "3", "3", "300", "300", "285"]
    [labels] = [row for row in range(page.contents.count()) if page.contents.item(row).text() == "Labels"]
    click_cell(page.contents, labels, 0)
    solo = [row[0] for row in cells(page.figures)].index("SMode")
    click_cell(page.figures, solo, 4)
    lead.until(lambda: cells(page.passages) == [["unlike", "Bob", "0:00.0–0:02.0", "SMode"]])
    click_cell(page.passages, 0, 0, double=True)
    lead.until(lambda: on_show(lead) == ["Bob"] and lead.window.editor.selection.span == (0, 2 * SECOND))

    deliver(project, "lone", "Bob", BOB)
    lead.until(page.again.isVisible)
    press_button(page, "Measure again")
    lead.until(lambda: cells(page.figures)[solo][4] == "2")
    press_button(page, "Corpus report…")
    pick(lead, tmp_path / "corpus.html")
    told(lead, "corpus.html")
    assert "6 annotations of 3 tracks" in (tmp_path / "corpus.html").read_text()
    QTest.mouseClick(page.only_done, LEFT, pos=QPoint(8, page.only_done.height() // 2))
    lead.until(lambda: "SMode" not in [row[0] for row in cells(page.figures)])


def test_only_tracks_whose_files_changed_are_scored_again(project, home):
    cache, campaign = Cache(home), reports.survey(project, reports.Campaign())
    assert reports.survey(project, campaign) is campaign
    reports.remember_scores(project, cache, campaign, reports.score(project, campaign.unscored({})))
    deliver(project, "unlike", "Bob", ANN)
    later = reports.survey(project, reports.Campaign())
    assert [each.track.id for each in later.unscored(reports.remembered_scores(project, cache))] == ["unlike"]
