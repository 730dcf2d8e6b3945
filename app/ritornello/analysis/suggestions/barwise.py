"""Cuts a track's frames into its bars, so that bars of any length can be compared."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.features import MEL_FRAMES_PER_S, PITCH_FRAMES_PER_S, Features
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND, Ticks

Floats = NDArray[np.float32]

SLOTS = 16

_SILENT_BELOW_DB = -48  # Against the track's loud passages.
_NO_SOUND = 1e-2  # A magnitude a little above that of 16-bit dither.
_LEAST_SOUND_S = 0.35  # A bar with less holds only a reverberation's tail, or a note that came early.
_BARS_AT_ONCE = 64
_WITHOUT_GRID = 2 * SECOND


@dataclass(frozen=True, eq=False)
class Bars:
    """The bars from a track's first sound to its last. Magnitudes are compressed, and ignore overall gain."""

    edges: NDArray[np.int64]
    beats: Floats
    """How many each bar has."""
    sounding: Floats
    """The share of each bar that isn't silent."""
    level_db: Floats
    """Bars by slots, against the track's loud passages."""
    mel: Floats
    """Bars by slots by bands."""
    onsets: Floats
    """As `mel`: how much each band rises."""
    pitch: Floats
    """Bars by slots by semitones: the peaks that stand out from their neighbours."""

    def __len__(self) -> int:
        return len(self.beats)

    @property
    def lengths_s(self) -> Floats:
        return (np.diff(self.edges) / SECOND).astype(np.float32)


def bar_lines(grid: Grid, duration: Ticks) -> NDArray[np.int64]:
    """Downbeats and the track's ends. Failing downbeats, every fourth beat, or else every two seconds."""
    if len(grid.downbeats):
        return grid.lines(duration)
    inner = grid.times[::4] if len(grid) else np.arange(0, duration, _WITHOUT_GRID)
    return np.concatenate(([0], inner[(inner > 0) & (inner < duration)], [duration]))


def bars_of(features: Features, grid: Grid) -> Bars | None:
    """None for a silent track."""
    level = np.sqrt(np.einsum("ij,ij->i", features.mel, features.mel, dtype=np.float32))
    audible = level[level > _NO_SOUND]
    if not len(audible):
        return None
    loud = np.percentile(audible, 90).astype(np.float32)
    level_db = 20 * np.log10(level / loud + np.float32(1e-3))
    lines = bar_lines(grid, features.duration)
    heard = np.concatenate(([0], np.cumsum((level_db > _SILENT_BELOW_DB) & (level > _NO_SOUND))))
    sound_s = np.diff(np.interp(lines / SECOND * MEL_FRAMES_PER_S + 0.5, np.arange(len(heard)), heard))
    sound_s /= MEL_FRAMES_PER_S
    with_sound = np.flatnonzero(sound_s >= _LEAST_SOUND_S)
    if not len(with_sound):
        return None
    first, last = with_sound[0], with_sound[-1] + 1
    edges = lines[first : last + 1]

    # Slots follow the beats inside each bar, so that a bar that slows down still matches its repeats.
    beats = np.union1d(edges, grid.times[(grid.times > edges[0]) & (grid.times < edges[-1])])
    beat_of_edge = np.searchsorted(beats, edges)
    beat_of_slot = np.interp(np.arange((len(edges) - 1) * SLOTS + 1) / SLOTS, range(len(edges)), beat_of_edge)
    slots_s = np.interp(beat_of_slot, range(len(beats)), beats / SECOND)
    step = _BARS_AT_ONCE * SLOTS
    parts = [
        _slotted(features, level_db, loud, slots_s[start : start + step + 1])
        for start in range(0, len(slots_s) - 1, step)
    ]
    levels, mel, onsets, pitch = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return Bars(
        edges=edges,
        beats=np.diff(beat_of_edge).astype(np.float32),
        sounding=(sound_s[first:last] * SECOND / np.diff(edges)).astype(np.float32),
        level_db=levels[..., 0],
        mel=mel,
        onsets=onsets,
        pitch=pitch,
    )


def _slotted(
    features: Features, level_db: Floats, loud: np.float32, slots_s: NDArray[np.float64]
) -> list[Floats]:
    def frames_around(frames: np.ndarray, per_s: float) -> tuple[Floats, NDArray[np.float64]]:
        first = min(max(int(slots_s[0] * per_s) - 3, 0), len(frames) - 1)
        return frames[first : int(slots_s[-1] * per_s) + 3].astype(np.float32), slots_s * per_s + 0.5 - first

    level, mel_slots = frames_around(level_db[:, None], MEL_FRAMES_PER_S)
    mel = np.log1p(frames_around(features.mel, MEL_FRAMES_PER_S)[0] * (300 / loud))
    onsets = np.maximum(np.diff(mel, axis=0, prepend=mel[:1]), 0)
    pitch, pitch_slots = frames_around(features.pitch, PITCH_FRAMES_PER_S)
    pitch = _slot_means(np.log1p(pitch * (30 / loud)), pitch_slots)
    semitones = np.arange(pitch.shape[-1])
    near = (np.abs(semitones[:, None] - semitones) <= 4).astype(np.float32)
    return [
        _slot_means(level, mel_slots),
        _slot_means(mel, mel_slots),
        _slot_means(
            onsets, mel_slots - 1.5
        ),  # Early, to catch the whole attack of a note on the slot's edge.
        np.maximum(pitch - pitch @ (near / near.sum(axis=0)), 0),
    ]


def _slot_means(frames: Floats, slots: NDArray[np.float64]) -> Floats:
    """Means between fractional frame positions, as bars by slots by bands."""
    slots = slots.clip(0, len(frames))
    whole = np.minimum(slots.astype(int), len(frames) - 1)
    totals = (
        np.cumsum(frames, axis=0)[whole] - (whole + 1 - slots).astype(np.float32)[:, None] * frames[whole]
    )
    means = np.diff(totals, axis=0) / np.maximum(np.diff(slots), 0.1).astype(np.float32)[:, None]
    return means.reshape(-1, SLOTS, frames.shape[1])
