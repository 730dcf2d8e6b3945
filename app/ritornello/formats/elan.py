"""ELAN's `.eaf`: whole milliseconds, no points and no overlap in a tier.

pympi writes it. Its reader takes only a path and expands entities, so reading goes through `markup`.
"""

from __future__ import annotations

import mimetypes
import re
from collections.abc import Iterator
from dataclasses import replace

from ritornello.formats import markup
from ritornello.formats.assembly import UNNAMED_LANE, Layer, assemble, unused_name
from ritornello.formats.markup import Element
from ritornello.formats.problems import BadRow
from ritornello.formats.source import Source
from ritornello.formats.times import checked_ticks
from ritornello.formats.writing import Media, lane_of_tier, tiers, xml_text
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.scheme import LaneKind
from ritornello.model.time import MILLISECOND, Ticks

_ENTRIES = ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION")
_DEEPEST_REFERENCE = 16


def recognises(source: Source) -> bool:
    return markup.has_root(source, "ANNOTATION_DOCUMENT")


def read(source: Source) -> list[Annotation]:
    root = markup.parse(source)
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.all("TIME_SLOT")}
    entries = {entry.get("ANNOTATION_ID"): entry for entry in root.all(*_ENTRIES)}
    layers: dict[str, Layer] = {}
    for tier in root.all("TIER"):
        name = lane_of_tier(tier.get("TIER_ID"))
        layer = layers.setdefault(name, Layer(name))
        for entry in tier.all(*_ENTRIES):
            with source.row(entry.line):
                timed = _aligned(entry, entries)
                start, end = (_time(slots.get(timed.get(f"TIME_SLOT_REF{n}"), "")) for n in (1, 2))
                label = "".join(value.text for value in entry.all("ANNOTATION_VALUE")).strip()
                layer.add(entry.line, start, start if end - start == MILLISECOND else end, label)
    for media in root.all("MEDIA_DESCRIPTOR"):
        if media.get("TIME_ORIGIN").strip("0"):
            source.remark(
                media.line, "ELAN shifts this file's audio, and the times were kept as it shows them"
            )
    people = {tier.get("ANNOTATOR") for tier in root.all("TIER")} - {""}
    base = Annotation(0, annotator=people.pop() if len(people) == 1 else "")
    return [assemble(source, list(layers.values()), base)]


def _aligned(entry: Element, entries: dict[str, Element]) -> Element:
    """An annotation in a dependent tier has the times of the one that it refers to."""
    for _ in range(_DEEPEST_REFERENCE):
        if entry.tag == "ALIGNABLE_ANNOTATION":
            return entry
        entry = entries.get(entry.get("ANNOTATION_REF"), entry)
    raise BadRow("this annotation refers to none that has times")


def _time(milliseconds: str) -> Ticks:
    if not re.fullmatch(r"\d{1,15}", milliseconds):
        raise BadRow("this annotation isn't aligned to a time")
    return checked_ticks(int(milliseconds) / 1000)


def write(annotation: Annotation, media: Media) -> bytes:
    from pympi import Elan

    person = xml_text(annotation.annotator)
    document = Elan.Eaf(author=person)
    document.remove_tier("default")
    document.header.update(MEDIA_FILE="", TIME_UNITS="milliseconds")
    if media.path:
        kind = "audio/x-wav" if media.path.suffix.lower() == ".wav" else mimetypes.guess_type(media.path)[0]
        document.add_linked_file(media.path.absolute().as_uri(), mimetype=kind or "audio/*")
    for lane in annotation.lanes:
        for name, row in tiers(xml_text(lane.name or UNNAMED_LANE), _in_milliseconds(lane)).items():
            name = unused_name(name, document.tiers)
            document.add_tier(name, ann=person or None)
            for segment in row:
                document.add_annotation(name, segment.start, segment.end, xml_text(segment.label))
    document.properties[:] = [("lastUsedAnnotationId", document.maxaid)]
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{Elan.to_string(document)}'.encode()


def _in_milliseconds(lane: Lane) -> Iterator[Segment]:
    """A point lasts one millisecond, so a segment lasts at least two."""
    shortest = 1 if lane.kind is LaneKind.POINTS else 2
    for segment in lane.segments:
        start, end = (round(time / MILLISECOND) for time in segment.span)
        yield replace(segment, start=start, end=max(end, start + shortest))
