"""Boundary and grouping scores equal mir_eval's wherever the protocols coincide."""

from itertools import pairwise

import mir_eval
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ritornello.measures.boundaries import Trim, boundary_score, segments_from
from ritornello.measures.grouping import grouping_scores
from ritornello.model.time import SECOND, to_ticks


@st.composite
def segmentations(draw, step):
    inner = draw(st.sets(st.integers(int(1 / step), int(39 / step)), min_size=1, max_size=10))
    times = [0.0, *(round(index * step, 4) for index in sorted(inner)), 40.0]
    labels = ["a", *(draw(st.sampled_from("bcd")) for _ in inner)]
    return [(start, end, label) for (start, end), label in zip(pairwise(times), labels, strict=True)]


def intervals(rows):
    return np.array([row[:2] for row in rows])


@given(segmentations(0.25), segmentations(0.25), st.sampled_from([0.5, 3.0]), st.booleans())
def test_boundaries(reference, estimate, window_s, trimmed):
    ours = boundary_score(
        segments_from(reference),
        segments_from(estimate),
        window=to_ticks(window_s),
        trim=Trim.ENDS if trimmed else Trim.NONE,
    )
    theirs = mir_eval.segment.detection(intervals(reference), intervals(estimate), window_s, trim=trimmed)
    assert ours == pytest.approx(theirs)


@given(segmentations(0.1), segmentations(0.013))
def test_pairwise_and_entropy(reference, estimate):
    ours = grouping_scores(segments_from(reference), segments_from(estimate))
    arguments = [x for rows in (reference, estimate) for x in (intervals(rows), [row[2] for row in rows])]
    assert ours.pairwise == pytest.approx(mir_eval.segment.pairwise(*arguments), abs=1e-12)
    assert ours.entropy == pytest.approx(mir_eval.segment.nce(*arguments), abs=1e-9)


def test_each_trim_removes_more_free_hits():
    reference = segments_from([(0, 2, "#"), (2, 20, "A"), (20, 38, "B"), (38, 40, "#")])
    estimate = segments_from([(0, 2, ""), (2, 30, ""), (30, 38, ""), (38, 40, "")])
    scores = [boundary_score(reference, estimate, window=SECOND // 2, trim=trim).f for trim in Trim]
    assert scores == pytest.approx([4 / 5, 2 / 3, 0])


def test_case_tells_labels_apart():
    one, other = (segments_from([(0, 10, "A"), (10, 20, label)]) for label in "aA")
    assert grouping_scores(one, other).pairwise.precision == pytest.approx(2 * 4950 / 19900)
