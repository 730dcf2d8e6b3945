"""From sound to a grid and suggestions in every lane."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from ritornello.analysis.bars.decoder import decode
from ritornello.analysis.bars.trackers import listen
from ritornello.analysis.embeddings.embedder import Vectors, bar_spans, embed
from ritornello.analysis.embeddings.registry import BASELINE, embedder_named
from ritornello.analysis.features import features_of
from ritornello.analysis.segmenters.registry import Segmenter, segmenter_named
from ritornello.analysis.segmenters.similarity import SelfSimilarity
from ritornello.analysis.suggestions.analysis import analyse_bars
from ritornello.analysis.suggestions.draft import ANNOTATOR, suggest
from ritornello.analysis.suggestions.habits import Habits
from ritornello.analysis.suggestions.identity import ANONYMOUS
from ritornello.analysis.suggestions.loops import LOOP
from ritornello.analysis.suggestions.voice import voice_installed, voice_of
from ritornello.audio.sound import Sound
from ritornello.model.annotation import Annotation, Lane, Origin, Segment
from ritornello.model.grid import Grid
from ritornello.model.scheme import LaneKind
from ritornello.progress import Progress, no_progress, part_of
from ritornello.project.cache import Cache
from ritornello.resources import default_scheme


def analyse(
    sound: Sound,
    *,
    grid: Grid | None = None,
    tracker: str | None = None,
    embedding: str | None = None,
    segmenter: str | None = None,
    habits: Habits | None = None,
    voice: bool = True,
    cache: Cache,
    progress: Progress = no_progress,
) -> Annotation:
    """Track the bars unless `grid` is given, then suggest. The voice is heard if its model is installed.

    An embedding informs the learned suggestions. A named segmenter replaces them with its own boundaries.
    """
    plain = segmenter_named(segmenter) if segmenter else None
    embedder = embedder_named(embedding or BASELINE) if embedding or plain else None
    hears_voice = voice and not plain and voice_installed()
    if hears_voice:
        voice_progress, progress = part_of(progress, 0.25, 1), part_of(progress, 0, 0.25)
    if grid is None:
        grid = tracked_grid(sound, tracker=tracker, cache=cache, progress=part_of(progress, 0, 0.4))
    blank = replace(Annotation.blank(default_scheme(), sound.duration, ANNOTATOR), grid=grid)
    vectors = None
    if embedder:
        spans = bar_spans(grid, sound.duration)
        vectors = embed(embedder, sound, spans, cache=cache, progress=part_of(progress, 0.4, 0.8))
    if plain and vectors is not None:
        draft = segmented(plain, vectors, blank)
    else:
        features = features_of(sound, cache=cache, progress=part_of(progress, 0.8, 1))
        analysis = analyse_bars(features, grid, vectors=vectors, habits=habits)
        sung = voice_of(sound, cache=cache, progress=voice_progress) if hears_voice else None
        draft = suggest(analysis, blank, voice=sung)
    return replace(draft, audio_hash=sound.content_hash)


def tracked_grid(
    sound: Sound, *, tracker: str | None = None, cache: Cache, progress: Progress = no_progress
) -> Grid:
    return decode(listen(sound, tracker=tracker, cache=cache, progress=progress))


def vectors_for(
    sound: Sound, grid: Grid, embedding: str, *, cache: Cache, progress: Progress = no_progress
) -> Vectors:
    """For `analyse_bars` and `segmented`."""
    spans = bar_spans(grid, sound.duration)
    return embed(embedder_named(embedding), sound, spans, cache=cache, progress=progress)


def segmented(segmenter: Segmenter, vectors: Vectors, annotation: Annotation) -> Annotation:
    """A segmenter's loops on the annotation's grid, with nothing learned: no identity and no confidence."""
    spans = bar_spans(annotation.grid, annotation.duration)
    bars = segmenter.boundaries(SelfSimilarity(vectors)).tolist() if spans else []
    loops = tuple(
        Segment(spans[first].start, spans[last - 1].end, ANONYMOUS[index % 2], origin=Origin.SUGGESTED)
        for index, (first, last) in enumerate(pairwise(bars))
    )
    draft = Annotation(
        annotation.duration, (Lane(LOOP, LaneKind.EXCLUSIVE, loops),), annotation.grid, ANNOTATOR
    )
    return draft.with_lanes_of(default_scheme())
