"""Drafts of many audio files, written as JAMS. Each says how it was made, so a run can be resumed."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ritornello import __version__
from ritornello.analysis.bars.given import given_grid
from ritornello.analysis.bars.trackers import BEAT_THIS, default_tracker
from ritornello.analysis.embeddings.registry import embedder_named
from ritornello.analysis.models.store import ModelStore
from ritornello.analysis.parallel import Failure
from ritornello.analysis.pipeline import analyse
from ritornello.analysis.segmenters.registry import segmenter_named
from ritornello.analysis.suggestions.voice import voice_installed
from ritornello.errors import FormatError
from ritornello.files import content_hash, write_atomically
from ritornello.formats import jams
from ritornello.formats.source import load
from ritornello.model.annotation import Annotation, Origin
from ritornello.progress import Progress, no_progress
from ritornello.project.audio_files import audio_under
from ritornello.project.cache import Cache
from ritornello.project.names import folded
from ritornello.resources import RESOURCES, default_scheme

_RECIPE = "recipe"


class Order(NamedTuple):
    audio: Path
    draft: Path


class Outcome(NamedTuple):
    reused: bool
    remarks: tuple[str, ...] = ()


def orders_for(paths: Iterable[Path], out: Path) -> tuple[list[Order], list[Failure]]:
    """Folders are searched. Of two files that would share a draft, the later one fails."""
    orders: dict[str, Order] = {}
    failures = []
    for path in paths:
        found = list(audio_under(path, into_projects=True)) if path.is_dir() else [path]
        if not found:
            failures.append(Failure(f"{path}: there is no audio in this folder."))
        for audio in found:
            first = orders.setdefault(folded(audio.stem), Order(audio, out / f"{audio.stem}.jams"))
            if first.audio.resolve() != audio.resolve():
                clash = f"{audio}: its draft would replace that of {first.audio}. Give it another --out."
                failures.append(Failure(clash))
    return list(orders.values()), failures


@dataclass(frozen=True)
class Drafter:
    cache: Cache
    beats_folder: Path | None = None
    tracker: str | None = None
    embedding: str | None = None
    segmenter: str | None = None

    def method(self) -> str | None:
        """All that decides a draft but its audio and beats, or None if that can't be known.

        It refuses unknown names and missing models, so call it before any track is begun.
        """
        tracker = None if self.beats_folder else self.tracker or default_tracker()
        embedding = embedder_named(self.embedding).identity if self.embedding else None
        if self.segmenter:
            segmenter_named(self.segmenter)
        weights = [content_hash(path) for path in sorted(RESOURCES.glob("*/*.safetensors"))]
        weights += [ModelStore.default().identity(BEAT_THIS)] if tracker == BEAT_THIS else []
        choices = tracker, self.embedding, embedding, self.segmenter, voice_installed()
        return None if embedding == "" else repr((__version__, weights, choices))

    def write(self, order: Order, *, method: str | None, progress: Progress = no_progress) -> Outcome:
        """With the cache on, a draft that `method` made of the same audio and beats is left as it is."""
        audio_hash = self.cache.hash_of(order.audio)
        grid, remarks = given_grid(self.beats_folder, order.audio) if self.beats_folder else (None, ())
        beats = grid and (grid.times.tolist(), grid.positions.tolist())
        recipe = hashlib.sha256(repr((method, audio_hash, beats)).encode()).hexdigest()[:16]
        if _recipe_of(order.draft) == recipe and method and self.cache.folder:
            return Outcome(reused=True)
        draft = analyse(
            self.cache.sound(order.audio),
            grid=grid,
            tracker=self.tracker,
            embedding=self.embedding,
            segmenter=self.segmenter,
            cache=self.cache,
            progress=progress,
        )
        write_atomically(order.draft, jams.to_bytes(replace(draft, extra={_RECIPE: recipe})))
        if not len(draft.grid):
            remarks += (f"{order.audio}: no beat was found, so its draft has no bars.",)
        return Outcome(reused=False, remarks=remarks)


def _recipe_of(path: Path) -> str | None:
    """Refuses a file that may hold someone's work."""
    if not path.exists() or not path.stat().st_size:
        return None
    try:
        old: Annotation | None = jams.from_bytes(load(path), scheme=default_scheme())
    except FormatError:
        old = None
    origins = {segment.origin for lane in old.lanes for segment in lane.segments} if old else set()
    if old is None or _RECIPE not in old.extra or origins - {Origin.SUGGESTED}:
        raise FormatError(f"{path} is there already and isn't a draft of ours, so it is left as it is.")
    return str(old.extra[_RECIPE])
