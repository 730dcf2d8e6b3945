"""What can be wrong with a part of a file, short of making all of it unreadable."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Problem:
    line: int | None
    message: str
    skipped: bool = True
    """Whether something was left out. If not, the message says what was changed or assumed."""

    def __str__(self) -> str:
        text = f"{self.message}; skipped" if self.skipped else self.message
        return f"line {self.line}: {text}" if self.line else text


class BadRow(ValueError):
    """One row can't be used. The rest of its file can."""


def quoted(value: object) -> str:
    """A value for a message: short, on one line and with no control characters."""
    shown = repr(value[:50] if isinstance(value, str) else value)
    return shown if len(shown) <= 42 else f"{shown[:40]}…"
