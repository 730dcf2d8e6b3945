"""Rows of start, end and label with no header, which several formats share."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from ritornello.formats.assembly import Layer, assemble
from ritornello.formats.instants import Instant, counted_grid
from ritornello.formats.problems import BadRow
from ritornello.formats.source import Source
from ritornello.formats.spreadsheet import plain_cell
from ritornello.formats.table import SPACE, Line, Table
from ritornello.formats.times import seconds_text, typed_seconds
from ritornello.formats.writing import in_time_order, one_line, utf8
from ritornello.model.annotation import Annotation


def leading_numbers(table: Table, count: int) -> list[list[float]]:
    """The first cells of the first rows, if in most rows they are all numbers."""
    rows = [[typed_seconds(line.cell(i)) for i in range(count)] for line in table.timed_sample]
    numbers = [[cell for cell in row if cell is not None] for row in rows if None not in row]
    return numbers if 2 * len(numbers) >= len(rows) else []


def joins(starts: Iterable[float], ends: Iterable[float]) -> int:
    """How many of the ends are also a start, to the millisecond."""
    return len({round(start, 3) for start in starts} & {round(end, 3) for end in ends})


def second_is_end(table: Table) -> bool:
    """Whether the second column reads better as an end than as a length or a value."""
    rows = leading_numbers(table, 2)
    if not rows or 2 * sum(second >= start for start, second in rows) < len(rows):
        return False
    as_end = sum(abs(earlier[1] - later[0]) < 0.002 for earlier, later in pairwise(rows))
    as_length = sum(abs(sum(earlier) - later[0]) < 0.002 for earlier, later in pairwise(rows))
    by_chance = 2 * as_length < len(rows) - 1 or all(start == second for start, second in rows)
    return as_end >= as_length or by_chance


def read_rows(source: Source, lines: Iterable[Line], *, has_points: bool = True) -> list[Annotation]:
    table, layer = source.table, Layer(has_points=has_points)
    for line in lines:
        with source.row(line.number):
            start, end = table.time(line.cell(0)), table.time(line.cell(1))
            if table.separator == "," and len(line.cells) > 3 and all(map(str.isdecimal, line.cells[1:3])):
                raise BadRow("commas both separate the cells and mark decimals; save it with semicolons")
            label = table.rest(line, 2)
            layer.add(line.number, start, end, label if table.separator == SPACE else plain_cell(label))
    if not any(segment.length for _, segment in layer.rows):
        points = [Instant(line, segment.start, segment.label) for line, segment in layer.rows]
        if any(point.label for point in points) and (grid := counted_grid(source, points)):
            return [assemble(source, [], Annotation(0, grid=grid))]
    return [assemble(source, [layer])]


def write_rows(annotation: Annotation) -> bytes:
    return utf8(
        f"{seconds_text(segment.start)}\t{seconds_text(segment.end)}\t{one_line(segment.label)}"
        for _, segment in in_time_order(annotation)
    )
