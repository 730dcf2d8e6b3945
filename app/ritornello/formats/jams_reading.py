"""JAMS from any source to annotations, one for each annotator in the file."""

from __future__ import annotations

import json
import math
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from ritornello.errors import FormatError
from ritornello.formats import jams_schema as schema
from ritornello.formats import limits
from ritornello.formats.assembly import Layer, assemble, rounding_noise
from ritornello.formats.instants import Beat, grid_from
from ritornello.formats.jams_schema import OURS, NewerFormat
from ritornello.formats.problems import BadRow, quoted
from ritornello.formats.source import Source
from ritornello.formats.times import checked_ticks
from ritornello.model.annotation import Annotation, Origin, Rejection, Segment, Status
from ritornello.model.grid import Grid, Hints
from ritornello.model.scheme import LaneKind
from ritornello.model.time import Span

Json = dict[str, Any]
T = TypeVar("T")

_LANE_NAMES = {
    "segment_salami_upper": "upper",
    "segment_salami_lower": "lower",
    "segment_salami_function": "function",
}


def read(source: Source) -> list[Annotation]:
    document = _parsed(source)
    ours = _field(_field(document, "sandbox", dict), OURS, dict)
    version = _real(ours.get("version"))
    if ours and version is None:
        raise NewerFormat(
            f"its format version, {quoted(ours.get('version'))}, is unknown. Update Ritornello."
        )
    if version and version > schema.VERSION:
        raise NewerFormat(
            f"a newer Ritornello wrote it (format version {quoted(ours['version'])}; this one reads "
            f"{schema.VERSION}). Update Ritornello to open it."
        )
    try:
        return _annotations(source, document, ours)
    except BadRow as error:
        raise FormatError(f"it is damaged: {error}.") from error


def _parsed(source: Source) -> Json:
    content = source.content
    limits.check(content.count(b"{") + content.count(b"["), limits.CONTAINERS, "JSON objects and lists")
    limits.check(content.count(b","), limits.VALUES, "JSON values")
    try:
        document = json.loads(content if content.isascii() and b"\0" not in content else source.text)
    except RecursionError as error:
        raise FormatError(f"its JSON is nested more than {limits.DEPTH} deep, which is the limit.") from error
    except json.JSONDecodeError as error:
        raise FormatError(f"its JSON is damaged or cut short at line {error.lineno}: {error.msg}.") from error
    except ValueError as error:
        raise FormatError("its JSON holds a number that is too long.") from error
    if not isinstance(document, dict) or not document.keys() & {"annotations", "sections", "file_metadata"}:
        raise FormatError("it is JSON, but not JAMS: it has no annotations.")
    level: list[Any] = [document]
    for _ in range(limits.DEPTH):
        members = (item.values() if type(item) is dict else item for item in level)
        level = [item for group in members for item in group if type(item) in (dict, list)]
    if level:
        raise FormatError(f"its JSON is nested more than {limits.DEPTH} deep, which is the limit.")
    return document


def _field(table: Mapping[str, Any], key: str, kind: type[T]) -> T:
    """A field of this type, or an empty one where it is absent or null."""
    value = table.get(key)
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise FormatError(f"it is damaged: {quoted(key)} can't be {quoted(value)}.")
    return value


def _tables(table: Json, key: str) -> list[Json]:
    return [_field({key: item}, key, dict) for item in _field(table, key, list)]


def _pairs(table: Json, key: str) -> list[list[Any]]:
    pairs = _field(table, key, list)
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise BadRow(f"{quoted(key)} must hold pairs")
    return pairs


def _filled(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value}


def _without(table: Json, *keys: str) -> Json:
    return {key: value for key, value in table.items() if key not in keys}


def _split(table: Json, types: Mapping[str, Any]) -> tuple[Json, Json]:
    """The fields that stock JAMS accepts, and those that it doesn't. Blank ones say nothing, and go."""
    stock: Json = {}
    other: Json = {}
    for key, value in table.items():
        if value not in (None, "", {}, {"name": "", "email": ""}):
            (stock if isinstance(value, types.get(key, ())) else other)[key] = value
    return stock, other


def _real(value: object) -> float | None:
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300:
        return float(value)
    return None


