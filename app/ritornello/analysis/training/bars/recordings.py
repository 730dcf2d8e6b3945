"""Examples from produced recordings, with what the teacher hears in them."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import soxr

from ritornello.analysis.bars.features import RATE
from ritornello.analysis.training.bars import teacher
from ritornello.analysis.training.bars.examples import save_example
from ritornello.audio.decode import decode_blocks, probe
from ritornello.audio.sound import FULL_SCALE
from ritornello.model.time import SECOND

SUFFIXES = (".ogg", ".opus", ".mp3")
_SHORTEST_S = 30


def make_recording(source: Path, target: Path, listener: teacher.Teacher, *, longest_s: int) -> None:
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
    heard = listener.activations(soxr.resample(loud, info.rate, teacher.RATE))
    save_example(target, [soxr.resample(samples, info.rate, RATE)], teacher=heard.astype(np.float16))
