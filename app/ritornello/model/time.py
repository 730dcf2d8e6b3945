"""Time is a whole number of nanoseconds, so shared edges are exact and imported times keep their digits."""

from typing import NamedTuple

Ticks = int

SECOND: Ticks = 1_000_000_000
MILLISECOND: Ticks = SECOND // 1000
LONGEST_TRACK: Ticks = 8 * 3600 * SECOND


class Span(NamedTuple):
    start: Ticks
    end: Ticks


def to_ticks(seconds: float) -> Ticks:
    return round(float(seconds) * SECOND)


def to_seconds(ticks: Ticks) -> float:
    return ticks / SECOND


def clock_text(ticks: Ticks, *, decimals: int = 1) -> str:
    """`1:02.4`, or `1:01:02.4` from an hour on."""
    units = round(ticks * 10**decimals / SECOND)
    whole, fraction = divmod(units, 10**decimals)
    minutes, seconds = divmod(whole, 60)
    hours, minutes = divmod(minutes, 60)
    text = f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
    return f"{text}.{fraction:0{decimals}}" if decimals else text
