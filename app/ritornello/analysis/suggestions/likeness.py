"""How alike bars are, from several points of view.

A view is a matrix of bars by lags: `[i, reach + d]` compares bar i with bar i + d, so a repeated passage is a
vertical stripe, and cost grows linearly with the track. Each view is scaled to its own track: 0 is a typical
pair of bars and 1 a close repeat. Cells with no second bar, and those of lag 0, hold 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ritornello.analysis.suggestions.barwise import SLOTS, Bars, Floats

FARTHEST_BARS = 160
NEAREST_REACH = 32  # Even a short track's views are this wide, so that cues can read fixed lags.

_ROWS_AT_ONCE = 160
_BASS = slice(0, 22)
_TREBLE = slice(24, 62)


class Views(NamedTuple):
    sound: Floats
    timbre: Floats
    rhythm: Floats
    chords: Floats
    bass: Floats
    melody: Floats
    notes: Floats
    opening: Floats
    closing: Floats
    any_key: Floats


class Likeness(NamedTuple):
    """The views, blended into what is played, and how."""

    harmony: Floats
    tune: Floats
    sound: Floats

    @classmethod
    def of(cls, views: Views) -> Likeness:
        in_key = (views.chords + views.bass) / 2
        transposed = views.any_key - np.float32(0.15)
        return cls(
            np.maximum(in_key, transposed),
            np.maximum((views.melody + views.notes) / 2, transposed - np.float32(0.15)),
            np.mean([views.sound, views.timbre, views.rhythm], axis=0),
        )

    @property
    def overall(self) -> Floats:
        return np.mean(self, axis=0)


def views_of(bars: Bars, embedding: Floats | None = None) -> Views:
    """An embedding, a vector for each bar, takes half the say in the views of sound and timbre."""
    treble = bars.pitch[..., _TREBLE]
    chroma = pitch_classes(bars.pitch)
    new_notes = np.maximum(np.diff(bars.pitch.reshape(-1, bars.pitch.shape[-1]), axis=0, prepend=0), 0)
    new_notes = new_notes.astype(np.float32).reshape(bars.pitch.shape)
    views = Views(
        sound=_view(bars.mel),
        timbre=_view(np.concatenate((bars.mel.mean(axis=1), 2 * bars.mel.std(axis=1)), axis=1)),
        rhythm=_view(pooled(bars.onsets, 8, axis=2)),
        chords=_view(_unit(pooled(chroma, 4, axis=1))),
        bass=_view(pooled(bars.pitch[..., _BASS], 8, axis=1)),
        melody=_view(treble**2),
        notes=_view(new_notes[..., _TREBLE]),
        opening=_view(bars.pitch[:, : SLOTS // 2]),
        closing=_view(bars.pitch[:, SLOTS // 2 :]),
        any_key=_in_any_key(pooled(chroma + pitch_classes(treble**2), 8, axis=1)),
    )
    if embedding is None:
        return views
    embedded = _view(embedding)
    return views._replace(sound=(views.sound + embedded) / 2, timbre=(views.timbre + embedded) / 2)


def image_vectors(bars: Bars, embedding: Floats | None = None) -> Floats:
    """A short vector for each bar, whose products make the picture that people see."""
    parts = [pooled(pooled(bars.mel, 8, axis=1), 20, axis=2), pooled(bars.pitch, 4, axis=1)]
    vectors = [_standard(part) for part in ([parts[1], embedding] if embedding is not None else parts)]
    return np.concatenate(vectors, axis=1) / np.float32(np.sqrt(2))


def pooled(values: Floats, groups: int, *, axis: int) -> Floats:
    """The means of equal runs along an axis."""
    return values.reshape(*values.shape[:axis], groups, -1, *values.shape[axis + 1 :]).mean(axis=axis + 1)


def pitch_classes(pitch: Floats) -> Floats:
    return pitch @ np.eye(12, dtype=np.float32)[np.arange(pitch.shape[-1]) % 12]


def running_totals(values: Floats) -> Floats:
    """Row i is the sum of the rows before i."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]), np.float32)
    np.cumsum(values, axis=0, out=totals[1:])
    return totals


def moving_mean(values: Floats, *, around: int) -> Floats:
    rows, totals = np.arange(len(values)), running_totals(values)
    first, last = np.maximum(rows - around, 0), np.minimum(rows + around + 1, len(values))
    return (totals[last] - totals[first]) / (last - first).astype(np.float32)[:, None]


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None] + np.float32(1e-4))


def _standard(patches: Floats) -> Floats:
    """Unit vectors, less what all bars nearby have in common."""
    vectors = patches.reshape(len(patches), -1).astype(np.float32)
    long = len(vectors) > FARTHEST_BARS
    return _unit(vectors - (moving_mean(vectors, around=FARTHEST_BARS) if long else vectors.mean(axis=0)))


def _view(patches: Floats) -> Floats:
    vectors = _standard(patches)
    return _scaled(_products(vectors, vectors))


def _in_any_key(chroma: Floats) -> Floats:
    """Each stretch of a stripe takes the transposition that suits it best."""
    vectors = _unit((chroma - chroma.mean(axis=2, keepdims=True)).reshape(len(chroma), -1))
    # The track's own key would make all its bars alike, so half of it is taken out.
    vectors = _unit(vectors - moving_mean(vectors, around=16) / np.float32(2))

    def transpositions() -> Iterator[Floats]:
        for semitones in range(1, 12):
            moved = np.roll(vectors.reshape(chroma.shape), semitones, axis=2)
            yield _products(vectors, moved.reshape(vectors.shape))

    best = _products(vectors, vectors)
    best_support = moving_mean(best, around=3) + np.float32(0.05)
    for products in transpositions():
        support = moving_mean(products, around=3)
        best, best_support = (
            np.where(support > best_support, products, best),
            np.maximum(support, best_support),
        )
    return _scaled(best)


def _products(vectors: Floats, others: Floats) -> Floats:
    count = len(vectors)
    reach = min(max(count - 1, NEAREST_REACH), FARTHEST_BARS)
    blocks = []
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = vectors[start : start + _ROWS_AT_ONCE]
        first, last = max(start - reach, 0), min(start + len(rows) + reach, count)
        wide = np.zeros((len(rows), len(rows) + 2 * reach), np.float32)
        wide[:, first - start + reach : last - start + reach] = rows @ others[first:last].T
        blocks.append(as_strided(wide, (len(rows), 2 * reach + 1), (sum(wide.strides), wide.strides[1])))
    return np.concatenate(blocks)


def _scaled(products: Floats) -> Floats:
    count, reach = len(products), products.shape[1] // 2
    lags = np.arange(-reach, reach + 1)
    rows = np.arange(count)[:, None]
    real = (lags >= -rows) & (lags < count - rows) & (lags != 0)
    if not real.any():
        return np.zeros_like(products)
    typical = np.median(products[::3][real[::3]])
    close = np.percentile(np.where(real, products, -1).max(axis=1), 70)
    scaled = (products - typical) / np.float32(max(close - typical, 0.25))
    return np.where(real, scaled.clip(-0.5, 1.25), np.float32(0))
