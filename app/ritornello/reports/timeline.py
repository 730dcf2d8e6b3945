"""An annotation or a comparison as a figure for a paper."""

from __future__ import annotations

from collections.abc import Sequence

from ritornello.measures.agreement import Comparison
from ritornello.measures.boundaries import STRICT_WINDOW
from ritornello.measures.differences import Kind
from ritornello.measures.versions import Version
from ritornello.model.annotation import Origin
from ritornello.model.grid import Grid
from ritornello.model.scheme import Scheme
from ritornello.model.time import SECOND, Ticks, clock_text
from ritornello.reports.bands import (
    KIND_COLOURS,
    KIND_SIGNS,
    Band,
    Box,
    comparison_bands,
    strip_levels,
    version_bands,
)
from ritornello.reports.drawing import FAINT_INK, INK, RULE, Drawing, shortened, text_width
from ritornello.reports.wording import describe, kind_text, span_text

_WIDTH = 1000
_ROW = 22
_STRIP = 16
_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600)


def annotations_figure(title: str, versions: Sequence[Version], scheme: Scheme) -> Drawing:
    """One version, or several one above the other."""
    owners = [version.annotator for version in versions] if len(versions) > 1 else [""]
    bands = version_bands(versions, scheme)
    duration = max(version.annotation.duration for version in versions)
    grid = next((v.annotation.grid for v in versions if len(v.annotation.grid.downbeats)), Grid())
    figure = _Figure(title, bands, owners, duration, grid)
    for band in bands:
        figure.add_band(band)
    return figure.with_axis()


def comparison_figure(title: str, comparison: Comparison) -> Drawing:
    bands = comparison_bands(comparison)
    owners = [comparison.first.annotator, comparison.second.annotator]
    figure = _Figure(title, bands, owners, comparison.duration, comparison.grid)
    for band in bands:
        figure.add_band(band)
        figure.add_strip(band, comparison)
    drawing = figure.with_axis()
    figure.add_legend(comparison)
    return drawing


