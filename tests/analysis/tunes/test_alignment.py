import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ritornello.analysis.tunes.alignment import Costs, chained_paths, chained_scores
from ritornello.analysis.tunes.chroma import Profile, unit
from ritornello.analysis.tunes.passages import shared_passages
from ritornello.analysis.tunes.ranking import rank
from ritornello.model.time import SECOND

COSTS = Costs(threshold=0.2, restart=2, bend=0.1)


def music(seed, frames):
    return unit(np.random.default_rng(seed).normal(size=(frames, 12, 4)).astype(np.float32))


def test_each_chorus_adds_up_in_its_own_key():
    chorus = music(0, 30)
    query = np.concatenate([music(1, 10), chorus, chorus, np.roll(chorus, 3, axis=1)])
    [scores] = chained_scores(query, [chorus], COSTS)
    assert scores[[0, 3]] == pytest.approx([46, 24], abs=0.5)
    paths = chained_paths(query, chorus, COSTS, shifts=range(12))
    assert [(path.start, path.end, path.shift) for path in paths[-3:]] == [
        (10, 40, 0),
        (40, 70, 0),
        (70, 100, 3),
    ]


@given(st.lists(st.integers(0, 900), min_size=1, max_size=6), st.integers(0, 11))
def test_a_score_follows_transposition_and_ignores_the_other_references(lengths, shift):
    references = [music(seed, length) for seed, length in enumerate(lengths)]
    query = np.concatenate([references[0][:12], music(9, 3)])
    alone = np.concatenate([chained_scores(query, [each], COSTS) for each in references])
    together = chained_scores(np.roll(query, shift, axis=1), references, COSTS)
    assert together == pytest.approx(np.roll(alone, shift, axis=1), abs=1e-3)


@given(st.floats(0.5, 2.4), st.integers(-5, 6))
def test_time_is_mapped_at_any_pace(pace, shift):
    reference = music(0, 40).repeat(2, axis=0)
    query = np.roll(reference[np.arange(0, 80, pace).astype(int)], shift, axis=1)
    [passage] = shared_passages(Profile(query, SECOND // 2), Profile(reference, SECOND // 2))
    assert passage.shift == shift
    assert passage.time_here(20 * SECOND) / SECOND == pytest.approx(20 / pace, abs=1)


def test_a_tune_is_found_among_more_than_the_shortlist_holds():
    references = [Profile(music(seed, 20).repeat(4, axis=0), SECOND) for seed in range(150)]
    query = Profile(np.roll(np.tile(references[117].frames, (6, 1, 1)), -2, axis=1), SECOND)
    ranking = rank(query, references, [seed // 2 for seed in range(150)])
    closest = ranking.tunes[0].performances[0]
    assert (ranking.tunes[0].tune, closest.reference, closest.shift) == (58, 117, -2)
    assert len(ranking.tunes) == 75 and ranking.confident
