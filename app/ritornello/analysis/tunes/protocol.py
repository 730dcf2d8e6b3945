"""The paper's protocol, for every method alike.

Tunes need four performers, and each performer gives one performance. A fold holds out one performance of each
tune. A method is fitted on the others alone, so nothing held out reaches training or validation.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ritornello.analysis.tunes.library import LONGEST, SHORTEST
from ritornello.analysis.tunes.method import Example, Method
from ritornello.analysis.tunes.naming import performer_key, tunes_of
from ritornello.audio.sound import Sound
from ritornello.errors import ProjectError
from ritornello.measures.agreement import mean_of
from ritornello.progress import Progress, no_progress, part_of
from ritornello.project.cache import Cache
from ritornello.project.project import Project, Track

FEWEST_PERFORMERS = 4


@dataclass(frozen=True, slots=True)
class Performance:
    track: Track
    tune: int
    fold: int


@dataclass(frozen=True)
class Subset:
    tunes: tuple[str, ...]
    performances: tuple[Performance, ...]

    @property
    def folds(self) -> int:
        return 1 + max(each.fold for each in self.performances)


@dataclass(frozen=True, slots=True)
class Trial:
    """How one held-out performance fared."""

    performance: Performance
    answer: int
    place: int
    """Of the true tune, from 1. A tie counts against it."""
    windows: int
    windows_right: int
    windows_same_performer: int | None
    confident: bool | None
    confident_when_absent: bool | None


@dataclass(frozen=True)
class Result:
    method: str
    embedding: str
    trials: tuple[Trial, ...]

    def figures(self) -> dict[str, float | None]:
        """Shares from 0 to 1. None where one doesn't apply to the method."""
        trials, windows = self.trials, sum(trial.windows for trial in self.trials)
        same = [t.windows_same_performer for t in trials if t.windows_same_performer is not None]
        return {
            "window_accuracy": sum(trial.windows_right for trial in trials) / windows,
            "top_1": mean_of([trial.place == 1 for trial in trials]),
            "top_5": mean_of([trial.place <= 5 for trial in trials]),
            "same_performer": sum(same) / windows if same else None,
            "confident": mean_of([trial.confident for trial in trials]),
            "confident_right": mean_of([trial.place == 1 for trial in trials if trial.confident]),
            "confident_when_absent": mean_of([trial.confident_when_absent for trial in trials]),
        }


def choose_subset(project: Project) -> Subset:
    """A performer's first track of a tune counts, and a recording counts once, whatever it is called."""
    by_tune: dict[str, dict[str, Track]] = defaultdict(dict)
    seen = set()
    for track, tune in tunes_of(project.tracks).items():
        if track.performer and SHORTEST <= track.duration <= LONGEST and track.content_hash not in seen:
            by_tune[tune].setdefault(performer_key(track), track)
            seen.add(track.content_hash)
    tunes = sorted(tune for tune, tracks in by_tune.items() if len(tracks) >= FEWEST_PERFORMERS)
    if len(tunes) < 2:
        raise ProjectError(
            f"{project.folder}: the protocol needs two tunes that each have {FEWEST_PERFORMERS} named "
            f"performers, and this library has {len(tunes)}."
        )
    performances = (
        Performance(track, number, fold)
        for number, tune in enumerate(tunes)
        for fold, track in enumerate(by_tune[tune].values())
    )
    return Subset(tuple(tunes), tuple(performances))


def evaluate(
    project: Project,
    subset: Subset,
    methods: Sequence[Method],
    *,
    middle: float = 1.0,
    cache: Cache,
    progress: Progress = no_progress,
) -> list[Result]:
    """`middle` is the share of each held-out performance that is heard."""
    kinds = {method.feature_key: method for method in methods}
    whole: dict[str, list[object]] = defaultdict(list)
    queries: dict[str, list[object]] = defaultdict(list)
    for done, performance in enumerate(subset.performances):
        step = part_of(progress, *(0.4 * n / len(subset.performances) for n in (done, done + 1)))
        sound = cache.sound(project.audio_path(performance.track))
        excerpt = _middle_of(sound, middle) if middle < 1 else None
        for key, method in kinds.items():
            whole[key].append(method.features(sound, cache=cache, progress=step))
            queries[key].append(
                method.features(excerpt, cache=cache, progress=step) if excerpt else whole[key][-1]
            )
    results = []
    for done, method in enumerate(methods):
        step = part_of(progress, *(0.4 + 0.6 * n / len(methods) for n in (done, done + 1)))
        trials = _trials(method, subset, whole[method.feature_key], queries[method.feature_key], step)
        results.append(Result(method.name, method.embedding, tuple(trials)))
    return results


def _trials(
    method: Method, subset: Subset, whole: Sequence[object], queries: Sequence[object], progress: Progress
) -> Iterator[Trial]:
    for fold in range(subset.folds):
        step = part_of(progress, fold / subset.folds, (fold + 1) / subset.folds)
        training = [(p, each) for p, each in zip(subset.performances, whole, strict=True) if p.fold != fold]
        examples = [Example(features, performance.tune) for performance, features in training]
        performers = np.array([performer_key(performance.track) for performance, _ in training])
        predict = method.fit(examples, progress=step)
        for held_out, query in zip(subset.performances, queries, strict=True):
            if held_out.fold != fold:
                continue
            step(1.0)
            guess, same = predict(query), performers == performer_key(held_out.track)
            yield Trial(
                held_out,
                answer=int(guess.scores.argmax()),
                place=len(subset.tunes) - int((guess.scores < guess.scores[held_out.tune]).sum()),
                windows=len(guess.window_tunes),
                windows_right=int((guess.window_tunes == held_out.tune).sum()),
                windows_same_performer=None
                if guess.neighbours is None
                else int(same[guess.neighbours].sum()),
                confident=guess.confident,
                confident_when_absent=method.is_confident(
                    query, [e for e in examples if e.tune != held_out.tune]
                ),
            )


def _middle_of(sound: Sound, share: float) -> Sound:
    margin = max(
        round(min(sound.frames * (1 - share), sound.frames * (1 - SHORTEST / sound.duration)) / 2), 0
    )
    excerpt = Sound.from_array(sound.read_mono(margin, sound.frames - margin), sound.rate)
    excerpt.content_hash, excerpt.path = f"{sound.content_hash} less {margin} at each end", sound.path
    return excerpt
