from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ritornello.analysis.segmenters import lsd
from ritornello.analysis.segmenters.cbm import Cbm
from ritornello.analysis.segmenters.foote import Foote
from ritornello.analysis.segmenters.lsd import Lsd
from ritornello.analysis.segmenters.partition import best_partition
from ritornello.analysis.segmenters.registry import SEARCHED, segmenter_named
from ritornello.analysis.segmenters.similarity import MEASURES, SelfSimilarity, band_of, self_similarity
from ritornello.errors import RitornelloError
from tests.analysis.segmenters import as_seg_peer

seeds = st.integers(0, 2**32 - 1)
needs_peer = pytest.mark.skipif(not as_seg_peer.installed(), reason="as-seg isn't installed")
EVERY_KIND = [Cbm(), Cbm(bands=None, penalty=1, measure="cosine"), Foote(), Lsd()]


def song(form, seed=0, noise=0.2):
    """Bars from a form such as [("A", 8), ("B", 4)]."""
    random = np.random.default_rng(seed)
    sections = {letter: random.normal(size=40) for letter, _ in form}
    bars = np.array([sections[letter] for letter, length in form for _ in range(length)])
    return (bars + noise * random.normal(size=bars.shape)).astype(np.float32)


def random_song(seed, sections=10):
    random = np.random.default_rng(seed)
    return song([(random.integers(4), random.integers(2, 14)) for _ in range(sections)], seed, noise=0.8)


def test_similarities_follow_their_definitions():
    vectors = random_song(1) + 30  # as alike as spectrograms in decibels are
    unit = vectors.astype(float) / np.linalg.norm(vectors.astype(float), axis=1, keepdims=True)
    distances = np.linalg.norm(unit[:, None] - unit, axis=2)
    gamma = 1 / (2 * distances[~np.eye(len(unit), dtype=bool)].std())
    assert self_similarity(vectors, "rbf") == pytest.approx(np.exp(-gamma * distances**2), abs=1e-6)
    assert self_similarity(vectors, "cosine") == pytest.approx(unit @ unit.T, abs=1e-6)


@pytest.mark.parametrize("measure", MEASURES)
def test_the_band_of_a_long_track_is_that_of_its_matrix(measure):
    similarity = SelfSimilarity(random_song(2, sections=70))
    assert len(similarity) > 400
    assert similarity.band(15, measure) == pytest.approx(band_of(similarity.matrix(measure), 15), abs=1e-5)


@pytest.mark.parametrize("segmenter", [Cbm(), Cbm(bands=None), Foote(kernel_bars=8), Lsd(clusters=3)])
def test_plain_sections_are_found(segmenter):
    vectors = song([("A", 8), ("B", 8), ("A", 8), ("C", 10), ("B", 8)])
    assert segmenter.boundaries(SelfSimilarity(vectors)).tolist() == [0, 8, 16, 24, 34, 42]


@pytest.mark.parametrize("segmenter", EVERY_KIND)
@pytest.mark.parametrize("bars", [0, 1, 2, 3, 11, 12, 13, 40])
@pytest.mark.parametrize("fill", [np.zeros, np.ones, np.random.default_rng(0).random])
@pytest.mark.filterwarnings("error")
def test_short_silent_and_constant_tracks_are_covered(segmenter, bars, fill):
    found = segmenter.boundaries(SelfSimilarity(fill((bars, 5))))
    assert (found[0], found[-1]) == (0, bars)
    assert (np.diff(found) > 0).all()


@pytest.mark.parametrize("segmenter", [Foote(), Lsd()])
def test_nothing_changes_in_a_constant_track(segmenter):
    assert segmenter.boundaries(SelfSimilarity(np.ones((60, 5)))).tolist() == [0, 60]


@given(seeds, st.sampled_from([None, 2, 7]))
def test_cbm_scores_are_banded_block_sums(seed, bands):
    matrix = np.random.default_rng(seed).random((12, 12))
    scores = Cbm(bands=bands).segment_scores(matrix)
    offsets = np.abs(np.subtract.outer(range(12), range(12)))
    counted = matrix * ((offsets > 0) & (offsets <= (bands or 12)))
    for start, end in combinations(range(13), 2):
        assert scores[end, end - start] == pytest.approx(counted[start:end, start:end].sum() / (end - start))


