"""Beats: a time and a position in the bar on each row. A third column, the bar's number, is ignored."""

from collections.abc import Iterable

from ritornello.formats.assembly import assemble
from ritornello.formats.instants import (
    Beat,
    Instant,
    count_bars,
    count_beats,
    counted_grid,
    grid_from,
    position_in,
)
from ritornello.formats.problems import BadRow, quoted
from ritornello.formats.source import Source
from ritornello.formats.times import seconds_text, typed_seconds
from ritornello.formats.writing import Media, utf8
from ritornello.model.annotation import Annotation
from ritornello.model.time import LONGEST_TRACK, to_seconds, to_ticks


def recognises(source: Source) -> bool:
    lines = source.table.timed_sample
    labelled = sum(any(typed_seconds(cell) is None for cell in line.cells[2:]) for line in lines)
    if not lines or 2 * labelled >= len(lines):
        return False
    times = [min(abs(typed_seconds(line.cells[0]) or 0), to_seconds(LONGEST_TRACK)) for line in lines]
    instants = [Instant(None, to_ticks(time), line.cell(1)) for time, line in zip(times, lines, strict=True)]
    return source.name.lower().endswith(".beats") or count_beats(instants) or count_bars(instants)


def read(source: Source) -> list[Annotation]:
    table, instants = source.table, []
    for line in source.body():
        with source.row(line.number):
            instants.append(Instant(line.number, table.time(line.cells[0]), line.cell(1)))
    return read_instants(source, instants)


def read_instants(source: Source, instants: list[Instant]) -> list[Annotation]:
    grid = counted_grid(source, instants) if count_bars(instants) else None
    return [
        assemble(source, [], Annotation(0, grid=grid or grid_from(source, list(_beats(source, instants)))))
    ]


def _beats(source: Source, instants: Iterable[Instant]) -> Iterable[Beat]:
    for line, time, text in instants:
        with source.row(line):
            position = position_in(text or "0")
            if position is None:
                raise BadRow(f"{quoted(text)} isn't a position in a bar")
            yield Beat(line, time, position)


def write(annotation: Annotation, media: Media) -> bytes:
    beats = zip(annotation.grid.times.tolist(), annotation.grid.positions.tolist(), strict=True)
    return utf8(f"{seconds_text(time, decimals=3)}\t{position}" for time, position in beats)