class _Figure:
    """Draws from the top down."""

    def __init__(self, title: str, bands: list[Band], owners: list[str], duration: Ticks, grid: Grid) -> None:
        self._drawing = Drawing(title, _WIDTH)
        self._owners, self._duration = owners, max(duration, 1)
        self._title_room = min(max((text_width(band.title, 12) for band in bands), default=24) + 8, 130)
        self._owner_room = min(max(text_width(owner, 11) for owner in owners), 130)
        self._left = 8 + self._title_room + self._owner_room + 8
        self._drawing.text(8, 16, shortened(title, 13, _WIDTH - 16), size=13, bold=True)
        self._y = 30.0
        if len(grid.downbeats):
            self._add_bars(grid)

    def _x(self, time: Ticks) -> float:
        return self._left + time / self._duration * (_WIDTH - 16 - self._left)

    def _add_bars(self, grid: Grid) -> None:
        step = next(2**power for power in range(32) if len(grid.downbeats) / 2**power <= 26)
        self._drawing.text(self._left - 8, self._y + 6, "bar", size=9, colour=FAINT_INK, anchor="end")
        for index, time in list(enumerate(grid.downbeats.tolist()))[::step]:
            if time < self._duration:
                x = self._x(time)
                self._drawing.line(x, self._y + 1, x, self._y + 14, FAINT_INK)
                self._drawing.text(x + 3, self._y + 6, str(index + 1), size=9, colour=FAINT_INK)
        self._y += 12

    def add_band(self, band: Band) -> None:
        drawing = self._drawing
        self._y += 7
        top = self._y
        drawing.text(8, top + _ROW / 2 - 1, shortened(band.title, 11, self._title_room), bold=True)
        for row in band.rows:
            owner = shortened(self._owners[row.owner], 11, self._owner_room)
            drawing.text(self._left - 8, self._y + _ROW / 2 - 1, owner, colour=FAINT_INK, anchor="end")
            drawing.rect(self._left, self._y, _WIDTH - 16 - self._left, _ROW - 2, "#F3F4F7")
            for box in row.boxes:
                self._add_box(box)
            self._y += _ROW
        for start, end in ((0, band.scored.start), (band.scored.end, self._duration)) if band.scored else ():
            if end - start > STRICT_WINDOW:
                x, width = self._x(start), self._x(end) - self._x(start)
                drawing.rect(x, top, width, self._y - top, "#FFFFFF", opacity=0.6, tip="Not scored")

    def _add_box(self, box: Box) -> None:
        drawing, segment, y = self._drawing, box.segment, self._y
        x, middle = self._x(segment.start), y + _ROW / 2 - 1
        tip = f"{box.title}, {span_text(segment.span)}" + (f": {segment.note}" if segment.note else "")
        if not segment.length:
            drawing.rect(x - 1.5, y, 3, _ROW - 2, box.colour, tip=tip)
            drawing.text(x + 3, middle, shortened(box.short, 9, 40), size=9)
            return
        width = max(self._x(segment.end) - x - 1, 0.6)
        outline = box.colour if segment.origin is Origin.SUGGESTED else ""
        opacity = 0.45 if outline else 1
        drawing.rect(x, y, width, _ROW - 2, box.colour, radius=2, opacity=opacity, outline=outline, tip=tip)
        doubt = "?" * segment.doubt
        fits = text_width(box.title + doubt, 11) <= width - 6
        text = box.title + doubt if fits else shortened(box.short + doubt, 11, width - 1)
        drawing.text(x + width / 2, middle, text, anchor="middle")

    def add_strip(self, band: Band, comparison: Comparison) -> None:
        levels = strip_levels(band.differences)
        for difference, level in zip(band.differences, levels, strict=True):
            start, end = map(self._x, difference.span)
            width, y = max(end - start - 1, 3), self._y + level * _STRIP
            tip = f"{span_text(difference.span)}: {describe(comparison, difference)}"
            self._drawing.rect(start, y, width, _STRIP - 3, KIND_COLOURS[difference.kind], radius=2, tip=tip)
            texts = (kind_text(comparison, difference), KIND_SIGNS[difference.kind])
            text = next((text for text in texts if text_width(text, 9) <= width - 1), "")
            self._drawing.text(start + width / 2, y + 6, text, size=9, colour="#FFFFFF", anchor="middle")
        self._y += _STRIP * (max(levels, default=-1) + 1)

    def with_axis(self) -> Drawing:
        drawing, y = self._drawing, self._y + 6
        step = next((s for s in _STEPS_S if self._duration / SECOND / s <= 14), _STEPS_S[-1]) * SECOND
        drawing.line(self._left, y, _WIDTH - 16, y, RULE)
        for time in range(0, self._duration + 1, step):
            x = self._x(time)
            drawing.line(x, y, x, y + 4, FAINT_INK)
            drawing.text(x, y + 13, clock_text(time, decimals=0), size=10, colour=FAINT_INK, anchor="middle")
        drawing.height = y + 26
        return drawing

    def add_legend(self, comparison: Comparison) -> None:
        first, second = (shortened(owner, 10, 120) for owner in self._owners)
        meanings = {
            Kind.MISSING: f"missing: only {first}",
            Kind.EXTRA: f"extra: only {second}",
            Kind.MOVED: "moved",
            Kind.LABEL: "other label",
            Kind.SPLIT: "split more finely",
        }
        drawing, x, y = self._drawing, self._left, self._drawing.height + 8
        present = {difference.kind for difference in comparison.differences}
        for kind in (kind for kind in Kind if kind in present):
            drawing.rect(x, y - 6, 14, 13, KIND_COLOURS[kind], radius=2)
            drawing.text(x + 7, y, KIND_SIGNS[kind], size=9, colour="#FFFFFF", anchor="middle")
            drawing.text(x + 19, y, meanings[kind], size=10, colour=INK)
            x += text_width(meanings[kind], 10) + 30
            drawing.height = y + 14
