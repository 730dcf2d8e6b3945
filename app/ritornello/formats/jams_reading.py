"""JAMS from any source to annotations, one for each annotator in the file."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ritornello.errors import FormatError
from ritornello.formats import jams_schema as schema
from ritornello.formats import limits
from ritornello.formats.assembly import Layer, assemble, rounding_noise
from ritornello.formats.jams_beats import read_grid
from ritornello.formats.jams_json import (
    Json,
    field,
    filled,
    parsed,
    real,
    tables,
    timed,
    without,
)
from ritornello.formats.jams_schema import OURS, NewerFormat
from ritornello.formats.problems import BadRow, quoted
from ritornello.formats.source import Source
from ritornello.formats.times import checked_ticks
from ritornello.model.annotation import Annotation, Origin, Rejection, Segment, Status
from ritornello.model.grid import Grid
from ritornello.model.scheme import LaneKind
from ritornello.model.time import Span

_LANE_NAMES = {
    "segment_salami_upper": "upper",
    "segment_salami_lower": "lower",
    "segment_salami_function": "function",
}


def read(source: Source) -> list[Annotation]:
    document = parsed(source)
    ours = field(field(document, "sandbox", dict), OURS, dict)
    version = real(ours.get("version"))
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


def _split(table: Json, types: Mapping[str, Any]) -> tuple[Json, Json]:
    """The fields that stock JAMS accepts, and those that it doesn't. Blank ones say nothing, and go."""
    stock: Json = {}
    other: Json = {}
    for key, value in table.items():
        if value not in (None, "", {}, {"name": "", "email": ""}):
            (stock if isinstance(value, types.get(key, ())) else other)[key] = value
    return stock, other


def _annotations(source: Source, document: Json, ours: Json) -> list[Annotation]:
    entries = tables(document, "annotations") if "annotations" in document else _first_edition(document)
    limits.check(len(entries), limits.LANES, "annotations")
    owner = field(ours, "annotator", str)
    layers: dict[str, list[Layer]] = {}
    grids: dict[str, tuple[int, Json]] = {}
    unused: dict[int, Json] = {}
    for number, entry in enumerate(entries, 1):
        person = owner if ours else _person(entry)
        namespace = field(entry, "namespace", str)
        if _holds_lanes(entry):
            layers.setdefault(person, []).extend(_layers(source, entry, number, person))
            continue
        unused[number] = entry
        if namespace == "beat" or (namespace == "beat_position" and not ours):
            grids.setdefault(person, (number, entry))
    metadata = field(document, "file_metadata", dict)
    base = Annotation(
        duration=checked_ticks(real(metadata.get("duration")) or 0),
        done=ours.get("status") == Status.DONE,
        seconds_spent=real(ours.get("seconds_spent")) or 0.0,
        audio_hash=field(ours, "audio_hash", str),
        rejected=tuple(map(_rejection, tables(ours, "rejected"))),
    )
    annotations = []
    beats: dict[int, tuple[Grid, Json]] = {}
    for person in layers or list(grids)[:1] or [owner]:
        grid, grid_extra, kept = Grid(), dict[str, Any](), dict(unused)
        if grids:
            number, entry = grids.get(person) or next(iter(grids.values()))
            if number not in beats:
                grid, confidences = read_grid(source, entry, number)
                beats[number] = grid, _entry_extra(entry, person) | filled(confidences=confidences)
            grid, grid_extra = beats[number]
            if entry["namespace"] == "beat":
                del kept[number]
        extra = _file_extra(document, ours, list(kept.values())) | filled(beat=grid_extra)
        theirs = replace(base, annotator=person, grid=grid, extra=extra)
        annotations.append(assemble(source, layers.get(person, []), theirs))
    return annotations


def _person(entry: Json) -> str:
    annotator = field(entry, "annotation_metadata", dict).get("annotator")
    name = annotator.get("name", annotator.get("id")) if isinstance(annotator, dict) else annotator
    return "" if name is None else str(name)


