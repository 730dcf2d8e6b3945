"""Sonic Visualiser's layers (`.svl`) and sessions (`.sv`). Times are sample frames at a model's own rate."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.sax.saxutils import quoteattr

from ritornello.formats import limits, markup
from ritornello.formats.assembly import Layer, assemble
from ritornello.formats.instants import Instant, counted_grid, sections_from
from ritornello.formats.markup import Element
from ritornello.formats.problems import BadRow, quoted
from ritornello.formats.source import Source
from ritornello.formats.sv_csv import labelled_by_value
from ritornello.formats.times import checked_ticks
from ritornello.formats.writing import BEATS_LANE, Media, utf8, xml_text
from ritornello.model.annotation import Annotation, Lane
from ritornello.model.grid import Grid
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND, Ticks

_POINTS_MARK = "ritornello"
"""An attribute that says that our instants start no sections. Sonic Visualiser ignores it."""
_COLOURS = (
    ("Blue", "#000080"),
    ("Red", "#800000"),
    ("Green", "#008000"),
    ("Purple", "#c832ff"),
    ("Orange", "#ff9632"),
)


def recognises(source: Source) -> bool:
    return markup.has_root(source, "sv")


def read(source: Source) -> list[Annotation]:
    root = markup.parse(source)
    datasets = {dataset.get("id"): dataset for dataset in root.all("dataset")}
    views = {view.get("model"): view for view in root.all("layer")}
    layers, grid = [], Grid()
    for model in root.all("model"):
        if (dataset := datasets.pop(model.get("dataset"), None)) is None:
            continue
        view = views.get(model.get("id"), model)
        name = view.get("presentationName")
        if model.get("type") != "sparse" or not re.fullmatch(
            r"[1-9]\d{0,7}(\.\d*)?", model.get("sampleRate")
        ):
            source.skip(model.line, "this layer holds no instants or regions, or has no sample rate")
            continue
        rate = float(model.get("sampleRate"))
        points = list(dataset.all("point"))
        limits.check(len(points), limits.ROWS, "points")
        if model.get("dimensions") == "3" or model.get("subtype") == "text" or view.get(_POINTS_MARK):
            layers.append(_regions(source, name, points, rate))
            continue
        instants = list(_instants(source, points, rate))
        if not len(grid) and (counted := counted_grid(source, instants)):
            grid = counted
        else:
            layers.append(sections_from(source, instants, name))
    return [assemble(source, layers, Annotation(0, grid=grid))]


def _frames(point: Element, name: str) -> int:
    text = point.attributes.get(name, "0" if name == "duration" else "")
    if not re.fullmatch(r"-?\d{1,18}", text):
        raise BadRow(f"the {name} {quoted(text)} isn't a number of frames")
    return int(text)


def _instants(source: Source, points: list[Element], rate: float) -> Iterator[Instant]:
    for point in points:
        with source.row(point.line):
            time = checked_ticks(_frames(point, "frame") / rate)
            yield Instant(point.line, time, point.get("label") or point.get("value"))


def _regions(source: Source, name: str, points: list[Element], rate: float) -> Layer:
    layer, values = Layer(name), []
    for point in points:
        with source.row(point.line):
            start = _frames(point, "frame")
            end = start + _frames(point, "duration")
            layer.add(point.line, checked_ticks(start / rate), checked_ticks(end / rate), point.get("label"))
            values.append(point.get("value"))
    return labelled_by_value(layer, values)


def write(annotation: Annotation, media: Media) -> bytes:
    lanes = list(enumerate(lane for lane in annotation.lanes if lane.segments))
    return utf8(
        [
            '<?xml version="1.0" encoding="UTF-8"?>',
            "<!DOCTYPE sonic-visualiser>",
            "<sv>",
            "  <data>",
            *(f"    {line}" for index, lane in lanes for line in _model(lane, index, media.sample_rate)),
            "  </data>",
            "  <display>",
            *(f"    {_view(lane, index)}" for index, lane in lanes),
            "  </display>",
            "</sv>",
        ]
    )


def _tag(tag: str, closing: str = " /", /, **attributes: object) -> str:
    pairs = (f"{name}={quoteattr(xml_text(str(value)))}" for name, value in attributes.items())
    return f"<{tag} {' '.join(pairs)}{closing}>"


def _model(lane: Lane, index: int, rate: int) -> Iterator[str]:
    def frame(time: Ticks) -> int:
        return round(time * rate / SECOND)

    regions = lane.kind is not LaneKind.POINTS
    # A region's value sets its row and colour, so each label gets one.
    values = {label: value for value, label in enumerate(sorted({s.label for s in lane.segments}), 1)}
    dimensions, dataset = 3 if regions else 1, 3 * index + 1
    scale = {"subtype": "region", "valueQuantization": 0, "minimum": 1, "maximum": len(values), "units": ""}
    yield _tag(
        "model",
        id=dataset + 1,
        name=lane.name,
        sampleRate=rate,
        start=frame(lane.segments[0].start),
        end=frame(lane.end),
        type="sparse",
        dimensions=dimensions,
        resolution=1,
        notifyOnAdd="true",
        dataset=dataset,
        **(scale if regions else {}),
    )
    yield _tag("dataset", "", id=dataset, dimensions=dimensions)
    for segment in lane.segments:
        start = frame(segment.start)
        extent = {"value": values[segment.label], "duration": max(frame(segment.end) - start, 1)}
        yield "  " + _tag("point", frame=start, **(extent if regions else {}), label=segment.label)
    yield "</dataset>"


def _view(lane: Lane, index: int) -> str:
    colour_name, colour = _COLOURS[index % len(_COLOURS)]
    if lane.kind is LaneKind.POINTS:
        style = {"type": "timeinstants", "name": "Time Instants"}
        style |= {} if lane.name == BEATS_LANE else {_POINTS_MARK: "points"}
    else:
        style = {"type": "regions", "name": "Regions", "verticalScale": "1"}
    return _tag(
        "layer",
        id=3 * index + 3,
        **style,
        model=3 * index + 2,
        plotStyle=0,
        colourName=colour_name,
        colour=colour,
        darkBackground="false",
        presentationName=lane.name,
    )
