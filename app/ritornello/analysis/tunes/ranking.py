"""Ranks tunes by how well their performances explain a query, and says whether the winner is clear.

Every reference is screened coarsely, and the likeliest are aligned closely, at three paces. A reference
scores what its best key earns beyond its median key, which discounts music that matches anything.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from ritornello.analysis.tunes.alignment import Costs, chained_scores
from ritornello.analysis.tunes.chroma import Profile
from ritornello.analysis.tunes.pitches import Floats
from ritornello.progress import Progress, no_progress, part_of
from ritornello.words import counted

Tune = TypeVar("Tune", bound=Hashable)

PACES = {1.0: 1.0, 0.707: 0.9, 1.414: 0.85}
"""The query's frames to one of the reference's, each with its weight."""
COSTS = Costs(threshold=0.2, restart=2, bend=0.15)
"""For frames twice as long as a profile's."""

_SCREENING_COSTS = Costs(threshold=0.2, restart=1.5, bend=0.1)
_SCREENED_FRAMES = 200
_SHORTLIST_FRAMES, _SHORTEST_LIST = 20_000, 16
"""The shortlist's length times the query's: 33 references for five minutes, and more for an excerpt."""
_BEST_SHARE = 0.6
"""Of a tune's score. Its second best performance gives the rest."""
_USUAL_SECOND = 0.7
"""Stands in, as a share of the best, where a tune has one performance."""
_CLEAR_LEAD = 1.5
_CHANCE, _CHANCE_A_FRAME = 1.4, 0.0205
"""An unrelated tune seldom scores more. This rules where the library is too small to offer a rival."""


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
    return f"{counted(abs(shift), 'semitone')} {'higher' if shift > 0 else 'lower'}"


def rank(
    query: Profile, references: Sequence[Profile], tunes: Sequence[Tune], *, progress: Progress = no_progress
) -> Ranking[Tune]:
    by_tune = defaultdict(list)
    for index, by_shift in enumerate(_scores(query, references, progress)):
        by_tune[tunes[index]].append(
            Likeness(index, float(by_shift.max()), signed_shift(int(by_shift.argmax())))
        )
    ranked = sorted((_ranked(tune, each) for tune, each in by_tune.items()), key=lambda each: -each.score)
    chance = _CHANCE + _CHANCE_A_FRAME * len(query.frames)
    to_beat = max([chance, *(_CLEAR_LEAD * rival.score for rival in ranked[1:2])])
    return Ranking(tuple(ranked), ranked[0].score > to_beat)


def paced_scores(query: Profile, references: Sequence[Profile], progress: Progress = no_progress) -> Floats:
    """Paces by references by shifts."""
    frames, scores = [reference.halved for reference in references], []
    for done, (pace, weight) in enumerate(PACES.items()):
        step = part_of(progress, done / len(PACES), (done + 1) / len(PACES))
        scores.append(
            weight * pace * _contrast(chained_scores(query.coarser(2 * pace), frames, COSTS, progress=step))
        )
    return np.stack(scores)


def _scores(query: Profile, references: Sequence[Profile], progress: Progress) -> Floats:
    """References by shifts. One that misses the shortlist keeps its coarse score, which runs lower."""
    room = max(_SHORTLIST_FRAMES // max(len(query.frames), 1), _SHORTEST_LIST)
    scores = np.zeros((len(references), 12), np.float32)
    if len(references) > room:
        coarse = [reference.quartered for reference in references]
        scores = _contrast(
            chained_scores(
                _ends(query.quartered), coarse, _SCREENING_COSTS, progress=part_of(progress, 0, 0.5)
            )
        )
    shortlist = np.argsort(-scores.max(axis=1), kind="stable")[:room]
    scores[shortlist] = paced_scores(
        query, [references[i] for i in shortlist], part_of(progress, 0.5, 1)
    ).max(axis=0)
    return scores


def _ends(frames: Floats) -> Floats:
    """A long performance is screened by its two ends, where the tune is played most plainly."""
    half = _SCREENED_FRAMES // 2
    return np.concatenate([frames[:half], frames[half:][-half:]])


def _contrast(scores: Floats) -> Floats:
    return scores - np.median(scores, axis=1, keepdims=True)


def _ranked(tune: Tune, performances: list[Likeness]) -> Ranked[Tune]:
    best, *others = sorted(performances, key=lambda likeness: -likeness.score)
    second = others[0].score if others else _USUAL_SECOND * best.score
    return Ranked(tune, _BEST_SHARE * best.score + (1 - _BEST_SHARE) * second, (best, *others))
