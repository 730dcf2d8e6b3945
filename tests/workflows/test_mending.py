"""Mending the bars through the window."""

import numpy as np
import pytest

from ritornello.model.time import SECOND


def downbeats(person):
    return person.annotation.grid.downbeats


def test_one_key_on_a_true_downbeat_puts_a_whole_wrong_grid_right(launch, sample):
    person = launch(analyse=True).open(sample)
    right, target = downbeats(person), person.bar(20)
    person.press("Shift+D")
    assert not set(downbeats(person).tolist()) & set(right[1:-1].tolist())
    person.click("sound", seconds=target / SECOND)
    person.press("D")
    assert np.mean([np.abs(downbeats(person) - time).min() < 0.07 * SECOND for time in right]) > 0.9
    person.settle()
    lines = set(person.annotation.grid.lines(person.annotation.duration).tolist())
    suggested = person.window.analyst.pending
    assert suggested and all(set(block.segment.span) <= lines for block in suggested)


@pytest.mark.parametrize(
    ("key", "ratio"), [("H", 2), ("Shift+H", 0.5), ("Ctrl+3", 4 / 3), ("Ctrl+Shift+D", 1)]
)
def test_each_change_of_the_whole_grid_is_one_undo_step(person, key, ratio):
    before = person.annotation.grid
    person.press(key)
    assert person.annotation.grid != before
    assert len(downbeats(person)) == pytest.approx(ratio * len(before.downbeats), abs=2)
    person.press("Ctrl+Z")
    assert person.annotation.grid == before


def test_segments_stay_put_until_they_are_snapped_again(person):
    person.drag("loop", 5, 13)
    loops = person.annotation.segments("loop")
    person.press("Shift+D")
    assert person.annotation.segments("loop") == loops
    assert "2 edges are not on bar lines" in person.notices
    person.answer("Snap to bars")
    assert set(person.annotation.segments("loop")[0].span) <= set(downbeats(person).tolist())
    assert not person.notices
    person.press("Ctrl+Z")
    assert person.annotation.segments("loop") == loops


def test_a_bar_line_is_added_removed_and_dragged(person):
    count, sixth, halfway = len(downbeats(person)), person.bar(6), person.bar(5.5)
    person.window.stage.viewport.zoom(6, 0)
    person.click("sound", bar=5.5)
    person.press("Ctrl+B")
    assert person.bar(6) == pytest.approx(halfway, abs=0.05 * SECOND)
    person.press("Ctrl+Shift+B")
    assert (len(downbeats(person)), person.bar(6)) == (count, sixth)
    person.drag("ruler", sixth / SECOND, sixth / SECOND + 0.3, unit="seconds")
    assert person.bar(6) == pytest.approx(sixth + 0.3 * SECOND, abs=0.05 * SECOND)


def test_tapped_bars_replace_the_old_ones_in_one_undo_step(person):
    before = person.annotation.grid
    person.press("Ctrl+T")
    for seconds in (30, 33, 36, 39):
        person.click("sound", seconds=seconds)
        person.press("D")
    person.answer("Stop tapping")
    tapped = [time / SECOND for time in downbeats(person) if 29.5 < time / SECOND < 39.5]
    assert tapped == pytest.approx([30, 33, 36, 39], abs=0.15)
    person.press("Ctrl+Z")
    assert person.annotation.grid == before


def test_a_constant_tempo_is_typed_in(person):
    person.choose("bars.tempo")
    person.type("90")
    person.press("Return")
    assert np.diff(downbeats(person)) == pytest.approx(4 * 60 / 90 * SECOND)
