"""What the writers share."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ritornello.formats import limits
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.scheme import LaneKind

BEATS_LANE = "beats"

_OVERFLOW = re.compile(r" #\d+\Z")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Media:
    """The annotated audio, for formats that refer to it."""

    path: Path | None = None
    sample_rate: int = 44_100


def in_time_order(annotation: Annotation) -> list[tuple[Lane, Segment]]:
    blocks = [(lane, segment) for lane in annotation.lanes for segment in lane.segments]
    return sorted(blocks, key=lambda block: block[1].start)


def beats_lane(annotation: Annotation) -> Lane:
    """The grid as points labelled with their positions, for formats that hold only labels."""
    beats = zip(annotation.grid.times.tolist(), annotation.grid.positions.tolist(), strict=True)
    points = tuple(Segment(time, time, str(position or "")) for time, position in beats)
    return Lane(BEATS_LANE, LaneKind.POINTS, points)


def tiers(name: str, segments: Iterable[Segment]) -> dict[str, list[Segment]]:
    """As few tiers as hold the segments without overlap: `role`, `role #2` and so on."""
    rows: list[list[Segment]] = [[]]
    for segment in segments:
        row = next((row for row in rows if not row or row[-1].end <= segment.start), None)
        if row is None:
            rows.append([segment])
            limits.check(len(rows), limits.LANES, "labels at one time")
        else:
            row.append(segment)
    return {f"{name} #{number}" if number > 1 else name: row for number, row in enumerate(rows, 1)}


def lane_of_tier(name: str) -> str:
    return _OVERFLOW.sub("", name)


def one_line(text: str) -> str:
    return " ".join(text.replace("\t", " ").splitlines())


def xml_text(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def utf8(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")
