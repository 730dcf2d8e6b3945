import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from ritornello.resources import default_scheme
from ritornello.ui.panels.palette import LabelPalette
from tests.workflows.driver import LEFT

END = 73
SHIFT, ALT, CTRL = (getattr(Qt.KeyboardModifier, f"{key}Modifier") for key in ("Shift", "Alt", "Control"))


def go(person, bar):
    person.click("sound", bar=bar + 0.1)


def label(person, first, last, *keys):
    person.drag("sound", first + 0.2, last - 0.2)
    person.press(*keys, "Esc")


def test_each_of_the_21_labels_has_a_key_that_puts_it_in_its_lane(person):
    labels = list(default_scheme().labels.values())
    assert len(labels) == 21
    for place, each in enumerate(labels):
        first = 2 + 3 * place
        label(person, first, first + 2, each.key)
        last = first if each.dimension == "marker" else first + 2
        assert person.bars_of(each.dimension)[-1] == (each.name, first, last)


def test_tapping_along_takes_one_key_a_segment(person):
    for bar, key in ((1, "1"), (5, "P"), (9, "2"), (11, "V"), (13, "P"), (17, "1")):
        go(person, bar)
        person.press(key)
    assert [bars[1:] for bars in person.bars_of("loop")] == [(1, 9), (9, 17), (17, END)]
    assert person.bars_of("instrument") == [("PLead1", 5, 13)]
    assert person.bars_of("marker") == [("V1", 11, 11)]


def test_by_keyboard_alone(person):
    person.press("Home", *["Right"] * 5, *["Shift+Right"] * 4, "2", "C", "Right", "Left", "Left", "Down", "3")
    first = person.bars_of("loop")[0][1]
    assert person.bars_of("loop") == [("CSLoop3", first, first + 4)]
    assert person.bars_of("role") == [("Chorus1", first, first + 4)]


def test_by_mouse_alone(person):
    person.drag("loop", 5, 13)
    QTest.mouseClick(person.window.findChild(LabelPalette).buttons["CSLoop4"], LEFT)
    person.drag("instrument", 7, 11, tier=4)
    assert person.bars_of("loop") == [("CSLoop4", 5, 13)]
    assert person.bars_of("instrument") == [("SMode", 7, 11)]


def test_neighbours_share_an_edge_and_a_block_moves_whole(person):
    label(person, 5, 13, "1")
    label(person, 13, 21, "2", "T")
    person.drag("loop", 13, 10.2)
    assert person.bars_of("loop") == [("CSLoop1", 5, 10), ("CSLoop2", 10, 21)]
    person.drag("role", 17, 37.2, tier=1)
    assert person.bars_of("role") == [("Trans", 33, 41)]


def test_modifiers_give_beats_or_free_time(person):
    grid = person.annotation.grid
    person.drag("variation", 5.25, 9.5, modifier=SHIFT)
    person.drag("variation", 20.13, 30.37, modifier=ALT)
    on_beats, free = person.annotation.segments("variation")
    assert set(on_beats.span) <= set(grid.times[grid.positions != 1].tolist())
    assert not set(free.span) & set(grid.times.tolist())


def test_escape_abandons_a_drag(person):
    person.drag("loop", 5, 13, release=False)
    person.press("Esc")
    QTest.mouseRelease(person.row("loop"), LEFT)
    assert person.window.editor.shown.segments("loop") == ()


def test_a_new_label_cuts_back_only_what_it_excludes(person):
    label(person, 5, 21, "C", "I", "-")
    label(person, 9, 13, "Shift+C", "=")
    assert person.bars_of("variation") == [("-", 5, 9), ("++", 9, 13), ("-", 13, 21)]
    assert {("IO", 5, 21), ("Chorus1", 5, 9), ("Chorus2", 9, 13)} < set(person.bars_of("role"))


def test_split_merge_relabel_delete_then_undo_and_redo_it_all(person):
    blank = person.annotation
    label(person, 5, 21, "1")
    go(person, 13)
    person.press("Y")
    person.click("loop", bar=15)
    person.press("2")
    assert person.bars_of("loop") == [("CSLoop1", 5, 13), ("CSLoop2", 13, 21)]
    person.click("loop", bar=7, modifier=CTRL)
    person.press("M")
    assert person.bars_of("loop") == [("CSLoop1", 5, 21)]
    person.click("loop", bar=18)
    person.press("E")
    assert person.bars_of("loop") == [("CSLoop1", 5, 18)]
    finished = person.annotation
    person.press("Del")
    assert person.bars_of("loop") == []
    person.press(*["Ctrl+Z"] * 9)
    assert person.annotation == blank
    person.press(*["Ctrl+Shift+Z"] * 5)
    assert person.annotation == finished


def test_a_passage_is_copied_with_all_its_layers(person):
    label(person, 5, 13, "1", "C")
    label(person, 7, 9, "P", "W")
    person.click("loop", bar=10)
    person.press("Ctrl+C")
    go(person, 41)
    person.press("Ctrl+V")
    copies = [person.bars_of(lane)[1] for lane in ("loop", "role", "instrument", "marker")]
    assert copies == [("CSLoop1", 41, 49), ("Chorus1", 41, 49), ("PLead1", 43, 45), ("V2", 43, 43)]


def test_typing_a_note_presses_no_label_and_is_one_undo_step(person):
    label(person, 5, 13, "1")
    person.click("loop", bar=7)
    person.press("Q", "N")
    person.type("<b>2 bars + pickup</b>")
    person.press("Return")
    [loop] = person.annotation.segments("loop")
    assert (loop.label, loop.note, loop.doubt) == ("CSLoop1", "<b>2 bars + pickup</b>", True)
    assert QApplication.focusWidget() is person.window.timeline
    person.press("Ctrl+Z")
    assert person.annotation.segments("loop")[0].note == ""


def test_a_gap_in_the_loops_is_found_and_a_key_fills_it(person):
    for bar in (1, 9, 17):
        go(person, bar)
        person.press("1")
    person.click("loop", bar=12)
    person.press("Del", "Ctrl+D")
    assert "1 place" in person.notices
    person.answer("Show me")
    person.press("2")
    assert person.bars_of("loop")[1] == ("CSLoop2", 9, 17)


def test_one_key_goes_to_the_same_bar_of_the_next_occurrence(person):
    for first, key in ((5, "1"), (13, "2"), (21, "1")):
        label(person, first, first + 8, key)
    go(person, 7)
    bars = []
    for _ in range(2):
        person.press("J")
        bars.append(person.annotation.grid.bar_at(person.window.transport.position))
    assert bars == [23, 7]


@pytest.mark.parametrize("key", ["Y", "M", "E", "Q", "N", "J", "Ctrl+C", "Down", "L"])
def test_a_key_with_nothing_to_act_on_says_why(person, key):
    before = person.annotation
    person.press(key)
    assert person.remark and person.annotation is before
