"""Long random runs of edit, grid change, undo, redo, save and load."""

import random
from collections import Counter
from dataclasses import replace
from itertools import combinations

import jams
import pytest

from ritornello.errors import RefusedEdit
from ritornello.model import checks, edits, grid_edits, passages, review
from ritornello.model.annotation import Annotation
from ritornello.model.edits import Block
from ritornello.model.grid import Snap
from ritornello.model.history import History
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND, Span
from ritornello.project.autosave import Saving

DURATION = 90 * SECOND + 123_456_789
NOTES = ["", "=1+1", 'a "quote"\nand a line', "<b>é</b> 𝄞"]


class Person:
    """Does whatever comes to mind, mostly on bar lines."""

    def __init__(self, seed, scheme):
        self.chance, self.scheme = random.Random(seed), scheme

    def time(self, annotation):
        snap = self.chance.choice([Snap.BAR, Snap.BAR, Snap.BEAT, Snap.FREE])
        return annotation.grid.snap(self.chance.randint(-SECOND, DURATION + SECOND), DURATION, snap)

    def span(self, annotation):
        start = self.time(annotation)
        return Span(start, annotation.grid.snap(start + self.chance.randint(0, 15 * SECOND), DURATION))

    def one_of(self, things):
        if not len(things):
            raise RefusedEdit("There is nothing to pick.")
        return things[self.chance.randrange(len(things))]

    def block(self, annotation):
        return self.one_of([Block(lane.name, s) for lane in annotation.lanes for s in lane.segments])

    def edits(self, a):
        scheme, time, span, pick = self.scheme, self.time(a), self.span(a), self.chance.choice
        label = pick(list(scheme.labels.values()))

        def remark(block):
            segment = replace(block.segment, note=pick(NOTES), doubt=pick([True, False]))
            return edits.substitute(a, scheme, block, segment)

        def merge(block):
            return edits.merge(a, scheme, [block, edits.following(a, scheme, block)])[0]

        def suggestion():
            return edits.label_span(Annotation.blank(scheme, DURATION), scheme, label, span)[1]

        return {
            "label": lambda: edits.label_span(a, scheme, label, span)[0],
            "tap": lambda: edits.tap(a, scheme, label, time)[0],
            "edge": lambda: edits.move_edge(a, scheme, self.block(a), pick(["start", "end"]), time)[0],
            "move": lambda: passages.move_block(a, scheme, self.block(a), time)[0],
            "split": lambda: edits.split(a, scheme, self.block(a), time),
            "merge": lambda: merge(self.block(a)),
            "remark": lambda: remark(self.block(a)),
            "delete": lambda: edits.remove(a, [self.block(a)]),
            "clear": lambda: edits.clear(a, span),
            "paste": lambda: passages.paste(a, scheme, a, span, time)[0],
            "accept": lambda: review.accept(a, scheme, [suggestion()]),
            "reject": lambda: review.reject(a, scheme, suggestion(), []),
            "snap": lambda: checks.snap_again(a, scheme),
            "shift": lambda: edits.shift_all(a, self.chance.randint(-SECOND, SECOND)),
        }

    def grid_changes(self, a):
        grid, time, bpm = a.grid, self.chance.randint(0, DURATION), self.chance.uniform(60, 180)
        taps = range(time, min(time + 9 * SECOND, DURATION), 2 * SECOND)
        return {
            "tempo": lambda: grid_edits.constant_tempo(bpm=bpm, downbeat=time, duration=DURATION),
            "add line": lambda: grid_edits.add_line(grid, time),
            "remove line": lambda: grid_edits.remove_line(grid, int(self.one_of(grid.downbeats))),
            "move line": lambda: grid_edits.move_line(grid, grid.snap(time, DURATION), time),
            "tap bars": lambda: grid_edits.bars_from_taps(grid, taps),
            "downbeat": lambda: grid_edits.mark_downbeat(grid, time),
            "phase": lambda: grid_edits.shift_phase(grid),
            "metre": lambda: grid_edits.set_metre(grid, time, self.chance.randint(2, 7)),
            "halve": lambda: grid_edits.halve_bars(grid),
            "double": lambda: grid_edits.double_bars(grid),
        }

    def change(self, annotation):
        if self.chance.random() < 0.25:
            title, change = self.chance.choice(list(self.grid_changes(annotation).items()))
            return title, replace(annotation, grid=change())
        title, change = self.chance.choice(list(self.edits(annotation).items()))
        return title, change()


def assert_invariants(annotation, scheme):
    """Checked here afresh, so that a hole in the model's own checks would show."""
    assert annotation.duration == DURATION
    assert [lane.name for lane in annotation.lanes] == [dimension.name for dimension in scheme.dimensions]
    for lane in annotation.lanes:
        for segment in lane.segments:
            assert type(segment.start) is type(segment.end) is int
            assert 0 <= segment.start <= segment.end <= DURATION
            assert (segment.start == segment.end) == (lane.kind is LaneKind.POINTS)
            assert scheme.label_in(lane.name, segment.label)
        for first, second in combinations(lane.segments, 2):
            if second.start < first.end or second.start == first.start:
                assert lane.kind is LaneKind.LAYERED
                assert second.label not in (first.label, *scheme.labels[first.label].excludes)


@pytest.mark.parametrize("seed", range(3))
def test_nothing_breaks_or_goes_missing(open_saver, scheme, seed):
    person, saver, done = Person(seed, scheme), open_saver(), Counter()
    history = History(replace(saver.loaded.annotation, duration=DURATION))
    past, future = [history.current], []
    for _ in range(2000):
        roll = person.chance.random()
        if roll < 0.15:
            history.undo()
            if len(past) > 1:
                future.append(past.pop())
        elif roll < 0.25:
            history.redo()
            if future:
                past.append(future.pop())
        elif roll < 0.27:
            saver.save(history.current)
            assert saver.close().kind is Saving.SAVED
            saver = open_saver()
            assert saver.loaded.annotation == history.current
            history, past, future = History(saver.loaded.annotation), [history.current], []
        else:
            try:
                title, changed = person.change(history.current)
            except RefusedEdit:
                continue
            assert_invariants(changed, scheme)
            history.push(title, changed)
            past, future = [*past, changed], []
            done[title] += 1
        assert history.current == past[-1]
    assert done.keys() == person.edits(past[-1]).keys() | person.grid_changes(past[-1]).keys()
    assert jams.load(str(saver.path), validate=True).annotations
