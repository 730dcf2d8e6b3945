"""Refits the boundary model on a project's finished annotations, and tests it against the shipped one.

Only a last layer is fitted, and it is held near the shipped model. The problem is convex, takes seconds, and
can be learned from a handful of tracks.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.features import features_of
from ritornello.analysis.pipeline import tracked_grid
from ritornello.analysis.suggestions.analysis import Findings, analyse_bars, nearest_lines
from ritornello.analysis.suggestions.barwise import Floats
from ritornello.analysis.suggestions.habits import Habits
from ritornello.analysis.suggestions.loops import LOOP
from ritornello.analysis.suggestions.solver import chances_of, surest_partition
from ritornello.analysis.training.suggestions.examples import boundary_lines
from ritornello.errors import AudioError, FormatError, ProjectError
from ritornello.measures.boundaries import STRICT_WINDOW, Trim, boundary_score, extent, without_outer_silence
from ritornello.model.annotation import Annotation, Segment
from ritornello.progress import Progress, no_progress, part_of
from ritornello.project.cache import Cache
from ritornello.project.project import Project, Track

FEWEST_TRACKS = 3
FOLDS = 5

_LEAST_GAIN = 0.01
# The spread of each weight's prior. `shared` moves the scores of all lengths together.
_SPREADS = {"styles": 0.5, "lengths": 1.0, "lines": 0.03, "shared": 2.0}
_ITERATIONS = 40


class Lesson(NamedTuple):
    """The labelled stretch of one finished annotation."""

    track: str
    loops: Sequence[Segment]
    edges: NDArray[np.int64]
    by_style: Floats
    units: Floats

    @classmethod
    def of(cls, track: str, findings: Findings, loops: Sequence[Segment]) -> Lesson:
        first, last = nearest_lines(findings.edges, list(extent(without_outer_silence(loops) or loops)))
        kept = slice(first, last + 1)
        return cls(track, loops, findings.edges[kept], findings.by_style[kept], findings.units[kept])

    def score(self, habits: Habits) -> float:
        lines = surest_partition(chances_of(habits.scores(self.by_style, self.units)))
        found = [Segment(start, end, "") for start, end in pairwise(self.edges[lines].tolist())]
        return boundary_score(self.loops, found, window=STRICT_WINDOW, trim=Trim.DOUBLE).f


class TrackScore(NamedTuple):
    """Boundary F at 0.5 s, double-trimmed, as the mean over the track's annotators."""

    track: str
    shipped: float
    refitted: float
    """By a model that didn't see the track."""


@dataclass(frozen=True)
class Refit:
    habits: Habits
    """Fitted on all the tracks."""
    tracks: tuple[TrackScore, ...]
    left_out: tuple[str, ...] = ()
    """Why each finished annotation that couldn't be used wasn't."""

    @property
    def shipped(self) -> float:
        return float(np.mean([track.shipped for track in self.tracks]))

    @property
    def refitted(self) -> float:
        return float(np.mean([track.refitted for track in self.tracks]))

    @property
    def better(self) -> bool:
        """Whether the gain is worth having, and more than its standard error."""
        gains = [track.refitted - track.shipped for track in self.tracks]
        return bool(np.mean(gains) > max(_LEAST_GAIN, float(np.std(gains, ddof=1)) / len(gains) ** 0.5))


def learn_habits(
    project: Project,
    *,
    annotator: str | None = None,
    lane: str = LOOP,
    cache: Cache,
    progress: Progress = no_progress,
) -> Refit:
    """From everyone's finished annotations, or one person's. It changes nothing in the project."""
    annotators = [annotator] if annotator else project.annotators()
    lessons: list[Lesson] = []
    left_out: list[str] = []
    for index, track in enumerate(project.tracks):
        step = part_of(progress, 0.6 * index / len(project.tracks), 0.6 * (index + 1) / len(project.tracks))
        step(0.0)
        for name in annotators:
            try:
                if (annotation := project.read(name, track)) and annotation.done:
                    lessons.append(_lesson(project, track, annotation, lane, cache, step))
            except (AudioError, FormatError, ProjectError) as error:
                left_out.append(f"{track.name}, by {name}: {error}")
    if (count := len({lesson.track for lesson in lessons})) < FEWEST_TRACKS:
        whose = f"{annotator} has" if annotator else "the project has"
        need = (
            f"learning needs {FEWEST_TRACKS} or more tracks that are marked done, and {whose} {count} usable."
        )
        raise ProjectError("\n".join([f"{project.folder}: {need}", *left_out[:5]]))
    scores = cross_validated(lessons, progress=part_of(progress, 0.6, 0.92))
    return Refit(fit_habits(lessons, progress=part_of(progress, 0.92, 1)), scores, tuple(left_out))


