"""A training example on disk: the views of each stem, and what is known of its beats."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ritornello.analysis.bars.features import Views, views_of
from ritornello.audio.sound import Samples
from ritornello.files import written_aside


@dataclass(frozen=True)
class Example:
    attack: np.ndarray
    pitch: np.ndarray
    times_s: np.ndarray
    positions: np.ndarray
    beat_trust: np.ndarray
    """For each beat, from 0 (ignore it) to 1."""
    bar_trust: np.ndarray

    @classmethod
    def load(cls, path: Path, labels: Path | None = None) -> Example:
        arrays = dict(np.load(path)) | (dict(np.load(labels)) if labels else {})
        certain = np.ones(len(arrays["times_s"]))
        trust = [arrays.get(name, certain) for name in ("beat_trust", "bar_trust")]
        return cls(arrays["attack"], arrays["pitch"], arrays["times_s"], arrays["positions"], *trust)


def mixed_views(attack: np.ndarray, pitch: np.ndarray) -> Views:
    """All of an example's stems together."""
    return Views(*(np.linalg.norm(stems.astype(np.float32), axis=0) for stems in (attack, pitch)))


def seed_of(name: str) -> int:
    return zlib.crc32(name.encode())


def save_arrays(path: Path, **arrays: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_aside(path, durable=False) as aside, aside.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def save_example(path: Path, stems: Sequence[Samples], **labels: np.ndarray) -> None:
    """Labels are `times_s` and `positions`, or for a recording the teacher's `beat` and `downbeat`."""
    gain = np.float32(0.1 / (np.sum(stems, axis=0).std() + 1e-6))
    views = [views_of(stem * gain) for stem in stems]
    attack = np.array([view.attack for view in views], np.float16)
    pitch = np.array([view.pitch for view in views], np.float16)
    save_arrays(path, attack=attack, pitch=pitch, **labels)
