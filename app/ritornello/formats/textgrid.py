"""Praat's TextGrid, in long or short text. Gaps are intervals with no text.

praatio writes it. Its reader drops minus signs and stops silently at a damaged row, so this one reads the
file as Praat does: a run of numbers and quoted strings, where all else is comment.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ritornello.errors import FormatError
from ritornello.formats import limits
from ritornello.formats.assembly import Layer, assemble, unused_name
from ritornello.formats.problems import BadRow, quoted
from ritornello.formats.source import Source
from ritornello.formats.times import checked_ticks
from ritornello.formats.writing import Media, lane_of_tier, one_line, tiers
from ritornello.model.annotation import Annotation
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND, to_seconds

NO_LABEL = "?"

_TOKEN = re.compile(
    r'"(?P<text>(?:[^"]++|"")*+)"|!.*|(?<!\S)(?P<number>[-+]?\d++\.?\d*+(?:[eE][-+]?\d++)?)(?!\S)'
)


class _Tokens:
    def __init__(self, text: str) -> None:
        self.line = 1
        self._matches = self._scan(text)

    def _scan(self, text: str) -> Iterator[re.Match[str]]:
        counted = 0
        for match in _TOKEN.finditer(text):
            if match.lastgroup:
                self.line += text.count("\n", counted, match.start())
                counted = match.start()
                yield match

    def _next(self, kind: str) -> str:
        match = next(self._matches, None)
        if match is None:
            raise BadRow("the file is cut short here")
        if match.lastgroup != kind:
            raise BadRow(f"{'a number' if kind == 'number' else 'text'} is missing before {quoted(match[0])}")
        return match[kind]

    def number(self) -> float:
        return float(self._next("number"))

    def count(self, limit: int, what: str) -> int:
        count = int(min(max(self.number(), 0), limit + 1))
        limits.check(count, limit, what)
        return count

    def text(self) -> str:
        return self._next("text").replace('""', '"')


def recognises(source: Source) -> bool:
    if source.content.startswith(b"ooBinaryFile"):
        raise FormatError("it is one of Praat's binary files. In Praat, use Save as text file.")
    return '"ooTextFile' in source.text[:200]


def read(source: Source) -> list[Annotation]:
    tokens, layers, duration = _Tokens(source.text), dict[str, Layer](), 0
    try:
        tokens.text()
        if (kind := tokens.text()) != "TextGrid":
            raise FormatError(f"it is a Praat file, but holds {quoted(kind)} and no TextGrid.")
        tokens.number()
        duration = checked_ticks(tokens.number())
        for _ in range(tokens.count(limits.LANES, "tiers")):
            _read_tier(source, tokens, layers)
    except BadRow as error:
        source.skip(tokens.line, f"{error}, so the rest can't be read")
    return [assemble(source, list(layers.values()), Annotation(duration))]


def _read_tier(source: Source, tokens: _Tokens, layers: dict[str, Layer]) -> None:
    has_ends, tier = tokens.text() == "IntervalTier", tokens.text()
    name = lane_of_tier(tier)
    if name == tier or name not in layers:
        name = unused_name(tier, layers)
        layers[name] = Layer(name)
    tokens.number(), tokens.number()
    for _ in range(tokens.count(limits.ROWS, "intervals")):
        start = tokens.number()
        line = tokens.line
        end, label = tokens.number() if has_ends else start, tokens.text().strip()
        if label or not has_ends:
            with source.row(line):
                layers[name].add(line, checked_ticks(start), checked_ticks(end), label)


def write(annotation: Annotation, media: Media) -> bytes:
    from praatio.utilities.textgrid_io import getTextgridAsStr

    end = to_seconds(annotation.duration or SECOND)
    written: list[dict[str, Any]] = []
    for lane in annotation.lanes:
        points = lane.kind is LaneKind.POINTS
        segments = (s if points or s.label.strip() else replace(s, label=NO_LABEL) for s in lane.segments)
        for name, row in tiers(one_line(lane.name), segments).items():
            entries = [(*map(to_seconds, s.span[points:]), s.label) for s in row]
            kind = "TextTier" if points else "IntervalTier"
            written.append({"class": kind, "name": name, "xmin": 0, "xmax": end, "entries": entries})
    grid = {"xmin": 0, "xmax": end, "tiers": written}
    text = getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True, minimumIntervalLength=0)
    return text.encode(errors="replace")
