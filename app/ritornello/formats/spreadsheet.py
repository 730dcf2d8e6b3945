"""CSV that survives a spreadsheet: cells that stay text, and rows found however they were saved."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ritornello.errors import FormatError
from ritornello.formats.source import Source, load, naming
from ritornello.formats.table import Table

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NOT_KEPT_AS_TEXT = re.compile(
    rf"""[-+=@＝＋－＠\s]   # A formula, or a space that would be trimmed
    | (?!(?:0|[1-9]\d{{0,10}})\Z)  # A small whole number comes back as it was
      (?: (?=.*\d) (?:[-+\d\s.,:/()%$€£]|e|[ap]m|{_MONTH})++ | true | false ) \Z""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


class Record(NamedTuple):
    line: int
    cells: dict[str, str]


def safe_cell(text: str) -> str:
    """With an apostrophe first, where a spreadsheet would make a formula, number or date of it."""
    if text.rstrip("'")[-1:].isspace():
        return f"'{text}'"  # Or the space at its end would be trimmed.
    return f"'{text}" if _NOT_KEPT_AS_TEXT.match(text.lstrip("'")) else text


def plain_cell(cell: str) -> str:
    """Undo `safe_cell`. A label that only happens to start with an apostrophe keeps it."""
    if not cell.startswith("'"):
        return cell
    return next((text for text in (cell[1:], cell[1:-1]) if safe_cell(text) == cell), cell)


def csv_line(cells: Iterable[str]) -> str:
    """A semicolon or tab is quoted too, because spreadsheets split at those by default."""
    return ",".join(
        '"' + cell.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', cell) else cell for cell in cells
    )


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """Each `str` is made safe, `None` is empty, and anything else is written as it prints."""

    def cell(value: object) -> str:
        return safe_cell(value) if isinstance(value, str) else "" if value is None else str(value)

    text = "".join(f"{csv_line(map(cell, row))}\r\n" for row in rows)
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")  # Excel needs the mark.


def column_name(cell: str) -> str:
    """A header without its case or punctuation: `Start_Time (s)` is `start time s`."""
    return " ".join(re.findall(r"[^\W_]+", cell[:100].casefold()))


def read_records(path: Path, *, required: Sequence[str], optional: Sequence[str] = ()) -> list[Record]:
    """The rows under the header that names the required columns. A cell that is absent is empty."""
    wanted = {column_name(name): name for name in (*required, *optional)}
    with naming(path):
        text = Source(load(path)).text
        found = Table.with_header(text, lambda cells: len(wanted.keys() & set(map(column_name, cells))))
        names = [column_name(cell) for cell in found[1].cells] if found else []
        missing = [name for name in required if column_name(name) not in names]
        if found is None or missing:
            raise FormatError(f"it needs a header row with these columns: {', '.join(missing)}.")
        table, header = found
        columns = {name: names.index(key) if key in names else None for key, name in wanted.items()}
        lines = [line for line in table.lines() if line.number > header.number and line.cells != header.cells]
        if long := next((line for line in lines if len(line.cells) > len(header.cells)), None):
            raise FormatError(
                f"line {long.number} has more cells than the header. Put quotes round a value that holds "
                f"{table.separator!r}, or give the last column a name."
            )
        return [
            Record(line.number, {name: plain_cell(line.cell(index)) for name, index in columns.items()})
            for line in lines
        ]
