"""Tells from its name which track an annotation file belongs to, and who made it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ritornello.project.names import folded

Words = tuple[str, ...]

_FOLDERS_UP = 2
"""SALAMI's parsed files lie two folders below the one that names their track."""
_MOST_WORDS = 24
_NAMELESS_AUDIO = ("audio", "song", "mix", "mixture")


class Match(NamedTuple):
    path: Path
    track: str
    author: str
    """Where a set has several: `Ann` for `Ann_song.svl` or `Ann/song.lab`, and `2` for `textfile2.txt`."""


@dataclass(frozen=True)
class Plan:
    matches: tuple[Match, ...]
    unmatched: tuple[str, ...]
    """A sentence for each file that has no track, or several."""


def match_files(files: Iterable[Path], audio: Mapping[str, Path]) -> Plan:
    """`audio` gives each track's file by the track's name. Nothing is read from disk."""
    names: dict[Words, list[str]] = defaultdict(list)
    tracks_in = Counter(path.parent for path in audio.values())
    for track, path in audio.items():
        nameless = path.stem.lower() in _NAMELESS_AUDIO and tracks_in[path.parent] == 1
        folder = path.parent.name if nameless else ""
        for words in {_words(track), _words(path.stem), _words(folder)} - {()}:
            names[words].append(track)
    matches, unmatched = [], []
    for path in files:
        words, author = next((reading for reading in _readings(path) if reading[0] in names), ((), ""))
        tracks = _likest(path, {track: audio[track] for track in names.get(words, ())})
        if len(tracks) == 1:
            matches.append(Match(path, tracks[0], author))
        elif tracks:
            unmatched.append(f"{path}: its name fits both {audio[tracks[0]]} and {audio[tracks[1]]}.")
        else:
            unmatched.append(f"{path}: no track has this name.")
    return Plan(_with_authors(matches), tuple(unmatched))


def _words(name: str) -> Words:
    """Case, punctuation and leading zeros don't tell tracks apart."""
    return tuple(word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", folded(name)))


def _readings(path: Path) -> Iterator[tuple[Words, str]]:
    """The names that a file may stand for, the likeliest first, each with the author that it leaves."""
    numbered = re.match(r"textfile(\d+)", path.stem)
    if not numbered:
        yield _words(path.stem), ""
        parts = re.findall(r"[\w\u0300-\u036f]+", path.stem.replace("_", " "))[:_MOST_WORDS]
        words_in = [_words(part) for part in parts]
        for length in range(len(parts) - 1, 0, -1):
            for start in range(len(parts) - length + 1):
                words = tuple(word for part in words_in[start : start + length] for word in part)
                # "song 2" is another track than "song", and the 2 in "take_2" isn't track 2.
                counted = "".join(parts[start + length : start + length + 1]).isdecimal()
                if not counted and not (start and "".join(words).isdecimal()):
                    yield words, " ".join(parts[:start])
    for folder in path.parents[:_FOLDERS_UP]:
        yield _words(folder.name), numbered[1] if numbered else ""


def _likest(path: Path, audio: Mapping[str, Path]) -> list[str]:
    """Of tracks with one name, those in folders called as the file's are, and then spelt as it is."""
    if len(audio) < 2:
        return list(audio)
    folders = set(map(folded, path.parent.parts))
    likeness = {
        track: (len(folders & set(map(folded, file.parent.parts))), file.stem == path.stem)
        for track, file in audio.items()
    }
    best = max(likeness.values())
    return [track for track in audio if likeness[track] == best]


def _with_authors(matches: Sequence[Match]) -> tuple[Match, ...]:
    """Folders are people's where they hold files of the same name for one track."""
    homes: dict[tuple[str, str], set[Path]] = defaultdict(set)
    for path, track, _ in matches:
        if "beat" not in path.parent.name.lower():
            homes[track, path.name].add(path.parent)
    personal = {folder for folders in homes.values() if len(folders) > 1 for folder in folders}
    authors = [author or (path.parent.name if path.parent in personal else "") for path, _, author in matches]
    several = len(set(authors) - {""}) > 1
    return tuple(
        m._replace(author=author if several else "") for m, author in zip(matches, authors, strict=True)
    )
