"""Everything about a track's bars that doesn't depend on what the person has labelled.

It is worked out again after each change to the grid. Time and memory are linear in the number of bars.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.embeddings.embedder import Vectors, bar_spans
from ritornello.analysis.features import Features
from ritornello.analysis.suggestions.barwise import Bars, Floats, bars_of
from ritornello.analysis.suggestions.cues import Cues, cues_of
from ritornello.analysis.suggestions.habits import Habits
from ritornello.analysis.suggestions.likeness import (
    Likeness,
    image_vectors,
    pooled,
    running_totals,
    views_of,
)
from ritornello.analysis.suggestions.model import Model, shipped_model
from ritornello.analysis.suggestions.network import (
    MARGIN,
    Head,
    Style,
    hidden_units,
    loop_scores,
    with_margin,
)
from ritornello.analysis.suggestions.solver import chances_of
from ritornello.errors import ModelError
from ritornello.model.grid import Grid
from ritornello.model.time import Ticks

LARGEST_IMAGE = 1024


@dataclass(frozen=True, eq=False)
class Findings:
    """Line i is at `edges[i]`, where bar i starts."""

    edges: NDArray[np.int64]
    silent: NDArray[np.bool_]
    """By bar."""
    scores: Floats
    """Lines by lengths, for each possible loop, with the project's habits if it has any."""
    by_style: Floats
    """Lines by lengths by styles."""
    units: Floats
    """Lines by the hidden units of all networks."""
    phrase_ends: Floats
    """Lines by styles: the chance of a boundary."""
    stripes: Floats
    """Lines by lags by views: running totals of likeness. The first three views are those of `Likeness`."""
    links: NDArray[np.int64]
    link_weights: Floats
    qualities: Floats
    """Bars by qualities: level in dB, melody, then bands, onsets and pitch."""
    classifiers: Model

    @property
    def bars(self) -> int:
        return len(self.silent)

    @property
    def reach(self) -> int:
        return self.stripes.shape[1] // 2

    def stripe(self, starts: NDArray[np.int64], bars: NDArray[np.int64], lags: NDArray[np.int64]) -> Floats:
        """For each view, the total likeness of so many bars from each start with those a lag later."""
        columns = np.where(np.abs(lags) <= self.reach, lags, 0) + self.reach
        ends = (starts + np.maximum(bars, 0)).clip(0, self.bars)
        return self.stripes[ends, columns] - self.stripes[starts.clip(0, self.bars), columns]


@dataclass(frozen=True, eq=False)
class BarAnalysis:
    duration: Ticks
    grid: Grid
    similarity: Floats
    """A square image from 0 to 1, a cell for each bar. Past `LARGEST_IMAGE` bars, neighbours share cells."""
    similarity_edges: NDArray[np.int64]
    """The times between the cells. They cover the part of the track that sounds."""
    findings: Findings | None
    """None if there is no sound, or no grid to put loops on."""


def nearest_lines(edges: NDArray[np.int64], times: NDArray[np.int64] | list[Ticks]) -> NDArray[np.int64]:
    return np.searchsorted((edges[:-1] + edges[1:]) // 2, times)


def analyse_bars(
    features: Features,
    grid: Grid,
    *,
    vectors: Vectors | None = None,
    habits: Habits | None = None,
    model: Model | None = None,
) -> BarAnalysis:
    """`vectors` is an embedding of the grid's `bar_spans`."""
    bars = bars_of(features, grid)
    if bars is None:
        return BarAnalysis(features.duration, grid, np.zeros((0, 0), np.float32), np.zeros(1, np.int64), None)
    embedding = None if vectors is None else _by_bar(vectors, bars, grid, features.duration)
    findings = _findings(bars, embedding, habits, model or shipped_model()) if len(grid) else None
    return BarAnalysis(features.duration, grid, *_image(bars, embedding), findings)


def _by_bar(vectors: Vectors, bars: Bars, grid: Grid, duration: Ticks) -> Floats | None:
    starts = [span.start for span in bar_spans(grid, duration)]
    if len(starts) != len(vectors):
        raise ModelError(f"The embedding has {len(vectors)} vectors, but the grid has {len(starts)} bars.")
    return vectors[(np.searchsorted(starts, bars.edges[:-1], "right") - 1).clip(0)] if starts else None


def _image(bars: Bars, embedding: Floats | None) -> tuple[Floats, NDArray[np.int64]]:
    step = -(-len(bars) // LARGEST_IMAGE)
    firsts = np.arange(0, len(bars), step)
    vectors = np.add.reduceat(image_vectors(bars, embedding), firsts)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-6)
    image = ((vectors @ vectors.T + np.float32(0.25)) / np.float32(1.25)).clip(0, 1)
    np.fill_diagonal(image, 1)
    return image, np.append(bars.edges[firsts], bars.edges[-1])


def _findings(bars: Bars, embedding: Floats | None, habits: Habits | None, model: Model) -> Findings:
    views = views_of(bars, embedding)
    likeness = Likeness.of(views)
    cues = cues_of(bars, views, likeness)
    by_style, units, melody = _committee(cues, model)
    return Findings(
        edges=bars.edges,
        silent=bars.sounding < 0.02,
        scores=habits.scores(by_style, units) if habits else loop_scores(by_style),
        by_style=by_style,
        units=units,
        phrase_ends=np.stack([chances_of(by_style[..., style]).boundaries for style in Style], 1, dtype="f4"),
        stripes=running_totals(np.stack([*likeness, views.chords, views.bass, views.melody], axis=2)),
        links=cues.links,
        link_weights=cues.link_weights,
        qualities=_qualities(bars, melody[:-1]),
        classifiers=model.without_networks(),
    )


def _committee(cues: Cues, model: Model) -> tuple[Floats, Floats, Floats]:
    """The networks' mean scores, all their hidden units, and the chance that each bar has a melody."""
    padded, real = with_margin(cues)
    scores, units, melody = np.zeros((*padded.spans.shape[:2], len(Style)), np.float32), [], []
    for network in model.networks:
        hidden = hidden_units(network, padded, real)
        scores += Head(*(network[f"head.{field}"].T for field in Head._fields)).scores(hidden)
        units.append(hidden.lines[:-MARGIN])
        melody.append((1 + np.tanh((units[-1] @ network["lead.weight"] + network["lead.bias"]) / 2)) / 2)
    scores /= len(units)
    return scores[:-MARGIN], np.concatenate(units, axis=1), np.mean(melody, axis=(0, 2))


def _qualities(bars: Bars, melody: Floats) -> Floats:
    level_db = 10 * np.log10(np.mean(10 ** (bars.level_db / 10), axis=1))
    treble = np.square(bars.pitch[..., 24:62]).mean(axis=1)
    strength = treble.sum(axis=1) + np.float32(1e-3)
    height = treble @ np.arange(treble.shape[1], dtype=np.float32) / strength
    bands, onsets = (pooled(each.mean(axis=1), 4, axis=1) for each in (bars.mel, bars.onsets))
    return np.column_stack((level_db, melody, bands, 10 * onsets, np.sqrt(strength), height / 12))