def _annotations(source: Source, document: Json, ours: Json) -> list[Annotation]:
    entries = _tables(document, "annotations") if "annotations" in document else _first_edition(document)
    limits.check(len(entries), limits.LANES, "annotations")
    owner = _field(ours, "annotator", str)
    layers: dict[str, list[Layer]] = {}
    grids: dict[str, tuple[int, Json]] = {}
    unused: dict[int, Json] = {}
    for number, entry in enumerate(entries, 1):
        person = owner if ours else _person(entry)
        namespace = _field(entry, "namespace", str)
        if _holds_lanes(entry):
            layers.setdefault(person, []).extend(_layers(source, entry, number, person))
            continue
        unused[number] = entry
        if namespace == "beat" or (namespace == "beat_position" and not ours):
            grids.setdefault(person, (number, entry))
    metadata = _field(document, "file_metadata", dict)
    base = Annotation(
        duration=checked_ticks(_real(metadata.get("duration")) or 0),
        done=ours.get("status") == Status.DONE,
        seconds_spent=_real(ours.get("seconds_spent")) or 0.0,
        audio_hash=_field(ours, "audio_hash", str),
        rejected=tuple(map(_rejection, _tables(ours, "rejected"))),
    )
    annotations = []
    beats: dict[int, tuple[Grid, Json]] = {}
    for person in layers or list(grids)[:1] or [owner]:
        grid, grid_extra, kept = Grid(), dict[str, Any](), dict(unused)
        if grids:
            number, entry = grids.get(person) or next(iter(grids.values()))
            if number not in beats:
                beats[number] = _grid(source, entry, number, person)
            grid, grid_extra = beats[number]
            if entry["namespace"] == "beat":
                del kept[number]
        extra = _file_extra(document, ours, list(kept.values())) | _filled(beat=grid_extra)
        theirs = replace(base, annotator=person, grid=grid, extra=extra)
        annotations.append(assemble(source, layers.get(person, []), theirs))
    return annotations


def _person(entry: Json) -> str:
    annotator = _field(entry, "annotation_metadata", dict).get("annotator")
    name = annotator.get("name", annotator.get("id")) if isinstance(annotator, dict) else annotator
    return "" if name is None else str(name)


def _holds_lanes(entry: Json) -> bool:
    namespace = _field(entry, "namespace", str)
    if namespace == "tag_open":  # Without a dimension it holds tags of the whole track, such as its genre.
        return "dimension" in _field(entry, "sandbox", dict)
    return namespace.startswith("segment") or namespace == "multi_segment"


def _rejection(table: Json) -> Rejection:
    start, end = checked_ticks(table.get("start")), checked_ticks(table.get("end"))
    return Rejection(_field(table, "lane", str), _field(table, "label", str), start, end)


def _file_extra(document: Json, ours: Json, entries: list[Json]) -> Json:
    metadata = _without(_field(document, "file_metadata", dict), "duration", "jams_version")
    stock_metadata, other_metadata = _split(metadata, schema.FILE_METADATA)
    stock: list[Json] = []
    custom = list(_field(_field(ours, "extra", dict), "custom_annotations", list))
    for entry in entries:
        fits = entry.get("namespace") in schema.NAMESPACES and entry.keys() <= schema.ANNOTATION_KEYS
        (stock if fits else custom).append(entry)
    return _without(_field(ours, "extra", dict), "file_metadata", "sandbox", "annotations", "beat") | _filled(
        file_metadata=stock_metadata,
        sandbox=_without(_field(document, "sandbox", dict), OURS),
        annotations=stock,
        custom_annotations=custom,
        custom_metadata=other_metadata,
        custom_fields=_filled(**_without(document, "file_metadata", "sandbox", "annotations", "sections")),
    )


def _entry_extra(entry: Json, person: str) -> Json:
    sandbox = _field(entry, "sandbox", dict)
    metadata, other = _split(_field(entry, "annotation_metadata", dict), schema.ANNOTATION_METADATA)
    if metadata.get("annotator") == {"name": person}:
        del metadata["annotator"]
    recorded = _field(_field(sandbox, OURS, dict), "extra", dict)
    return _without(recorded, "annotation_metadata", "sandbox", "confidences") | _filled(
        annotation_metadata=metadata,
        sandbox=_without(sandbox, "dimension", OURS),
        custom_metadata=other,
        custom_fields=_without(entry, *schema.ANNOTATION_KEYS),
    )


def _observations(entry: Json) -> list[Any]:
    data = entry.get("data")
    if isinstance(data, dict):
        columns = {key: _field(data, key, list) for key in data}
        if len({len(column) for column in columns.values()}) > 1:
            raise BadRow("the columns of an annotation's data differ in length")
        limits.check(max(map(len, columns.values()), default=0), limits.ROWS, "observations in a lane")
        return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    limits.check(len(_field(entry, "data", list)), limits.ROWS, "observations in a lane")
    return _field(entry, "data", list)


def _timed(source: Source, entry: Json, number: int) -> Iterator[tuple[str, int, Json]]:
    """Each observation that has a time, with its place in the file."""
    for index, observation in enumerate(_observations(entry), 1):
        place = f"annotation {number}, observation {index}"
        try:
            if not isinstance(observation, dict):
                raise BadRow(f"{quoted(observation)} isn't an observation")
            time = checked_ticks(observation.get("time"))
        except BadRow as error:
            source.skip(None, f"{place}: {error}")
        else:
            yield place, time, observation


