from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ritornello.errors import RefusedEdit
from ritornello.model import grid_edits as edits
from ritornello.model.bar_counts import beats_of_bars
from ritornello.model.grid import Grid
from ritornello.model.time import MILLISECOND, SECOND, Span, to_ticks


def steady(metre=4, bars=8, beat_s=0.5):
    beats = np.arange(metre * bars)
    return Grid.from_seconds(1 + beat_s * beats, beats % metre + 1)


def lines_s(grid):
    return (grid.downbeats / SECOND).tolist()


FOUR = steady()
LINES_ONLY = steady(1, 8, 2)


def test_a_dragged_line_stretches_the_beats_on_both_sides():
    moved = edits.move_line(FOUR, 3 * SECOND, to_ticks(3.2))
    assert (moved.times[:10] / SECOND).tolist() == [1, 1.55, 2.1, 2.65, 3.2, 3.65, 4.1, 4.55, 5, 5.5]
    assert moved.hints.anchors == (to_ticks(3.2),)


def test_a_line_dragged_onto_a_beat_moves_no_beat():
    moved = edits.move_line(FOUR, 3 * SECOND, to_ticks(3.5))
    assert moved.times.tolist() == FOUR.times.tolist()
    assert beats_of_bars(moved)[:3].tolist() == [5, 3, 4]


def test_adding_and_removing_a_line_changes_one_bar():
    added = edits.add_line(FOUR, 4 * SECOND)
    assert beats_of_bars(added)[:4].tolist() == [4, 2, 2, 4]
    assert edits.remove_line(added, 4 * SECOND) == FOUR
    assert lines_s(edits.remove_line(LINES_ONLY, 3 * SECOND))[:2] == [1, 5]


def test_loose_taps_land_on_the_beats_and_leave_the_rest():
    tapped = edits.bars_from_taps(FOUR, map(to_ticks, (3.04, 4.47, 6.06, 7.5)))
    assert tapped.times.tolist() == FOUR.times.tolist()
    assert lines_s(tapped) == [1, 3, 4.5, 6, 7.5, 9, 11, 13, 15]


def test_taps_make_a_grid_from_nothing_and_a_bounce_is_one_tap():
    tapped = edits.bars_from_taps(Grid(), map(to_ticks, (1, 2.5, 2.52, 4)), beats_a_bar=3)
    assert (tapped.times / SECOND).tolist() == [1, 1.5, 2, 2.5, 3, 3.5, 4]
    assert lines_s(tapped) == [1, 2.5, 4]


def test_a_tapped_stretch_is_no_longer_unsure():
    doubted = replace(FOUR, unsure=(Span(SECOND, 9 * SECOND),))
    tapped = edits.bars_from_taps(doubted, [3 * SECOND, 5 * SECOND])
    assert tapped.unsure == (Span(SECOND, 3 * SECOND), Span(5 * SECOND, 9 * SECOND))


def test_a_constant_tempo_covers_the_track_without_drift():
    grid = edits.constant_tempo(bpm=133, downbeat=10 * SECOND, duration=3611 * SECOND, beats_a_bar=7)
    assert {10 * SECOND, 3610 * SECOND} <= set(grid.downbeats.tolist())
    assert grid.times[0] < 60 / 133 * SECOND
    assert 0 <= 3611 * SECOND - grid.times[-1] < 60 / 133 * SECOND


def test_a_marked_downbeat_recounts_up_to_the_anchors_beside_it():
    first = edits.mark_downbeat(FOUR, to_ticks(4.06))
    assert lines_s(first) == [2, 4, 6, 8, 10, 12, 14, 16]
    assert lines_s(edits.mark_downbeat(first, to_ticks(11))) == [2, 4, 6, 8, 10, 11, 13, 15]


@pytest.mark.parametrize(("beats", "first"), [(1, [1.5, 3.5]), (-1, [2.5, 4.5]), (4, [1, 3])])
def test_shifting_moves_every_line(beats, first):
    shifted = edits.shift_phase(FOUR, beats)
    assert lines_s(shifted)[:2] == first
    assert set(beats_of_bars(shifted)) == {4}


def test_a_metre_holds_up_to_the_next_one_set():
    grid = edits.set_metre(edits.set_metre(FOUR, 9 * SECOND, 2), 3 * SECOND, 3)
    assert beats_of_bars(grid).tolist() == [4, 3, 3, 3, 3] + [2] * 7


def test_a_metre_divides_bars_that_have_no_beats():
    grid = edits.set_metre(LINES_ONLY, 0, 3)
    assert lines_s(grid) == lines_s(LINES_ONLY)
    assert set(beats_of_bars(grid)) == {3}


