"""Fits the profile network. Nobody needs this to add a tune: it made the weights that ship.

Performances of one tune are aligned by plain chroma. The network then learns to pick, for a moment of one,
the aligned moment of the other from among moments of other tunes in all twelve keys.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.training.tunes.disguises import disguised
from ritornello.analysis.tunes.alignment import Costs, chained_paths, chained_scores
from ritornello.analysis.tunes.chroma import FRAMES_A_SECOND, PITCH_FRAMES_A_FRAME, chroma_profile, coarser
from ritornello.analysis.tunes.network import SHAPES, Tensor, forward, note_cues
from ritornello.analysis.tunes.pitches import Floats
from ritornello.errors import ModelError
from ritornello.progress import Progress, no_progress

_QUERY, _REFERENCE = 12 * FRAMES_A_SECOND, 22 * FRAMES_A_SECOND
_CONTEXT = 8 * FRAMES_A_SECOND
_PAIRS_A_STEP = 24
_RIVALS = 12
_BEND = 0.1
_TEMPERATURE = 0.04


@dataclass(frozen=True, eq=False)
class Lesson:
    """A passage that two performances share, from frame `start` of the first."""

    tune: str
    first: int
    second: int
    start: int
    second_frames: NDArray[np.int64]
    shift: int


def find_lessons(
    pitches: Sequence[Floats], tunes: Sequence[str], *, progress: Progress = no_progress
) -> list[Lesson]:
    profiles = [chroma_profile(each) for each in pitches]
    pairs = [pair for pair in combinations(range(len(tunes)), 2) if tunes[pair[0]] == tunes[pair[1]]]
    lessons = []
    for done, pair in enumerate(pairs):
        progress(done / len(pairs))
        first, second = pair if done % 2 else pair[::-1]
        query, reference = profiles[first], profiles[second]
        scores = chained_scores(coarser(query, 2), [coarser(reference, 2)], Costs(0.2, 4, 0.1))[0]
        if scores.max() < 2 * np.median(scores) + 2:
            continue
        for path in chained_paths(query, reference, Costs(0.15, 7, 0.08), shifts=[int(scores.argmax())]):
            if path.end - path.start >= 16 * FRAMES_A_SECOND:
                lessons.append(
                    Lesson(tunes[first], first, second, path.start, path.reference_frames, path.shift)
                )
    return lessons


def fit_network(
    pitches: Sequence[Floats], lessons: Sequence[Lesson], *, steps: int, progress: Progress = no_progress
) -> dict[str, Floats]:
    import torch

    tunes = sorted({lesson.tune for lesson in lessons})
    if len(tunes) < 2:
        raise ModelError("Training needs at least two tunes with two performances that can be aligned.")
    tune_of = np.array([tunes.index(lesson.tune) for lesson in lessons])
    lengths = np.array([len(lesson.second_frames) for lesson in lessons])
    # A tune has pairs by the square of its performances; this makes its share follow their number.
    chances = lengths / np.sqrt(np.bincount(tune_of, lengths))[tune_of]
    random = np.random.default_rng(0)
    weights = {
        name: torch.tensor(random.normal(0, np.prod(shape[:-1]) ** -0.5 * 0.5, shape).astype(np.float32))
        for name, shape in SHAPES.items()
    }
    weights["out"] *= 0.1  # Start from plain chroma.
    groups = [{"params": [tensor.requires_grad_()]} for tensor in weights.values()]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05)
    rates = [0.03 if name in ("notes", "chroma") else 0.004 for name in weights]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        progress(step / steps)
        chosen = random.choice(len(lessons), _PAIRS_A_STEP, p=chances / chances.sum())
        examples = [_example(pitches, lessons[index], random) for index in chosen]
        queries = _profiles([example.query for example in examples], weights)
        references = _profiles([example.reference for example in examples], weights)
        keys = torch.stack([references.roll(shift, 2) for shift in range(12)], 1).flatten(3).flatten(0, 1)
        queries = queries.flatten(2)
        with torch.no_grad():
            scores = _best_paths(torch.einsum("qic,rjc->ijqr", queries, keys))
            related = torch.from_numpy(tune_of[chosen, None] == tune_of[chosen]).repeat_interleave(12, 1)
            rivals = scores.masked_fill(related, -1e4).topk(_RIVALS).indices
        right = torch.tensor([12 * index + example.shift % 12 for index, example in enumerate(examples)])
        candidates = keys[torch.cat([right[:, None], rivals], 1)]
        scores = _best_paths(torch.einsum("qic,qrjc->ijqr", queries, candidates))
        loss = -(scores / (_QUERY * _TEMPERATURE)).log_softmax(1)[:, 0].mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def _best_paths(similarities: Tensor) -> Tensor:
    """The alignment's score for all of a query, from anywhere in a reference. Time is the first two axes."""
    import torch

    rows = similarities.contiguous().unbind()
    score = moved = rows[0]
    wall = torch.full_like(score[:2], -1e4)
    for row in rows[1:]:
        before = torch.cat([wall, score])
        entry = torch.maximum(before[1:-1], before[:-2] - _BEND)
        score, moved = torch.maximum(entry, moved - _BEND) + row, entry + row
    return score.amax(0)


@dataclass(frozen=True, eq=False)
class _Crop:
    cues: Floats
    chroma: Floats


@dataclass(frozen=True, eq=False)
class _Example:
    query: _Crop
    reference: _Crop
    shift: int


def _profiles(crops: Sequence[_Crop], weights: dict[str, Tensor]) -> Tensor:
    import torch

    cues, chroma = np.stack([crop.cues for crop in crops]), np.stack([crop.chroma for crop in crops])
    return forward(torch.from_numpy(cues), torch.from_numpy(chroma), weights)


def _example(pitches: Sequence[Floats], lesson: Lesson, random: np.random.Generator) -> _Example:
    offset = int(random.integers(len(lesson.second_frames) - _QUERY + 1))
    second_start = int(lesson.second_frames[offset + _QUERY // 2]) - _REFERENCE // 2
    lifts = random.integers(-3, 4, 2)
    return _Example(
        _crop(pitches[lesson.first], lesson.start + offset, _QUERY, lifts[0], random),
        _crop(pitches[lesson.second], second_start, _REFERENCE, lifts[1], random),
        int(lesson.shift + lifts[0] - lifts[1]),
    )


def _crop(pitches: Floats, start: int, frames: int, semitones: int, random: np.random.Generator) -> _Crop:
    rows = np.arange(
        (start - _CONTEXT) * PITCH_FRAMES_A_FRAME, (start + frames + _CONTEXT) * PITCH_FRAMES_A_FRAME
    )
    crop = pitches.take(rows, axis=0, mode="clip").take(np.arange(72) - semitones, axis=1, mode="clip")
    crop = disguised(crop, random)
    return _Crop(note_cues(crop)[2 * _CONTEXT : -2 * _CONTEXT], chroma_profile(crop)[_CONTEXT:-_CONTEXT])
