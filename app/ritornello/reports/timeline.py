"""An annotation or a comparison as a figure for a paper."""

from __future__ import annotations

from collections.abc import Sequence

from ritornello.measures.agreement import Comparison
from ritornello.measures.differences import Kind
from ritornello.measures.reduction import reduce_form
from ritornello.measures.versions import Version
from ritornello.model.annotation import Origin
from ritornello.model.grid import Grid
from ritornello.model.scheme import Scheme
from ritornello.model.time import SECOND, Span, Ticks, clock_text
from ritornello.reports.bands import KIND_COLOURS, KIND_SIGNS, Band, Box, bands_of, form_band, strip_levels
from ritornello.reports.drawing import FAINT_INK, INK, RULE, Drawing, shortened, text_width
from ritornello.reports.wording import describe, kind_text, span_text

SCREEN_WIDTH = 1000
PRINT_WIDTH = 680
"""Across a page of 18 cm, its labels are 8 points high."""
_ROW = 20
_STRIP = 15
_MARGIN = 16
_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600)


def track_figure(
    title: str,
    versions: Sequence[Version],
    comparisons: Sequence[Comparison],
    scheme: Scheme,
    *,
    width: int = SCREEN_WIDTH,
    span: Span | None = None,
    titled: bool = True,
) -> Drawing:
    """One version with its form, a pair with its differences, or several one above the other."""
    owners = [version.annotator for version in versions] if len(versions) > 1 else [""]
    bands = bands_of(versions, comparisons, scheme)
    if len(versions) == 1 and any(scheme.dimension(band.lane) for band in bands):
        reduction = reduce_form(versions[0].annotation, scheme)
        if reduction.lane:
            bands.append(
                form_band(reduction.lane, next(band for band in bands if band.lane == reduction.source))
            )
    span = span or Span(0, max(1, *(version.annotation.duration for version in versions)))
    figure = _Figure(Drawing(title, width), bands, owners, span)
    if titled:
        figure.add_title()
    figure.add_bars(next((v.annotation.grid for v in versions if len(v.annotation.grid.downbeats)), Grid()))
    for band in bands:
        figure.add_band(band)
        if band.differences:
            figure.add_strip(band, comparisons[0])
        if band.votes:
            figure.add_votes(band)
    figure.add_axis()
    if len(comparisons) == 1:
        figure.add_legend(comparisons[0])
    if any(band.votes for band in bands):
        figure.add_note("The longer a boundary's tick, the more of the annotators have one within 3 s of it.")
    if len(versions) > 1:
        figure.add_note("Colours are matched between versions; labels are each annotator's own.")
    return figure.drawing


