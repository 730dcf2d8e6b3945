"""Every format in one table. A format's module is imported only when a file may be in it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ritornello.files import write_atomically
from ritornello.formats import jams
from ritornello.formats.assembly import combined
from ritornello.formats.source import Problem, Source, load, naming
from ritornello.model.annotation import Annotation
from ritornello.model.scheme import Scheme
from ritornello.model.time import Ticks


@dataclass(frozen=True, slots=True)
class Reading:
    annotations: tuple[Annotation, ...]
    problems: tuple[Problem, ...]

    @property
    def annotation(self) -> Annotation:
        return combined(self.annotations)


def read(path: Path, *, scheme: Scheme, format: str | None = None, duration: Ticks | None = None) -> Reading:
    with naming(path):
        source = Source(load(path), path.name, scheme, duration)
        return Reading(tuple(jams.read(source)), tuple(source.problems))


def write(annotation: Annotation, path: Path, *, format: str | None = None) -> None:
    with naming(path):
        write_atomically(path, jams.to_bytes(annotation))
