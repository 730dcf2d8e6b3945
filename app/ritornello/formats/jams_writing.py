"""An annotation as JAMS text, with one observation a line, so that one edit changes few lines in git."""

from __future__ import annotations

import json
from collections.abc import Iterable

from ritornello.formats.jams_json import filled, without
from ritornello.formats.jams_schema import JAMS_VERSION, OURS, VERSION
from ritornello.model.annotation import Annotation, Extra, Lane, Segment
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND, Ticks, to_seconds

_json = json.JSONEncoder().encode  # ASCII, since stock JAMS reads with the system's code page.


class _Lines(list[str]):
    """A list whose items are JSON already."""


def coverage(annotation: Annotation) -> dict[str, float]:
    """The share of the track that each lane covers."""
    return {
        lane.name: round(1 - sum(end - start for start, end in lane.gaps(duration)) / duration, 4)
        for lane in annotation.lanes
        if (duration := annotation.duration) and lane.segments and lane.kind is not LaneKind.POINTS
    }


def to_bytes(annotation: Annotation) -> bytes:
    extra = annotation.extra
    ours = {
        # `read_summary` reads these first lines and no more.
        "version": VERSION,
        "status": annotation.status.value,
        "seconds_spent": annotation.seconds_spent,
        "coverage": coverage(annotation),
        "annotator": annotation.annotator,
        **filled(
            audio_hash=annotation.audio_hash,
            rejected=_Lines(
                _json({"lane": lane, "label": label, "start": to_seconds(start), "end": to_seconds(end)})
                for lane, label, start, end in annotation.rejected
            ),
            extra=without(extra, "file_metadata", "sandbox", "annotations", "beat"),
        ),
    }
    document = {
        "sandbox": {OURS: ours, **extra.get("sandbox", {})},
        "file_metadata": {
            "jams_version": JAMS_VERSION,
            "duration": to_seconds(annotation.duration),
            **extra.get("file_metadata", {}),
        },
        "annotations": [
            *_grid(annotation),
            *(_lane(lane, annotation) for lane in annotation.lanes),
            *extra.get("annotations", ()),
        ],
    }
    return f"{_laid_out(document)}\n".encode("ascii")


def _entry(
    annotation: Annotation, namespace: str, data: Iterable[str], sandbox: Extra, extra: Extra
) -> Extra:
    annotator = {"name": annotation.annotator} if annotation.annotator else {}
    return {
        "namespace": namespace,
        "annotation_metadata": {"annotator": annotator, **extra.get("annotation_metadata", {})},
        "time": 0,
        "duration": to_seconds(annotation.duration),
        "data": _Lines(data),
        "sandbox": {**sandbox, **extra.get("sandbox", {})},
    }


def _grid(annotation: Annotation) -> list[Extra]:
    grid, extra = annotation.grid, annotation.extra.get("beat", {})
    hints = grid.hints
    ours = filled(
        unsure=[_seconds(span) for span in grid.unsure],
        anchors=_seconds(hints.anchors),
        metres=[[to_seconds(time), int(beats)] for time, beats in hints.metres],
        extra=without(extra, "annotation_metadata", "sandbox", "confidences"),
    )
    if hints.bar_length is not None:
        ours["bar_length"] = to_seconds(hints.bar_length)
    if not (len(grid) or ours or extra):
        return []
    confidences = {int(time): _json(value) for time, value in extra.get("confidences", {}).items()}
    data = (
        f'{{"time": {time / SECOND}, "duration": 0.0, "value": {position or "null"}, '
        f'"confidence": {confidences.get(time, "null")}}}'
        for time, position in zip(grid.times.tolist(), grid.positions.tolist(), strict=True)
    )
    return [_entry(annotation, "beat", data, {OURS: ours}, extra)]


def _seconds(times: Iterable[Ticks]) -> list[float]:
    return [to_seconds(time) for time in times]


def _lane(lane: Lane, annotation: Annotation) -> Extra:
    data = (
        f'{{"time": {s.start / SECOND}, "duration": {s.length / SECOND}, "value": {_json(s.label)}, '
        f'"confidence": {"null" if s.confidence is None else _json(float(s.confidence))}}}'
        for s in lane.segments
    )
    ours = {
        "kind": lane.kind.value,
        "segments": _Lines(map(_details, lane.segments)),
        **filled(extra=without(lane.extra, "annotation_metadata", "sandbox")),
    }
    namespace = "tag_open" if lane.kind is LaneKind.POINTS else "segment_open"
    return _entry(annotation, namespace, data, {"dimension": lane.name, OURS: ours}, lane.extra)


def _details(segment: Segment) -> str:
    """What an observation has no room for. Time and value find it again if another tool reorders them."""
    text = (
        f'{{"time": {segment.start / SECOND}, "value": {_json(segment.label)}, "origin": "{segment.origin}"'
    )
    if segment.note or segment.doubt or segment.extra:
        rest = filled(note=segment.note, doubt=bool(segment.doubt), extra=dict(segment.extra))
        return f"{text}, {_json(rest)[1:]}"
    return f"{text}}}"


def _laid_out(value: object, indent: str = "") -> str:
    inner = f"{indent}  "
    if isinstance(value, _Lines):
        items, brackets = list(value), "[]"
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        items, brackets = [_laid_out(item, inner) for item in value], "[]"
    elif isinstance(value, dict) and any(isinstance(item, dict | list) and item for item in value.values()):
        items, brackets = [f"{_json(key)}: {_laid_out(item, inner)}" for key, item in value.items()], "{}"
    else:
        return _json(value)
    if not items:
        return brackets
    return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{brackets[1]}"
