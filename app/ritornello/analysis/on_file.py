"""Analysis that can be handed to another process: a path can be pickled, and a sound can't."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ritornello.analysis.bars.trackers import listen
from ritornello.analysis.features import features_of
from ritornello.progress import Progress
from ritornello.project.cache import Cache
from ritornello.project.waveforms import load_peaks

Result = TypeVar("Result")


def on_file(
    step: Callable[..., Result], path: Path, cache: Cache, *, progress: Progress, **options: Any
) -> Result:
    """`step(sound, cache=, progress=, **options)`, for the sound of an audio file."""
    return step(cache.sound(path), cache=cache, progress=progress, **options)


def prepare(path: Path, cache: Cache, *, tracker: str | None, progress: Progress) -> None:
    """Fill the cache, so that the track opens with its waveform, bars and suggestions."""
    sound = load_peaks(path, cache, progress=progress).sound
    listen(sound, tracker=tracker, cache=cache, progress=progress)
    features_of(sound, cache=cache, progress=progress)
