"""A track's sound with its peaks, through the cache."""

import time
from collections.abc import Callable
from pathlib import Path

from ritornello.audio.peaks import VERSION, Peaks
from ritornello.audio.sound import Sound
from ritornello.progress import Progress
from ritornello.project.cache import Cache

_REDRAW_S = 0.05


def load_peaks(
    path: Path, cache: Cache, *, progress: Progress, on_growth: Callable[[Peaks], None] | None = None
) -> Peaks:
    """Decode, or fetch from the cache. `on_growth` is called with the peaks so far."""
    growing: list[Peaks] = []
    due = 0.0

    def on_block(sound: Sound) -> None:
        nonlocal due
        if not growing:
            growing.append(Peaks(sound))
        if on_growth and time.monotonic() >= due:
            growing[0].catch_up()
            on_growth(growing[0])
            due = time.monotonic() + _REDRAW_S

    sound = cache.sound(path, progress=progress, on_block=on_block)
    key = (sound.content_hash, "peaks", VERSION)
    if not growing and (stored := cache.load(key)):
        return Peaks(sound, stored["base"])
    peaks = growing[0] if growing else Peaks(sound)
    peaks.catch_up()
    cache.store(key, {"base": peaks.base})
    return peaks
