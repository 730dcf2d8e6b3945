from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from ritornello.model.time import SECOND
from ritornello.ui import arrivals
from ritornello.ui.form_row import FormRow
from tests.measures.making import rows
from tests.workflows.comparing_steps import (
    ANN,
    BOB,
    bands,
    campaign_in,
    choices,
    deliver,
    on_show,
    scores,
    side_by_side,
    strip,
    tip,
)
from tests.workflows.driver import LEFT
from tests.workflows.file_steps import pick, told


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(arrivals, "LOOK_EVERY_S", 0.05)
    return campaign_in(tmp_path / "study", one={"Ann": ANN, "Bob": BOB}, two={"Ann": ANN, "Bob": ANN})


@pytest.fixture
def ann(launch, project):
    return launch(name="Ann").open(project.folder)


@pytest.fixture
def lead(launch, project):
    """Someone who annotates nothing, with Ann's and Bob's first track side by side."""
    lead = launch(name="Lee").open(project.folder)
    side_by_side(lead, "Ann and Bob")
    return lead


def colour_at(row, seconds, y):
    return row.grab().toImage().pixelColor(round(row.x_of(round(seconds * SECOND))), y).name()


def test_others_are_hidden_until_asked_for_and_then_face_the_persons_lanes(ann):
    assert on_show(ann) == []
    side_by_side(ann, "Mine and Bob")
    assert (on_show(ann), list(bands(ann))) == (["Bob"], ["loop", "instrument", "role"])
    own, bobs = ann.row("loop"), bands(ann)["loop"]
    assert bobs.y() == own.y() + own.height()
    line = bobs.strip_px + bobs.line_px // 2
    # Bob's loop 2 is Ann's loop 1, and his loop A is none of hers.
    assert colour_at(bobs, 1.5, line) == colour_at(own, 1.5, 20)
    assert colour_at(bobs, 4.5, line) == colour_at(own, 4.5, 20)
    assert colour_at(bobs, 7.5, line) not in (colour_at(own, 1.5, 20), colour_at(own, 4.5, 20))
    ann.press("Ctrl+W")
    assert on_show(ann) == []
    assert not strip(ann).isVisible()


def test_keys_and_clicks_go_through_the_differences_and_play_each(lead, monkeypatch):
    played = []
    monkeypatch.setattr(lead.window.transport, "play", lambda span, then: played.append(span))
    sentences = []
    for _ in range(5):
        lead.press("]")
        sentences.append(strip(lead).sentence.text())
    assert sentences == [
        "1 of 4 · Instrument: Only Bob has Solo here.",
        "2 of 4 · Loop: Bob puts this boundary later, by 1 bar.",
        "3 of 4 · Role: Bob puts the start of Chorus 1 later, by 1 bar.",
        "4 of 4 · Loop: Ann has CSLoop 1; Bob has CSLoop A.",
        "1 of 4 · Instrument: Only Bob has Solo here.",
    ]
    assert played[3] == (4 * SECOND, 8 * SECOND)
    lead.press("Shift+F6")
    assert lead.window.editor.selection.span == (6 * SECOND, 8 * SECOND)
    row = bands(lead)["loop"]
    place = row.rect_of_difference(row.band.differences[0]).center().toPoint()
    assert "Moved 1 bar" in tip(row, place)
    QTest.mouseClick(row, LEFT, pos=place)
    assert strip(lead).sentence.text().startswith("2 of 4")


def test_scores_follow_edits_and_explain_themselves(ann):
    side_by_side(ann, "Mine and Bob")
    cells = scores(ann).cells
    assert [cells["loop", key].text() for key in ("boundary_f_0.5", "boundary_f_3")] == ["0.50", "1.00"]
    assert "half a second" in tip(cells["loop", "boundary_f_0.5"], QPoint(3, 3))
    assert "trimmed" in scores(ann).protocol.text()
    ann.drag("loop", 3, 4)
    ann.settle()
    assert scores(ann).cells["loop", "boundary_f_0.5"].text() == "1.00"
    assert strip(ann).count.text() == "3 differences"
    ann.press("Ctrl+Z")
    ann.settle()
    scores(ann).protocol.menu().actions()[0].trigger()
    ann.settle()
    assert scores(ann).cells["loop", "boundary_f_0.5"].text() == "0.75"


