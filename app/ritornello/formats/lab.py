"""`.lab`: start, end and label between any white space. A label may hold spaces, or be `#`."""

from ritornello.formats import audacity
from ritornello.formats.intervals import read_rows, write_rows
from ritornello.formats.source import Source
from ritornello.formats.writing import Media
from ritornello.model.annotation import Annotation


def recognises(source: Source) -> bool:
    """Its content can be the same as Audacity's, which differs only in having points."""
    if not audacity.recognises(source) or any(line.cells[0] == "\\" for line in source.table.sample):
        return False
    return source.name.lower().endswith(".lab") or not any("\t" in line.text for line in source.table.sample)


def read(source: Source) -> list[Annotation]:
    return read_rows(source, source.body(), has_points=False)


def write(annotation: Annotation, media: Media) -> bytes:
    return write_rows(annotation)
