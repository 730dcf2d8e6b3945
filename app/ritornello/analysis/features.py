"""What the suggestions need of a track's sound. It doesn't depend on the grid, so it is computed once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.spectrogram import Frames, mel_filters, spectrogram, triangular_filters
from ritornello.audio.sound import Sound
from ritornello.model.time import Ticks
from ritornello.progress import Progress, no_progress, part_of
from ritornello.project.cache import Arrays, Cache

MEL_BANDS = 40
LOWEST_PITCH = 36  # MIDI's C2
PITCHES = 72

_HOP = 512
_MEL_RATE, _MEL_SIZE = 22_050, 1024
_PITCH_RATE, _PITCH_SIZE = 11_025, 2048
MEL_FRAMES_PER_S = _MEL_RATE / _HOP
PITCH_FRAMES_PER_S = _PITCH_RATE / _HOP

_VERSION = 1


@dataclass(frozen=True, eq=False)
class Features:
    """Two spectrograms of magnitudes, frames by bands: 0.4 MB for a minute of sound."""

    duration: Ticks
    mel: NDArray[np.float16]
    """Fine in time, for timbre, rhythm and loudness."""
    pitch: NDArray[np.float16]
    """A band for each semitone, for harmony and melody."""


def features_of(sound: Sound, *, cache: Cache, progress: Progress = no_progress) -> Features:
    def compute() -> Arrays:
        mel = mel_filters(rate=_MEL_RATE, size=_MEL_SIZE, bands=MEL_BANDS, low_hz=30, high_hz=10_500)
        pitches = np.arange(LOWEST_PITCH - 1, LOWEST_PITCH + PITCHES + 1)
        semitones = triangular_filters(440 * 2 ** ((pitches - 69) / 12), rate=_PITCH_RATE, size=_PITCH_SIZE)
        return {
            "mel": _bands(sound, mel, _MEL_RATE, _MEL_SIZE, part_of(progress, 0, 0.5)),
            "pitch": _bands(sound, semitones, _PITCH_RATE, _PITCH_SIZE, part_of(progress, 0.5, 1)),
        }

    return Features(sound.duration, **cache.arrays((sound.content_hash, "features", _VERSION), compute))


def _bands(sound: Sound, filters: Frames, rate: int, size: int, progress: Progress) -> np.ndarray:
    def reduce(magnitudes: Frames) -> np.ndarray:
        return np.sqrt(np.square(magnitudes) @ filters).astype(np.float16)

    return spectrogram(sound, reduce, rate=rate, size=size, hop=_HOP, progress=progress)
