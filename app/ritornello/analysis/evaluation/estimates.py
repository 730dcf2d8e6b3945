"""The slow part of an evaluation: every candidate's boundaries for one track, cached as they are found."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ritornello import __version__
from ritornello.analysis.bars import decoder
from ritornello.analysis.bars.trackers import BEAT_THIS, listen
from ritornello.analysis.embeddings.embedder import bar_spans, embed
from ritornello.analysis.embeddings.registry import BASELINE, embedder_named
from ritornello.analysis.evaluation.methods import Candidate
from ritornello.analysis.models.store import ModelStore
from ritornello.analysis.pipeline import analyse
from ritornello.analysis.segmenters.registry import Segmenter
from ritornello.analysis.segmenters.similarity import SelfSimilarity
from ritornello.analysis.suggestions.loops import LOOP
from ritornello.audio.decode import decode
from ritornello.audio.sound import Sound
from ritornello.files import content_hash
from ritornello.measures.boundaries import edges
from ritornello.model.grid import Grid
from ritornello.model.time import Span, Ticks
from ritornello.project.cache import Arrays, Cache
from ritornello.resources import RESOURCES

Times = NDArray[np.int64]

_VERSION = 1


@dataclass(frozen=True)
class Estimates:
    audio_hash: str
    duration: Ticks
    bar_lines: Times
    boundaries: dict[Candidate, Times]
    """Each runs from the first bar's start to the last bar's end."""


@dataclass(frozen=True)
class Estimator:
    """Small enough to send to another process."""

    candidates: Sequence[Candidate]
    tracker: str
    cache: Cache

    def __call__(self, audio: Path, grid: Grid | None) -> Estimates:
        """Without a grid, the bars are tracked."""
        track = _Track(audio, grid, self.tracker, self.cache)
        bars = self.cache.arrays(track.key, track.bars)
        boundaries: dict[Candidate, Times] = {}
        for embedding, group in groupby(self.candidates, lambda candidate: candidate.embedding):
            identity = embedder_named(embedding).identity
            key = (*track.key, embedding, identity) if identity else ("",)
            found = self.cache.load(key) or {}
            wanted = {repr(candidate.segmenter): candidate for candidate in group}
            if missing := [candidate.segmenter for name, candidate in wanted.items() if name not in found]:
                found |= track.boundaries(embedding, missing)
                self.cache.store(key, found)
            boundaries |= {candidate: found[name] for name, candidate in wanted.items()}
        return Estimates(track.hash, int(bars["duration"]), bars["lines"], boundaries)


class _Track:
    """Decodes and tracks only if something is missing from the cache."""

    def __init__(self, audio: Path, grid: Grid | None, tracker: str, cache: Cache) -> None:
        self._audio, self._given_grid, self._tracker, self._cache = audio, grid, tracker, cache
        self.hash = content_hash(audio)
        if grid is not None:
            bars = hashlib.sha256(grid.times.tobytes() + grid.positions.tobytes()).hexdigest()
        else:
            bars = ModelStore.default().identity(tracker) if tracker == BEAT_THIS else tracker
        shipped = [content_hash(path) for path in sorted(RESOURCES.rglob("*.safetensors"))]
        self.key = (self.hash, "evaluation", __version__, _VERSION, shipped, bars)

    @cached_property
    def _sound(self) -> Sound:
        sound = decode(
            self._audio
        )  # Not kept: a corpus of sound would push its own results out of the cache.
        sound.content_hash = self.hash
        return sound

    @cached_property
    def _grid(self) -> Grid:
        if self._given_grid is not None:
            return self._given_grid
        return decoder.decode(listen(self._sound, tracker=self._tracker, cache=self._cache))

    @cached_property
    def _spans(self) -> list[Span]:
        return bar_spans(self._grid, self._sound.duration)

    @cached_property
    def _lines(self) -> Times:
        return np.unique(np.array(self._spans, np.int64))

    def bars(self) -> Arrays:
        return {"lines": self._lines, "duration": np.array(self._sound.duration)}

    def boundaries(self, embedding: str, segmenters: Sequence[Segmenter | str]) -> Arrays:
        found, similarity = {}, None
        for segmenter in segmenters:
            if isinstance(segmenter, str):
                found[repr(segmenter)] = self._suggested(embedding)
            elif not self._spans:
                found[repr(segmenter)] = self._lines
            else:
                similarity = similarity or self._similarity(embedding)
                found[repr(segmenter)] = self._lines[segmenter.boundaries(similarity)]
        return found

    def _similarity(self, embedding: str) -> SelfSimilarity:
        cache = None if embedding == BASELINE else self._cache  # The baseline is large, and quicker to redo.
        return SelfSimilarity(embed(embedder_named(embedding), self._sound, self._spans, cache=cache))

    def _suggested(self, embedding: str) -> Times:
        chosen = None if embedding == BASELINE else embedding
        draft = analyse(self._sound, grid=self._grid, embedding=chosen, voice=False, cache=self._cache)
        return np.array(edges(draft.segments(LOOP)), np.int64)
