"""Examples from tracker modules, played by libopenmpt. Their pattern rows give exact bars."""

from __future__ import annotations

import ctypes
import ctypes.util
from pathlib import Path

import numpy as np

from ritornello.analysis.bars.features import HOP, RATE, views_of
from ritornello.analysis.training.bars.examples import save_example
from ritornello.audio.sound import Samples

SUFFIXES = (".mod", ".xm", ".it", ".s3m")
_LONGEST_S = 110
_STEP = 110
_FASTEST_BEAT_S = 60 / 185
_SLOWEST_BEAT_S = 60 / 70


def make_module(source: Path, target: Path) -> None:
    """Modules don't state their metre, so only those that are plainly in four are kept."""
    samples, times_s, rows = _play(source.read_bytes())
    if len(samples) < 25 * RATE:
        return
    pattern_lengths = rows[np.flatnonzero(np.diff(rows) < 0)] + 1
    rows_a_beat, row_s = 4, np.median(np.diff(times_s))
    while rows_a_beat * row_s < _FASTEST_BEAT_S:
        rows_a_beat *= 2
    if rows_a_beat * row_s > _SLOWEST_BEAT_S or not len(pattern_lengths):
        return
    if np.mean(pattern_lengths % (4 * rows_a_beat) == 0) < 0.8:
        return
    rise = np.maximum(np.diff(np.log1p(views_of(samples / samples.std()).attack), axis=0), 0).sum(1)
    accents = np.interp(times_s * RATE / HOP - 1, np.arange(len(rise)), np.convolve(rise, [1, 1, 1], "same"))
    accents -= accents.mean()
    duple, triple = (
        np.mean([accents[lag * rows_a_beat :] @ accents[: -lag * rows_a_beat] for lag in lags])
        for lags in ((4, 8), (3, 6))
    )
    on_beat = rows % rows_a_beat == 0
    if duple > triple and accents[on_beat].mean() > 0:
        save_example(
            target, [samples], times_s=times_s[on_beat], positions=1 + rows[on_beat] // rows_a_beat % 4
        )


def _play(content: bytes) -> tuple[Samples, np.ndarray, np.ndarray]:
    """The sound, when each row starts, and its number in its pattern."""
    library = ctypes.CDLL(ctypes.util.find_library("openmpt"))
    create = library.openmpt_module_create_from_memory2
    create.restype = ctypes.c_void_p
    module = ctypes.c_void_p(create(content, ctypes.c_size_t(len(content)), *[None] * 7))
    samples, rows = np.zeros(_LONGEST_S * RATE, np.float32), []
    for start in range(0, len(samples) - _STEP if module else 0, _STEP):
        into = ctypes.c_void_p(samples.ctypes.data + 4 * start)
        if not library.openmpt_module_read_float_mono(module, RATE, ctypes.c_size_t(_STEP), into):
            break
        rows.append(library.openmpt_module_get_current_row(module))
    library.openmpt_module_destroy(module)
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    return samples[: len(rows) * _STEP], (starts + 0.5) * _STEP / RATE, np.array(rows)[starts]