def _lesson(
    project: Project, track: Track, annotation: Annotation, lane: str, cache: Cache, progress: Progress
) -> Lesson:
    if not (loops := annotation.segments(lane)):
        raise ProjectError(f"its {lane} lane is empty.")
    sound = cache.sound(project.audio_path(track), progress=part_of(progress, 0, 0.4))
    if annotation.audio_hash not in ("", sound.content_hash):
        raise ProjectError("it was made on another copy of the audio.")
    grid = annotation.grid or tracked_grid(sound, cache=cache, progress=part_of(progress, 0.4, 0.7))
    findings = analyse_bars(
        features_of(sound, cache=cache, progress=part_of(progress, 0.7, 1)), grid
    ).findings
    if findings is None or len((lesson := Lesson.of(track.id, findings, loops)).edges) < 2:
        raise ProjectError("no bars sound where it is labelled.")
    return lesson


def cross_validated(lessons: Sequence[Lesson], *, progress: Progress = no_progress) -> tuple[TrackScore, ...]:
    """Folds are by track, so that no annotator's version of a test track is learned from."""
    tracks = list(dict.fromkeys(lesson.track for lesson in lessons))
    folds, scores = min(FOLDS, len(tracks)), {}
    for fold in range(folds):
        unseen = tracks[fold::folds]
        seen = [lesson for lesson in lessons if lesson.track not in unseen]
        habits = fit_habits(seen, progress=part_of(progress, fold / folds, (fold + 1) / folds))
        rivals = (Habits(*map(np.zeros_like, habits)), habits)
        for track in unseen:
            versions = [
                [lesson.score(each) for each in rivals] for lesson in lessons if lesson.track == track
            ]
            scores[track] = TrackScore(track, *np.mean(versions, axis=0).tolist())
    return tuple(scores[track] for track in tracks)


def fit_habits(lessons: Sequence[Lesson], *, progress: Progress = no_progress) -> Habits:
    """The likeliest habits, given the lessons and a normal prior around no habits at all."""
    from scipy.optimize import minimize

    _, longest, styles = lessons[0].by_style.shape
    sizes = [styles, longest, lessons[0].units.shape[1], 1]
    spreads = np.repeat(list(_SPREADS.values()), sizes)
    truths = [boundary_lines(lesson.edges, lesson.loops) for lesson in lessons]
    calls = 0

    def habits_of(standard: np.ndarray) -> Habits:
        by_style, lengths, lines, shared = np.split((standard * spreads).astype("f4"), np.cumsum(sizes)[:-1])
        return Habits(by_style, lengths + shared, lines)

    def cost(standard: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal calls
        progress(min((calls := calls + 1) / _ITERATIONS, 1.0))
        habits, total, gradient = habits_of(standard), standard @ standard / 2, standard.copy()
        for lesson, truth in zip(lessons, truths, strict=True):
            scores, true_loops = (
                habits.scores(lesson.by_style, lesson.units),
                (truth[:-1], np.diff(truth) - 1),
            )
            excess, log_total = chances_of(scores)
            excess[true_loops] -= 1
            total += log_total - float(scores[true_loops].sum())
            parts = (
                np.tensordot(excess, lesson.by_style),
                excess.sum(axis=0),
                excess.sum(axis=1) @ lesson.units,
            )
            gradient += spreads * np.concatenate([*parts, [excess.sum()]])
        return total, gradient

    start = np.zeros(len(spreads))
    return habits_of(minimize(cost, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}).x)
