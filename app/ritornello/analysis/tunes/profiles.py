"""A performance's profile, computed once. It is hundreds of times smaller than decoded sound, so profiles
have a cache of their own, where sound never pushes them out."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ritornello.analysis.tunes.chroma import Profile, chroma_profile
from ritornello.analysis.tunes.pitches import pitch_spectrogram
from ritornello.audio.sound import Sound
from ritornello.progress import Progress, no_progress, part_of
from ritornello.project.cache import Arrays, Cache

_VERSION = 2
_LIMIT_BYTES = 2 << 30


def profile_of_sound(sound: Sound, *, cache: Cache, progress: Progress = no_progress) -> Profile:
    return _kept(sound.content_hash, cache, lambda: _heard(sound, progress))


def profile_of_file(path: Path, *, cache: Cache, progress: Progress = no_progress) -> Profile:
    def compute() -> Arrays:
        sound = Cache(None).sound(path, progress=part_of(progress, 0, 0.5))
        return _heard(sound, part_of(progress, 0.5, 1))

    return _kept(cache.hash_of(path), cache, compute)


def known_profile(content_hash: str, cache: Cache) -> Profile | None:
    stored = _shelf(cache).load(_key(content_hash))
    return None if stored is None else _unpacked(stored)


def _heard(sound: Sound, progress: Progress) -> Arrays:
    profile = chroma_profile(pitch_spectrogram(sound, progress=progress))
    return {"frames": profile.frames.astype(np.float16), "frame_length": np.array(profile.frame_length)}


def _unpacked(stored: Arrays) -> Profile:
    return Profile(stored["frames"].astype(np.float32), int(stored["frame_length"]))


def _kept(content_hash: str, cache: Cache, compute: Callable[[], Arrays]) -> Profile:
    return _unpacked(_shelf(cache).arrays(_key(content_hash), compute))


def _key(content_hash: str) -> tuple[str, str, int]:
    return content_hash, "tune-profile", _VERSION


def _shelf(cache: Cache) -> Cache:
    return Cache(cache.folder and cache.folder / "tunes", limit_bytes=_LIMIT_BYTES)
