"""Sonic Visualiser's regions as CSV with no header: time, value, duration and a label unless it is empty."""

from dataclasses import replace

from ritornello.formats.assembly import Layer, Row, assemble, rounding_noise
from ritornello.formats.intervals import joins, leading_numbers, second_is_end
from ritornello.formats.source import Source
from ritornello.model.annotation import Annotation


def recognises(source: Source) -> bool:
    """Three numbers could also be a start, an end and a numeric label, so see which reading joins up."""
    table = source.table
    rows = leading_numbers(table, 3)
    if not rows or (table.separator == "," and _has_split_decimals(source)):
        return False
    starts = [row[0] for row in rows]
    as_regions = joins(starts[1:], (time + duration for time, _, duration in rows))
    as_intervals = joins(starts[1:], (row[1] for row in rows))
    if as_regions != as_intervals:
        return as_regions > as_intervals
    if not second_is_end(table):
        return True
    return table.separator == "," and any(not line.cells[2:3] or "." in line.cell(2) for line in table.sample)


def _has_split_decimals(source: Source) -> bool:
    lines = source.table.timed_sample
    return any(len(line.cells) > 4 and all(map(str.isdecimal, line.cells[:4])) for line in lines)


def read(source: Source) -> list[Annotation]:
    table, layer, values = source.table, Layer(), []
    for line in source.body():
        with source.row(line.number):
            start = table.time(line.cells[0])
            layer.add(line.number, start, start + table.time(line.cell(2)), table.rest(line, 3))
            values.append(line.cell(1))
    layer.noise = rounding_noise(layer.rows)
    return [assemble(source, [labelled_by_value(layer, values)])]


def labelled_by_value(layer: Layer, values: list[str]) -> Layer:
    """Where no region has a label, their values are what tells them apart."""
    if any(row.segment.label for row in layer.rows) or len(set(values)) < 2:
        return layer
    pairs = zip(layer.rows, values, strict=True)
    return replace(layer, rows=[Row(row.line, replace(row.segment, label=value)) for row, value in pairs])