def _layers(source: Source, entry: Json, number: int, person: str) -> list[Layer]:
    namespace, sandbox = entry["namespace"], _field(entry, "sandbox", dict)
    ours = _field(sandbox, OURS, dict)
    named = isinstance(sandbox.get("dimension"), str)
    name = sandbox["dimension"] if named else _LANE_NAMES.get(namespace, "")
    extra = _entry_extra(entry, person)
    if namespace not in ("segment_open", "tag_open"):
        extra["source_namespace"] = namespace
    template = Layer(
        name,
        kind=next((kind for kind in LaneKind if kind == ours.get("kind")), None),
        pinned=named and source.scheme.dimension(name) is None,
        has_points=namespace == "tag_open",
        extra=extra,
    )
    details: dict[tuple[int, str], deque[Json]] = defaultdict(deque)
    for table in _tables(ours, "segments"):
        details[checked_ticks(table.get("time")), _field(table, "value", str)].append(table)
    layers: dict[str, Layer] = {}
    for place, start, observation in _timed(source, entry, number):
        with source.row(None, place):
            value, level = observation.get("value"), name
            if namespace == "multi_segment" and isinstance(value, dict):
                level = f"{name} level {value.get('level', 0)}".strip()
                value = value.get("label")
            if isinstance(value, dict | list):
                raise BadRow(f"{quoted(value)} isn't a label")
            label = "" if value is None else str(value)
            end = start + checked_ticks(observation.get("duration", 0))
            waiting = details.get((start, label))
            segment = _segment(Span(start, end), label, observation, waiting.popleft() if waiting else {})
            if level not in layers:
                layers[level] = replace(template, name=level, rows=[])
                limits.check(len(layers), limits.LANES, "lanes")
            layers[level].add_segment(None, segment)
    if orphans := [table for waiting in details.values() for table in waiting if table.get("note")]:
        source.remark(None, f"annotation {number}: {len(orphans)} notes belong to segments that have gone")
        extra["orphaned_notes"] = _field(extra, "orphaned_notes", list) + orphans
    for layer in layers.values():
        layer.noise = rounding_noise(layer.rows)
    return list(layers.values()) or [template]


def _segment(span: Span, label: str, observation: Json, details: Json) -> Segment:
    confidence = observation.get("confidence")
    extra = _field(details, "extra", dict)
    if not observation.keys() <= schema.OBSERVATION_KEYS:
        extra = extra | _without(observation, *schema.OBSERVATION_KEYS)
    if not isinstance(confidence, float | int | None):
        extra = extra | {"confidence": confidence}
    origin = details.get("origin")
    return Segment(
        *span,
        label,
        note=_field(details, "note", str),
        doubt=bool(details.get("doubt")),
        origin=next((known for known in Origin if known == origin), Origin.IMPORTED),
        confidence=_real(confidence),
        extra=extra,
    )


def _grid(source: Source, entry: Json, number: int, person: str) -> tuple[Grid, Json]:
    beats, confidences = [], {}
    for _, time, observation in _timed(source, entry, number):
        value = observation.get("value")
        beats.append(Beat(None, time, _position(value.get("position") if isinstance(value, dict) else value)))
        if (confidence := _real(observation.get("confidence"))) is not None:
            confidences[str(time)] = confidence
    ours = _field(_field(entry, "sandbox", dict), OURS, dict)
    hints = Hints(
        anchors=tuple(map(checked_ticks, _field(ours, "anchors", list))),
        metres=tuple((checked_ticks(time), _position(count)) for time, count in _pairs(ours, "metres")),
        bar_length=checked_ticks(ours["bar_length"]) if "bar_length" in ours else None,
    )
    unsure = tuple(Span(*map(checked_ticks, pair)) for pair in _pairs(ours, "unsure"))
    grid = replace(grid_from(source, beats), unsure=unsure, hints=hints)
    return grid, _entry_extra(entry, person) | _filled(confidences=confidences)


def _position(value: object) -> int:
    number = _real(value) or 0.0
    return int(number) if 0 < number < 1e6 and number == math.floor(number) else 0


def _first_edition(document: Json) -> list[Json]:
    """JAMS 0.0's sections and beats, where each field is an object with a value, as today's entries."""

    def value(row: Json, key: str) -> Any:
        cell = row.get(key)
        return cell.get("value") if isinstance(cell, dict) else cell

    def observation(row: Json) -> Json:
        start, end = value(row, "start" if "start" in row else "time"), _real(value(row, "end"))
        length = 0 if end is None else end - (_real(start) or 0)
        return {"time": start, "duration": length, "value": value(row, "label")}

    return [
        {**entry, "namespace": namespace, "data": [observation(row) for row in _tables(entry, "data")]}
        for key, namespace in (("sections", "segment_open"), ("beats", "beat"))
        for entry in _tables(document, key)
    ]
