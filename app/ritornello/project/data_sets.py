"""Imports a folder of annotation files into a project, matching them to its tracks by name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ritornello.errors import ProjectError, RitornelloError
from ritornello.formats import registry
from ritornello.model.annotation import Annotation
from ritornello.progress import Progress, no_progress
from ritornello.project.autosave import Autosaver, Saving
from ritornello.project.importing import merged
from ritornello.project.names import annotator_name, folded
from ritornello.project.project import ANNOTATIONS, Project, Track

Words = tuple[str, ...]

_FOLDERS_UP = 2
"""SALAMI's parsed files lie two folders below the one that names their track."""


class Match(NamedTuple):
    path: Path
    track: Track
    author: str
    """What the file's name says of who made it, such as `Ann` in `Ann_song.svl` or `2` in `textfile2.txt`."""


@dataclass(frozen=True)
class Plan:
    matches: tuple[Match, ...]
    unmatched: tuple[str, ...]
    """A sentence for each file that has no track, or several."""


@dataclass
class Outcome:
    tracks: set[str] = field(default_factory=set)
    annotators: set[str] = field(default_factory=set)
    failures: list[str] = field(default_factory=list)
    """Files that couldn't be read or saved."""
    problems: list[str] = field(default_factory=list)
    """Rows that were skipped or changed, each with its file and line."""


def _words(name: str) -> Words:
    """Case, punctuation and leading zeros don't tell tracks apart."""
    return tuple(word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", folded(name)))


class _Names:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._tracks: dict[Words, list[Track]] = defaultdict(list)
        for track in project.tracks:
            for words in {_words(track.id), _words(PurePosixPath(track.audio).stem)} - {()}:
                self._tracks[words].append(track)
            audio = PurePosixPath(track.audio)
            if audio.stem.lower() in ("audio", "song", "mix", "mixture") and audio.parent.name:
                self._tracks[_words(audio.parent.name)].append(track)

    def candidates(self, path: Path) -> tuple[list[Track], str]:
        """The tracks that fit best, and what the name says of the author."""
        for words, author in self._readings(path):
            if tracks := self._tracks.get(words):
                return self._nearest(path, tracks), author
        return [], ""

    def _readings(self, path: Path) -> Iterator[tuple[Words, str]]:
        if numbered := re.match(r"textfile(\d+)", path.stem):
            author = numbered[1]
        else:
            author = ""
            parts = re.findall(r"[^\W_]+", path.stem)[:24]
            for length in range(len(parts), 0, -1):
                for start in range(len(parts) - length + 1):
                    words, beside = _words(" ".join(parts[start : start + length])), parts[start + length :]
                    # "song 2" is another track than "song", and the 2 in "Ann_2" is nobody's name.
                    if not (beside and beside[0].isdecimal()) and not (start and _is_number(words)):
                        yield words, " ".join(parts[:start])
        for folder in path.parents[:_FOLDERS_UP]:
            yield _words(folder.name), author

    def _nearest(self, path: Path, tracks: list[Track]) -> list[Track]:
        """Of tracks with one name, those in folders called as the file's are, and then spelt as it is."""

        def likeness(track: Track) -> tuple[int, bool]:
            audio = self._project.folder / track.audio
            return len({*map(folded, audio.parent.parts)} & {*map(folded, path.parent.parts)}), (
                audio.stem == path.stem
            )

        best = max(map(likeness, tracks))
        return [track for track in tracks if likeness(track) == best]


def _is_number(words: Words) -> bool:
    return all(word.isdecimal() for word in words)


def plan(project: Project, paths: Sequence[Path]) -> Plan:
    """Match files, and the annotation files in folders. It reads only names."""
    names, matches, unmatched = _Names(project), [], []
    for given in map(Path.resolve, paths):
        for path in registry.annotation_files(given) if given.is_dir() else [given]:
            if path.is_relative_to(project.folder / ANNOTATIONS) and path.suffix == ".jams":
                continue
            tracks, author = names.candidates(path)
            if len(tracks) == 1:
                matches.append(Match(path, tracks[0], author))
            elif tracks:
                unmatched.append(f"{path}: its name fits both {tracks[0].audio} and {tracks[1].audio}.")
            else:
                unmatched.append(f"{path}: no track has this name.")
    return Plan(tuple(matches), tuple(unmatched))


def import_data_set(
    project: Project,
    matches: Sequence[Match],
    *,
    annotator: str,
    format: str | None = None,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Outcome:
    """Files that name their annotator go under that name, and the rest under `annotator`."""
    annotator = annotator_name(annotator)
    several_authors = len({match.author for match in matches} - {""}) > 1
    by_track: dict[str, list[Match]] = defaultdict(list)
    for match in matches:
        by_track[match.track.id].append(match)
    outcome = Outcome()
    for count, files in enumerate(by_track.values()):
        progress(count / len(by_track))
        track = files[0].track
        people: dict[str, list[tuple[Path, Annotation]]] = defaultdict(list)
        for path, _, author in files:
            try:
                reading = registry.read(
                    path, scheme=project.scheme, format=format, duration=track.duration, encoding=encoding
                )
            except RitornelloError as error:
                outcome.failures.append(str(error))
                continue
            outcome.problems += (f"{path}: {problem}" for problem in reading.problems)
            unnamed = f"{annotator} {author}" if several_authors and author else annotator
            for annotation in reading.annotations:
                people[annotation.annotator.strip() or unnamed].append((path, annotation))
        for person, readings in people.items():
            try:
                outcome.problems += _save(project, track, person, readings)
            except RitornelloError as error:
                outcome.failures.append(f"{readings[0][0]}: {error}")
            else:
                outcome.tracks.add(track.id)
                outcome.annotators.add(person)
    return outcome


def _save(project: Project, track: Track, person: str, readings: list[tuple[Path, Annotation]]) -> list[str]:
    notices: list[str] = []
    with Autosaver(project, person, track) as saver:
        if saver.loaded.read_only:
            raise ProjectError(saver.loaded.notice)
        annotation = saver.loaded.annotation
        if not saver.path.exists():
            # Which audio it was made for is the file's to say, so that another copy is noticed on opening.
            first = readings[0][1]
            annotation = replace(
                annotation,
                audio_hash=first.audio_hash,
                done=first.done,
                seconds_spent=first.seconds_spent,
                rejected=first.rejected,
            )
        for path, incoming in sorted(readings, key=lambda reading: not len(reading[1].grid)):
            result = merged(annotation, incoming, project.scheme, title=path.stem)
            annotation = result.annotation
            notices += (f"{path}: {notice}" for notice in result.notices)
        saver.save(annotation)
        if (state := saver.flush()).kind is not Saving.SAVED:
            raise ProjectError(state.reason)
    return notices
