"""Decides which versions face each other when several files or folders are compared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

from ritornello.measures.versions import Version
from ritornello.project.names import folded


class Source(NamedTuple):
    path: Path
    versions: Sequence[Version]


class Pairing(NamedTuple):
    tracks: dict[str, list[tuple[Version, Version]]]
    alone: list[Version]
    """Versions of a track that nobody else has."""


def paired(sources: Sequence[Source]) -> Pairing:
    """Within one source, all pairs. Otherwise each version against those of the other sources.

    Files are taken to be about one track whatever their names. Two copies of one campaign are paired
    person by person.
    """
    one_track = not any(source.path.is_dir() for source in sources)
    groups: dict[str, list[list[Version]]] = {}
    person: dict[Version, str] = {}
    for index, (source, names) in enumerate(zip(sources, _distinct_names(sources), strict=True)):
        for version in source.versions:
            group = groups.setdefault("" if one_track else folded(version.track), [[] for _ in sources])
            group[index].append(replace(version, annotator=names[version.annotator]))
            person[group[index][-1]] = version.annotator
    people = [{version.annotator for version in source.versions} for source in sources]
    copies = len(people) > 1 and len(people[0]) > 1 and all(names == people[0] for names in people)
    pairing = Pairing({}, [])
    for group in groups.values():
        if len(sources) == 1:
            pairs = list(combinations(group[0], 2))
        else:
            pairs = [pair for sides in combinations(group, 2) for pair in product(*sides)]
        if copies:
            pairs = [(a, b) for a, b in pairs if person[a] == person[b]]
        if pairs:
            pairing.tracks[pairs[0][0].track] = pairs
        else:
            pairing.alone.extend(version for side in group for version in side)
    return pairing


def _distinct_names(sources: Sequence[Source]) -> list[dict[str, str]]:
    """Where two sources name the same person, their paths tell them apart."""
    people = [dict.fromkeys(version.annotator for version in source.versions) for source in sources]
    if sum(map(len, people)) == len({name for names in people for name in names}):
        return [{name: name for name in names} for names in people]
    paths = [source.path.resolve() for source in sources]
    choices = (
        [path.stem if path.is_file() else path.name for path in paths],
        [path.name for path in paths],
        [path.parent.name for path in paths],
        [f"{path.name} ({number})" for number, path in enumerate(paths, 1)],
    )
    places = next(names for names in choices if len(set(names)) == len(names))
    return [
        {name: f"{name} in {place}" if len(names) > 1 else place for name in names}
        for names, place in zip(people, places, strict=True)
    ]
