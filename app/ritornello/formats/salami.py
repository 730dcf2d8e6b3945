"""SALAMI: a time and labels on each row, closed by `End`. Raw files hold every level, and parsed files one.

Capitals are large sections, lower case small ones, and words functions. `(x` opens a lead instrument, and
`x)` closes it at the next row. Levels come out as in the data set's own parsed files.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from ritornello.formats.assembly import Layer, assemble
from ritornello.formats.instants import END_LABEL, Instant, sections_from, timed_labels
from ritornello.formats.problems import quoted
from ritornello.formats.source import Source
from ritornello.model.annotation import Annotation

_UPPER = re.compile(r"[A-Z]{1,2}['’′]*")
_LOWER = re.compile(r"[a-z]{1,2}['’′]*")
_PARSED_LEVELS = {"_uppercase": "upper", "_lowercase": "lower", "_functions": "function"}
_NO_FUNCTION = "no_function"


def _labels(text: str) -> list[str]:
    return [label for part in text.split(",") if (label := part.strip('" \t'))]


def _is_raw(texts: Sequence[str]) -> bool:
    rows = map(_labels, texts)
    return any(any(map(_UPPER.fullmatch, row)) and any(map(_LOWER.fullmatch, row)) for row in rows)


def _level_in(name: str) -> str:
    return next((level for mark, level in _PARSED_LEVELS.items() if mark in name.lower()), "")


def recognises(source: Source) -> bool:
    texts = [source.table.rest(line, 1) for line in source.table.timed_sample]
    return bool(texts) and (_is_raw(texts) or texts[-1] == "End" or bool(_level_in(source.name)))


def read(source: Source) -> list[Annotation]:
    rows = timed_labels(source)
    if not _is_raw([row.label for row in rows]):
        return [assemble(source, [sections_from(source, rows, _level_in(source.name))])]
    rows.sort(key=lambda row: row.time)
    levels: dict[str, list[Instant]] = {"upper": [], "lower": [], "function": []}
    for row in rows:
        for level, label in _by_level(row.label).items():
            levels[level].append(row._replace(label=label))
    layers = [sections_from(source, instants, level) for level, instants in levels.items()]
    return [assemble(source, [*layers, _leads(source, rows)])]


def _by_level(text: str) -> dict[str, str]:
    labels = [label for label in _labels(text) if "(" not in label and ")" not in label]
    upper = [label for label in labels if _UPPER.fullmatch(label)]
    lower = [label for label in labels if _LOWER.fullmatch(label)]
    words = [label for label in labels if not (_UPPER.fullmatch(label) or _LOWER.fullmatch(label))]
    everywhere = [word for word in words if word.casefold() in ("silence", END_LABEL)][:1]
    if everywhere and everywhere[0].casefold() == END_LABEL:
        upper = lower = words = everywhere
    found = {
        "upper": upper or everywhere,
        "lower": lower or everywhere,
        "function": words or ([_NO_FUNCTION] if upper else []),
    }
    return {level: ", ".join(names) for level, names in found.items() if names}


def _leads(source: Source, rows: Sequence[Instant]) -> Layer:
    layer = Layer("lead", has_points=False)
    playing: dict[str, Instant] = {}
    times = sorted({row.time for row in rows})
    next_time = dict(pairwise(times))
    for row in rows:
        for label in _labels(row.label):
            name = label.strip("() ")
            if label.startswith("(") and playing.setdefault(name, row) is not row:
                source.remark(row.line, f"{quoted(label)} opens a lead that is open already")
            if label.endswith(")"):
                if name not in playing:
                    source.remark(row.line, f"{quoted(label)} was never opened, so it lasts one segment")
                opened = playing.pop(name, row)
                layer.add(opened.line, opened.time, next_time.get(row.time, row.time), name)
    for name, opened in playing.items():
        source.remark(opened.line, f"{quoted('(' + name)} is never closed, so it lasts until the end")
        layer.add(opened.line, opened.time, times[-1], name)
    return layer
