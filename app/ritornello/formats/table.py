"""Text in rows and columns, whatever separates them."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from ritornello.errors import FormatError
from ritornello.formats import limits
from ritornello.formats.problems import BadRow, quoted
from ritornello.formats.times import checked_ticks, typed_seconds
from ritornello.model.time import LONGEST_TRACK, SECOND, Ticks

SPACE = " "
"""As a separator, any run of spaces and tabs. Quotes then mean nothing."""
SAMPLE_LINES = 300

_SEPARATORS = (SPACE, "\t", ";", ",", "|")
_COULD_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_SPACED_THOUSANDS = re.compile(r"(?<![^\t])(\d\d?)[ \u00a0\u202f](\d{3}(?:[.,]\d+)?)(?=\t)")


class Line(NamedTuple):
    number: int
    cells: list[str]
    text: str

    @property
    def is_comment(self) -> bool:
        """It starts with `#`, and not as a spreadsheet's `#REF!` or `#N/A` does."""
        return self.cells[0].startswith("#") and not re.fullmatch(r"#[A-Z/0]+[!?]|#N/A|#{4,}", self.cells[0])

    def cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""


class Table:
    def __init__(self, text: str, separator: str) -> None:
        limits.check(text.count("\n"), 2 * limits.ROWS, "lines")
        limits.check(text.count(separator), limits.VALUES, "cells")
        self.separator = separator
        self._text = text

    @classmethod
    def of_times(cls, text: str, *, from_spreadsheet: bool) -> Table:
        """Split so that most rows start with a time. A spreadsheet quotes its cells even between tabs."""

        def merit(table: Table) -> int:
            return sum(len(line.cells) > 1 for line in table.timed_sample)

        separators = ("\t", *_SEPARATORS) if from_spreadsheet else _SEPARATORS
        table = max((cls(text, separator) for separator in separators), key=merit)
        cells = [line.cells for line in table.timed_sample]
        pairs = all(len(row) == 2 and all(map(str.isdecimal, row)) for row in cells)
        if (
            table.separator == ","
            and pairs
            and any(row[1][0] == "0" or int(row[1][:9]) > 16 for row in cells)
        ):
            return cls(text, SPACE)  # One column of times, with decimal commas.
        return table

    @classmethod
    def with_header(cls, text: str, merit: Callable[[Sequence[str]], int]) -> tuple[Table, Line] | None:
        """Find the separator and the row that make the best header. Merit 0 is no header at all."""
        tables = [cls(text, separator) for separator in (*_SEPARATORS[1:], SPACE)]
        candidates = ((merit(line.cells), table, line) for table in tables for line in table.sample[:40])
        best = max(candidates, key=lambda candidate: candidate[0], default=None)
        return best[1:] if best and best[0] else None

    @cached_property
    def sample(self) -> list[Line]:
        """The first rows, which are enough to tell a format by."""
        opening = self._text[: 200 * SAMPLE_LINES].split("\n", SAMPLE_LINES)[:SAMPLE_LINES]
        return list(self._split(opening))

    @cached_property
    def timed_sample(self) -> list[Line]:
        return [line for line in self.sample if typed_seconds(line.cells[0]) is not None]

    def lines(self) -> Iterator[Line]:
        """The rows that aren't blank."""
        return self._split(self._text.split("\n"))

    def rest(self, line: Line, index: int) -> str:
        """The text from a cell on, for a label that may hold the separator."""
        if self.separator == SPACE:
            return "".join(line.text.split(None, index)[index:]).strip()
        cells = line.cells[index:]
        if len(cells) > 1 and '"' not in line.text:
            return line.text.split(self.separator, index)[index].rstrip(f"{self.separator} ").strip()
        return self.separator.join(cells)

    def time(self, cell: str, *, unit_s: float = 1.0) -> Ticks:
        seconds = typed_seconds(cell, unit_s=unit_s)
        if seconds is None:
            raise BadRow(f"{quoted(cell)} isn't a time" if cell else "a time is missing")
        if (match := _COULD_BE_THOUSANDS.fullmatch(cell)) and match[1] in self._grouping_marks:
            whole = cell.replace(match[1], "")
            if int(whole) * unit_s * SECOND <= LONGEST_TRACK:
                raise BadRow(f"{quoted(cell)} is ambiguous here: write {whole} or {cell.replace(',', '.')}0")
        return checked_ticks(seconds)

    @cached_property
    def _is_indented(self) -> bool:
        """If not, a tab at the start of a row is a first cell left empty."""
        return 2 * self._text.count("\n\t") >= self._text.count("\n")

    @cached_property
    def _grouping_marks(self) -> set[str]:
        """A mark may be grouping thousands where the file's sure decimals all use the other one,
        or where it has none and whole hundreds come before the mark does."""
        numbers = [cell for line in self.sample for cell in line.cells if typed_seconds(cell) is not None]
        decimal = {
            match[1]
            for cell in numbers
            if not _COULD_BE_THOUSANDS.fullmatch(cell) and (match := re.search(r"([.,])\d+$", cell))
        }
        unmarked = takewhile(str.isdecimal, numbers)
        if not decimal and any(len(cell) == 3 for cell in unmarked):
            return {".", ","}
        return {".", ","} - (decimal or ({"."} if self.separator == "," else {".", ","}))

    def _split(self, texts: Sequence[str]) -> Iterator[Line]:
        index = 0
        while index < len(texts):
            text, used = texts[index], 1
            if self.separator == SPACE:
                text = _SPACED_THOUSANDS.sub(r"\1\2", text) if "\t" in text else text
                cells = [""] * (text[:1] == "\t" and not self._is_indented) + text.split(None, limits.COLUMNS)
            elif '"' in text:
                cells, used = self._quoted_cells(texts, index)
            else:
                cells = text.split(self.separator, limits.COLUMNS)
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Line(index + 1, cells, text)
            index += used

    def _quoted_cells(self, texts: Sequence[str], index: int) -> tuple[list[str], int]:
        """A row's cells and the lines that it takes. A stray quote must not swallow the rows below it."""
        following = (f"{texts[i]}\n" for i in range(index, len(texts)))
        lines = islice(following, limits.LINES_IN_A_CELL)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        try:
            return next(reader), reader.line_num
        except csv.Error:
            pass
        try:
            return next(csv.reader([texts[index]], delimiter=self.separator, skipinitialspace=True)), 1
        except csv.Error as error:
            raise FormatError(f"line {index + 1} holds a cell that is past the limit on length.") from error
