"""Reads a file in any format, which it recognises by content, and writes one in any that can be written."""

from __future__ import annotations

import gzip
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from ritornello.errors import FormatError
from ritornello.files import write_atomically
from ritornello.formats import catalogue, limits
from ritornello.formats.assembly import combined
from ritornello.formats.catalogue import Format, Holds
from ritornello.formats.instants import Instant, counted_grid
from ritornello.formats.intervals import leading_numbers
from ritornello.formats.problems import Problem, quoted
from ritornello.formats.source import Source, load, naming
from ritornello.formats.writing import BEATS_LANE, Media, beats_lane
from ritornello.model.annotation import Annotation
from ritornello.model.grid import Grid
from ritornello.model.scheme import LaneKind, Scheme
from ritornello.model.time import Ticks

_NOT_ANNOTATIONS = re.compile(
    r"\.|~\$|set-aside$|__MACOSX$|(readme|licen[cs]es?|copying)(\.|$)", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Reading:
    annotations: tuple[Annotation, ...]
    """One for each annotator in the file, and never none."""
    problems: tuple[Problem, ...]
    format: Format
    assumed_encoding: bool
    """The file didn't say which characters it holds, so it may be worth reading again in another encoding."""

    @property
    def annotation(self) -> Annotation:
        """Everyone's lanes in one annotation."""
        return combined(self.annotations)


def read(
    path: Path,
    *,
    scheme: Scheme,
    format: str | None = None,
    duration: Ticks | None = None,
    encoding: str | None = None,
) -> Reading:
    """`duration` is the track's, if known. It ends a last section that the file leaves open."""
    with naming(path):
        source = Source(load(path), path.name, scheme, duration, encoding)
        if not source.content.strip():
            raise FormatError("the file is empty.")
        known = catalogue.named(format) if format else _recognised(source)
        annotations = tuple(known.module.read(source))
        if known.holds is not Holds.EVERYTHING:
            annotations = tuple(_with_beats_as_grid(source, annotation) for annotation in annotations)
        problems = tuple(sorted(dict.fromkeys(source.problems), key=lambda problem: problem.line or 0))
        if not any(map(_has_content, annotations)):
            if skipped := next((problem for problem in problems if problem.skipped), None):
                where = f"line {skipped.line}: " if skipped.line else ""
                raise FormatError(f"none of it can be read as {known.title}: {where}{skipped.message}.")
            if not annotations or Holds.LANE_NAMES not in known.holds:
                raise FormatError("it holds no labels or beats.")
        return Reading(annotations, problems, known, source.assumed_encoding)


def _with_beats_as_grid(source: Source, annotation: Annotation) -> Annotation:
    """Undoes `beats_lane`."""
    lane = annotation.lane(BEATS_LANE)
    if lane is None or lane.kind is not LaneKind.POINTS or len(annotation.grid):
        return annotation
    grid = counted_grid(source, [Instant(None, point.start, point.label) for point in lane.segments])
    others = tuple(other for other in annotation.lanes if other is not lane)
    return annotation if grid is None else replace(annotation, lanes=others, grid=grid)


def _has_content(annotation: Annotation) -> bool:
    return bool(len(annotation.grid) or any(lane.segments for lane in annotation.lanes))


def _recognised(source: Source) -> Format:
    if source.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise FormatError("it is a workbook or an archive. Save the sheet as CSV, or unpack it.")
    for known in catalogue.FORMATS:
        if known.module.recognises(source):
            return known
    if leading_numbers(source.table, 2):
        line = source.table.timed_sample[-1]
        raise FormatError(
            f"line {line.number}: it is ambiguous whether {quoted(line.cell(1))} is an end, a length, "
            "a value or decimals. Add a header row such as start, duration, label, and use semicolons "
            "with decimal commas."
        )
    raise FormatError("it isn't an annotation in a known format: it has no rows of times and labels.")


def write(
    annotation: Annotation, path: Path, *, format: str | None = None, media: Media | None = None
) -> list[str]:
    """Returns what the format had no place for. The old file stays until the new one is whole."""
    known = catalogue.for_writing(path, format)
    with naming(path):
        annotation = _as_held(annotation, known)
        content = known.module.write(annotation, media or Media())
        write_atomically(path, gzip.compress(content, mtime=0) if path.suffix.lower() == ".jamz" else content)
    return known.losses(annotation)


def _as_held(annotation: Annotation, known: Format) -> Annotation:
    """Beats alone go into a format that has no grid as points."""
    if Holds.LABELS not in known.holds and not len(annotation.grid):
        raise FormatError("there are no beats to write.")
    if known.holds is not Holds.EVERYTHING and not _has_content(annotation):
        raise FormatError("there are no labels to write.")
    if Holds.GRID in known.holds or any(lane.segments for lane in annotation.lanes):
        return annotation
    lane = beats_lane(annotation)
    return replace(annotation, duration=max(annotation.duration, lane.end), lanes=(lane,), grid=Grid())


def annotation_files(folder: Path) -> list[Path]:
    """The files under a folder whose endings are those of annotations, in order."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _NOT_ANNOTATIONS.match(name)]
        paths = (Path(parent, name) for name in names if not _NOT_ANNOTATIONS.match(name))
        found += (path for path in paths if path.suffix.lower() in catalogue.SUFFIXES and path.is_file())
        with naming(folder):
            limits.check(len(found), limits.FILES, "annotation files")
    return sorted(found)
