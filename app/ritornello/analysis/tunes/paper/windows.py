"""Cuts a performance into windows at 24 kHz, and describes each by an embedding."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass

import numpy as np

from ritornello.analysis.embeddings.embedder import Embedder, embed
from ritornello.analysis.embeddings.registry import embedder_named
from ritornello.analysis.spectrogram import mel_filters, spectrogram, triangular_filters
from ritornello.analysis.tunes.pitches import Floats
from ritornello.audio.sound import FULL_SCALE, Sound
from ritornello.model.time import Span, Ticks, to_seconds, to_ticks
from ritornello.progress import Progress
from ritornello.project.cache import Cache

RATE = 24_000
FRAMES_A_SECOND = 10
STATISTICS = ("chroma-statistics", "mel-statistics")
"""Embeddings that need no model: the mean and deviation of each band over the window."""

_SIZE = 4096


@dataclass(frozen=True, slots=True)
class Windowing:
    length_s: float = 10.0
    hop_s: float = 5.0

    def spans(self, duration: Ticks) -> list[Span]:
        """Whole windows only, or all of a performance that is shorter than one."""
        length = min(to_ticks(self.length_s), duration)
        return [
            Span(start, start + length) for start in range(0, duration - length + 1, to_ticks(self.hop_s))
        ]

    def cut(self, frames: np.ndarray, frames_a_second: int) -> list[np.ndarray]:
        """The frames of each window, all of one length."""
        length = max(min(round(self.length_s * frames_a_second), len(frames)), 1)
        spans = self.spans(to_ticks(len(frames) / frames_a_second))
        starts = (
            min(round(to_seconds(span.start) * frames_a_second), len(frames) - length) for span in spans
        )
        return [frames[start : start + length] for start in starts]


class WindowEmbedding:
    def __init__(self, name: str, windowing: Windowing) -> None:
        self.name = name
        self.windowing = windowing
        self._embedder: Embedder | None = None if name in STATISTICS else embedder_named(name)

    def vectors(self, sound: Sound, *, cache: Cache, progress: Progress) -> Floats:
        if self._embedder:
            spans = self.windowing.spans(sound.duration)
            return embed(self._embedder, _at_paper_rate(sound), spans, cache=cache, progress=progress)
        if self.name == "mel-statistics":
            frames = np.log(band_energies(sound, cache=cache, progress=progress).mel + 1e-3)
        else:
            notes = band_energies(sound, cache=cache, progress=progress).semitones
            frames = np.sqrt(notes[:, :72]).reshape(-1, 6, 12).sum(axis=1)
            frames /= frames.sum(axis=1, keepdims=True) + 1e-6
        windows = np.stack(self.windowing.cut(frames, FRAMES_A_SECOND))
        return np.concatenate([windows.mean(axis=1), windows.std(axis=1)], axis=1)


@dataclass(frozen=True, eq=False)
class Bands:
    """Frames by bands."""

    mel: Floats
    semitones: Floats
    """96, from C2."""


def band_energies(sound: Sound, *, cache: Cache, progress: Progress) -> Bands:
    def compute() -> dict[str, np.ndarray]:
        mel = mel_filters(rate=RATE, size=_SIZE, bands=64, low_hz=30, high_hz=RATE / 2)
        semitones = triangular_filters(440 * 2 ** ((np.arange(35, 133) - 69) / 12), rate=RATE, size=_SIZE)
        filters = np.concatenate([mel, semitones], axis=1)
        hop = RATE // FRAMES_A_SECOND
        bands = spectrogram(
            sound, lambda m: m**2 @ filters, rate=RATE, size=_SIZE, hop=hop, progress=progress
        )
        return {"mel": bands[:, :64], "semitones": bands[:, 64:]}

    return Bands(**cache.arrays((sound.content_hash, "tune-bands", 1), compute))


def _at_paper_rate(sound: Sound) -> Sound:
    converted = Sound(tempfile.TemporaryFile(), RATE, 1)  # noqa: SIM115 - the sound closes it
    for block in sound.mono_blocks(RATE):
        converted.append(np.clip(np.rint(block * FULL_SCALE), -FULL_SCALE, FULL_SCALE - 1).astype(np.int16))
    converted.content_hash = sound.content_hash and f"{sound.content_hash} at {RATE}"
    converted.path = sound.path
    return converted
