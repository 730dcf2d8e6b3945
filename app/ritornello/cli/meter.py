"""Progress on stderr, so that stdout holds only results."""

from __future__ import annotations

import sys
import time


class Meter:
    """A `Progress` and a context manager. Quick work shows nothing; a log gets a line every few seconds."""

    def __init__(self, title: str) -> None:
        self.title = title
        self._live = sys.stderr.isatty()
        self._due = time.monotonic() + (0.3 if self._live else 2.0)

    def __call__(self, fraction: float) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + (0.1 if self._live else 5.0)
            line = f"{self.title} {fraction:4.0%}"
            print(f"\r{line}\x1b[K" if self._live else f"{line}\n", end="", file=sys.stderr, flush=True)

    def say(self, message: str) -> None:
        self._clear()
        print(message, file=sys.stderr)

    def _clear(self) -> None:
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Meter:
        return self

    def __exit__(self, *exception: object) -> None:
        self._clear()
