"""Asks which tune a track of a project is, and compares it with one performance of the answer."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from ritornello.analysis.tunes.carrying import carried_dimensions
from ritornello.analysis.tunes.chroma import Profile
from ritornello.analysis.tunes.library import Library, Reference, query_of
from ritornello.analysis.tunes.passages import Passage, shared_passages
from ritornello.errors import FormatError
from ritornello.model.annotation import Annotation
from ritornello.model.time import Span
from ritornello.progress import Progress, no_progress, part_of
from ritornello.project.cache import Cache
from ritornello.project.names import folded
from ritornello.project.project import Project, Track

MOST_TUNES = 5


@dataclass(frozen=True, eq=False)
class Match:
    reference: Reference
    score: float
    shift: int
    annotator: str
    """Whose labels could be carried over, if anyone's."""
    annotation: Annotation | None


@dataclass(frozen=True)
class Candidate:
    tune: str
    score: float
    matches: tuple[Match, ...]


@dataclass(frozen=True, eq=False)
class Answer:
    candidates: tuple[Candidate, ...]
    confident: bool
    span: Span | None
    """The passage that was asked about, or None for the whole track."""
    query: Profile
    problems: tuple[str, ...]

    def passages(self, match: Match, *, progress: Progress = no_progress) -> list[Passage]:
        return shared_passages(self.query, match.reference.profile, progress=progress)


def which_tune(
    project: Project,
    track: Track,
    span: Span | None = None,
    *,
    annotator: str = "",
    cache: Cache,
    progress: Progress = no_progress,
) -> Answer:
    """Among the project's other tracks. Labels by `annotator` are preferred to other people's."""
    query = query_of(project.audio_path(track), span, cache=cache, progress=part_of(progress, 0, 0.1))
    library = Library.of(project, cache=cache, without=track, progress=part_of(progress, 0.1, 0.8))
    ranking = library.rank(query, progress=part_of(progress, 0.8, 1))
    people = sorted(project.annotators(), key=lambda name: folded(name) != folded(annotator))
    candidates = []
    for ranked in ranking.tunes[:MOST_TUNES]:
        matches = []
        for likeness in ranked.performances:
            progress(1.0)
            reference = library.references[likeness.reference]
            labels = _labels(project, reference.track, people)
            matches.append(Match(reference, likeness.score, likeness.shift, *labels))
        candidates.append(Candidate(ranked.tune, ranked.score, tuple(matches)))
    return Answer(tuple(candidates), ranking.confident, span, query, library.problems)


def _labels(project: Project, track: Track, people: list[str]) -> tuple[str, Annotation | None]:
    lanes = [dimension.name for dimension in carried_dimensions(project.scheme)]
    for person in people:
        with suppress(FormatError):  # A damaged file is reported, and mended, when its track is opened.
            annotation = project.read(person, track)
            # Labels made on another copy of the audio may lie at other times.
            fits = annotation and annotation.audio_hash in ("", track.content_hash)
            if annotation and fits and any(map(annotation.segments, lanes)):
                return person, annotation
    return "", None
