"""Small cases, with the answers worked out on paper."""

from dataclasses import replace

import pytest

from ritornello.measures.agreement import compare
from ritornello.measures.alpha import Unit, alpha_of, disagreement
from ritornello.measures.boundaries import Trim
from ritornello.measures.study import track_agreement
from ritornello.model.time import SECOND, Span
from tests.measures.making import SCHEME, bars, version


def compared(one, other, trim=Trim.ENDS, **fields):
    return compare(version(one, **fields), version(other, "bob", **fields), SCHEME, trim=trim)


def test_sharing_only_the_tracks_ends_scores_nothing_unless_untrimmed():
    texts = "1 0 10, 2 10 40", "1 0 30, 2 30 40"
    assert compared(*texts).scores["loop"].loose.f == 0
    assert compared(*texts, Trim.NONE).scores["loop"].loose.f == pytest.approx(2 / 3)


def test_double_trimming_drops_outer_silence():
    texts = "silence 0 4, A 4 20, B 20 40", "silence 0 4, A 4 30, B 30 40"
    assert [compared(*texts, trim).scores["section"].strict.f for trim in Trim] == [0.75, 0.5, 0]


def test_an_unlabelled_lead_in_has_an_edge_unless_double_trimmed():
    texts = "A 4 20, B 20 40", "A 4 30, B 30 40"
    scores = [compared(*texts, trim, duration_s=44).scores["section"].strict.f for trim in Trim]
    assert scores == pytest.approx([3 / 4, 1 / 2, 0])


def test_a_layers_edges_count_unless_they_are_the_tracks_ends():
    scores = compared("1 0 100, PLead1 0 40, PLead1 60 80", "1 0 100, PLead2 0 40, PLead2 60 100").scores
    assert scores["instrument"].strict == pytest.approx((1, 2 / 3, 0.8))
    # Present for 60 s and 80 s, agreeing on 80 s of 100: chance is 0.6 × 0.8 + 0.4 × 0.2 = 0.56.
    assert scores["instrument"].layers == {"PLead1": pytest.approx((0.24 / 0.44, 0.75))}


def test_a_lane_that_is_empty_for_both_has_no_score_and_for_one_scores_zero():
    scores = compared("1 0 40, Chorus1 10 20", "1 0 40").scores
    assert list(scores) == ["loop", "role"]
    assert (scores["role"].loose.f, scores["role"].kappa, scores["role"].overlap) == (0, 0, 0)


def test_two_anonymous_loops_are_not_the_same_loop():
    grouping = compared("CSLoopA 0 10, CSLoopA 10 20", "1 0 10, 1 10 20").scores["loop"].grouping
    assert grouping.pairwise[:2] == pytest.approx((2 * 4950 / 19900, 1))


def test_same_bar_forgives_a_beat_but_not_a_bar():
    scores = compared("1 0 8, 2 8 16, 3 16 40", "1 0 8.75, 2 8.75 18, 3 18 40", grid=bars(40)).scores["loop"]
    assert (scores.strict.f, scores.same_bar.f, scores.loose.f) == (0, 0.5, 1)


def test_different_grids_are_both_used():
    one, other = version("1 0 8, 2 8 40", grid=bars(40, 2)), version("1 0 9.5, 2 9.5 40", grid=bars(40, 4))
    comparison = compare(one, other, SCHEME)
    assert comparison.scores["loop"].same_bar.f == 0.5
    assert "bar grids differ" in comparison.left_out[0]


def test_an_unfinished_version_is_scored_as_far_as_it_goes():
    comparison = compared("1 0 10, 2 10 20, 1 20 30, 3 30 60, SMode 40 60", "2 0 10, 1 10 20", duration_s=60)
    assert comparison.agreement == 1
    assert "Loop: ann's 0:20.0–1:00.0 is left out." in comparison.left_out
    assert any(note.startswith("Instrument is left out") for note in comparison.left_out)


def test_a_loop_left_running_in_the_window_is_unfinished_until_marked_done():
    whole = version("1 0 10, 2 10 20, 1 20 30, 3 30 60, 1 60 100")
    tapped = version("1 0 10, 2 10 20, 1 20 100", "bob", seconds_spent=30)
    assert compare(whole, tapped, SCHEME).pairs[0].span == Span(0, 20 * SECOND)
    done = replace(tapped, annotation=replace(tapped.annotation, done=True))
    assert compare(whole, done, SCHEME).scores["loop"].strict.recall == 0.5


def test_different_lengths_are_told():
    comparison = compared("A 0 10, B 10 30", "x 0 10, y 10 30, z 30 50")
    assert comparison.agreement == 1
    assert "The lengths differ: 0:30.0 for ann and 0:50.0 for bob." in comparison.left_out


def test_a_file_of_regions_is_not_cut_at_its_last_region():
    scores = compared("solo 10 20", "solo 10 20, solo 50 60").scores["section"]
    assert scores.overlap == 0.5


def test_imported_sections_face_the_loops():
    comparison = compared("1 0 10, 2 10 20, 1 20 30, PLead1 5 9", "verse 0 10, chorus 10 20, verse 20 30")
    assert comparison.pairs[0].names == {"verse": "CSLoop1", "chorus": "CSLoop2"}
    assert comparison.agreement == 1
    assert "Left out, since only ann has it: Instrument." in comparison.left_out


def test_words_mean_what_they_say_and_letters_do_not():
    assert compared("verse 0 10, chorus 10 20", "Chorus 0 10, Verse 10 20").scores["section"].same_label == 0
    assert compared("A 0 10, B 10 20", "B 0 10, A 10 20").scores["section"].same_label == 1


def test_alpha_on_krippendorffs_worked_example():
    """Four coders, twelve units and missing values: he gives 0.743."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert alpha_of([disagreement(Unit(1, values) for values in units)]) == pytest.approx(0.743, abs=5e-4)


def test_alpha_of_three_people():
    texts = ["1 0 10, 2 10 20, SMode 0 10", "3 0 10, 1 10 20, SMode 0 10", "2 0 15, 5 15 20, SMode 0 15"]
    alphas = track_agreement("song", [version(text) for text in texts], SCHEME).alphas
    # 600 values, 350 of one kind; 50 frames split two to one, each with two disagreeing coincidences.
    expected = 1 - 599 * 100 / (2 * 350 * 250)
    assert alphas == pytest.approx({"loop": expected, "instrument": expected})
