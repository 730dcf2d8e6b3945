"""A file that is being read, with what has been found wrong in it so far."""

from __future__ import annotations

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ritornello.errors import FormatError
from ritornello.formats import limits
from ritornello.model.scheme import Scheme
from ritornello.model.time import Ticks


@dataclass(frozen=True, slots=True)
class Problem:
    line: int | None
    message: str
    skipped: bool = True
    """Whether something was left out. If not, the message says what was changed or assumed."""

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}" if self.line else self.message


class BadRow(ValueError):
    """One row can't be used. The rest of its file can."""


class UnknownEncoding(FormatError):
    """The bytes don't say which characters they stand for, so the person must."""


@dataclass
class Source:
    content: bytes
    name: str = ""
    scheme: Scheme = field(default_factory=lambda: Scheme("", ()))
    duration: Ticks | None = None
    """The track's length, if the caller knows it."""
    encoding: str | None = None
    problems: list[Problem] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        """Decoded, with every line ending as a line feed."""
        from ritornello.formats.text import decode

        return decode(self)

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
    """A file's bytes, unpacked if it is gzipped, within the limit on size."""
    too_large = FormatError(f"an annotation file may hold at most {limits.FILE_BYTES >> 20} MB.")
    if path.stat().st_size > limits.FILE_BYTES:
        raise too_large
    with path.open("rb") as file:
        content = file.read(limits.FILE_BYTES + 1)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.FILE_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise FormatError("it is gzipped, but damaged or cut short.") from error
    if len(content) > limits.FILE_BYTES:
        raise too_large
    return content


def quoted(text: object) -> str:
    """A value for a message: short, on one line and with no control characters."""
    shown = repr(text)
    return shown if len(shown) <= 42 else f"{shown[:40]}…"
