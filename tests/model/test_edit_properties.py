"""What holds for any annotation, whatever edits made it."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ritornello.errors import RefusedEdit
from ritornello.model import edits, passages, review
from ritornello.model.annotation import Annotation, Origin
from ritornello.model.checks import off_grid, snap_again
from ritornello.model.edits import Block
from ritornello.model.grid import Grid
from ritornello.model.history import History
from ritornello.model.time import SECOND, Span
from ritornello.resources import default_scheme

SCHEME = default_scheme()
BEATS = 0.3 + np.cumsum(np.linspace(0.45, 0.6, 4 * 24))  # It slows down, so bars differ in length.
GRID = Grid.from_seconds(BEATS, np.arange(len(BEATS)) % 4 + 1)
BLANK = replace(Annotation.blank(SCHEME, 53 * SECOND), grid=GRID)
LINES = GRID.lines(BLANK.duration).tolist()

lines = st.sampled_from(LINES)
steps = st.tuples(
    st.sampled_from(["tap", "label", "label", "edge", "split", "merge", "move", "paste", "clear"]),
    st.sampled_from(list(SCHEME.labels.values())),
    lines,
    lines,
    st.integers(0, 99),
)


def blocks_of(annotation):
    return [Block(lane.name, segment) for lane in annotation.lanes for segment in lane.segments]


def stepped(annotation, kind, label, one, other, pick):
    span, blocks = Span(*sorted((one, other))), blocks_of(annotation)
    if kind == "tap" or not blocks:
        return edits.tap(annotation, SCHEME, label, one)[0]
    block = blocks[pick % len(blocks)]
    return {
        "label": lambda: edits.label_span(annotation, SCHEME, label, span)[0],
        "edge": lambda: edits.move_edge(annotation, SCHEME, block, ("start", "end")[pick % 2], one)[0],
        "split": lambda: edits.split(annotation, SCHEME, block, one),
        "merge": lambda: edits.merge(annotation, SCHEME, [block, edits.following(annotation, SCHEME, block)])[
            0
        ],
        "move": lambda: passages.move_block(annotation, SCHEME, block, one)[0],
        "paste": lambda: passages.paste(annotation, SCHEME, annotation, span, LINES[pick % len(LINES)])[0],
        "clear": lambda: edits.clear(annotation, span),
    }[kind]()


def edited(script):
    annotation = BLANK
    for step in script:
        with suppress(RefusedEdit):
            annotation = stepped(annotation, *step)
    return annotation


annotations = st.lists(steps, min_size=3, max_size=25).map(edited)


@given(annotations)
def test_labels_that_exclude_each_other_never_share_time(annotation):
    for lane in annotation.lanes:
        for one, other in combinations(lane.segments, 2):
            if edits.excluded_by(SCHEME, lane, one.label)(other):
                assert one.end <= other.start


@given(annotations)
def test_edits_on_bar_lines_leave_every_edge_on_one(annotation):
    assert off_grid(annotation, SCHEME) == {}


@given(annotations, st.integers(-900, 900))
def test_snapping_after_a_new_grid_keeps_every_segment(annotation, shift_ms):
    moved = replace(annotation, grid=Grid.from_seconds(BEATS + 1 + shift_ms / 1000, GRID.positions))
    snapped = snap_again(moved, SCHEME)
    assert [b.segment.label for b in blocks_of(snapped)] == [b.segment.label for b in blocks_of(moved)]
    assert snap_again(snapped, SCHEME) == snapped


@given(annotations, annotations)
def test_accepting_never_changes_the_persons_own_segments(own, draft):
    offered = review.pending(own, SCHEME, draft)
    if not offered:
        with pytest.raises(RefusedEdit):
            review.accept(own, SCHEME, offered)
        return
    accepted = review.accept(own, SCHEME, offered)
    assert [b for b in blocks_of(accepted) if b.segment.origin is not Origin.ACCEPTED] == blocks_of(own)
    assert len(blocks_of(accepted)) == len(blocks_of(own)) + len(offered)
    assert review.pending(accepted, SCHEME, draft) == []


@given(st.integers(1, 10), st.integers(1, 6), st.integers(1, 18))
def test_a_pasted_passage_keeps_its_length_in_bars(first, count, destination):
    span = Span(LINES[first], LINES[first + count])
    source, _ = edits.label_span(BLANK, SCHEME, SCHEME.labels["PLead1"], span)
    _, covered = passages.paste(BLANK, SCHEME, source, span, LINES[destination])
    assert covered == (LINES[destination], LINES[destination + count])


@given(st.lists(annotations, min_size=1, max_size=5))
def test_undo_and_redo_retrace_every_step(versions):
    history = History(BLANK)
    for version in versions:
        history.push("Edit", version)
    for version in reversed(versions):
        assert history.current is version
        history.undo()
    assert (history.current, history.undo_title) == (BLANK, None)
    for version in versions:
        history.redo()
        assert history.current is version
