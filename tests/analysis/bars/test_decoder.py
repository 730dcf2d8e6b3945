import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ritornello.analysis.bars import pulse
from ritornello.analysis.bars.decoder import decode
from ritornello.analysis.bars.evidence import FPS, Evidence
from ritornello.model.bar_counts import beats_of_bars
from ritornello.model.grid import Grid
from ritornello.model.time import MILLISECOND, SECOND
from tests.analysis.bars.making import bars, downbeat_f, evidence_for, hearing_tempo, joined


def assert_same(found, truth, within_ms=15):
    assert found.positions.tolist() == truth.positions.tolist()
    assert np.abs(found.times - truth.times).max() <= within_ms * MILLISECOND


@pytest.mark.parametrize("metre", [2, 3, 4, 5, 6, 7])
@pytest.mark.parametrize("bpm", [58, 97, 133, 187])
def test_clear_bars_are_found_and_not_doubted(metre, bpm):
    truth = bars([metre] * 16, bpm=bpm)
    found = decode(evidence_for(truth))
    assert_same(found, truth)
    assert not found.unsure


@pytest.mark.parametrize("pickup", [1, 2, 3])
def test_a_pickup_counts_back_from_the_first_downbeat(pickup):
    truth = bars([4] * 12, pickup=pickup)
    assert_same(decode(evidence_for(truth)), truth)


def test_a_downbeat_just_after_the_start_leaves_no_sliver_before_it():
    assert decode(evidence_for(bars([4] * 12, start_s=0.012))).downbeats[0] == 0


@pytest.mark.parametrize("odd", [1, 2, 3, 5])
def test_an_odd_bar_is_kept_and_shaded(odd):
    truth = bars([4] * 12 + [odd] + [4] * 12)
    found = decode(evidence_for(truth))
    assert downbeat_f(truth, found) > (0.97 if odd == 5 else 0.999)
    assert any(start <= truth.downbeats[13] <= end + 20 * MILLISECOND for start, end in found.unsure)


def test_the_metre_may_change():
    truth = bars([4] * 12 + [3] * 16 + [4] * 12)
    assert_same(decode(evidence_for(truth)), truth)


def test_a_few_misheard_bars_do_not_break_the_count():
    truth = bars([4] * 24)
    opinions = np.where(truth.positions == 1, 0.85, 0.05)
    opinions[40:48] = np.roll(opinions, 2)[40:48]
    assert_same(decode(evidence_for(truth, downbeats=opinions)), truth)


@pytest.mark.parametrize(("bpm", "end_bpm"), [(100, 104), (90, 130), (140, 95)])
def test_a_drifting_tempo_is_followed(bpm, end_bpm):
    truth = bars([4] * 30, bpm=bpm, end_bpm=end_bpm)
    assert_same(decode(evidence_for(truth)), truth)


def test_a_sudden_change_of_tempo_is_followed():
    truth = joined(bars([4] * 16, bpm=120), bars([4] * 16, bpm=96, start_s=33))
    assert_same(decode(evidence_for(truth)), truth)


def test_an_exact_tempo_gives_a_ruler_even_through_a_break():
    truth = bars([4] * 40, bpm=127.3)
    strengths = np.where((np.arange(len(truth)) // 16) == 4, 0.0, 0.9)
    found = decode(evidence_for(truth, strengths=strengths))
    assert_same(found, truth, within_ms=3)
    assert np.ptp(np.diff(found.times)) < 10
    assert [(found.bar_at(start), found.bar_at(end)) for start, end in found.unsure] == [(17, 21)]


def test_one_metrical_level_holds_for_the_whole_piece():
    truth = bars([4] * 40, bpm=140)
    half_time = (np.arange(len(truth)) // 32 == 2) & (truth.positions % 2 == 0)
    assert_same(decode(evidence_for(truth, strengths=np.where(half_time, 0.05, 0.9))), truth)


@pytest.mark.parametrize(("slow_share", "bpm"), [(0.9, 70), (0.1, 140)])
def test_the_tempo_that_the_tracker_hears_settles_the_level(slow_share, bpm):
    eighths = bars([8] * 16, bpm=140)
    evidence = evidence_for(eighths, strengths=np.where(eighths.positions % 2, 0.9, 0.6))
    found = decode(hearing_tempo(evidence, {70: slow_share, 140: 1 - slow_share}))
    assert 60 * SECOND / np.diff(found.times) == pytest.approx(bpm, rel=0.01)


def test_bars_are_shaded_where_another_tempo_is_a_close_rival():
    evidence = evidence_for(truth := bars([4] * 40, start_s=0))
    rival = 0.6 * (np.arange(41) // 10 == 2)
    found = decode(hearing_tempo(evidence, {60: rival, 120: 1 - rival}))
    assert_same(found, truth)
    assert np.divide(found.unsure, SECOND) == pytest.approx(np.array([(40, 60)]), abs=2.1)


def test_no_bars_are_drawn_in_a_beatless_intro_ending_or_long_pause():
    truth = joined(bars([4] * 12, start_s=25), bars([4] * 12, start_s=90.2))
    assert_same(decode(evidence_for(truth, tail_s=20)), truth)


def test_an_even_chance_of_a_beat_everywhere_is_no_beat():
    evidence = evidence_for(truth := bars([4] * 12, start_s=25))
    evidence.beat[: 24 * FPS] = 0.15
    assert_same(decode(evidence), truth)


@pytest.mark.parametrize("frames", [1, 2, 30, 3000])
@pytest.mark.parametrize("level", [0, 0.1])
def test_evidence_without_beats_gives_an_empty_grid(frames, level):
    hiss = (level * np.random.default_rng(0).random(frames)).astype(np.float32)
    assert decode(Evidence(hiss, hiss)) == Grid()


@settings(max_examples=40)
@given(st.integers(1, 900), st.integers(0, 999), st.sampled_from([0, 1, 8, 60]))
def test_any_evidence_gives_a_valid_grid_within_the_track(frames, seed, sparseness):
    beat, downbeat = np.random.default_rng(seed).random((2, frames), np.float32)
    evidence = Evidence(beat**sparseness, downbeat)
    grid = decode(hearing_tempo(evidence, {30 + seed % 250: 1}) if seed % 2 else evidence)
    assert np.all(grid.times <= frames * SECOND // FPS)
    assert np.all((np.diff(grid.positions) == 1) | (grid.positions[1:] == 1))
    assert all(start < end for start, end in grid.unsure)


def concert(songs):
    return joined(*(bars([4] * 90, bpm=(100, 171, 126)[n % 3], start_s=1 + 240 * n) for n in range(songs)))


def test_each_song_of_a_concert_gets_its_own_tempo():
    truth = concert(5)
    found = decode(evidence_for(truth))
    assert downbeat_f(truth, found) > 0.99
    assert np.median(beats_of_bars(found)) == 4


def test_a_long_track_is_searched_in_pieces_of_bounded_size(monkeypatch):
    searched, search = [], pulse._best_path
    monkeypatch.setattr(
        pulse, "_best_path", lambda gains, *rest: searched.append(len(gains)) or search(gains, *rest)
    )
    evidence = evidence_for(concert(6))
    tracemalloc.start()
    decode(evidence)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert max(searched) <= 8 * 60 * FPS
    assert sum(searched) <= 3 * len(evidence.beat)
    assert peak_bytes < 50e6