@pytest.mark.parametrize("metre", [1, 2, 3, 4, 6])
@pytest.mark.parametrize("beat_s", [0.45, 0.8])
def test_halving_and_doubling_change_the_bar_length(metre, beat_s):
    grid = steady(metre, beat_s=beat_s)
    assert np.diff(lines_s(edits.halve_bars(grid))) == pytest.approx(metre * beat_s / 2)
    assert np.diff(lines_s(edits.double_bars(grid))) == pytest.approx(metre * beat_s * 2)
    assert lines_s(edits.double_bars(edits.halve_bars(grid))) == lines_s(grid)


def test_doubling_keeps_an_anchor():
    assert lines_s(edits.double_bars(edits.mark_downbeat(FOUR, 7 * SECOND))) == [3, 7, 11, 15]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda: edits.move_line(FOUR, 3 * SECOND, 6 * SECOND), "between its neighbours"),
        (lambda: edits.move_line(FOUR, 2 * SECOND, 3 * SECOND), "no bar line here"),
        (lambda: edits.add_line(FOUR, to_ticks(3.01)), "already"),
        (lambda: edits.bars_from_taps(FOUR, [SECOND]), "two downbeats"),
        (lambda: edits.constant_tempo(bpm=float("nan"), downbeat=0, duration=SECOND), "tempo must"),
        (lambda: edits.constant_tempo(bpm=90, downbeat=2 * SECOND, duration=SECOND), "within the track"),
        (lambda: edits.set_metre(FOUR, 0, 17), "from 1 to 16"),
        (lambda: edits.set_metre(Grid(), 0, 4), "no beats"),
        (lambda: edits.shift_phase(LINES_ONLY), "Set its metre"),
        (lambda: edits.halve_bars(Grid()), "no bars to halve"),
        (lambda: edits.halve_bars(steady(beat_s=0.05)), "too short"),
        (lambda: edits.double_bars(steady(bars=2)), "too few"),
    ],
)
def test_an_impossible_edit_is_refused_with_its_cause(edit, cause):
    with pytest.raises(RefusedEdit, match=cause):
        edit()


@st.composite
def grids(draw):
    """As imported files give them too: uneven, with a pickup, with lines alone or with unknown positions."""
    metres = draw(st.lists(st.integers(1, 5), max_size=8))
    positions = np.array([n + 1 for metre in metres for n in range(metre)], int)[draw(st.integers(0, 2)) :]
    gaps = draw(st.lists(st.sampled_from([500, 500, 510, 260, 1400]), min_size=40, max_size=40))
    times = (np.cumsum(gaps) - gaps[0] * draw(st.booleans())) * MILLISECOND
    return Grid(times[: len(positions)], positions * draw(st.sampled_from([1, 1, 1, 0])))


def line_near(grid, time):
    return min(grid.downbeats.tolist(), key=lambda line: abs(line - time), default=0)


TIMES = st.integers(0, 2000).map(lambda n: n * 10 * MILLISECOND)
EDITS = st.one_of(
    st.tuples(st.just(lambda grid, to: edits.move_line(grid, line_near(grid, to), to)), TIMES),
    st.tuples(st.just(lambda grid, at: edits.remove_line(grid, line_near(grid, at))), TIMES),
    st.tuples(st.sampled_from([edits.add_line, edits.mark_downbeat]), TIMES),
    st.tuples(st.just(edits.bars_from_taps), st.lists(TIMES, max_size=5)),
    st.tuples(st.just(edits.set_metre), TIMES, st.integers(1, 7)),
    st.tuples(st.just(edits.shift_phase), st.integers(-3, 3)),
    st.tuples(st.sampled_from([edits.halve_bars, edits.double_bars])),
)


@settings(max_examples=400)
@given(grids(), st.lists(EDITS, min_size=1, max_size=6))
def test_any_edits_leave_counted_bars_with_their_anchors(grid, changes):
    for edit, *arguments in changes:
        with suppress(RefusedEdit):
            grid = edit(grid, *arguments)
        counted = grid.positions[grid.positions > 0]
        assert np.all((np.diff(counted) == 1) | (counted[1:] == 1))
        assert set(grid.hints.anchors) <= set(grid.downbeats.tolist())


@given(grids(), TIMES)
def test_a_marked_downbeat_is_a_line_near_the_key_press(grid, time):
    assert abs(line_near(edits.mark_downbeat(grid, time), time) - time) <= 150 * MILLISECOND


@given(grids(), TIMES)
def test_adding_a_line_moves_no_other(grid, time):
    with suppress(RefusedEdit):
        assert set(edits.add_line(grid, time).downbeats) == {*grid.downbeats, time}


@given(st.integers(2, 7), st.integers(-3, 3))
def test_shifting_back_restores_the_lines(metre, beats):
    grid = steady(metre)
    assert lines_s(edits.shift_phase(edits.shift_phase(grid, beats), -beats)) == lines_s(grid)
