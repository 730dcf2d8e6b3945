"""A performance's profile, computed once. A profile is 250 times smaller than decoded sound, so profiles
have a cache of their own, where sound never pushes them out."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ritornello.analysis.tunes.chroma import chroma_profile
from ritornello.analysis.tunes.pitches import Floats, pitch_spectrogram
from ritornello.audio.sound import Sound
from ritornello.progress import Progress, no_progress, part_of
from ritornello.project.cache import Cache

_VERSION = 0
_LIMIT_BYTES = 2 << 30


def profile_of_sound(sound: Sound, *, cache: Cache, progress: Progress = no_progress) -> Floats:
    return _kept(sound.content_hash, cache, lambda: _heard(sound, progress))


def profile_of_file(path: Path, *, cache: Cache, progress: Progress = no_progress) -> Floats:
    def compute() -> Floats:
        sound = Cache(None).sound(path, progress=part_of(progress, 0, 0.5))
        return _heard(sound, part_of(progress, 0.5, 1))

    return _kept(cache.hash_of(path), cache, compute)


def known_profile(content_hash: str, cache: Cache) -> Floats | None:
    stored = _shelf(cache).load(_key(content_hash))
    return None if stored is None else stored["profile"].astype(np.float32)


def _heard(sound: Sound, progress: Progress) -> Floats:
    return chroma_profile(pitch_spectrogram(sound, progress=progress))


def _kept(content_hash: str, cache: Cache, compute: Callable[[], Floats]) -> Floats:
    stored = _shelf(cache).arrays(_key(content_hash), lambda: {"profile": compute().astype(np.float16)})
    return stored["profile"].astype(np.float32)


def _key(content_hash: str) -> tuple[str, str, int]:
    return content_hash, "tune-profile", _VERSION


def _shelf(cache: Cache) -> Cache:
    return Cache(cache.folder and cache.folder / "tunes", limit_bytes=_LIMIT_BYTES)
