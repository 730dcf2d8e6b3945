"""A spreadsheet's CSV: a header that names the columns, or else start, end and label."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from ritornello.errors import FormatError
from ritornello.formats import beats, intervals, limits
from ritornello.formats.assembly import Layer, Row, assemble, rounding_noise
from ritornello.formats.instants import Instant, count_bars, count_beats, sections_from
from ritornello.formats.problems import BadRow, quoted
from ritornello.formats.source import Source
from ritornello.formats.spreadsheet import column_name, csv_bytes, plain_cell
from ritornello.formats.table import SPACE, Line, Table
from ritornello.formats.times import seconds_text, typed_seconds
from ritornello.formats.writing import Media, in_time_order
from ritornello.model.annotation import Annotation, Origin, Segment
from ritornello.model.grid import Grid
from ritornello.model.scheme import Scheme
from ritornello.model.time import Ticks

_HEADERS = {
    # The earlier spelling wins where a sheet has two for one column.
    "start": "start, begin, onset, from, time, t, timestamp, début, anfang, beginn, inicio, inizio, frame",
    "end": "end, stop, offset, to, until, finish, fin, ende, fine",
    "duration": "duration, length, dur, durée, dauer",
    "label": "label, labels, annotation, text, section, name, segment, part, function, description, value",
    "dimension": "dimension, lane, tier, layer, level",
    "beat": "beat, position, beat position, position in bar, beat in bar",
    "note": "note, notes, comment, comments",
    "doubt": "doubt",
    "origin": "origin",
    "confidence": "confidence",
    "annotator": "annotator",
    "track": "track, file, song, filename",
}
_SPELLINGS = {column: names.split(", ") for column, names in _HEADERS.items()}
_UNITS_S = {
    **dict.fromkeys(("s", "sec", "secs", "seconds", "mm", "ss", "hh", "m", "h", "time", "in"), 1.0),
    **dict.fromkeys(("ms", "msec", "milliseconds"), 0.001),
}
_BAR_COLUMNS = ("start_bar", "start_beat", "end_bar", "end_beat")
_YES = ("yes", "y", "true", "1", "x", "?")


def _without_units(cell: str) -> str:
    first, *others = column_name(cell).split() or [""]
    words = [word for word in others if word not in _UNITS_S]
    if first in ("time", "segment", "section", "t") and words:
        return " ".join(words)
    return " ".join((first, *words))


def _columns(cells: Sequence[str]) -> dict[str, int]:
    names = [_without_units(cell) for cell in cells]
    found = {
        column: [names.index(name) for name in spellings if name in names]
        for column, spellings in _SPELLINGS.items()
    }
    return {column: indices[0] for column, indices in found.items() if indices}


def _merit(cells: Sequence[str]) -> int:
    if len(cells) > limits.COLUMNS or any(typed_seconds(cell) is not None for cell in cells[:2]):
        return 0
    columns = _columns(cells)
    return len(columns) if "start" in columns and len(columns) > 1 else 0


@dataclass
class _Sheet:
    table: Table
    header: Line

    def __post_init__(self) -> None:
        self.columns = _columns(self.header.cells)
        unknown = [
            index
            for index, name in enumerate(self.header.cells)
            if index not in self.columns.values() and column_name(name) and name.lower() not in _BAR_COLUMNS
        ]
        after_times = [index for index in unknown if index > self.columns["start"]]
        if after_times and not self.columns.keys() & {"label", "beat"}:
            self.columns["label"] = after_times[0]  # Called something else, or in another language.
            unknown.remove(after_times[0])
        self._others = {self.header.cells[index]: index for index in unknown}
        self._units_s = {
            column: min(_UNITS_S.get(word, 1.0) for word in column_name(self.header.cells[index]).split())
            for column, index in self.columns.items()
        }
        self._last = max(self.columns, key=lambda column: self.columns[column])

    def lines(self) -> Iterator[Line]:
        for line in self.table.lines():
            is_comment = line.is_comment and self.columns["start"] == 0
            if line.number > self.header.number and line.cells != self.header.cells and not is_comment:
                yield line

    def text(self, line: Line, column: str) -> str:
        index = self.columns.get(column)
        if column == self._last and index == len(self.header.cells) - 1:
            return plain_cell(self.table.rest(line, index))
        return plain_cell(line.cell(index))

    def time(self, line: Line, column: str) -> Ticks:
        return self.table.time(line.cell(self.columns[column]), unit_s=self._units_s[column])

    def segment(self, line: Line) -> Segment:
        """With no length, if the sheet gives only starts."""
        self._check_width(line)
        start = end = self.time(line, "start")
        if self.text(line, "end"):
            end = self.time(line, "end")
        elif self.text(line, "duration"):
            end += self.time(line, "duration")
        origin = self.text(line, "origin").lower()
        return Segment(
            start,
            end,
            self.text(line, "label" if "label" in self.columns else "beat"),
            note=self.text(line, "note"),
            doubt=self.text(line, "doubt").lower() in _YES,
            origin=next((known for known in Origin if known == origin), Origin.IMPORTED),
            confidence=typed_seconds(self.text(line, "confidence")),
            extra={name: plain_cell(line.cell(i)) for name, i in self._others.items() if line.cell(i)},
        )

    def _check_width(self, line: Line) -> None:
        """Cells past the header's are the rest of a last column of text, or else the row has slipped."""
        width = len(self.header.cells)
        if len(line.cells) <= width:
            return
        if self.table.separator == "," and line.cells[width - 1].isdecimal():
            raise BadRow("commas both separate the cells and mark decimals; save it with semicolons")
        if self._last not in ("label", "note") or self.columns[self._last] != width - 1:
            raise BadRow(f"it has {len(line.cells)} cells under a header of {width}; put quotes around text")


