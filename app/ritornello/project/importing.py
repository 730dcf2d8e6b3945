"""Brings another file's lanes into an annotation. An import never overwrites or moves a label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ritornello.errors import FormatError
from ritornello.formats import registry
from ritornello.formats.assembly import credited, unused_name
from ritornello.formats.registry import Reading
from ritornello.formats.times import when
from ritornello.model.annotation import Annotation, Extra, Lane, Origin
from ritornello.model.edits import Block
from ritornello.model.grid import Hints
from ritornello.model.review import pending
from ritornello.model.scheme import Scheme
from ritornello.model.time import MILLISECOND, Ticks
from ritornello.progress import Progress
from ritornello.project.names import folded

_SAME_LENGTH = 100 * MILLISECOND


@dataclass(frozen=True)
class Merged:
    annotation: Annotation
    lanes: tuple[str, ...]
    """Those that gained labels."""
    labels: int
    """How many are new."""
    took_grid: bool
    notices: tuple[str, ...]


def read_each(
    paths: Sequence[Path], *, scheme: Scheme, duration: Ticks, encoding: str | None, progress: Progress
) -> dict[Path, Reading | FormatError]:
    """A bad file costs only itself."""
    read: dict[Path, Reading | FormatError] = {}
    for count, path in enumerate(paths):
        progress(count / len(paths))
        try:
            read[path] = registry.read(path, scheme=scheme, duration=duration, encoding=encoding)
        except FormatError as error:
            read[path] = error
    return read


def merged(
    annotation: Annotation, incoming: Annotation, scheme: Scheme, *, title: str, force_grid: bool = False
) -> Merged:
    """A lane that has no room goes beside the old one, with `title` after its name. Twice adds nothing.

    A grid that has been labelled or corrected stays, unless `force_grid`.
    """
    notices = []
    last_edge = max((lane.end for lane in incoming.lanes), default=0)
    if annotation.duration and last_edge > annotation.duration + _SAME_LENGTH:
        notices.append(
            f"Its labels run to {when(last_edge)} and the audio ends at {when(annotation.duration)}, "
            "so they may have been made for another copy."
        )
    result = replace(
        annotation,
        duration=max(annotation.duration, last_edge),
        extra=_both(annotation.extra, incoming.extra),
    )
    own = folded(incoming.annotator) == folded(annotation.annotator)
    gained = []
    for lane in filter(lambda lane: lane.segments, incoming.lanes):
        placed = _placed(result, scheme, lane if own else _borrowed(lane, incoming.annotator), title)
        if placed is not None:
            if placed.name != lane.name:
                notices.append(f"The lane “{lane.name}” is in use, so this one is called “{placed.name}”.")
            result = result.with_lane(placed)
            gained.append(placed.name)
    takes_grid = len(incoming.grid) > 0 and incoming.grid != annotation.grid
    if takes_grid and not force_grid and _relies_on_its_grid(annotation):
        notices.append("Its beats were left out, because this track has been worked on with other bars.")
        takes_grid = False
    if takes_grid:
        result = replace(result, grid=incoming.grid)
    new_labels = sum(len(result.segments(name)) - len(annotation.segments(name)) for name in set(gained))
    return Merged(result, tuple(gained), new_labels, takes_grid, tuple(notices))


def with_room(annotation: Annotation, scheme: Scheme, incoming: Annotation) -> list[Block]:
    """The incoming labels of the scheme that overlap nothing which they exclude."""
    return pending(replace(annotation, rejected=()), scheme, incoming)


def _relies_on_its_grid(annotation: Annotation) -> bool:
    labelled = any(lane.segments for lane in annotation.lanes)
    return len(annotation.grid) > 0 and (labelled or annotation.grid.hints != Hints())


def _borrowed(lane: Lane, annotator: str) -> Lane:
    """What someone else drew is imported here. What a program suggested stays known as a suggestion taken."""
    origins = {Origin.DRAWN: Origin.IMPORTED, Origin.SUGGESTED: Origin.ACCEPTED}
    segments = (replace(s, origin=origins.get(s.origin, s.origin)) for s in lane.segments)
    return credited(lane.with_segments(segments), annotator)


def _marks(lane: Lane) -> set[tuple[int, int, str]]:
    return {(segment.start, segment.end, segment.label) for segment in lane.segments}


def _placed(annotation: Annotation, scheme: Scheme, lane: Lane, title: str) -> Lane | None:
    """The lane to put into the annotation, or None if all its labels are there already."""
    old = annotation.lane(lane.name)
    if old is None or not old.segments:
        return lane
    kin = (other for other in annotation.lanes if other is old or other.name.startswith(f"{lane.name} ("))
    if any(_marks(lane) <= _marks(other) for other in kin):
        return None
    present = _marks(old)
    new = [s for s in lane.segments if (s.start, s.end, s.label) not in present]
    if len(with_room(annotation, scheme, Annotation(lane.end, (lane.with_segments(new),)))) == len(new):
        return old.with_segments([*old.segments, *new])
    return replace(lane, name=unused_name(f"{lane.name} ({title})", {lane.name for lane in annotation.lanes}))


def _both(ours: Extra, theirs: Extra) -> Extra:
    """What we don't understand in either file. Where they differ, ours stands."""
    both = dict(ours)
    for key, value in theirs.items():
        old = both.setdefault(key, value)
        if isinstance(old, dict) and isinstance(value, dict):
            both[key] = value | old
        elif isinstance(old, list) and isinstance(value, list):
            both[key] = old + [item for item in value if item not in old]
    return both
