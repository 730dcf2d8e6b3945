"""Audacity's labels: start, end and text between tabs. A point has equal times."""

from ritornello.formats.intervals import read_rows, second_is_end, write_rows
from ritornello.formats.source import Source
from ritornello.formats.table import SPACE
from ritornello.formats.writing import Media
from ritornello.model.annotation import Annotation


def recognises(source: Source) -> bool:
    return source.table.separator in (SPACE, "\t") and second_is_end(source.table)


def read(source: Source) -> list[Annotation]:
    # A row that starts with a backslash holds the frequencies of the label above it.
    return read_rows(source, (line for line in source.body() if line.cells[0] != "\\"))


def write(annotation: Annotation, media: Media) -> bytes:
    return write_rows(annotation)
