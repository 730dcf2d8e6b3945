"""A bounded disk cache for decoded sound and analysis. Anything in it can be rebuilt."""

from __future__ import annotations

import hashlib
import os
import secrets
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ritornello.audio.sound import Sound
from ritornello.errors import AudioError
from ritornello.files import content_hash, user_folder, written_aside
from ritornello.model.time import SECOND
from ritornello.progress import Progress, no_progress

Arrays = dict[str, np.ndarray]

LIMIT_BYTES = 6 << 30
_SOUND_VERSION = 1
_IN_USE_S = 60
_COUNT = "_count"
_REMEMBERED_HASH_BYTES = 16 << 20
_CHECKED_FRAMES = 10 * 60 * 48_000  # Longer sounds are checked by length alone, to open at once.


class Cache:
    """Safe to share between threads and processes. Without a writable folder it keeps nothing.

    A key is a tuple that starts with the content's hash, then names what was made, its version and settings.
    """

    def __init__(self, folder: Path | None, *, limit_bytes: int = LIMIT_BYTES) -> None:
        self.folder = folder
        self.limit_bytes = limit_bytes

    @classmethod
    def default(cls) -> Cache:
        return cls(user_folder("cache"))

    def load(self, key: tuple[object, ...]) -> Arrays | None:
        if (path := self._path(key, ".npz")) is None:
            return None
        try:
            with path.open("rb") as file, np.load(file) as stored:
                arrays = dict(stored)
        except (OSError, ValueError, EOFError, TypeError, NotImplementedError, zipfile.BadZipFile):
            return None  # Missing, or damaged: the archive's checksums catch flipped bytes.
        if arrays.pop(_COUNT, None) != len(arrays):
            return None  # The archive's directory has no checksum, and a damaged one hides entries.
        _mark_used(path)
        return arrays

    def store(self, key: tuple[object, ...], arrays: Arrays) -> None:
        if (path := self._path(key, ".npz")) is None:
            return
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with written_aside(path, durable=False) as aside, aside.open("wb") as file:
                np.savez(file, allow_pickle=False, **{_COUNT: np.array(len(arrays)), **arrays})
            self._evict(path.parent)

    def arrays(self, key: tuple[object, ...], compute: Callable[[], Arrays]) -> Arrays:
        arrays = self.load(key)
        if arrays is None:
            arrays = compute()
            self.store(key, arrays)
        return arrays

    def hash_of(self, path: Path) -> str:
        """The content hash of an audio file, read again only when the file has changed."""
        try:
            stat = path.stat()
            if stat.st_size < _REMEMBERED_HASH_BYTES:
                return content_hash(path)
            key = (str(path.resolve()), "hash", stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
            return str(self.arrays(key, lambda: {"hash": np.array(content_hash(path))})["hash"])
        except OSError as error:
            raise AudioError(f"{path}: {error.strerror}.") from error

    def sound(
        self,
        path: Path,
        *,
        progress: Progress = no_progress,
        on_block: Callable[[Sound], None] | None = None,
    ) -> Sound:
        """Decode once. `on_block` sees the sound as it grows."""
        key = (self.hash_of(path), "sound", _SOUND_VERSION)
        if sound := self._stored_sound(key):
            sound.path = path
            return sound
        from ritornello.audio.decode import decode_blocks, probe  # FFmpeg is slow to load

        info = probe(path)
        file, name = self._new_sound_file()
        sound = Sound(file, info.rate, info.channels)
        sound.content_hash, sound.path = key[0], path
        expected, checksum = info.duration * info.rate // SECOND, 0
        try:
            for block in decode_blocks(path, info):
                sound.append(block)
                checksum = zlib.crc32(block.data, checksum)
                if on_block:
                    on_block(sound)
                progress(min(sound.frames / max(expected, 1), 1.0))
        except OSError as error:
            raise AudioError(f"{path}: its decoded sound can't be stored: {error.strerror}.") from error
        if name:
            shape = np.array([sound.rate, sound.channels, sound.frames, checksum])
            self.store(key, {"name": np.array(name), "shape": shape})
        return sound

    def _new_sound_file(self) -> tuple[BinaryIO, str]:
        """Each decoding has its own file, entered in the cache once whole, so none is read half written."""
        if self.folder:
            with suppress(OSError):
                self.folder.mkdir(parents=True, exist_ok=True)
                name = f"{secrets.token_hex(12)}.pcm"
                return (self.folder / name).open("wb+"), name
        return tempfile.TemporaryFile(), ""

    def _stored_sound(self, key: tuple[str, str, int]) -> Sound | None:
        if self.folder is None or (entry := self.load(key)) is None:
            return None
        rate, channels, frames, checksum = entry["shape"].tolist()
        path = self.folder / str(entry["name"])
        try:
            sound = Sound(path.open("rb"), rate, channels)
        except OSError:
            return None
        if sound.frames != frames or (frames <= _CHECKED_FRAMES and _checksum(path) != checksum):
            return None
        sound.content_hash = key[0]
        _mark_used(path)
        return sound

    def _path(self, key: tuple[object, ...], suffix: str) -> Path | None:
        if self.folder is None or not key[0]:
            return None
        return self.folder / (hashlib.sha256(repr(key).encode()).hexdigest()[:32] + suffix)

    def _evict(self, folder: Path) -> None:
        entries = []
        for entry in os.scandir(folder):
            with suppress(OSError):
                if entry.name.endswith((".npz", ".pcm", ".partial")):
                    entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        excess = sum(size for _, size, _ in entries) - self.limit_bytes
        for used, size, path in sorted(entries):
            if excess <= 0 or used > time.time() - _IN_USE_S:
                return
            with suppress(OSError):
                Path(path).unlink()
                excess -= size


def _mark_used(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
