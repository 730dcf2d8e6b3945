"""How long work reports progress, and learns that it is no longer wanted."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Takes the fraction done, from 0 to 1. It raises `Cancelled` to stop the work."""


def no_progress(fraction: float) -> None:
    """For callers that don't watch."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that spans `start` to `end` of the whole."""
    return lambda fraction: progress(start + fraction * (end - start))
