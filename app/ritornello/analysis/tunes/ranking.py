"""Ranks tunes by how well their performances explain a query, and says whether the winner is clear."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from ritornello.analysis.tunes.alignment import Costs, chained_scores
from ritornello.analysis.tunes.chroma import coarser
from ritornello.analysis.tunes.pitches import Floats
from ritornello.progress import Progress, no_progress

Tune = TypeVar("Tune", bound=Hashable)

SECOND_COSTS = Costs(threshold=0.2, restart=4, bend=0.1)
"""For profiles with a frame a second."""


@dataclass(frozen=True, slots=True)
class Likeness:
    reference: int
    score: float
    shift: int
    """Semitones by which the query lies above the reference, from -5 to 6."""


@dataclass(frozen=True)
class Ranked(Generic[Tune]):
    tune: Tune
    score: float
    performances: tuple[Likeness, ...]
    """The best first."""


@dataclass(frozen=True)
class Ranking(Generic[Tune]):
    tunes: tuple[Ranked[Tune], ...]
    """The best first."""
    confident: bool


def signed_shift(shift: int) -> int:
    return (shift + 5) % 12 - 5


def shift_text(shift: int) -> str:
    if not shift:
        return "in the same key"
    return f"{abs(shift)} semitone{'s' * (abs(shift) > 1)} {'higher' if shift > 0 else 'lower'}"


def rank(
    query: Floats, references: Sequence[Floats], tunes: Sequence[Tune], *, progress: Progress = no_progress
) -> Ranking[Tune]:
    scores = chained_scores(
        coarser(query, 2), [coarser(r, 2) for r in references], SECOND_COSTS, progress=progress
    )
    by_tune = defaultdict(list)
    for index, row in enumerate(scores):
        by_tune[tunes[index]].append(
            Likeness(index, float(row.max() - np.median(row)), signed_shift(int(row.argmax())))
        )
    ranked = []
    for tune, each in by_tune.items():
        each.sort(key=lambda likeness: -likeness.score)
        ranked.append(Ranked(tune, float(np.mean([e.score for e in each[:2]])), tuple(each)))
    ranked.sort(key=lambda each: -each.score)
    return Ranking(tuple(ranked), ranked[0].score > 1.5 * max([4, *(r.score for r in ranked[1:2])]))
