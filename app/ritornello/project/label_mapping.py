"""Turns another tool's labels into the scheme's, on request. The free lane stays as it was."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ritornello.errors import RefusedEdit
from ritornello.formats.assembly import Layer, Row, assemble
from ritornello.formats.source import Source
from ritornello.model.annotation import Annotation, Lane
from ritornello.model.scheme import LaneKind, Scheme
from ritornello.project.importing import with_room

LabelMap = Mapping[str, Sequence[str]]
"""The scheme's labels for each free one. A chorus is both a loop and a role."""

_MEANINGS = {
    **dict.fromkeys(("intro", "introduction", "outro", "coda", "fadeout", "ending"), "IO"),
    **dict.fromkeys(("transition", "trans", "interlude"), "Trans"),
    **dict.fromkeys(("chorus", "refrain"), "Chorus1"),
    **dict.fromkeys(("vocal", "vocals", "voice"), "PLead1"),
    "solo": "SMode",
}
_NO_PHRASE = ("", "#", "silence", "end", "z")
_NO_IDENTITY = ("nofunction", "x", "?", "@")


@dataclass(frozen=True)
class Mapped:
    annotation: Annotation
    added: int
    blocked: int
    """Left out, because labels that they exclude were there first."""


def free_lanes(annotation: Annotation, scheme: Scheme) -> list[Lane]:
    return [lane for lane in annotation.lanes if lane.segments and scheme.dimension(lane.name) is None]


def _squeezed(label: str) -> str:
    return re.sub(r"[\s_]|(?<=\w)-(?=\w)", "", label.casefold()).replace("–", "-")


def _phrase(label: str) -> str:
    """A, A' and A2 are one phrase, and so are verse 1 and verse 2. A and a are two."""
    bare = re.sub(r"(?<=[^\W\d])[\s_]*\d{1,3}$", "", label.strip().rstrip("'’′"))
    return bare if len(bare) == 1 else _squeezed(bare)


def proposal(lane: Lane, scheme: Scheme) -> dict[str, tuple[str, ...]]:
    """A first guess for each label, in order of appearance, for a person to correct."""
    spellings = {
        _squeezed(text): label.name
        for label in scheme.labels.values()
        for text in (label.title, label.name)
        if (_kind_of(scheme, label.name) is LaneKind.POINTS) == (lane.kind is LaneKind.POINTS)
    }
    loops = _loops(lane, scheme)
    proposed = {}
    for label in dict.fromkeys(segment.label for segment in lane.segments):
        meaning = _MEANINGS.get(_phrase(label)) if lane.kind is not LaneKind.POINTS else None
        spelt = spellings.get(_squeezed(label))
        names = (spelt,) if spelt and spelt != meaning else (loops.get(_phrase(label)), meaning)
        proposed[label] = tuple(name for name in names if name in scheme.labels)
    return proposed


def _kind_of(scheme: Scheme, label: str) -> LaneKind:
    return next(d.kind for d in scheme.dimensions if d.name == scheme.labels[label].dimension)


def _loops(lane: Lane, scheme: Scheme) -> dict[str, str]:
    """The phrases that return most often get the numbered loops, in order of appearance."""
    dimension = next((dimension for dimension in scheme.dimensions if dimension.mandatory), None)
    phrases = Counter(_phrase(segment.label) for segment in lane.segments)
    names_players = lane.name == "lead" or all(_MEANINGS.get(phrase) == "PLead1" for phrase in phrases)
    if dimension is None or lane.kind is not LaneKind.EXCLUSIVE or names_players:
        return {}
    numbered = [label.name for label in dimension.labels if label.family]
    anonymous = next((label.name for label in dimension.labels if label.anonymous), "")
    sounding = [phrase for phrase in phrases if phrase.casefold() not in _NO_PHRASE]
    distinct = [phrase for phrase in sounding if phrase.casefold() not in _NO_IDENTITY]
    commonest = set(sorted(distinct, key=lambda phrase: -phrases[phrase])[: len(numbered)])
    numbers = dict(zip((phrase for phrase in distinct if phrase in commonest), numbered, strict=False))
    return {phrase: numbers.get(phrase, anonymous) for phrase in sounding}


def mapped(annotation: Annotation, scheme: Scheme, lane: Lane, labels: LabelMap) -> Mapped:
    """Add the scheme's labels at the lane's exact times, wherever there is room for them."""
    if unknown := {name for names in labels.values() for name in names} - scheme.labels.keys():
        raise RefusedEdit(f"{min(unknown)!r} isn't one of the scheme's labels: {', '.join(scheme.labels)}.")
    rows = [
        Row(None, replace(s, label=name, end=s.start if _kind_of(scheme, name) is LaneKind.POINTS else s.end))
        for s in lane.segments
        for name in labels.get(s.label, ())
    ]
    blocks = with_room(annotation, scheme, assemble(Source(b"", scheme=scheme), [Layer(rows=rows)]))
    for dimension in scheme.dimensions:
        if new := [block.segment for block in blocks if block.lane == dimension.name]:
            old = annotation.lane(dimension.name) or Lane(dimension.name, dimension.kind)
            annotation = annotation.with_lane(old.with_segments([*old.segments, *new]))
    return Mapped(annotation, len(blocks), len(rows) - len(blocks))