def test_what_is_left_out_is_said_and_a_colleagues_new_file_shows_at_once(lead, project):
    assert not scores(lead).left_out.isVisible()
    path = deliver(project, "one", "Bob", "1 0 2, 2 2 4")
    lead.until(lambda: "Loop: Ann's 0:04.0–0:08.0 is left out." in scores(lead).left_out.text())
    path.write_bytes(path.read_bytes()[:300])
    told(lead, "damaged or cut short")
    assert on_show(lead) == ["Ann", "Bob"]
    deliver(project, "one", "Bob", ANN)
    lead.until(lambda: scores(lead).agreement.text() == "Agreement 1.00")
    assert "damaged" not in lead.notices


def test_looking_at_others_edits_nothing(lead, project):
    assert not lead.row("loop").isVisible()
    lead.press("1")
    lead.press("Ctrl+W")
    assert lead.row("loop").isVisible()
    assert project.annotators() == ["Ann", "Bob"]
    lead.press("1")
    assert rows(lead.annotation, "loop") == [(0, 8, "CSLoop1")]


def test_settling_by_keys_changes_neither_original_and_can_be_resumed(ann, project, launch):
    originals = {path: path.read_bytes() for path in project.folder.glob("annotations/*/one.jams")}
    side_by_side(ann, "Mine and Bob")
    ann.press("Ctrl+M")
    ann.settle()
    assert rows(ann.annotation, "loop") == [(0, 2, "CSLoop1"), (3, 6, "CSLoop2")]
    assert on_show(ann) == ["Ann", "Bob"]
    ann.press("F7", "F8", "F7", "Ctrl+Z")
    assert strip(ann).count.text() == "Consensus: 2 of 4 settled"
    assert strip(ann).sentence.text().startswith("3 of 4")
    ann.quit()

    ann = launch(name="Ann").open(project.folder)
    side_by_side(ann, "Mine and Bob")
    QTest.mouseClick(strip(ann).buttons["settle"], LEFT)
    ann.settle()
    ann.press("}", "4")
    assert rows(ann.annotation, "loop") == [(0, 3, "CSLoop1"), (3, 6, "CSLoop2"), (6, 8, "CSLoop4")]
    assert (rows(ann.annotation, "role"), rows(ann.annotation, "instrument")) == ([(3, 6, "Chorus1")], [])
    assert strip(ann).count.text() == "Consensus: 4 of 4 settled"
    consensus = ann.annotation
    ann.press("Ctrl+W")
    assert rows(ann.annotation, "loop")[0] == (0, 2, "CSLoop1")
    assert project.read("consensus by Ann", project.track("one")).segments("loop") == consensus.segments(
        "loop"
    )
    assert {path: path.read_bytes() for path in originals} == originals


def test_a_consensus_of_another_pair_is_replaced_only_when_asked_and_undo_brings_it_back(lead, project):
    deliver(project, "one", "Cy", "1 0 4, 2 4 8")
    lead.press("Ctrl+M")
    lead.settle()
    first = rows(lead.annotation, "loop")
    side_by_side(lead, "Bob and Cy")
    lead.press("Ctrl+M")
    lead.settle()
    assert "already, from Ann and Bob" in lead.notices
    assert rows(project.read("consensus by Lee", project.track("one")), "loop") == first
    lead.answer("Replace it")
    lead.settle()
    assert on_show(lead) == ["Bob", "Cy"]
    assert rows(lead.annotation, "loop") != first
    lead.press("Ctrl+Z", "F7")
    assert rows(lead.annotation, "loop") == first


def test_a_pair_stays_on_show_from_track_to_track_but_not_for_someone_with_work_to_do(lead, launch, project):
    lead.press("Ctrl+Down")
    lead.settle()
    assert (on_show(lead), scores(lead).agreement.text()) == (["Ann", "Bob"], "Agreement 1.00")
    lead.quit()
    ann = launch(name="Ann").open(project.folder)
    side_by_side(ann, "Mine and Bob")
    ann.press("Ctrl+Up")
    ann.settle()
    assert on_show(ann) == []
    assert not ann.window.editor.locked


