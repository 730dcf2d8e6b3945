"""RWC's `CHORUS.TXT`: start and end in units of 10 ms, a quoted label and maybe a key change, `(+1)`."""

import re

from ritornello.formats.assembly import Layer, assemble
from ritornello.formats.source import Source
from ritornello.formats.table import SPACE
from ritornello.model.annotation import Annotation, Origin, Segment

_UNIT_S = 0.01
_LABEL = re.compile(r'"*(?P<label>[^"]*?)"*(?:\s+"?(?P<shift>\([-+]?\d+\))"?)?')


def recognises(source: Source) -> bool:
    lines = source.table.timed_sample
    named = source.name.lower().endswith(".chorus.txt")
    if source.table.separator != SPACE:
        return False
    fitting = [
        line.cells[0].isdecimal() and line.cell(1).isdecimal() and (named or line.cell(2).startswith('"'))
        for line in lines
    ]
    return 2 * sum(fitting) > len(lines)


def read(source: Source) -> list[Annotation]:
    table, layer = source.table, Layer(has_points=False)
    for line in source.body():
        with source.row(line.number):
            start, end = (table.time(line.cell(index), unit_s=_UNIT_S) for index in (0, 1))
            text = table.rest(line, 2)
            match = _LABEL.fullmatch(text) if len(text) < 200 else None
            label, shift = (match["label"], match["shift"] or "") if match else (text, "")
            layer.add_segment(line.number, Segment(start, end, label, note=shift, origin=Origin.IMPORTED))
    return [assemble(source, [layer])]