@given(seeds, st.sets(st.integers(-1, 10), max_size=2), st.sets(st.integers(-1, 10), max_size=3))
def test_the_partition_is_the_best_that_obeys_the_constraints(seed, forced, forbidden):
    scores = np.random.default_rng(seed).normal(size=(10, 6))
    inner = set(range(1, 9))
    paths = [(0, *cuts, 9) for count in range(9) for cuts in combinations(sorted(inner), count)]
    allowed = [
        path
        for path in paths
        if max(np.diff(path)) <= 5
        and forced & inner <= set(path)
        and not (forbidden - forced) & inner & set(path)
    ]
    best = max(allowed, key=lambda path: sum(scores[end, end - start] for start, end in pairwise(path)))
    assert tuple(best_partition(scores, forced=forced, forbidden=forbidden)) == best


def test_a_forbidden_stretch_may_be_longer_than_the_longest_segment():
    found = Cbm().boundaries(SelfSimilarity(random_song(3, 14)), forced=[5, 70], forbidden=range(6, 70))
    assert found[(found >= 5) & (found <= 70)].tolist() == [5, 70]


def test_the_penalty_prefers_eight_bars():
    assert Cbm(penalty=0, bands=None).boundaries_of_matrix(np.ones((24, 24))).tolist() == [0, 24]
    assert Cbm(penalty=20, bands=None).boundaries_of_matrix(np.ones((24, 24))).tolist() == [0, 8, 16, 24]


def test_lsd_refuses_more_bars_than_it_can_take(monkeypatch):
    monkeypatch.setattr(lsd, "MOST_BARS", 20)
    with pytest.raises(RitornelloError, match="at most 20 bars"):
        Lsd().boundaries(SelfSimilarity(random_song(0)))


def test_names_and_settings():
    assert segmenter_named("cbm") == Cbm(measure="rbf", bands=7, penalty=0)
    assert segmenter_named("CBM: measure=cosine, bands=full,penalty=0.5") == Cbm(
        measure="cosine", bands=None, penalty=0.5
    )
    assert {name: len(grid) for name, grid in SEARCHED.items()} == {"cbm": 4, "foote": 18, "lsd": 10}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cmb", "Choose from cbm, foote, lsd"),
        ("lsd:k=3", "It has clusters"),
        ("cbm:penalty=nan", "a number from 0 up"),
        ("foote:kernel_bars=0", "from 2 to 128"),
        ("foote:measure=l2", "rbf or cosine"),
    ],
)
def test_bad_settings_are_explained(text, message):
    with pytest.raises(RitornelloError, match=message):
        segmenter_named(text)


@needs_peer
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.filterwarnings("ignore")
def test_cbm_and_foote_agree_with_the_authors(seed):
    similarity = SelfSimilarity(random_song(seed))
    for cbm in (*SEARCHED["cbm"], Cbm(penalty=1), Cbm(penalty=1, bands=3)):
        expected = as_seg_peer.cbm_boundaries(similarity.matrix(cbm.measure), cbm)
        assert cbm.boundaries(similarity).tolist() == expected
    for foote in SEARCHED["foote"]:
        expected = as_seg_peer.foote_boundaries(similarity.matrix(foote.measure), foote)
        assert foote.boundaries(similarity).tolist() == expected


@needs_peer
@pytest.mark.parametrize("bars", [5, 8, 9, 33, 64, 70])
@pytest.mark.filterwarnings("ignore")
def test_ties_break_as_the_authors_do(bars):
    blocks = np.arange(bars) // 20
    for matrix in (np.ones((bars, bars)), np.eye(bars), 1.0 * (blocks[:, None] == blocks)):
        for cbm in (Cbm(), Cbm(bands=None), Cbm(penalty=1)):
            assert cbm.boundaries_of_matrix(matrix).tolist() == as_seg_peer.cbm_boundaries(matrix, cbm)


@needs_peer
@pytest.mark.filterwarnings("ignore")
def test_lsd_has_the_eigenvectors_of_msaf():
    vectors = random_song(0).astype(float)
    settings = {"rec_width": 1, "rec_smooth": 1, "evec_smooth": 1}
    theirs = as_seg_peer.module("baseline_segmenter.lsd.msaf_copy").embed_beats(
        vectors.T, vectors.T, settings
    )
    ours = lsd.eigenvectors(SelfSimilarity(vectors))
    assert np.abs(ours[:, :16]) == pytest.approx(np.abs(theirs[:, :16]), abs=1e-6)
