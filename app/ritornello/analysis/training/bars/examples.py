"""A training example on disk: the views of each stem, and what is known of its beats."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ritornello.analysis.bars.features import views_of
from ritornello.audio.sound import Samples
from ritornello.files import written_aside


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