def test_a_blind_study_hides_the_draft_and_others_until_the_track_is_done(ann, project):
    assert "Mine and Automatic draft" in choices(ann)
    side_by_side(ann, "Mine and Bob")
    ann.choose("compare.blind")
    assert not project.reloaded().suggestions
    assert on_show(ann) == []
    assert "Mine and Automatic draft" not in choices(ann)
    side_by_side(ann, "Mine and Bob")
    assert on_show(ann) == []
    assert "blind study" in ann.notices
    ann.press("Ctrl+D")
    side_by_side(ann, "Mine and Bob")
    assert on_show(ann) == ["Bob"]
    ann.press("Ctrl+D")
    assert on_show(ann) == []


def test_a_blind_study_hides_others_on_a_track_that_the_annotator_has_yet_to_start(launch, project):
    project.configure(suggestions=False).annotator_folder("Cy").mkdir()
    cy = launch(name="Cy").open(project.folder)
    side_by_side(cy, "Ann and Bob")
    assert on_show(cy) == [] and "blind study" in cy.notices


def test_a_lane_that_was_imported_faces_the_persons_loops(launch, project):
    deliver(project, "one", "Ann", f"{ANN}, verse 0 2, bridge 2 6, verse 6 8")
    ann = launch(name="Ann").open(project.folder)
    side_by_side(ann, "Mine and the lane “section”")
    assert list(bands(ann)) == ["loop"]
    assert scores(ann).cells["loop", "pairwise_f"].text() == "1.00"


def test_three_people_get_alpha_and_their_boundaries_are_counted(launch, project):
    deliver(project, "one", "Cy", "1 0 6, 2 6 8")
    lead = launch(name="Lee").open(project.folder)
    side_by_side(lead, "All 3 people")
    assert on_show(lead) == ["Ann", "Bob", "Cy"]
    assert [vote.voters for vote in bands(lead)["loop"].band.votes] == [2, 3]
    assert 0 < float(scores(lead).cells["loop", "alpha"].text()) < 1


def test_a_file_of_another_tool_is_compared_without_being_imported(ann, tmp_path):
    (path := tmp_path / "<b>theirs.lab").write_text("0 2 A\n2 6 B\n6 8 A\n")
    before = ann.annotation
    side_by_side(ann, "Compare with a file…")
    pick(ann, path)
    ann.until(lambda: on_show(ann) == [path.name])
    assert scores(ann).cells["loop", "pairwise_f"].text() == "1.00"
    assert "only Ann has it: Role" in scores(ann).left_out.text()
    assert ann.annotation == before


def test_the_draft_owes_nothing_to_the_persons_labels(launch, sample):
    person = launch(name="example-b").open(sample)
    side_by_side(person, "Mine and Automatic draft")
    assert on_show(person) == ["Automatic draft"]
    assert person.window.analyst.pending == []
    drafted = bands(person)["loop"].lines[0].blocks.segments
    assert sum(segment.length for segment in drafted) > 0.9 * person.annotation.duration
    assert "only example-b has it: Instrument" in scores(person).left_out.text()  # There is no voice model.
    assert "100% of Automatic draft's" in scores(person).remarks.text()


def test_figures_and_a_report_show_what_is_on_the_timeline(ann, tmp_path, project):
    def texts(command, name):
        ann.choose(command)
        pick(ann, tmp_path / name)
        told(ann, name)
        return name.endswith(".svg") and set(ElementTree.parse(tmp_path / name).getroot().itertext())

    assert {"Loop", "Form", "Chorus 1"} <= texts("compare.svg", "own.svg")
    side_by_side(ann, "Mine and Bob")
    assert {"Ann", "Bob", "extra: only Bob"} <= texts("compare.svg", "pair.svg")
    texts("compare.png", "pair.png")
    image = QImage(tmp_path / "pair.png")
    assert image.width() > 2500
    assert "#56b4e9" in {image.pixelColor(700, y).name() for y in range(image.height())}
    texts("compare.report", "pair.html")
    assert "Only Bob has Solo here." in (tmp_path / "pair.html").read_text()
    texts("compare.report", "slip.jams")
    assert not (tmp_path / "slip.jams").exists()


def test_the_form_follows_the_labels_or_says_why_there_is_none(ann):
    form = ann.window.findChild(FormRow)
    assert [segment.label for segment in form.lane.segments] == ["A", "B", "A"]
    assert colour_at(form, 4.5, 10) == colour_at(ann.row("loop"), 4.5, 20)
    ann.click("loop", seconds=7)
    ann.press("3")
    ann.settle()
    assert (form.lane.segments, form.hint[:30]) == ((), "Not reducible: no part returns")
    ann.choose("view.form")
    assert not form.isVisible()
