"""Files that give only starts: sections that run until the next, or beats."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ritornello.formats import limits
from ritornello.formats.assembly import Layer, dimension_for
from ritornello.formats.problems import quoted
from ritornello.formats.source import Source
from ritornello.formats.times import FLOAT_NOISE, when
from ritornello.model.annotation import Segment
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND, Ticks

END_LABEL = "end"
LONGEST_BEAT: Ticks = 5 * SECOND // 2
LONGEST_BAR: Ticks = 6 * SECOND
MOST_BEATS_IN_A_BAR = 32


class Instant(NamedTuple):
    line: int | None
    time: Ticks
    label: str


class Beat(NamedTuple):
    line: int | None
    time: Ticks
    position: int


def timed_labels(source: Source) -> list[Instant]:
    """A table's rows as a time and the rest."""
    table, instants = source.table, []
    for line in source.body():
        with source.row(line.number):
            instants.append(Instant(line.number, table.time(line.cells[0]), table.rest(line, 1)))
    return instants


def position_in(label: str) -> int | None:
    """Of `3` or `3.0`, or of `12.3`, which is bar and beat as Sonic Visualiser numbers them."""
    match = re.fullmatch(r"(\d{1,5})(?:[.,]0*(?:e[-+]?0+)?|\.(\d{1,2}))?", label)
    return int(match[2] or match[1]) if match else None


def typical_gap(instants: Sequence[Instant]) -> Ticks:
    gaps = sorted(abs(later.time - earlier.time) for earlier, later in pairwise(instants))
    return gaps[len(gaps) // 2] if gaps else 0


def count_beats(instants: Sequence[Instant]) -> bool:
    """Whether they come at a beat's pace, unlabelled or counting through bars."""
    if len(instants) < 2 or typical_gap(instants) > LONGEST_BAR:
        return False
    positions = [position_in(instant.label) for instant in instants]
    if all(position == 1 for position in positions):
        return True
    if typical_gap(instants) > LONGEST_BEAT:
        return False
    if not any(instant.label for instant in instants):
        return len(instants) >= 4
    steps = [
        later == 1 or (later == earlier + 1 and later <= MOST_BEATS_IN_A_BAR)
        for earlier, later in pairwise(position or 0 for position in positions)
    ]
    return sum(steps) >= 0.6 * len(steps) and not count_bars(instants)


def count_bars(instants: Sequence[Instant]) -> bool:
    """Whether they come at a bar's pace and are numbered straight through, past any metre."""
    numbers = [int(instant.label) for instant in instants if re.fullmatch(r"\d{1,5}", instant.label)]
    return (
        len(numbers) == len(instants) > 12
        and typical_gap(instants) <= LONGEST_BAR
        and all(later == earlier + 1 for earlier, later in pairwise(numbers))
    )


def counted_grid(source: Source, instants: Sequence[Instant]) -> Grid | None:
    """The grid that numbered instants stand for, if they stand for one."""
    if count_bars(instants):
        source.remark(None, f"{len(instants)} instants numbered straight through were taken for bar lines")
        return grid_from(source, [Beat(line, time, 1) for line, time, _ in instants])
    if count_beats(instants):
        return grid_from(source, [Beat(line, time, position_in(text) or 0) for line, time, text in instants])
    return None


def sections_from(source: Source, instants: Iterable[Instant], name: str = "") -> Layer:
    """Each instant starts a section that lasts until the next, and `end` closes one."""
    layer = Layer(name)
    ordered = sorted(instants, key=lambda instant: instant.time)
    labels = source.scheme.labels
    if all(i.label in labels or i.label.casefold() == END_LABEL for i in ordered):
        # Only among the scheme's labels is V1 surely a marker, and not a first verse.
        markers = {i for i in ordered if dimension_for(source.scheme, Segment(i.time, i.time, i.label))}
        for instant in sorted(markers, key=lambda instant: instant.time):
            layer.add(instant.line, instant.time, instant.time, instant.label)
        ordered = [instant for instant in ordered if instant not in markers]
    starts: list[Instant] = []
    for instant in ordered:
        if starts and instant.time - starts[-1].time <= FLOAT_NOISE:
            earlier = starts.pop()
            instant = instant._replace(time=earlier.time, label=instant.label or earlier.label)
            source.remark(
                instant.line,
                f"{quoted(earlier.label)} at {when(earlier.time)} has no length, "
                f"and was merged into {quoted(instant.label)}",
            )
        starts.append(instant)
    for instant, following in pairwise(starts):
        if instant.label.casefold() != END_LABEL:
            layer.add(instant.line, instant.time, following.time, instant.label)
    if starts and (last := starts[-1]).label.casefold() != END_LABEL:
        end = max(source.duration or 0, last.time)
        fate = "runs to the end of the track" if end > last.time else "is kept as a point"
        source.remark(last.line, f"nothing ends the last section, {quoted(last.label)}, so it {fate}")
        layer.add(last.line, last.time, end, last.label)
    return layer


def grid_from(source: Source, beats: Sequence[Beat]) -> Grid:
    limits.check(len(beats), limits.ROWS, "beats")
    positions: dict[Ticks, int] = {}
    for beat in beats:
        if beat.time in positions:
            source.remark(beat.line, f"the beat at {when(beat.time)} is doubled, and was merged")
        positions[beat.time] = positions.get(beat.time) or beat.position
    times = sorted(positions)
    return Grid(np.array(times, np.int64), np.array([positions[time] for time in times], np.int64))
