"""Start, end and label between commas or semicolons, with no header."""

from ritornello.formats.intervals import read_rows, second_is_end
from ritornello.formats.source import Source
from ritornello.model.annotation import Annotation


def recognises(source: Source) -> bool:
    return second_is_end(source.table)


def read(source: Source) -> list[Annotation]:
    return read_rows(source, source.body())
