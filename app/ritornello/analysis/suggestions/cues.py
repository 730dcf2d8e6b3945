"""What the boundary network sees: nearly all of it is relations between the bars of one track.

Line i is the bar line where bar i starts, and a track of n bars has n + 1 lines.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.suggestions.barwise import Bars, Floats
from ritornello.analysis.suggestions.likeness import (
    Likeness,
    Views,
    moving_mean,
    pitch_classes,
    pooled,
    running_totals,
)

LONGEST_BARS = 32
LINKS = 4

_NEAR_LAGS = np.array([-8, -4, -2, -1, 2, 4, 8])
_LONGEST_STRIPE = 16
# The triads of a major key, counted by note, against which the key is found.
_KEY_PROFILE = np.array([3, 0, 2, 0, 2.5, 1.5, 0, 3, 0, 2.5, 0, 1.5], np.float32)


class Cues(NamedTuple):
    lines: Floats
    """Lines by cues."""
    spans: Floats
    """Lines by lengths by cues, for the loop that would start there and last 1, 2, … bars."""
    links: NDArray[np.int64]
    """Lines by 2 by `LINKS`: other lines where the same music follows, and where the same music precedes."""
    link_weights: Floats


def cues_of(bars: Bars, views: Views, likeness: Likeness) -> Cues:
    lines = np.concatenate([*map(_relations, views), _bar_cues(bars)], axis=1)
    seconds = np.log(np.maximum(_span_sums(running_totals(bars.lengths_s)), 0.1) / 16)
    spans = [cue for view in likeness for cue in _span_relations(view)] + [seconds, -np.abs(seconds)]
    return Cues(lines, np.stack(spans, axis=2), *_links(likeness.overall))


def _sides(totals: Floats, bars: int) -> tuple[Floats, Floats]:
    """For each line, the mean over so many bars before it, and after it."""
    padded = np.concatenate((np.zeros_like(totals[:1]).repeat(bars, 0), totals, totals[-1:].repeat(bars, 0)))
    means = (padded[bars:] - padded[:-bars]) / np.float32(bars)
    return means[: len(totals)], means[bars:]


def _attention(stripes: Floats) -> Floats:
    """Weights that favour the strongest lags, and add up to less than 1 where none is strong."""
    weights = np.exp(10 * stripes - 5)
    return weights / (weights.sum(axis=1, keepdims=True) + 2)


def _relations(view: Floats) -> Floats:
    reach = view.shape[1] // 2
    totals = running_totals(view)
    ending, starting = _sides(totals, 1)
    cues = [
        *starting[:, reach + _NEAR_LAGS].T,
        starting[:, :reach].max(axis=1),
        starting[:, reach:].max(axis=1),
    ]
    cues.append(np.sqrt(np.square(starting - ending).mean(axis=1)) * 2)
    blocks = _block_sums(totals, 16)
    lines = np.arange(len(totals))
    for half in (2, 4, 8):  # Foote's checkerboard
        first = np.maximum(lines - half, 0)
        within = blocks[first, lines - first] + blocks[:, half]
        across = blocks[first, lines - first + half] - within
        cues.append(2 * (within / (half * (half - 1)) - across / half**2))
    for bars in (2, 6):
        before, after = _sides(totals, bars)
        for stripes, step, edge in (
            (after, after - before, starting - ending),
            (before, before - after, ending - starting),
        ):
            weights = _attention(stripes)
            cues += [stripes.max(axis=1), step.max(axis=1)]
            cues += [np.einsum("ij,ij->i", weights, change) for change in (step, edge)]
    return np.stack(cues, axis=1, dtype=np.float32)


def _block_sums(totals: Floats, longest: int) -> Floats:
    """[i, n] adds up each pair of the n bars from bar i on."""
    reach, count = totals.shape[1] // 2, len(totals) - 1
    with_earlier = np.zeros((count + longest + 1, longest), np.float32)
    earlier = np.diff(totals[:, reach - longest + 1 : reach], axis=0)[:, ::-1]
    with_earlier[:count, 1:] = np.cumsum(earlier, axis=1)
    offsets = np.arange(longest)
    added = with_earlier[np.arange(count + 1)[:, None] + offsets, offsets]
    return running_totals(added.T).T


def _span_ends(lines: int) -> NDArray[np.int64]:
    return np.minimum(np.arange(lines)[:, None] + np.arange(1, LONGEST_BARS + 1), lines - 1)


def _span_sums(totals: Floats) -> Floats:
    return totals[_span_ends(len(totals))] - totals[:, None]


def _span_relations(view: Floats) -> list[Floats]:
    reach = view.shape[1] // 2
    totals = running_totals(view)
    lines, lengths = np.arange(len(totals))[:, None], np.arange(1, LONGEST_BARS + 1)
    ends = _span_ends(len(totals))

    def stripe(lags: NDArray[np.int64], bars: NDArray[np.int64]) -> Floats:
        last = np.minimum(lines + bars, len(view))
        return (totals[last, reach + lags] - totals[lines, reach + lags]) / np.maximum(bars, 1)

    best_lags = np.empty(ends.shape, np.int64)
    for length in range(1, _LONGEST_STRIPE + 1):
        sums = totals[ends[:, length - 1]] - totals
        sums[:, reach - length + 1 : reach + length] = -np.inf  # A repeat doesn't overlap its original.
        best_lags[:, length - 1 :] = sums.argmax(axis=1)[:, None] - reach
    padded = np.pad(view, ((1, 1), (0, 0)))
    cues = [
        _block_sums(totals, LONGEST_BARS)[:, 1:] * 2 / np.maximum(lengths * (lengths - 1), 1),
        stripe(best_lags, lengths),
        *(padded[rows, reach + best_lags] for rows in (lines, lines + 1, ends, ends + 1)),
        stripe(lengths, lengths),
        stripe(-lengths, lengths),
        stripe(lengths // 2, lengths // 2),
        stripe(lengths // 2, lengths // 4),
    ]
    return [cue.astype(np.float32) for cue in cues]


def _links(view: Floats) -> tuple[NDArray[np.int64], Floats]:
    totals, reach = running_totals(view), view.shape[1] // 2
    links, weights = [], []
    for stripes in _sides(totals, 4)[::-1]:
        stripes[:, reach - 3 : reach + 4] = 0
        lags = np.argpartition(-stripes, LINKS, axis=1)[:, :LINKS]
        links.append((np.arange(len(totals))[:, None] + lags - reach).clip(0, len(view)))
        weights.append(_attention(np.take_along_axis(stripes, lags, axis=1)))
    return np.stack(links, axis=1), np.stack(weights, axis=1)


def _bar_cues(bars: Bars) -> Floats:
    """Of the bar after each line: fills, crashes, breaths and cadences, against the track's own habits."""
    count = len(bars)
    treble = np.sqrt(np.square(bars.pitch[..., 24:62]).sum(axis=2, keepdims=True))
    bands, onsets = pooled(bars.mel, 8, axis=2), pooled(bars.onsets, 4, axis=2)
    quarters = pooled(np.concatenate((bands, treble), axis=2), 4, axis=1)
    means = quarters.mean(axis=1)
    shapes = [
        means,
        np.diff(means, axis=0, prepend=means[:1]),
        quarters - means[:, None],
        pooled(onsets, 4, axis=1),
        onsets[:, 0],
    ]
    usual_s = np.median(bars.lengths_s)
    lines = np.arange(count)
    plain = [
        bars.level_db.mean(axis=1) / 20,
        bars.sounding - 1,
        np.log(np.maximum(bars.lengths_s / usual_s, 0.2)).clip(max=1) * 2,
        np.sign(bars.beats - np.median(bars.beats)),
        np.full(count, np.log(usual_s / 2).clip(-1.2, 1.2)),
        *(lines == line for line in (0, 1, count - 2, count - 1)),
        np.exp(-lines / 8),
        np.exp((lines - count) / 8),
    ]
    cues = [
        *(_against_track(shape.reshape(count, -1)) for shape in shapes),
        _degrees(bars),
        np.stack(plain, 1),
    ]
    return np.pad(np.concatenate(cues, axis=1, dtype=np.float32), ((0, 1), (0, 0)))


def _against_track(values: Floats) -> Floats:
    centred = values - moving_mean(values, around=64)
    spread = moving_mean(np.abs(centred), around=64)
    return np.tanh(centred / (3 * spread + np.float32(0.02)))


def _degrees(bars: Bars) -> Floats:
    """The bass of each half bar and the harmony of the whole, as degrees of the key nearby."""
    chroma = pitch_classes(bars.pitch.mean(axis=1))
    degrees = (np.arange(12)[:, None] + np.arange(12)) % 12
    keys = (moving_mean(chroma, around=12)[:, degrees] @ _KEY_PROFILE).argmax(axis=1)
    bass = pitch_classes(pooled(bars.pitch[..., :18], 2, axis=1) ** 2)
    classes = np.concatenate((bass, chroma[:, None]), axis=1)
    classes /= classes.max(axis=2, keepdims=True) + np.float32(1e-3)
    return np.take_along_axis(classes, degrees[keys][:, None], axis=2).reshape(len(bars), -1) / np.float32(2)
