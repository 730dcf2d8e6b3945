"""Writes reports and figures where a person asks."""

from pathlib import Path

from ritornello.errors import FormatError
from ritornello.files import write_atomically


def write_report(path: Path, content: bytes) -> None:
    """Whole or not at all."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    except OSError as error:
        raise FormatError(f"{path} can't be written: {error.strerror}.") from error