def _holds_lanes(entry: Json) -> bool:
    namespace = field(entry, "namespace", str)
    if namespace == "tag_open":  # Without a dimension it holds tags of the whole track, such as its genre.
        return "dimension" in field(entry, "sandbox", dict)
    return namespace.startswith("segment") or namespace == "multi_segment"


def _rejection(table: Json) -> Rejection:
    start, end = checked_ticks(table.get("start")), checked_ticks(table.get("end"))
    return Rejection(field(table, "lane", str), field(table, "label", str), start, end)


def _file_extra(document: Json, ours: Json, entries: list[Json]) -> Json:
    metadata = without(field(document, "file_metadata", dict), "duration", "jams_version")
    stock_metadata, other_metadata = _split(metadata, schema.FILE_METADATA)
    stock: list[Json] = []
    custom = list(field(field(ours, "extra", dict), "custom_annotations", list))
    for entry in entries:
        fits = entry.get("namespace") in schema.NAMESPACES and entry.keys() <= schema.ANNOTATION_KEYS
        (stock if fits else custom).append(entry)
    return without(field(ours, "extra", dict), "file_metadata", "sandbox", "annotations", "beat") | filled(
        file_metadata=stock_metadata,
        sandbox=without(field(document, "sandbox", dict), OURS),
        annotations=stock,
        custom_annotations=custom,
        custom_metadata=other_metadata,
        custom_fields=filled(**without(document, "file_metadata", "sandbox", "annotations", "sections")),
    )


def _entry_extra(entry: Json, person: str) -> Json:
    sandbox = field(entry, "sandbox", dict)
    metadata, other = _split(field(entry, "annotation_metadata", dict), schema.ANNOTATION_METADATA)
    if metadata.get("annotator") == {"name": person}:
        del metadata["annotator"]
    recorded = field(field(sandbox, OURS, dict), "extra", dict)
    return without(recorded, "annotation_metadata", "sandbox", "confidences") | filled(
        annotation_metadata=metadata,
        sandbox=without(sandbox, "dimension", OURS),
        custom_metadata=other,
        custom_fields=without(entry, *schema.ANNOTATION_KEYS),
    )


def _layers(source: Source, entry: Json, number: int, person: str) -> list[Layer]:
    namespace, sandbox = entry["namespace"], field(entry, "sandbox", dict)
    ours = field(sandbox, OURS, dict)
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
    for table in tables(ours, "segments"):
        details[checked_ticks(table.get("time")), field(table, "value", str)].append(table)
    layers: dict[str, Layer] = {}
    for place, start, observation in timed(source, entry, number):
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
        extra["orphaned_notes"] = field(extra, "orphaned_notes", list) + orphans
    for layer in layers.values():
        layer.noise = rounding_noise(layer.rows)
    return list(layers.values()) or [template]


def _segment(span: Span, label: str, observation: Json, details: Json) -> Segment:
    confidence = observation.get("confidence")
    extra = field(details, "extra", dict)
    if not observation.keys() <= schema.OBSERVATION_KEYS:
        extra = extra | without(observation, *schema.OBSERVATION_KEYS)
    if not isinstance(confidence, float | int | None):
        extra = extra | {"confidence": confidence}
    origin = details.get("origin")
    return Segment(
        *span,
        label,
        note=field(details, "note", str),
        doubt=bool(details.get("doubt")),
        origin=next((known for known in Origin if known == origin), Origin.IMPORTED),
        confidence=real(confidence),
        extra=extra,
    )


def _first_edition(document: Json) -> list[Json]:
    """JAMS 0.0's sections and beats, where each field is an object with a value, as today's entries."""

    def value(row: Json, key: str) -> Any:
        cell = row.get(key)
        return cell.get("value") if isinstance(cell, dict) else cell

    def observation(row: Json) -> Json:
        start, end = value(row, "start" if "start" in row else "time"), real(value(row, "end"))
        length = 0 if end is None else end - (real(start) or 0)
        return {"time": start, "duration": length, "value": value(row, "label")}

    return [
        {**entry, "namespace": namespace, "data": [observation(row) for row in tables(entry, "data")]}
        for key, namespace in (("sections", "segment_open"), ("beats", "beat"))
        for entry in tables(document, key)
    ]
