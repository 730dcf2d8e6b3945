from itertools import combinations, pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ritornello.analysis.suggestions.solver import chances_of


@given(bars=st.integers(1, 7), longest=st.integers(1, 8), seed=st.integers(0, 99))
def test_chances_equal_those_of_listing_every_partition(bars, longest, seed):
    scores = np.random.default_rng(seed).normal(0, 2, (bars + 1, longest))
    expected, total = np.zeros_like(scores), 0.0
    for inner in (each for count in range(bars) for each in combinations(range(1, bars), count)):
        loops = [(start, end - start - 1) for start, end in pairwise((0, *inner, bars))]
        if all(length < longest for _, length in loops):
            weight = np.exp(sum(scores[loop] for loop in loops))
            total += weight
            expected[tuple(np.transpose(loops))] += weight
    chances = chances_of(scores)
    assert np.allclose(chances.loops, expected / total)
    assert np.isclose(chances.log_total, np.log(total))
