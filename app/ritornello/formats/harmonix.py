"""A start and a label on each row, closed by `end`: the Harmonix Set's segments, and any list of starts."""

from ritornello.formats.assembly import assemble
from ritornello.formats.instants import sections_from, timed_labels
from ritornello.formats.intervals import leading_numbers
from ritornello.formats.source import Source
from ritornello.model.annotation import Annotation


def recognises(source: Source) -> bool:
    table = source.table
    if leading_numbers(table, 2) and 2 * sum(len(line.cells) > 2 for line in table.sample) > len(
        table.sample
    ):
        return False  # A number that is neither an end nor the label.
    return bool(table.timed_sample) and 2 * len(table.timed_sample) >= len(table.sample) - 2


def read(source: Source) -> list[Annotation]:
    return [assemble(source, [sections_from(source, timed_labels(source))])]
