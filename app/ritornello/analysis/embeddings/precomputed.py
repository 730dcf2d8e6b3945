"""Embeddings that another program made, in a `.npy` or `.npz` file named like the audio.

Rows are bars or frames, and further axes are flattened. A `.npz` may say when its rows are, with `times`
(starts, in seconds), `spans` (starts and ends) or `frame_rate`. A span gets the mean of the rows that it
overlaps, by overlap.
"""

from __future__ import annotations

import sys
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.embeddings.embedder import Embedder, Vectors
from ritornello.audio.sound import Sound
from ritornello.errors import FormatError, ModelError
from ritornello.model.time import SECOND, Span

SUFFIXES = (".npz", ".npy")

_TIMING = ("times", "spans", "frame_rate")
_SLACK_S = 10.0  # Models drop or pad a window at the end, and no more.


class Precomputed(Embedder):
    batch_size = sys.maxsize

    def __init__(self, name: str, source: Path) -> None:
        self.name = name
        self.source = source

    def embed_batch(self, sound: Sound, spans: Sequence[Span]) -> Vectors:
        path = self._file_for(sound)
        arrays = _read(path)
        rows = _rows(path, arrays)
        spans_s = np.array(spans) / SECOND
        if not arrays.keys() & _TIMING and len(rows) == len(spans):
            vectors = rows[np.argsort(np.argsort(spans_s[:, 0]))]
        else:
            extents = _extents(path, arrays, len(rows), len(spans), sound.duration_s)
            vectors = np.stack([_mean_over(path, rows, extents, *span) for span in spans_s])
        if not np.isfinite(vectors).all():
            raise FormatError(f"{path}: some values aren't finite numbers.")
        return vectors.reshape(len(spans), -1)

    def _file_for(self, sound: Sound) -> Path:
        if self.source.is_file():
            return self.source
        stem = sound.path.stem if sound.path else ""
        for suffix in SUFFIXES:
            if (path := self.source / f"{stem}{suffix}").is_file():
                return path
        raise ModelError(f"{self.source}: there is no {stem}.npy or {stem}.npz.")


def _read(path: Path) -> dict[str, np.ndarray]:
    try:
        if path.suffix.lower() == ".npy":
            return {"embeddings": np.lib.format.open_memmap(path, "r")}
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            return {name: np.asarray(array) for name, array in archive.items()}
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise FormatError(f"{path}: this isn't NumPy's file of plain numbers, or it is damaged.") from error


def _rows(path: Path, arrays: dict[str, np.ndarray]) -> np.ndarray:
    names = ["embeddings"] if "embeddings" in arrays else [name for name in arrays if name not in _TIMING]
    if len(names) != 1:
        raise FormatError(f"{path}: call one array 'embeddings'; it has {', '.join(arrays) or 'none'}.")
    rows = arrays[names[0]]
    if rows.ndim > 2 and len(rows) == 1:
        rows = rows[0]  # A batch of one track, as networks return it.
    if rows.ndim < 2 or not rows.size or rows.dtype.kind not in "fiub":
        raise FormatError(
            f"{path}: expected a row of numbers for each bar or frame, not {rows.dtype} {rows.shape}."
        )
    return rows


def _extents(
    path: Path, arrays: dict[str, np.ndarray], rows: int, bars: int, duration_s: float
) -> NDArray[np.float64]:
    """Each row's start and end in seconds."""
    key = next((key for key in _TIMING if key in arrays), None)
    if key is None:
        if rows < 2 * bars:
            raise FormatError(
                f"{path}: it has {rows} rows, but the track has {bars} bars. Give a row for each bar, "
                "or save a .npz with 'times', 'spans' or 'frame_rate'."
            )
        return _between(np.linspace(0, duration_s, rows + 1))
    given = arrays[key].astype(float) if arrays[key].dtype.kind in "fiu" else np.zeros(0)
    if key == "frame_rate" and given.size == 1 and given.item() > 0:
        extents = _between(np.arange(rows + 1) / given.item())
    elif key == "spans" and given.shape == (rows, 2):
        extents = given
    elif key == "times" and given.shape == (rows + 1,):
        extents = _between(given)
    elif key == "times" and given.shape == (rows,):
        extents = _between(np.append(given, 2 * given[-1] - given[-2] if rows > 1 else duration_s))
    else:
        raise FormatError(f"{path}: {key!r} of shape {arrays[key].shape} doesn't describe {rows} rows.")
    if not ((np.diff(extents, axis=0) >= 0).all() and (extents[:, 1] > extents[:, 0]).all()):
        raise FormatError(f"{path}: {key!r} must run forwards in time.")
    if extents[-1, 0] > duration_s + _SLACK_S:
        raise FormatError(
            f"{path}: by {key!r} it runs to {extents[-1, 1]:.0f} s, but the track lasts {duration_s:.0f} s."
        )
    return extents


def _between(edges: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack((edges[:-1], edges[1:]))


def _mean_over(
    path: Path, rows: np.ndarray, extents: NDArray[np.float64], start: float, end: float
) -> Vectors:
    if start > extents[-1, 1] + _SLACK_S or end < extents[0, 0] - _SLACK_S:
        covered = f"{extents[0, 0]:.0f} s to {extents[-1, 1]:.0f} s"
        raise FormatError(f"{path}: it covers {covered}, and not the bar at {start:.0f} s.")
    first = min(int(np.searchsorted(extents[:, 1], start, "right")), len(rows) - 1)
    last = max(int(np.searchsorted(extents[:, 0], end)), first + 1)
    overlaps = np.minimum(extents[first:last, 1], end) - np.maximum(extents[first:last, 0], start)
    return np.average(rows[first:last], axis=0, weights=np.maximum(overlaps, 1e-9)).astype(np.float32)
