"""JAMS, the format of a project's own files. It holds everything, and stock `jams.load` validates it.

This uses plain JSON because the jams package takes seconds to import.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ritornello.errors import FormatError
from ritornello.formats.assembly import combined
from ritornello.formats.jams_reading import read
from ritornello.formats.jams_schema import OURS, VERSION, NewerFormat
from ritornello.formats.jams_writing import coverage, to_bytes
from ritornello.formats.source import Source, load, naming
from ritornello.formats.writing import Media
from ritornello.model.annotation import Annotation, Status
from ritornello.model.scheme import Scheme

__all__ = ["NewerFormat", "Summary", "from_bytes", "read", "read_summary", "recognises", "to_bytes", "write"]

_OPENING = f'{{ "sandbox": {{ "{OURS}": {{ "version": {VERSION},'.encode().split()
_SUMMARY_BYTES = 2048


@dataclass(frozen=True, slots=True)
class Summary:
    status: Status
    seconds_spent: float
    coverage: Mapping[str, float]
    """The share of the track that each lane covers. Empty lanes are absent."""

    @classmethod
    def of(cls, annotation: Annotation) -> Summary:
        return cls(annotation.status, annotation.seconds_spent, coverage(annotation))


def recognises(source: Source) -> bool:
    return source.content.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")


def from_bytes(content: bytes, *, scheme: Scheme, name: str = "The annotation") -> Annotation:
    """The inverse of `to_bytes`. It refuses a file that it can't read whole, lest a save lose data."""
    source = Source(content, name, scheme)
    with naming(name):
        annotation = combined(read(source))
        if skipped := next((problem for problem in source.problems if problem.skipped), None):
            raise FormatError(f"it is damaged: {skipped.message}.")
    return annotation


def read_summary(path: Path, *, scheme: Scheme) -> Summary:
    """From the first lines of a file that we wrote, which says nothing of the rest. Others are read whole."""
    with naming(path):
        with path.open("rb") as file:
            head, found, _ = file.read(_SUMMARY_BYTES).partition(b'"annotator":')
        if found and head.split()[: len(_OPENING)] == _OPENING:
            with suppress(ValueError, KeyError, TypeError, AttributeError):
                ours = json.loads(head + b'"annotator": ""}}}')["sandbox"][OURS]
                shares = {lane: float(share) for lane, share in ours["coverage"].items()}
                return Summary(Status(ours["status"]), float(ours["seconds_spent"]), shares)
        content = load(path)
    return Summary.of(from_bytes(content, scheme=scheme, name=str(path)))


def write(annotation: Annotation, media: Media) -> bytes:
    return to_bytes(annotation)
