import shutil

import jams as stock_jams
import pytest
from PySide6.QtCore import Qt

from ritornello.model.annotation import Origin


@pytest.fixture
def reviewer(launch, sample):
    person = launch(analyse=True).open(sample)
    person.until(lambda: person.window.analyst.pending)
    return person


def suggested(person, lane="loop"):
    return [block.segment for block in person.window.analyst.pending if block.lane == lane]


def pick(person, segment):
    person.click("loop", seconds=sum(segment.span) / 2e9)


def test_a_song_is_reviewed_annotated_in_every_lane_and_comes_back_whole(reviewer, launch, sample):
    path = reviewer.window.workspace.saver.path
    assert not path.exists(), "looking must leave no file"
    reviewer.press("Shift+Return")
    reviewer.drag("sound", 22, 26)
    reviewer.press("W", "+", "S", "T", "Z")
    before, view = reviewer.annotation, reviewer.window.stage.viewport.goal
    reviewer.click("sound", bar=24)
    position = reviewer.window.transport.position
    assert all(lane.segments for lane in before.lanes)
    assert {s.origin for s in before.segments("loop")} == {Origin.ACCEPTED}
    reviewer.until(lambda: path.exists() and b"Trans" in path.read_bytes())
    reviewer.quit()
    dimensions = {getattr(each.sandbox, "dimension", "") for each in stock_jams.load(str(path)).annotations}
    assert dimensions == {"", "loop", "marker", "variation", "instrument", "role"}
    again = launch().open(sample)
    assert (again.annotation.lanes, again.annotation.grid) == (before.lanes, before.grid)
    assert (again.window.transport.position, again.window.stage.viewport.span) == (position, view)


def test_answers_move_on_and_a_rejected_boundary_stays_away(reviewer, launch, sample):
    first = suggested(reviewer)[0]
    reviewer.press("R", "3")
    assert [(s.span, s.label) for s in reviewer.annotation.segments("loop")] == [(first.span, "CSLoop3")]
    assert reviewer.window.editor.selection.suggested
    pick(reviewer, second := suggested(reviewer)[0])
    reviewer.press("Shift+X")
    assert second.end not in {loop.end for loop in suggested(reviewer)}
    reviewer.quit()
    again = launch(analyse=True).open(sample)
    assert suggested(again) and second.end not in {loop.end for loop in suggested(again)}


def test_accepting_many_is_one_step_and_spares_the_persons_work(reviewer):
    reviewer.drag("sound", 7, 10)
    reviewer.press("X", "Esc")
    reviewer.settle()
    own = reviewer.annotation
    sure = [b for b in reviewer.window.analyst.pending if b.segment.confidence >= 0.695]
    reviewer.choose("review.accept-70")
    assert sum(len(lane.segments) for lane in reviewer.annotation.lanes) == len(sure) + 1
    reviewer.press("Ctrl+Z", "Ctrl+Return")
    assert ("Cplx", 7, 10) in reviewer.bars_of("loop")
    reviewer.press("Ctrl+Z")
    assert reviewer.annotation == own


def test_nothing_of_one_tracks_analysis_reaches_the_next(reviewer, sample, tmp_path):
    other = shutil.copytree(sample, tmp_path / "other")
    (other / "annotations" / "example-b").rename(other / "annotations" / "Ada")
    reviewer.choose("review.automatic")
    reviewer.open(other)
    assert len(reviewer.annotation.grid)
    assert reviewer.window.analyst.bars is None and not reviewer.window.analyst.pending


def test_order_and_grain(reviewer):
    reviewer.choose("review.order")
    reviewer.press("R")
    least = min(block.segment.confidence for block in reviewer.window.analyst.pending)
    assert reviewer.window.editor.selection.suggested.segment.confidence == least
    reviewer.press(*["Alt+Up"] * 4)
    finer = len(suggested(reviewer))
    reviewer.press(*["Alt+Down"] * 8)
    assert len(suggested(reviewer)) < finer


def test_a_layer_on_one_occurrence_is_offered_to_its_repeats(person):
    for first, key in ((5, "1"), (13, "2"), (21, "1"), (45, "1")):
        person.drag("sound", first, first + 8)
        person.press(key)
    person.drag("sound", 7, 11)
    person.press("P")
    assert "2 repeats" in person.remark
    person.press("Shift+J")
    assert [bars[1:] for bars in person.bars_of("instrument")] == [(7, 11), (23, 27), (47, 51)]


def test_the_similarity_image_leads_to_its_bars(reviewer, qtbot):
    panel = reviewer.window.panels["similarity"].widget()
    reviewer.until(lambda: panel.image)
    qtbot.wait(50)
    qtbot.mouseClick(panel.image.viewport(), Qt.MouseButton.LeftButton)
    assert reviewer.annotation.grid.bar_at(reviewer.window.transport.position) == pytest.approx(37, abs=3)