class _Figure:
    """Draws from the top down."""

    def __init__(self, drawing: Drawing, bands: list[Band], owners: list[str], span: Span) -> None:
        self.drawing, self._owners, self._span = drawing, owners, span
        self._title_room = min(max((text_width(band.title, 12) for band in bands), default=24) + 8, 120)
        self._owner_room = min(max(text_width(owner, 10) for owner in owners), 110)
        self._left, self._right = 8 + self._title_room + self._owner_room + 6, drawing.width - _MARGIN
        self._y = 4.0

    def add_title(self) -> None:
        drawing = self.drawing
        drawing.text(8, 14, shortened(drawing.title, 13, drawing.width - _MARGIN), size=13, bold=True)
        self._y = 26.0

    def add_note(self, text: str) -> None:
        self.drawing.text(8, self.drawing.height + 4, text, size=9, colour=FAINT_INK)
        self.drawing.height += 14

    def _x(self, time: Ticks) -> float:
        start, end = self._span
        return self._left + (min(max(time, start), end) - start) / (end - start) * (self._right - self._left)

    def _in_sight(self, span: Span) -> bool:
        return span.start < self._span.end and (span.end > self._span.start or span.start == self._span.start)

    def _add_name(self, name: str, height: float) -> None:
        name = shortened(name, 10, self._owner_room)
        self.drawing.text(self._left - 6, self._y + height / 2, name, size=10, colour=FAINT_INK, anchor="end")

    def add_bars(self, grid: Grid) -> None:
        bars = [bar for bar in enumerate(grid.downbeats.tolist()) if self._in_sight(Span(bar[1], bar[1]))]
        if not bars:
            return
        step = next(
            2**power for power in range(32) if len(bars) / 2**power <= (self._right - self._left) / 26
        )
        self.drawing.text(self._left - 6, self._y + 6, "bar", size=9, colour=FAINT_INK, anchor="end")
        for index, time in bars:
            if index % step == 0:
                x = self._x(time)
                self.drawing.line(x, self._y + 1, x, self._y + 15, FAINT_INK)
                self.drawing.text(x + 3, self._y + 6, str(index + 1), size=9, colour=FAINT_INK)
        self._y += 11

    def add_band(self, band: Band) -> None:
        drawing = self.drawing
        self._y += 6
        top = self._y
        drawing.text(8, top + _ROW / 2 - 1, shortened(band.title, 11, self._title_room), bold=True)
        for row in band.rows:
            self._add_name(self._owners[row.owner], _ROW - 2)
            drawing.rect(self._left, self._y, self._right - self._left, _ROW - 2, "#F3F4F7")
            for box in row.boxes:
                if self._in_sight(box.segment.span):
                    self._add_box(box)
            self._y += _ROW
        for start, end in band.unscored(self._span):
            x, width = self._x(start), self._x(end) - self._x(start)
            drawing.rect(x, top, width, self._y - top, "#FFFFFF", opacity=0.6, tip="Not scored")

    def add_votes(self, band: Band) -> None:
        people = len({row.owner for row in band.rows})
        self.drawing.text(self._left - 6, self._y + 10, "boundaries", size=9, colour=FAINT_INK, anchor="end")
        for time, voters in band.votes:
            if self._in_sight(Span(time, time)):
                tip = f"{voters} of {people} have a boundary near {clock_text(time)}"
                self.drawing.rect(self._x(time) - 1.5, self._y, 2, _ROW * voters / people, INK, tip=tip)
        self._y += _ROW

    def _add_box(self, box: Box) -> None:
        drawing, segment, y = self.drawing, box.segment, self._y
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
        names = [box.short] if box.numbered else [box.title, box.short]
        choices = [(name + doubt, size) for name in names for size in (11, 10)] + [(box.short + doubt, 9)]
        fitting = (choice for choice in choices if text_width(*choice) <= width - 2)
        text, size = next(fitting, (shortened(box.short + doubt, 9, width), 9))
        drawing.text(x + width / 2, middle, text, size=size, anchor="middle")

    def add_strip(self, band: Band, comparison: Comparison) -> None:
        differences = [difference for difference in band.differences if self._in_sight(difference.span)]
        levels, least = strip_levels(differences), 9 if len(differences) < 50 else 2
        for difference, level in zip(differences, levels, strict=True):
            start, end = map(self._x, difference.span)
            width, y = max(end - start - 1, least), self._y + level * _STRIP
            start = (start + end - 1 - width) / 2
            tip = f"{span_text(difference.span)}: {describe(comparison, difference)}"
            self.drawing.rect(start, y, width, _STRIP - 2, KIND_COLOURS[difference.kind], radius=2, tip=tip)
            texts = (kind_text(comparison, difference), KIND_SIGNS[difference.kind])
            text = next((text for text in texts if text_width(text, 9) <= width - 1), "")
            self.drawing.text(start + width / 2, y + 6.5, text, size=9, colour="#FFFFFF", anchor="middle")
        self._y += _STRIP * (max(levels, default=-1) + 1)

    def add_axis(self) -> None:
        drawing, y, (start, end) = self.drawing, self._y + 4, self._span
        most = (self._right - self._left) / 50
        step = next((s for s in _STEPS_S if (end - start) / SECOND / s <= most), _STEPS_S[-1]) * SECOND
        drawing.line(self._left, y, self._right, y, RULE)
        for time in range(-(-start // step) * step, end + 1, step):
            x = self._x(time)
            drawing.line(x, y, x, y + 4, FAINT_INK)
            drawing.text(x, y + 13, clock_text(time, decimals=0), size=10, colour=FAINT_INK, anchor="middle")
        drawing.height = y + 24

    def add_legend(self, comparison: Comparison) -> None:
        first, second = (shortened(owner, 10, 90) for owner in self._owners)
        meanings = {
            Kind.MISSING: f"missing: only {first}",
            Kind.EXTRA: f"extra: only {second}",
            Kind.MOVED: "moved",
            Kind.LABEL: "other label",
            Kind.SPLIT: "split more finely",
        }
        drawing, x, y = self.drawing, 8.0, self.drawing.height + 8
        present = {d.kind for d in comparison.differences if self._in_sight(d.span)}
        for kind in (kind for kind in Kind if kind in present):
            drawing.rect(x, y - 6.5, 14, 13, KIND_COLOURS[kind], radius=2)
            drawing.text(x + 7, y, KIND_SIGNS[kind], size=9, colour="#FFFFFF", anchor="middle")
            drawing.text(x + 18, y, meanings[kind], size=10, colour=INK)
            x += text_width(meanings[kind], 10) + 29
            drawing.height = y + 14
