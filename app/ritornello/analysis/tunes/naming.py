"""Which tune each of a project's tracks is: what a person said, or else what its title tag says."""

from __future__ import annotations

from collections.abc import Iterable

from ritornello.analysis.tunes.titles import merged_titles, spelling_key, tune_in_tag
from ritornello.project.project import Project, Track

UNKNOWN = "?"
"""As a track's tune, this overrules its tag."""


def tune_of(track: Track) -> str:
    """Empty if it isn't known."""
    return "" if track.tune == UNKNOWN else track.tune or tune_in_tag(track.title)


def tunes_of(tracks: Iterable[Track]) -> dict[Track, str]:
    """For the tracks that have a tune, its commonest spelling among them."""
    titles = {track: title for track in tracks if (title := tune_of(track))}
    merged = merged_titles(titles.values())
    return {track: merged[title] for track, title in titles.items()}


def with_tune(project: Project, track: Track, title: str) -> Project:
    """An empty title says that the tune isn't known, whatever the tag says."""
    return project.update_track(track, tune=" ".join(title.split()) or (UNKNOWN if track.title else ""))


def performer_key(track: Track) -> str:
    """Equal for spellings of one name."""
    return spelling_key(track.performer)


def known_names(project: Project) -> tuple[list[str], list[str]]:
    """Its tunes and its performers, each in one spelling."""
    performers = {performer_key(track): track.performer for track in project.tracks if track.performer}
    tunes = set(tunes_of(project.tracks).values())
    return sorted(tunes, key=str.casefold), sorted(performers.values(), key=str.casefold)
