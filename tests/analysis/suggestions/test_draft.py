"""The shipped weights on the sample song, which they were neither trained nor tuned on."""

import tracemalloc
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ritornello.analysis import pipeline
from ritornello.analysis.features import Features, features_of
from ritornello.analysis.suggestions.analysis import analyse_bars
from ritornello.analysis.suggestions.draft import repeats_of, suggest
from ritornello.analysis.suggestions.fitting import fitted_around
from ritornello.analysis.suggestions.identity import ANONYMOUS, NUMBERED
from ritornello.audio.sound import Sound
from ritornello.measures.boundaries import edges
from ritornello.measures.grouping import grouping_scores
from ritornello.model import review
from ritornello.model.annotation import Annotation, Origin, Rejection, Segment
from ritornello.model.edits import Block
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND, Span
from ritornello.project.cache import Cache
from ritornello.resources import default_scheme
from tests.analysis.suggestions.study import RATE, sample_song

NO_CACHE, SCHEME = Cache(None), default_scheme()
SOUND, TRUTH = sample_song()
BLANK = replace(Annotation.blank(SCHEME, SOUND.duration), grid=TRUTH.grid)


@cache
def features():
    return features_of(SOUND, cache=NO_CACHE)


@cache
def analysis():
    return analyse_bars(features(), TRUTH.grid)


def bar(number):
    return int(TRUTH.grid.downbeats[number - 1])


def with_own(lane, *segments):
    return BLANK.with_lane(BLANK.lane(lane).with_segments(segments))


def loops(annotation=BLANK, **options):
    return suggest(analysis(), annotation, **options).segments("loop")


def inner_edges(segments):
    return edges(segments)[1:-1]


def label_at(segments, number):
    return next((each.label for each in segments if each.overlaps(bar(number), bar(number) + 1)), None)


def test_the_song_s_loops_are_found_and_numbered_by_first_appearance():
    found = loops()
    true, markers = set(inner_edges(TRUTH.segments("loop"))), edges(TRUTH.segments("marker"))
    assert true <= set(inner_edges(found)) <= true.union(markers)
    assert len(found) <= len(TRUTH.segments("loop")) + 1
    assert grouping_scores(TRUTH.segments("loop"), found, anonymous=ANONYMOUS).pairwise.f > 0.95
    numbers = list(dict.fromkeys(loop.label for loop in found if loop.label in NUMBERED))
    assert numbers == list(NUMBERED[: len(numbers)])


def test_roles_and_variations_are_right_where_they_are_given():
    draft = suggest(analysis(), BLANK)
    assert [label_at(draft.segments("role"), n) for n in (2, 8, 56, 70)] == ["IO", None, "Chorus1", "IO"]
    assert [label_at(draft.segments("variation"), n) for n in (8, 44)] == [None, "-"]
    suggestions = [segment for lane in draft.lanes for segment in lane.segments]
    assert all(each.origin is Origin.SUGGESTED and 0 < each.confidence <= 1 for each in suggestions)


def test_a_chorus_in_another_key_is_the_same_loop():
    pitch, per_tick = features().pitch.copy(), len(features().pitch) / SOUND.duration
    last_chorus = slice(round(bar(61) * per_tick), round(bar(69) * per_tick))
    pitch[last_chorus] = np.roll(pitch[last_chorus], 2, axis=1)
    found = suggest(analyse_bars(replace(features(), pitch=pitch), TRUTH.grid), BLANK).segments("loop")
    assert label_at(found, 64) == label_at(found, 28) != label_at(found, 8)


def test_level_changes_nothing():
    quiet = pipeline.analyse(Sound.from_array(SOUND.mono(RATE) / 20, RATE), grid=TRUTH.grid, cache=NO_CACHE)
    assert [(s.span, s.label) for s in quiet.segments("loop")][:-1] == [(s.span, s.label) for s in loops()][
        :-1
    ]


def test_finer_and_coarser_change_the_number_of_loops():
    coarse, usual, fine = (len(loops(granularity=each)) for each in (-1, 0, 1))
    assert coarse < usual < fine


def test_a_person_s_number_spreads_to_the_repeats():
    own = with_own("loop", Segment(bar(25), bar(33), "CSLoop1"))
    assert [label_at(loops(own), n) == "CSLoop1" for n in (8, 28, 56, 64)] == [False, False, True, True]
    assert repeats_of(analysis(), Span(bar(25), bar(33))) == [(bar(53), bar(61)), (bar(61), bar(69))]


def test_a_rejected_layer_stays_away():
    [chorus, *_] = [s for s in suggest(analysis(), BLANK).segments("role") if s.label == "Chorus1"]
    rejected = review.reject(BLANK, SCHEME, Block("role", chorus), [])
    assert not any(each.overlaps(*chorus.span) for each in suggest(analysis(), rejected).segments("role"))


@settings(max_examples=25)
@given(
    cuts=st.lists(st.integers(0, SOUND.duration) | st.integers(1, 72).map(bar), max_size=8, unique=True),
    refused=st.sets(st.integers(2, 72).map(bar), max_size=40),
    granularity=st.floats(-1, 1),
)
def test_suggestions_keep_clear_of_a_person_s_work_and_rejections(cuts, refused, granularity):
    own = [Segment(*span, "CSLoop2") for span in list(pairwise(sorted(cuts)))[::2]]
    rejections = tuple(Rejection("loop", "", time, time) for time in refused)
    annotation = replace(with_own("loop", *own), rejected=rejections)
    solved = suggest(analysis(), annotation, granularity=granularity)
    for draft in (solved, fitted_around(suggest(analysis(), BLANK), annotation)):
        found = draft.segments("loop")
        assert not any(loop.overlaps(*mine.span) for loop in found for mine in own)
        assert not any(a.end == b.start and a.end in refused for a, b in pairwise(found))
        assert sum(loop.length for loop in (*found, *own)) > 0.95 * SOUND.duration


@pytest.mark.parametrize("seconds", [0.01, 0.6, 3, 9])
@pytest.mark.parametrize("level", [0, 0.2])
def test_short_or_silent_sound_is_no_error(seconds, level):
    samples = level * np.random.default_rng(0).standard_normal(round(seconds * RATE))
    grid = Grid.from_seconds(np.arange(0, 12, 0.5), np.arange(24) % 4 + 1)
    draft = pipeline.analyse(Sound.from_array(samples, RATE), grid=grid, cache=NO_CACHE)
    assert bool(draft.segments("loop")) == (level > 0 and seconds > 0.5)


def test_a_long_pause_gets_no_loop():
    samples, pause = SOUND.mono(RATE), Span(bar(41), bar(49))
    samples[pause.start * RATE // SECOND : pause.end * RATE // SECOND] = 0
    draft = pipeline.analyse(Sound.from_array(samples, RATE), grid=TRUTH.grid, cache=NO_CACHE)
    assert draft.lane("loop").gaps(bar(70)) == [pause]


def test_memory_is_linear_in_the_length_of_a_concert():
    def peak_bytes(copies):
        song, shifts = features(), np.arange(copies)[:, None] * SOUND.duration
        long = Features(copies * SOUND.duration, *(np.tile(a, (copies, 1)) for a in (song.mel, song.pitch)))
        grid = Grid((TRUTH.grid.times + shifts).ravel(), np.tile(TRUTH.grid.positions, copies))
        tracemalloc.start()
        found = suggest(analyse_bars(long, grid), Annotation(long.duration)).segments("loop")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert len(found) > 8 * copies
        return peak

    assert peak_bytes(24) < 4.4 * peak_bytes(6)
