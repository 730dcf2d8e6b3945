"""A project as a library of tunes. Every track that has a tune is a reference, with no training."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from ritornello.analysis.tunes.chroma import Profile
from ritornello.analysis.tunes.naming import tunes_of
from ritornello.analysis.tunes.profiles import known_profile, profile_of_file
from ritornello.analysis.tunes.ranking import Ranking, rank
from ritornello.errors import AudioError, ProjectError
from ritornello.model.time import SECOND, Span, Ticks
from ritornello.progress import Progress, no_progress
from ritornello.project.cache import Cache
from ritornello.project.project import Project, Track

SHORTEST: Ticks = 5 * SECOND
LONGEST: Ticks = 3600 * SECOND
"""Aligning takes time by the product of two lengths."""

_MOST_THREADS = 4


@dataclass(frozen=True, eq=False)
class Reference:
    track: Track
    tune: str
    profile: Profile


@dataclass(frozen=True, eq=False)
class Library:
    references: tuple[Reference, ...]
    problems: tuple[str, ...]
    """A sentence for each track that was left out."""

    @classmethod
    def of(
        cls, project: Project, *, cache: Cache, without: Track | None = None, progress: Progress = no_progress
    ) -> Library:
        """Listens to the tracks that it hasn't heard before. `without` leaves out a track and its copies."""
        tunes = tunes_of(project.tracks)
        # Copies of one recording would count as several performances that agree.
        distinct = {(track.content_hash, tune): track for track, tune in reversed(tunes.items())}
        tracks = [
            t for t in reversed(distinct.values()) if not without or t.content_hash != without.content_hash
        ]
        if not tracks:
            raise ProjectError(
                f"{project.folder}: no {'other ' * bool(without)}track has a tune yet. Name one first."
            )
        heard = dict(zip(tracks, _profiles(project, tracks, cache, progress), strict=True))
        references = [Reference(t, tunes[t], each) for t, each in heard.items() if not isinstance(each, str)]
        problems = [each for each in heard.values() if isinstance(each, str)]
        if not references:
            raise ProjectError(f"{project.folder}: no track with a tune can be used. {problems[0]}")
        return cls(tuple(references), tuple(problems))

    def rank(self, query: Profile, *, progress: Progress = no_progress) -> Ranking[str]:
        profiles, tunes = [r.profile for r in self.references], [r.tune for r in self.references]
        return rank(query, profiles, tunes, progress=progress)


def query_of(
    path: Path, span: Span | None = None, *, cache: Cache, progress: Progress = no_progress
) -> Profile:
    """The profile of an audio file, or of a passage of it."""
    from ritornello.audio.decode import probe  # FFmpeg is slow to load

    _refuse_long(path, span.end - span.start if span else probe(path).duration)
    profile = profile_of_file(path, cache=cache, progress=progress)
    return _usable(path, profile.within(span) if span else profile)


def _refuse_long(path: Path, length: Ticks) -> None:
    if length > LONGEST:
        raise AudioError(
            f"{path}: a tune is recognised from at most {LONGEST // SECOND // 60} minutes of sound."
        )


def _usable(path: Path, profile: Profile) -> Profile:
    _refuse_long(path, profile.length)
    if profile.sounding_length + profile.frame_length < SHORTEST:
        raise AudioError(f"{path}: recognising a tune takes at least {SHORTEST // SECOND} seconds of sound.")
    return profile


def _profiles(
    project: Project, tracks: Sequence[Track], cache: Cache, progress: Progress
) -> list[Profile | str]:
    """Each track's profile, or why it has none."""
    found: dict[Track, Profile | str] = {}
    for track in tracks:
        progress(0.0)
        path = project.audio_path(track)
        if (
            not _was_replaced(path, track)
            and (profile := known_profile(track.content_hash, cache)) is not None
        ):
            with suppress(AudioError):
                found[track] = _usable(path, profile)
    new = [track for track in tracks if track not in found]
    known, turn = len(found), Lock()

    def report(_: float) -> None:
        with turn:
            progress((len(found) - known) / len(new))

    def listen(track: Track) -> Profile | str:
        try:
            return query_of(project.audio_path(track), cache=cache, progress=report)
        except AudioError as error:
            return str(error)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        for track, outcome in zip(new, pool.map(listen, new), strict=True):
            found[track] = outcome
    return [found[track] for track in tracks]


def _was_replaced(path: Path, track: Track) -> bool:
    with suppress(OSError):
        return track.size_bytes not in (0, path.stat().st_size)
    return False  # What was heard before still serves while the audio is away.
