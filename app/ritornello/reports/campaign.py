"""How far a project's annotators have got, and how well they agree, kept cheap enough to watch."""

from __future__ import annotations

import hashlib
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ritornello import __version__
from ritornello.errors import RitornelloError
from ritornello.formats import jams
from ritornello.measures.consensus import is_consensus
from ritornello.measures.study import track_agreement
from ritornello.measures.versions import Version
from ritornello.model.annotation import Status
from ritornello.progress import Progress, no_progress
from ritornello.project import disk
from ritornello.project.cache import Cache
from ritornello.project.project import Project, Track
from ritornello.reports.table import Cell, Column, Table

Scores = Mapping[str, float | str]
"""Agreement by a track's `signature`: NaN with nothing to score, and the reason if a file is damaged."""


class Work(NamedTuple):
    """One person's file about one track."""

    stamp: disk.Stamp
    status: Status
    seconds_spent: float
    covered: float
    """The share of the track that its fullest lane covers."""
    problem: str = ""


@dataclass(frozen=True)
class Standing:
    track: Track
    work: Mapping[str, Work]
    """By annotator, for those who have started."""

    @cached_property
    def compared(self) -> list[str]:
        return [person for person, work in self.work.items() if not (is_consensus(person) or work.problem)]

    @cached_property
    def consensus(self) -> str | None:
        """The name of the consensus that has got furthest."""
        names = filter(is_consensus, self.work)
        return max(names, key=lambda name: self.work[name].status is Status.DONE, default=None)

    @cached_property
    def signature(self) -> str:
        """Differs whenever its agreement may. Empty while there are no two versions."""
        files = [self.track.id, *((person, *self.work[person].stamp) for person in self.compared)]
        return hashlib.sha256(ascii(files).encode()).hexdigest()[:20] if len(self.compared) > 1 else ""


@dataclass(frozen=True)
class Campaign:
    people: Sequence[str] = ()
    """Without the consensus versions."""
    standings: Sequence[Standing] = ()
    files: Mapping[tuple[str, str], Work] = field(default_factory=dict, repr=False)
    signature: int = 0
    """Differs whenever an annotation or the list of tracks does."""

    def unscored(self, scores: Scores) -> list[Standing]:
        return [each for each in self.standings if each.signature and each.signature not in scores]


def survey(project: Project, earlier: Campaign, *, progress: Progress = no_progress) -> Campaign:
    """Reads only the first lines of only the files that changed. If nothing did, it returns `earlier`."""
    files: dict[tuple[str, str], Work] = {}
    names = project.annotators()
    for index, person in enumerate(names):
        for entry in disk.entries(project.annotator_folder(person)):
            progress(index / len(names))
            track_id, _, suffix = entry.name.rpartition(".")
            if suffix == "jams" and (stamp := disk.stamp(entry)):
                known = earlier.files.get((person, track_id))
                files[person, track_id] = (
                    known if known and known.stamp == stamp else _work(project, entry, stamp)
                )
    people = [name for name in names if not is_consensus(name)]
    same_tracks = project.tracks == tuple(each.track for each in earlier.standings)
    if same_tracks and people == earlier.people and files == earlier.files:
        return earlier
    started: dict[str, dict[str, Work]] = {}
    for (person, track_id), work in files.items():
        if work.status is not Status.NOT_STARTED:
            started.setdefault(track_id, {})[person] = work
    standings = [Standing(track, started.get(track.id, {})) for track in project.tracks]
    old = {each.track.id: each for each in earlier.standings}
    standings = [old[new.track.id] if old.get(new.track.id) == new else new for new in standings]
    signature = hash(tuple((each.track.id, each.signature, *each.work.items()) for each in standings))
    return Campaign(people, standings, files, signature)


def _work(project: Project, file: os.DirEntry[str], stamp: disk.Stamp) -> Work:
    try:
        summary = jams.read_summary(Path(file), scheme=project.scheme)
    except RitornelloError as error:
        return Work(stamp, Status.IN_PROGRESS, 0.0, 0.0, str(error))
    return Work(stamp, summary.status, summary.seconds_spent, max(summary.coverage.values(), default=0.0))


def score(
    project: Project, standings: Sequence[Standing], *, progress: Progress = no_progress
) -> dict[str, float | str]:
    """Each track's agreement by its signature, or why one of its files can't be read."""
    scores: dict[str, float | str] = {}
    for each in standings:
        progress(len(scores) / len(standings))
        try:
            read = [(person, project.read(person, each.track)) for person in each.compared]
        except RitornelloError as error:
            scores[each.signature] = str(error)
            continue
        versions = [Version(each.track.id, person, annotation) for person, annotation in read if annotation]
        agreement = track_agreement(each.track.id, versions, project.scheme).agreement
        scores[each.signature] = math.nan if agreement is None else agreement
    return scores


def remembered_scores(project: Project, cache: Cache) -> dict[str, float]:
    stored = cache.load(_cache_key(project))
    return dict(zip(stored["signatures"].tolist(), stored["scores"].tolist(), strict=True)) if stored else {}


def remember_scores(project: Project, cache: Cache, campaign: Campaign, scores: Scores) -> None:
    kept = [each.signature for each in campaign.standings if isinstance(scores.get(each.signature), float)]
    arrays = {
        "signatures": np.array(kept, str),
        "scores": np.array([scores[signature] for signature in kept]),
    }
    cache.store(_cache_key(project), arrays)


def _cache_key(project: Project) -> tuple[str, ...]:
    return str(project.folder), "agreement", __version__, repr(project.scheme)


def agreement_of(standing: Standing, scores: Scores) -> float | None:
    agreement = scores.get(standing.signature)
    return agreement if isinstance(agreement, float) and not math.isnan(agreement) else None


def campaign_table(people: Sequence[str], standings: Sequence[Standing], scores: Scores) -> Table:
    names = ["track", "agreement (trimmed)", "consensus"]
    names += [f"{person} {what}" for person in people for what in ("status", "seconds")]
    rows = []
    for each in standings:
        consensus = each.work[each.consensus].status if each.consensus else Status.NOT_STARTED
        row: list[Cell] = [each.track.id, agreement_of(each, scores), consensus.value]
        for work in map(each.work.get, people):
            row += [work.status.value, work.seconds_spent] if work else [Status.NOT_STARTED.value, None]
        rows.append(row)
    return Table("Campaign", list(map(Column, names)), rows)
