"""Notices that the audio isn't the copy that was annotated, and works out the offset between the two.

The first time a copy is opened, an outline of its opening's onsets (6 kB) is kept in the project under the
audio's hash. So the offset can be measured when that copy is long gone, or was only ever a colleague's.
"""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ritornello.audio.sound import Sound
from ritornello.errors import ProjectError
from ritornello.files import write_atomically
from ritornello.model.annotation import Annotation
from ritornello.model.edits import shift_all
from ritornello.model.time import MILLISECOND, SECOND, Ticks
from ritornello.project import disk
from ritornello.project.project import Project, Track

_RATE = 8000
_FRAMES_A_SECOND = 100
_OUTLINE_S = 60
_FURTHEST_S = 45
_LEAST_SIMILARITY = 0.6
_SAME_LENGTH = 100 * MILLISECOND


@dataclass(frozen=True, slots=True)
class OtherCopy:
    offset: Ticks
    """Add this to the annotation's times."""
    measured: bool
    """If not, it is only the difference in length, which is right when the copies differ at the start."""


def note_decoded(project: Project, track: Track, sound: Sound) -> Project:
    """Call on a worker once a track is decoded: keeps its outline, and its exact length in the manifest."""
    if (path := _outline_path(project, sound.content_hash)) and not path.exists():
        with suppress(OSError):
            disk.require_writable(project.folder)
            path.parent.parent.mkdir(exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            write_atomically(path, _outline(sound, _OUTLINE_S).tobytes())
    if sound.content_hash == track.content_hash and sound.duration != track.duration:
        with suppress(ProjectError):
            return project.update_track(track, duration=sound.duration)
    return project


def is_other_copy(annotation: Annotation, sound: Sound) -> bool:
    """An imported annotation names no audio, so only a label past the end can show that it doesn't fit."""
    if annotation.audio_hash == sound.content_hash:
        return False
    if annotation.audio_hash:
        return bool(len(annotation.grid) or any(lane.segments for lane in annotation.lanes))
    return max((lane.end for lane in annotation.lanes), default=0) > sound.duration + _SAME_LENGTH


def other_copy(project: Project, annotation: Annotation, sound: Sound) -> OtherCopy:
    """For a worker: it takes about a tenth of a second."""
    if path := _outline_path(project, annotation.audio_hash):
        with suppress(OSError):
            old = np.fromfile(path, np.uint8, _OUTLINE_S * _FRAMES_A_SECOND)
            if (offset := _offset(old, _outline(sound, _OUTLINE_S + _FURTHEST_S))) is not None:
                return OtherCopy(offset, measured=True)
    return OtherCopy(sound.duration - annotation.duration, measured=False)


def fitted(annotation: Annotation, sound: Sound) -> Annotation:
    """The annotation as one of this very audio. No label moves, and none is cut."""
    duration = max([sound.duration, *(lane.end for lane in annotation.lanes)])
    return replace(annotation, duration=duration, audio_hash=sound.content_hash)


class Parts(NamedTuple):
    """Of an annotation."""

    lanes: frozenset[str]
    grid: bool

    @classmethod
    def of(cls, annotation: Annotation, *, grid: bool = True) -> Parts:
        return cls(frozenset(lane.name for lane in annotation.lanes), grid)


def shifted(annotation: Annotation, parts: Parts, offset: Ticks, duration: Ticks) -> Annotation:
    """Move these parts. What then falls outside the audio's `duration` is cut."""
    if not offset:
        return annotation
    moved = shift_all(annotation, offset, duration=duration)
    pairs = zip(annotation.lanes, moved.lanes, strict=True)
    lanes = tuple(new if old.name in parts.lanes else old for old, new in pairs)
    duration = max([duration, *(lane.end for lane in lanes)])
    return replace(moved if parts.grid else annotation, lanes=lanes, duration=duration)


def _outline_path(project: Project, content_hash: str) -> Path | None:
    known = re.fullmatch("[0-9a-f]{64}", content_hash)
    return project.folder / disk.PRIVATE / "outlines" / content_hash[:32] if known else None


def _outline(sound: Sound, seconds: float) -> NDArray[np.uint8]:
    """How sharply the spectrum rises in each frame, which neither gain nor a codec changes much."""
    hop, size = _RATE // _FRAMES_A_SECOND, 256
    samples = np.pad(sound.mono(_RATE, 0.0, min(seconds, sound.duration_s)), size)
    frames = np.lib.stride_tricks.sliding_window_view(samples, size)[::hop]
    spectra = np.abs(np.fft.rfft(frames * np.hanning(size).astype(np.float32)))
    levels = np.log1p(spectra / (spectra.mean() + 1e-9))
    rises = np.maximum(np.diff(levels, axis=0), 0).sum(axis=1)
    return np.minimum(rises * 255 / (np.quantile(rises, 0.995) + 1e-9), 255).astype(np.uint8)


def _offset(old: NDArray[np.uint8], new: NDArray[np.uint8]) -> Ticks | None:
    """Where the outlines correlate best, between frames, or None if they aren't of one recording."""
    if min(len(old), len(new)) < _FRAMES_A_SECOND:
        return None
    first, second = (outline - outline.mean() for outline in (old, new))

    def summed(of_new: NDArray[np.float64], of_old: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.correlate(of_new, of_old, "full")

    shared = summed(np.ones(len(new)), np.ones(len(old)))
    energy = summed(second**2, np.ones(len(old))) * summed(np.ones(len(new)), first**2)
    similarity = summed(second, first) / np.sqrt(energy + 1e-9)
    # Music repeats, so of two good fits prefer the one that explains more of the outline.
    merit = similarity * np.where(shared >= shared.max() / 4, (shared / shared.max()) ** 0.1, 0)
    best = int(merit[1:-1].argmax()) + 1
    if similarity[best] < _LEAST_SIMILARITY:
        return None
    before, peak, after = similarity[best - 1 : best + 2]
    between = np.clip((before - after) / (2 * (before - 2 * peak + after) - 1e-12), -0.5, 0.5)
    ticks = (best - (len(old) - 1) + between) * SECOND / _FRAMES_A_SECOND
    return round(ticks / MILLISECOND) * MILLISECOND
