from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from ritornello.measures.agreement import compare
from ritornello.measures.assignment import best_assignment
from ritornello.measures.boundaries import Trim
from ritornello.measures.consensus import Agenda, Side, start_consensus, take
from ritornello.measures.figures import HEADLINES, figures_of
from ritornello.measures.reduction import reduce_form
from ritornello.measures.study import study_of, track_agreement
from ritornello.measures.versions import Version
from tests.measures.making import SCHEME, renumbered, renumberings, rows, versions


def all_figures(comparison):
    return {
        (lane, key): value
        for lane, scores in comparison.scores.items()
        for key, value in figures_of(scores).items()
        if value is not None
    }


@given(versions(), renumberings(), st.sampled_from(Trim))
def test_a_version_agrees_fully_with_itself_however_numbered(one, names, trim):
    comparison = compare(one, renumbered(one, names), SCHEME, trim=trim)
    assert set(all_figures(comparison).values()) == {1.0}
    assert comparison.differences == comparison.left_out == []


@given(versions(), versions("bob"), renumberings(), renumberings())
def test_renumbering_changes_nothing(one, other, ours, theirs):
    before = compare(one, other, SCHEME)
    after = compare(renumbered(one, ours), renumbered(other, theirs), SCHEME)
    assert all_figures(after) == pytest.approx(all_figures(before))
    assert Counter((d.lane, d.kind, d.span) for d in after.differences) == Counter(
        (d.lane, d.kind, d.span) for d in before.differences
    )
    assert reduce_form(renumbered(one, ours).annotation, SCHEME) == reduce_form(one.annotation, SCHEME)


@given(versions(), versions("bob"), st.sampled_from(Trim))
def test_symmetric_measures_are_symmetric(one, other, trim):
    forth, back = (all_figures(compare(a, b, SCHEME, trim=trim)) for a, b in ((one, other), (other, one)))
    symmetric = [(lane, key) for lane, key in forth if key in {figure.key for figure in HEADLINES}]
    assert [back[key] for key in symmetric] == pytest.approx([forth[key] for key in symmetric])
    assert back["loop", "pairwise_precision"] == pytest.approx(forth["loop", "pairwise_recall"])
    rates = [study_of(order, SCHEME).overall_recognition.rate for order in ([one, other], [other, one])]
    assert rates[0] == pytest.approx(rates[1])


@given(versions(), versions("bob"), versions("cy"), renumberings())
def test_alpha_depends_on_neither_order_nor_numbers(a, b, c, names):
    alphas = track_agreement("song", [a, b, c], SCHEME).alphas
    assert track_agreement("song", [c, renumbered(a, names), b], SCHEME).alphas == pytest.approx(alphas)
    copies = [a, renumbered(a, names), renumbered(a, {})]
    assert set(track_agreement("song", copies, SCHEME).alphas.values()) == {1.0}


@given(versions(), versions("bob"), st.sampled_from(Side), st.randoms(use_true_random=False))
def test_taking_one_side_everywhere_gives_that_side(one, other, side, random):
    comparison = compare(one, other, SCHEME)
    consensus = start_consensus(comparison, "consensus")
    assert Agenda(comparison).unsettled(consensus) == comparison.differences
    differences = comparison.differences
    for difference in random.sample(differences, len(differences) // 2):
        consensus = take(consensus, comparison, difference, random.choice(list(Side)))
    for difference in random.sample(differences, len(differences)):
        consensus = take(consensus, comparison, difference, side)
    assert Agenda(comparison).unsettled(consensus) == []
    winner = one if side is Side.FIRST else other
    assert compare(winner, Version("song", "consensus", consensus), SCHEME).differences == []


@given(versions(), versions("bob"), st.randoms(use_true_random=False))
def test_any_mix_of_sides_covers_the_track_with_edges_that_someone_drew(one, other, random):
    comparison = compare(one, other, SCHEME)
    consensus = start_consensus(comparison, "consensus")
    for difference in random.sample(comparison.differences, len(comparison.differences)):
        consensus = take(consensus, comparison, difference, random.choice(list(Side)))
    loops = consensus.lane("loop")
    assert loops.gaps(consensus.duration) == [], rows(consensus, "loop")
    assert set(loops.edges) <= {*one.annotation.lane("loop").edges, *other.annotation.lane("loop").edges}


@given(st.integers(0, 10_000))
def test_assignment_weighs_as_much_as_scipys(seed):
    random = np.random.default_rng(seed)
    matrix = random.integers(0, 9, random.integers(1, 9, 2)) * (random.random() < 0.9)
    found = best_assignment([{c: int(w) for c, w in enumerate(row) if w} for row in matrix])
    assert len(set(found.values())) == len(found)
    best = matrix[linear_sum_assignment(matrix, maximize=True)].sum()
    assert sum(matrix[row, column] for row, column in found.items()) == best
