"""How strongly each semitone sounds, eight times a second, in the recording's own tuning."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.spectrogram import magnitude_blocks, spectrogram
from ritornello.audio.sound import Sound
from ritornello.progress import Progress, no_progress

Floats = NDArray[np.float32]

PITCH_FRAMES_A_SECOND = 8
NOTES = np.arange(28, 100)
"""Six octaves from the double bass's open E, as MIDI numbers."""

_RATE = 8000
_SIZE = 3072
_BIN_HZ = _RATE / _SIZE
_TUNING_EXCERPTS = 40


def pitch_spectrogram(sound: Sound, *, progress: Progress = no_progress) -> Floats:
    """Amplitudes, frames by notes."""
    bank = _note_bank(tuning_semitones(sound))
    return spectrogram(
        sound,
        lambda magnitudes: np.sqrt(magnitudes**2 @ bank) * np.float32(2 / _SIZE),
        rate=_RATE,
        size=_SIZE,
        hop=_RATE // PITCH_FRAMES_A_SECOND,
        progress=progress,
    )


def tuning_semitones(sound: Sound) -> float:
    """How far the spectral peaks lie above A = 440 Hz, from -0.5 to 0.5."""
    starts = np.linspace(0, sound.duration_s, _TUNING_EXCERPTS, endpoint=False)
    excerpts = (sound.mono(_RATE, start, start + 4 * _SIZE / _RATE) for start in starts)
    levels = np.log(np.concatenate(list(magnitude_blocks(excerpts, size=_SIZE, hop=_SIZE))) + 1e-4)
    below, here, above = levels[:, :-2], levels[:, 1:-1], levels[:, 2:]
    peaks = (here > below + 1e-3) & (here > above + 1e-3)
    below, here, above = below[peaks], here[peaks], above[peaks]
    hertz = (np.nonzero(peaks)[1] + 1 + 0.5 * (below - above) / (below - 2 * here + above)) * _BIN_HZ
    weights = np.exp(here) * ((hertz > 150) & (hertz < 2000))
    return float(np.angle(weights @ np.exp(2j * np.pi * 12 * np.log2(hertz / 440))) / (2 * np.pi))


def _note_bank(tuning: float) -> Floats:
    """Bins by notes: triangles that reach 0.7 semitones either side, or one bin where that is more."""
    centres = 440 * 2 ** ((NOTES + tuning - 69) / 12)
    reach = np.maximum(centres * (2 ** (0.7 / 12) - 1), _BIN_HZ)
    hertz = np.arange(_SIZE // 2 + 1)[:, None] * _BIN_HZ
    return np.maximum(1 - np.abs(hertz - centres) / reach, 0).astype(np.float32)
