"""A file that is being read, with what has been found wrong in it so far."""

from __future__ import annotations

import bz2
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ritornello.errors import FormatError
from ritornello.formats import limits
from ritornello.formats.problems import BadRow, Problem, quoted
from ritornello.formats.table import Line, Table
from ritornello.formats.text import decode
from ritornello.formats.times import typed_seconds
from ritornello.model.scheme import Scheme
from ritornello.model.time import Ticks


@dataclass
class Source:
    content: bytes
    name: str = ""
    scheme: Scheme = field(default_factory=lambda: Scheme("", ()))
    duration: Ticks | None = None
    """The track's length, if the caller knows it."""
    encoding: str | None = None
    problems: list[Problem] = field(default_factory=list)
    assumed_encoding: bool = False

    @cached_property
    def text(self) -> str:
        """Decoded, with every line ending as a line feed."""
        text, self.assumed_encoding = decode(self.content, self.encoding)
        if self.assumed_encoding and (match := re.search(r"[^\x00-\x7f]+\w*", text)):
            before = re.split(r"\W", text[max(match.start() - 20, 0) : match.start()])[-1]
            self.remark(
                text.count("\n", 0, match.start()) + 1,
                f"the file doesn't name its encoding, so it was read as Windows-1252. If "
                f"{quoted(before + match[0])} looks wrong, name its encoding",
            )
        return text

    @cached_property
    def table(self) -> Table:
        """As rows that start with a time."""
        return Table.of_times(self.text, from_spreadsheet=self.name.lower().endswith((".csv", ".tsv")))

    def body(self) -> Iterator[Line]:
        """The table's rows, without comments, or titles above the first row that holds a time."""
        started = False
        for line in self.table.lines():
            if line.is_comment:
                continue
            started = started or any(typed_seconds(cell) is not None for cell in line.cells[:2])
            if started:
                yield line
            else:
                self.remark(
                    line.number, f"{quoted(line.text.strip())} has no time, and was taken for a title"
                )

    def skip(self, line: int | None, message: str) -> None:
        self.problems.append(Problem(line, message))

    def remark(self, line: int | None, message: str) -> None:
        self.problems.append(Problem(line, message, skipped=False))

    @contextmanager
    def row(self, line: int | None, place: str = "") -> Iterator[None]:
        """List a bad row and carry on. `place` finds it in a format that has no useful lines."""
        try:
            yield
        except BadRow as error:
            self.skip(line, f"{place}: {error}" if place else str(error))


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Put the file's name before the message of any error about it."""
    try:
        yield
    except FormatError as error:
        raise type(error)(f"{name}: {error}") from error
    except OSError as error:
        raise FormatError(f"{name}: {error.strerror or error}.") from error


def load(path: Path) -> bytes:
    """A file's bytes, unpacked if it is compressed, within the limit on size."""
    too_large = FormatError(f"an annotation file may hold at most {limits.FILE_BYTES >> 20} MB.")
    if path.stat().st_size > limits.FILE_BYTES:
        raise too_large
    with path.open("rb") as file:
        content = file.read(limits.FILE_BYTES + 1)
    if content.startswith((b"\x1f\x8b", b"BZh9")):
        unpack = bz2.open if content.startswith(b"B") else gzip.open
        try:
            with unpack(io.BytesIO(content), "rb") as packed:
                content = packed.read(limits.FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise FormatError("it is compressed, but damaged or cut short.") from error
    if len(content) > limits.FILE_BYTES:
        raise too_large
    return content
