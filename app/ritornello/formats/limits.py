"""How much a file may hold. Each limit is far above what people bring, and is checked before the work."""

from ritornello.errors import FormatError

FILE_BYTES = 128 << 20
"""Of an annotation file, after unpacking."""
ROWS = 500_000
"""Segments, points or beats. Six hours at 240 beats a minute are 86,400."""
LANES = 1_000
COLUMNS = 1_000
LINES_IN_A_CELL = 1_000
DEPTH = 64
"""Of nested JSON or XML."""
CONTAINERS = 3_000_000
"""JSON objects and lists. Each costs far more in memory than on disk."""
VALUES = 15_000_000
"""JSON values, or cells of a table."""
TAGS = 2_000_000
ATTRIBUTES = 3_000_000
"""Of XML."""
FILES = 200_000
"""In a data set: 20,000 tracks, with several annotators and levels each."""


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise FormatError(f"it holds more than {limit:,} {what}, which is the limit.")