def _sheet(source: Source) -> _Sheet | None:
    found = Table.with_header(source.text, _merit)
    if found is None:
        return None
    sheet = _Sheet(*found)
    # Words in a title can look like a header, but then the rows below don't fit them.
    below = [line for line in sheet.table.sample if line.number > sheet.header.number]
    timed = any(typed_seconds(line.cell(sheet.columns["start"])) is not None for line in below)
    if sheet.table.separator == SPACE and len(sheet.columns) < len(sheet.header.cells):
        return None
    return sheet if timed or not source.table.timed_sample else None


def recognises(source: Source) -> bool:
    return _sheet(source) is not None


def read(source: Source) -> list[Annotation]:
    sheet = _sheet(source)
    if sheet is None:
        return intervals.read_rows(source, source.body())
    if "frame" in column_name(sheet.header.cells[sheet.columns["start"]]):
        raise FormatError(
            "its times are sample frames, at a rate that it doesn't give. Export it in seconds."
        )
    people: dict[str, dict[str, Layer]] = defaultdict(dict)
    tracks = set()
    for line in sheet.lines():
        with source.row(line.number):
            segment = sheet.segment(line)
            name = _lane_name(source.scheme, sheet.text(line, "dimension"))
            layers = people[sheet.text(line, "annotator")]
            layers.setdefault(name, Layer(name)).add_segment(line.number, segment)
            limits.check(max(len(layers), len(people)), limits.LANES, "lanes")
            tracks.add(sheet.text(line, "track"))
            if "end" in sheet.columns and not segment.length and not sheet.text(line, "end"):
                source.remark(line.number, f"{quoted(segment.label)} has no end, so it is kept as a point")
    if len(tracks - {""}) > 1:
        column = quoted(sheet.header.cells[sheet.columns["track"]])
        raise FormatError(f"its column {column} names several tracks. Save one file for each.")
    return [_annotation(source, sheet, person, list(layers.values())) for person, layers in people.items()]


def _lane_name(scheme: Scheme, text: str) -> str:
    ours = (d.name for d in scheme.dimensions if text.casefold() in (d.name.casefold(), d.title.casefold()))
    return next(ours, text)


def _annotation(source: Source, sheet: _Sheet, person: str, layers: list[Layer]) -> Annotation:
    if not sheet.columns.keys() & {"end", "duration"}:
        instants = [instant for layer in layers for instant in _instants(layer)]
        only_beats = "beat" in sheet.columns and "label" not in sheet.columns
        if only_beats or count_beats(instants) or count_bars(instants):
            return beats.read_instants(source, instants)[0]
        layers = [_until_the_next(source, layer) for layer in layers]
    elif "end" not in sheet.columns:
        layers = [replace(layer, noise=rounding_noise(layer.rows)) for layer in layers]
    return assemble(source, layers, Annotation(0, annotator=person))


def _instants(layer: Layer) -> list[Instant]:
    return [Instant(line, segment.start, segment.label) for line, segment in layer.rows]


def _until_the_next(source: Source, layer: Layer) -> Layer:
    typed = dict(layer.rows)
    rows = sections_from(source, _instants(layer)).rows
    return replace(
        layer, rows=[Row(n, replace(typed[n], start=s.start, end=s.end, label=s.label)) for n, s in rows]
    )


def write(annotation: Annotation, media: Media) -> bytes:
    header = ("start", "end", "label", "dimension", *_BAR_COLUMNS, "note", "doubt", "origin", "confidence")
    rows = (
        (
            *(Decimal(seconds_text(time, decimals=1)) for time in segment.span),
            segment.label,
            lane.name,
            *_bar_and_beat(annotation.grid, segment.start),
            *_bar_and_beat(annotation.grid, segment.end),
            segment.note,
            "yes" if segment.doubt else "",
            segment.origin.value,
            segment.confidence,
        )
        for lane, segment in in_time_order(annotation)
    )
    return csv_bytes([header, *rows])


def _bar_and_beat(grid: Grid, time: Ticks) -> tuple[int | None, float | None]:
    """Beat 2.5 is half way from the second beat to the third. Away from the beats there is neither."""
    if len(grid) < 2 or not len(grid.downbeats):
        return None, None
    # A hundredth of a beat early is on the beat, or a rounded downbeat would fall in the bar before.
    index = max(int(np.searchsorted(grid.times, time, side="right")) - 1, 0)
    gap_index = min(index, len(grid) - 2)
    gap = int(grid.times[gap_index + 1] - grid.times[gap_index])
    fraction = round((time - int(grid.times[index])) / gap, 2)
    if fraction == 1 and index + 1 < len(grid):
        index, fraction = index + 1, 0
    if not 0 <= fraction <= 1 or not grid.positions[index]:
        return None, None
    beat = round(int(grid.positions[index]) + fraction, 2)
    return grid.bar_at(int(grid.times[index])), int(beat) if beat == int(beat) else beat
