"""Examples from sound files: recordings with what the teacher hears in them, whole renders, and speech."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import soxr

from ritornello.analysis.bars.features import RATE
from ritornello.analysis.training.bars import teacher
from ritornello.analysis.training.bars.beatless import save_beatless
from ritornello.analysis.training.bars.examples import save_example, seed_of
from ritornello.analysis.training.bars.scores import Score
from ritornello.audio.decode import decode, decode_blocks, probe
from ritornello.audio.sound import FULL_SCALE
from ritornello.model.time import SECOND

SUFFIXES = (".ogg", ".opus", ".mp3")
_SHORTEST_S = 30


def make_recording(source: Path, target: Path, *, teacher_weights: Path, longest_s: int) -> None:
    info = probe(source)
    if info.duration < _SHORTEST_S * SECOND:
        return
    blocks: list[np.ndarray] = []
    for block in decode_blocks(source, info):
        blocks.append((block[:, 0].astype(np.float32) + block[:, -1]) / (2 * FULL_SCALE))
        if sum(map(len, blocks)) >= longest_s * info.rate:
            break
    samples = np.concatenate(blocks)[: longest_s * info.rate - 1000]
    loud = samples * np.float32(0.15 / (samples.std() + 1e-6))
    heard = teacher.Teacher(teacher_weights).activations(soxr.resample(loud, info.rate, teacher.RATE))
    save_example(target, [soxr.resample(samples, info.rate, RATE)], teacher=heard.astype(np.float16))


def make_whole(score: Path, target: Path, renders: Path) -> None:
    """The corpus's own render of a track, from its first note to its last."""
    beats, sound = Score.load(score).beats, decode(renders / f"{score.stem}.flac")
    save_example(target, [sound.mono(RATE)], times_s=beats[:, 0], positions=beats[:, 1].astype(int))


def make_speech(folder: Path, target: Path) -> None:
    """Spoken lines, one after another. Mixed over music, they stand in for a singer who ignores the beat."""
    rng, lines = np.random.default_rng(seed_of(target.stem)), sorted(folder.rglob("*.ogg"))
    spoken = [decode(lines[n]).mono(RATE) for n in rng.integers(len(lines), size=12)]
    save_beatless(target, np.concatenate(spoken))
