"""Times as files hold them and as people type them."""

import re
import unicodedata

from ritornello.formats.problems import BadRow, quoted
from ritornello.model.time import LONGEST_TRACK, SECOND, Ticks, clock_text, to_ticks

FLOAT_NOISE: Ticks = 2_000
"""Two microseconds: what rounding to six decimals can put between two copies of one edge."""
PAST_LIMIT = f"past the limit of {LONGEST_TRACK // (3600 * SECOND)} hours"

_TYPED = re.compile(
    r"""'?(?P<sign>[-+−]?)
    (?: (?:(?P<hours>\d+):)? (?P<minutes>\d+)(?::|\ ?m(?:in)?\ ?|['′]) )?
    (?P<seconds> (?:\d+[.,]?\d*|[.,]\d+) (?:e[-+]?\d{1,3})?
      | (?P<grouped>\d{1,2}[.,'’\s]\d{3}[.,]\d+|\d{1,2}\s\d{3}) )
    \ ?(?P<unit>ms|s|secs?|seconds|"|′′)?""",
    re.VERBOSE | re.IGNORECASE,
)


def typed_seconds(text: str, *, unit_s: float = 1.0) -> float | None:
    """`62.5`, `62,5`, `1:02.5`, `0:01:02.5`, `62.5 s` or `1,062.5`. A bare number counts in `unit_s`."""
    match = _TYPED.fullmatch(unicodedata.normalize("NFKC", text)) if len(text) <= 40 else None
    if match is None:
        return None
    digits = re.sub(r"\D", "", match["seconds"], count=1) if match["grouped"] else match["seconds"]
    seconds = float(digits.replace(",", "."))
    if match["minutes"]:
        if seconds > 60 or (match["hours"] and int(match["minutes"]) >= 60):
            return None
        seconds += 60 * int(match["minutes"]) + 3600 * int(match["hours"] or 0)
    elif match["unit"]:
        seconds /= 1000 if match["unit"].lower() == "ms" else 1
    else:
        seconds *= unit_s
    return -seconds if match["sign"] in ("-", "−") else seconds


def checked_ticks(seconds: object) -> Ticks:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or seconds != seconds:
        raise BadRow(f"{quoted(seconds)} isn't a time" if seconds is not None else "a time is missing")
    if seconds < -FLOAT_NOISE / SECOND:
        raise BadRow(f"the time {quoted(seconds)} is negative")
    if seconds > LONGEST_TRACK / SECOND:
        raise BadRow(f"the time {quoted(seconds)} s is {PAST_LIMIT}")
    return max(to_ticks(seconds), 0)


def seconds_text(time: Ticks, *, decimals: int = 6) -> str:
    """With at least so many decimals, and more where the time needs them to be exact."""
    whole, fraction = divmod(time, SECOND)
    return f"{whole}." + f"{fraction:09}".rstrip("0").ljust(decimals, "0")


def when(time: Ticks) -> str:
    return clock_text(time, decimals=3)
