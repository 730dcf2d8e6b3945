"""A table of results, as aligned text or as CSV. `page` shows it as HTML."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ritornello.formats.spreadsheet import csv_bytes

Cell = str | int | float | None
NO_SCORE = "–"


class Column(NamedTuple):
    title: str
    format: str = ".2f"
    """How floats are shown. CSV keeps every digit."""
    meaning: str = ""

    def text(self, cell: Cell) -> str:
        if cell is None:
            return NO_SCORE
        return format(cell, self.format) if isinstance(cell, float) else str(cell)


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def is_numeric(self, column: int) -> bool:
        return not any(isinstance(row[column], str) and row[column] for row in self.rows)

    def head(self, count: int) -> Table:
        """The first rows, saying so if there are more."""
        if len(self.rows) <= count:
            return self
        note = f"{self.note} The first {count} of {len(self.rows)} rows.".strip()
        return Table(self.title, self.columns, self.rows[:count], note)

    def to_text(self) -> str:
        lines = [[printable(column.title) for column in self.columns]]
        lines += [[printable(c.text(x)) for c, x in zip(self.columns, row, strict=True)] for row in self.rows]
        widths = [max(map(display_width, cells)) for cells in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        numeric = [self.is_numeric(index) for index in range(len(widths))]

        def padded(index: int, text: str) -> str:
            room = " " * (widths[index] - display_width(text))
            return room + text if numeric[index] else text + room

        body = ["  ".join(padded(*cell) for cell in enumerate(line)).rstrip() for line in lines]
        return "\n".join(filter(None, [printable(self.title), *body, printable(self.note)]))

    def to_csv(self) -> bytes:
        rows = [["" if cell is None else cell for cell in row] for row in self.rows]
        return csv_bytes([[column.title for column in self.columns], *rows])


def printable(text: str) -> str:
    """A label on one line, with nothing that a terminal would obey or XML would refuse."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
