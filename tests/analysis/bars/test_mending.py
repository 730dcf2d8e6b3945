from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ritornello.analysis.bars import decoder, mending
from ritornello.analysis.bars.decoder import decode
from ritornello.analysis.bars.evidence import Evidence
from ritornello.errors import RefusedEdit
from ritornello.model import grid_edits
from ritornello.model.bar_counts import beats_of_bars
from ritornello.model.grid import Grid
from ritornello.model.time import MILLISECOND, SECOND
from tests.analysis.bars.making import bars, downbeat_f, evidence_for

TRUTH = bars([4] * 40)
RIGHT = np.where(TRUTH.positions == 1, 0.9, 0.05)
CLEAR = evidence_for(TRUTH)
DECEIVED = evidence_for(TRUTH, downbeats=np.roll(RIGHT, 2))


@pytest.mark.parametrize("late_ms", [-60, 0, 90])
@pytest.mark.parametrize("bar", [0, 17, 39])
def test_one_anchor_mends_the_phase_of_the_whole_track(bar, late_ms):
    wrong = decode(DECEIVED)
    assert downbeat_f(TRUTH, wrong) == 0
    mended = mending.mark_downbeat(
        wrong, int(TRUTH.downbeats[bar]) + late_ms * MILLISECOND, evidence=DECEIVED
    )
    assert downbeat_f(TRUTH, mended) == 1
    assert mended.times.tolist() == wrong.times.tolist()
    assert not mended.unsure


def test_an_anchor_mends_only_the_stretch_that_was_wrong():
    opinions = RIGHT.copy()
    opinions[64:112] = np.roll(RIGHT, 2)[64:112]
    evidence = evidence_for(TRUTH, downbeats=opinions)
    wrong = decode(evidence)
    assert downbeat_f(TRUTH, wrong) < 0.75
    assert downbeat_f(TRUTH, mending.mark_downbeat(wrong, int(TRUTH.downbeats[20]), evidence=evidence)) == 1


def test_an_anchor_finds_the_short_bar_that_was_missed():
    truth = bars([4] * 30 + [2] + [4] * 6)
    opinions = np.where(truth.positions == 1, 0.9, 0.05)
    opinions[122:] = np.resize([0.5, 0.05, 0.35, 0.05], 24)
    evidence = evidence_for(truth, downbeats=opinions)
    wrong = decode(evidence)
    assert downbeat_f(truth, wrong) < 0.9
    assert downbeat_f(truth, mending.mark_downbeat(wrong, int(truth.downbeats[34]), evidence=evidence)) > 0.95


def test_an_anchor_between_beats_moves_them_all_off_the_offbeat():
    evidence = evidence_for(bars([4] * 40, start_s=1.25))
    mended = mending.mark_downbeat(decode(evidence), int(TRUTH.downbeats[9]), evidence=evidence)
    assert downbeat_f(TRUTH, mended) > 0.98


def test_a_second_thought_replaces_the_anchor_beside_it():
    grid = mending.mark_downbeat(decode(CLEAR), int(TRUTH.times[41]), evidence=CLEAR)
    grid = mending.mark_downbeat(grid, int(TRUTH.times[40]), evidence=CLEAR)
    assert len(grid.hints.anchors) == 1
    assert downbeat_f(TRUTH, grid) == 1


def test_an_anchor_reuses_the_beats_instead_of_searching_again(monkeypatch):
    grid = decode(DECEIVED)
    monkeypatch.setattr(decoder, "find_beats", None)
    assert downbeat_f(TRUTH, mending.mark_downbeat(grid, int(TRUTH.downbeats[3]), evidence=DECEIVED)) == 1


@pytest.mark.parametrize(("change", "bpm"), [(mending.halve_bars, 240), (mending.double_bars, 60)])
def test_the_chosen_level_outlasts_a_later_anchor(change, bpm):
    grid = change(decode(CLEAR), evidence=CLEAR)
    grid = mending.mark_downbeat(grid, int(grid.times[grid.positions == 3][5]), evidence=CLEAR)
    assert np.diff(grid.downbeats) == pytest.approx(240 / bpm * SECOND, rel=0.01)


def test_doubling_keeps_the_stronger_bar_lines():
    evidence = evidence_for(TRUTH, downbeats=RIGHT * np.resize([0.7] * 4 + [1] * 4, len(TRUTH)))
    grid = decode(evidence)
    assert mending.double_bars(grid, evidence=evidence).downbeats.tolist() == grid.downbeats[1::2].tolist()


