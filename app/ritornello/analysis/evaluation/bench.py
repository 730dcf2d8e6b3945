"""Runs methods over corpora and gathers their scores. All methods are scored on the same tracks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ritornello.analysis.evaluation.corpus import CorpusTrack
from ritornello.analysis.evaluation.estimates import Estimates, Estimator
from ritornello.analysis.evaluation.methods import Method
from ritornello.analysis.evaluation.scoring import Annotators, Scores, score_track
from ritornello.analysis.evaluation.search import Indices, chosen_elsewhere, folds_of
from ritornello.analysis.parallel import Failure, run_each
from ritornello.errors import FormatError, RitornelloError
from ritornello.measures.boundaries import extent
from ritornello.model.time import SECOND, clock_text
from ritornello.progress import Progress, no_progress
from ritornello.project.cache import Cache

_OVERHANG = 15 * SECOND  # A reference that is longer by more than this was made for other audio.


@dataclass(frozen=True, eq=False)
class Result:
    method: Method
    all_scores: Scores
    """Starts with tracks by the method's candidates."""
    chosen: Indices
    """The candidate that is reported for each track."""

    @property
    def scores(self) -> Scores:
        """Starts with tracks."""
        return self.all_scores[np.arange(len(self.chosen)), self.chosen]

    def settings_for(self, track: int) -> str:
        return self.method.candidates[self.chosen[track]].settings

    @property
    def usual_settings(self) -> str:
        """Those chosen for most tracks, saying so if others got other settings."""
        settings, count = Counter(map(self.settings_for, range(len(self.chosen)))).most_common(1)[0]
        return settings if count == len(self.chosen) else f"{settings} ({count} of {len(self.chosen)})"


@dataclass(frozen=True, eq=False)
class Evaluation:
    tracks: Sequence[CorpusTrack]
    results: Sequence[Result]
    failures: Sequence[str]
    annotators: Annotators
    folds: Indices
    tracker: str
    """Empty if the bars were given."""

    @property
    def corpora(self) -> dict[str, Indices]:
        """The indices of each one's tracks."""
        names = [track.corpus for track in self.tracks]
        return {name: np.flatnonzero(np.array(names) == name) for name in dict.fromkeys(names)}

    @property
    def searched(self) -> bool:
        return any(len(result.method.candidates) > 1 for result in self.results)


def evaluate(
    tracks: Sequence[CorpusTrack],
    methods: Sequence[Method],
    *,
    tracker: str,
    annotators: Annotators = "best",
    folds: int = 5,
    jobs: int = 1,
    cache: Cache,
    progress: Progress = no_progress,
    on_failure: Callable[[str], None] = lambda message: None,
) -> Evaluation:
    candidates = [each for method in methods if not method.is_yardstick for each in method.candidates]
    estimator = Estimator(list(dict.fromkeys(candidates)), tracker, cache)
    scores: dict[CorpusTrack, list[Scores]] = {}
    hashes, failures = {}, []
    for track, outcome in run_each(partial(_estimates, estimator), tracks, jobs=jobs):
        if isinstance(outcome, Failure):
            failures.append(outcome.message)
            on_failure(outcome.message)
        else:
            hashes[track] = outcome.audio_hash
            references = [reference.segments for reference in track.references]
            scores[track] = [
                np.array([score_track(each, outcome, references, annotators) for each in method.candidates])
                for method in methods
            ]
        progress((len(scores) + len(failures)) / len(tracks))

    scored = [track for track in tracks if track in scores]
    if not scored:
        raise RitornelloError("No track could be scored.")
    fold_of = folds_of([hashes[track] for track in scored], folds)
    if not fold_of.any() and any(len(method.candidates) > 1 for method in methods):
        raise RitornelloError(
            "A search needs at least two different tracks: one to choose on, one to report."
        )
    results = []
    for index, method in enumerate(methods):
        table = np.array([scores[track][index] for track in scored])
        results.append(Result(method, table, chosen_elsewhere(table, fold_of, [t.corpus for t in scored])))
    tracked = any(track.grid is None for track in scored)
    return Evaluation(scored, results, sorted(failures), annotators, fold_of, tracker if tracked else "")


def _estimates(estimator: Estimator, track: CorpusTrack) -> Estimates:
    estimates = estimator(track.audio, track.grid)
    for reference in track.references:
        if (end := extent(reference.segments).end) > estimates.duration + _OVERHANG:
            audio = f"{track.audio} ends at {clock_text(estimates.duration)}"
            raise FormatError(f"{reference.source}: it runs to {clock_text(end)}, but {audio}.")
    return estimates
