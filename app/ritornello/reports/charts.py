"""Bar charts, histograms and heat maps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ritornello.reports.drawing import ACCENT, FAINT_INK, INK, Drawing, shortened, text_width

_WIDTH = 490
_TOP = 30
_LONGEST_NAME = 200


class Bar(NamedTuple):
    name: str
    value: float
    colour: str = ACCENT
    low: float | None = None
    high: float | None = None
    """With `low`, the ends of a whisker."""


def bar_chart(title: str, bars: Sequence[Bar], *, top: float | None = None, format: str = ".2f") -> Drawing:
    """Horizontal bars from zero to `top`, or to the largest value."""
    row = 20
    drawing = _titled(title, _WIDTH, _TOP + row * len(bars) + 8)
    left = _name_room([bar.name for bar in bars])
    scale = (_WIDTH - left - 52) / (top or max((bar.high or bar.value for bar in bars), default=0) or 1)
    for index, bar in enumerate(bars):
        y = _TOP + row * (index + 0.5)
        drawing.text(left - 8, y, shortened(bar.name, 11, left - 8), anchor="end")
        drawing.rect(left, y - 7, max(bar.value, 0) * scale, 14, bar.colour, radius=2, tip=bar.name)
        if bar.low is not None and bar.high is not None:
            drawing.line(left + max(bar.low, 0) * scale, y, left + bar.high * scale, y, INK)
        x = left + max(bar.high or bar.value, 0) * scale + 6
        drawing.text(x, y, f"{bar.value:{format}}", colour=FAINT_INK)
    drawing.line(left, _TOP - 2, left, drawing.height - 6)
    return drawing


def histogram(title: str, scores: Sequence[float]) -> Drawing:
    """How many scores fall in each tenth from 0 to 1."""
    counts = [0] * 10
    for score in scores:
        counts[min(max(int(score * 10), 0), 9)] += 1
    drawing = _titled(title, _WIDTH, 190)
    left, base, step = 16, 164, (_WIDTH - 32) / 10
    for index, count in enumerate(counts):
        if count:
            height = 116 * count / max(counts)
            drawing.rect(left + index * step + 1, base - height, step - 2, height, ACCENT, radius=2)
            drawing.text(left + (index + 0.5) * step, base - height - 9, str(count), anchor="middle")
    drawing.line(left, base, left + 10 * step, base)
    for index in range(11):
        drawing.text(left + index * step, base + 12, f"{index / 10:.1f}", colour=FAINT_INK, anchor="middle")
    return drawing


def heat_map(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float | None]],
    *,
    format: str = ".2f",
    top: float | None = None,
) -> Drawing:
    left, height = _name_room(rows), 24
    width = min(max([44, *(text_width(name, 10) + 8 for name in columns)]), 84)
    drawing = _titled(title, left + width * len(columns) + 8, _TOP + height * (len(rows) + 1) + 8)
    top = top or max((value or 0 for row in values for value in row), default=0) or 1
    for index, name in enumerate(columns):
        x = left + (index + 0.5) * width
        drawing.text(x, _TOP + height / 2, shortened(name, 10, width - 4), size=10, anchor="middle")
    for index, (name, row) in enumerate(zip(rows, values, strict=True), 1):
        y = _TOP + index * height
        drawing.text(left - 8, y + height / 2, shortened(name, 11, left - 8), anchor="end")
        for place, value in enumerate(row):
            x, depth = left + place * width, max(value or 0, 0) / top
            drawing.rect(x, y, width - 1, height - 1, ACCENT, opacity=0.05 + 0.7 * depth)
            if value is not None:
                drawing.text(x + width / 2, y + height / 2, f"{value:{format}}", size=10, anchor="middle")
    return drawing


def _titled(title: str, width: float, height: float) -> Drawing:
    drawing = Drawing(title, max(width, text_width(title, 13)), height)
    drawing.text(0, 12, title, size=12, bold=True)
    return drawing


def _name_room(names: Sequence[str]) -> float:
    return min(max((text_width(name, 11) for name in names), default=0) + 12, _LONGEST_NAME)