def test_a_metre_holds_from_its_bar_on():
    grid = mending.set_metre(decode(CLEAR), int(TRUTH.downbeats[10]), 3, evidence=CLEAR)
    assert beats_of_bars(grid).tolist() == [4] * 10 + [3] * 39


def test_a_shift_outlasts_a_later_anchor_that_agrees_with_it():
    shifted = mending.shift_phase(decode(CLEAR), 1, evidence=CLEAR)
    marked = mending.mark_downbeat(shifted, int(shifted.downbeats[2]), evidence=CLEAR)
    assert marked.downbeats.tolist() == shifted.downbeats.tolist()


@pytest.mark.parametrize("evidence", [CLEAR, DECEIVED])
def test_an_anchor_overrules_an_earlier_shift(evidence):
    shifted = mending.shift_phase(decode(evidence), 1, evidence=evidence)
    mended = mending.mark_downbeat(shifted, int(TRUTH.downbeats[10]), evidence=evidence)
    assert downbeat_f(TRUTH, mended) == 1
    assert not shifted.unsure
    assert not mended.unsure


@pytest.mark.parametrize("evidence", [CLEAR, DECEIVED])
@pytest.mark.parametrize("beats", [(40, 115), (115, 40), (40, 82), (41, 80)])
def test_anchors_out_of_step_give_one_odd_bar_and_no_other_metre(evidence, beats):
    grid = decode(evidence)
    for beat in beats:
        grid = mending.mark_downbeat(grid, int(TRUTH.times[beat]), evidence=evidence)
    odd = np.flatnonzero(beats_of_bars(grid) != 4)
    assert grid.downbeats[odd + 1].tolist() == [max(grid.hints.anchors)]


def test_tapped_bars_outlast_an_anchor_elsewhere():
    taps = [SECOND + n * 1700 * MILLISECOND for n in range(5)]
    tapped = grid_edits.bars_from_taps(decode(DECEIVED), taps)
    mended = mending.mark_downbeat(tapped, int(TRUTH.downbeats[30]), evidence=DECEIVED)
    assert mended.downbeats[:5].tolist() == taps
    assert np.abs(mended.downbeats[-20:] - TRUTH.downbeats[-20:]).max() < 10 * MILLISECOND


def test_imported_beats_are_never_replaced_by_the_trackers():
    imported = bars([3] * 40, bpm=101)
    mended = mending.mark_downbeat(imported, int(imported.times[31]), evidence=CLEAR)
    assert mended.times.tolist() == imported.times.tolist()
    assert mended.downbeats.tolist() == imported.times[1::3].tolist()


def test_anchors_make_bars_where_no_beat_was_heard():
    silence, grid = Evidence(*np.zeros((2, 500), np.float32)), Grid()
    for second in (1, 3, 5):
        grid = mending.mark_downbeat(grid, second * SECOND, evidence=silence)
    assert grid.downbeats.tolist() == [SECOND, 3 * SECOND, 5 * SECOND]


ODD = evidence_for(bars([4] * 8 + [2] + [4] * 6 + [3] * 10, start_s=6, end_bpm=131), tail_s=5)
TIMES = st.integers(0, 54_000).map(lambda ms: ms * MILLISECOND)
KEYS = st.one_of(
    st.tuples(st.just(mending.mark_downbeat), TIMES),
    st.tuples(st.just(mending.set_metre), TIMES, st.integers(2, 7)),
    st.tuples(st.just(mending.shift_phase), st.sampled_from([-1, 1])),
    st.tuples(st.sampled_from([mending.halve_bars, mending.double_bars])),
)


@given(st.lists(KEYS, min_size=1, max_size=5), st.sampled_from([ODD, None]))
def test_after_any_keys_every_anchor_is_a_bar_line(keys, evidence):
    grid = decode(ODD)
    for press, *arguments in keys:
        with suppress(RefusedEdit):
            grid = press(grid, *arguments, evidence=evidence)
        assert set(grid.hints.anchors) <= set(grid.downbeats.tolist())
        assert all(start < end for start, end in grid.unsure)
        if press is mending.mark_downbeat:
            assert np.abs(grid.downbeats - arguments[0]).min() <= 150 * MILLISECOND
