"""Reads a labelled corpus: `SET/ID.json` beside its MIDI or audio, with plain renders in another folder."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ritornello.analysis.features import Features, features_of
from ritornello.analysis.training.suggestions import performance
from ritornello.audio.decode import decode
from ritornello.audio.sound import Sound
from ritornello.errors import FormatError
from ritornello.measures.boundaries import segments_from
from ritornello.model.annotation import Segment
from ritornello.model.grid import Grid
from ritornello.project.cache import Arrays, Cache

FOLDS = 5
Take = Literal["plain", "loosened", "unseen", "unseen-loosened"]
"""`loosened` is for training. The two `unseen` takes use a soundfont that training never does."""

_SOUNDFONTS = {
    "plain": Path("/usr/share/sounds/sf2/FluidR3_GM.sf2"),
    "loosened": Path("/usr/share/sounds/sf2/TimGM6mb.sf2"),
    "unseen": Path("/usr/share/sounds/sf3/MuseScore_General_Lite.sf3"),
    "unseen-loosened": Path("/usr/share/sounds/sf3/MuseScore_General_Lite.sf3"),
}


@dataclass(frozen=True)
class Track:
    """One take of one piece. All times follow that take's tempo."""

    path: Path
    renders: Path
    fold: int
    take: Take = "plain"

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def set(self) -> str:
        return self.path.parent.name

    @cached_property
    def facts(self) -> dict:
        return json.loads(self.path.read_text("utf-8"))

    @property
    def sources(self) -> list[Path]:
        return [self.path.with_name(name) for name in self.facts["sources"]]

    @property
    def grid(self) -> Grid:
        beats = np.array(self.facts["beats"]).reshape(-1, 2)
        return Grid.from_seconds(self.played_at(beats[:, 0]), beats[:, 1])

    @property
    def lead_s(self) -> NDArray[np.float64]:
        """Where the melody or the voice sounds: rows of start and end."""
        return self.played_at(np.reshape(self.facts["lead"] or [], (-1, 2)))

    def reference(self, name: str) -> list[Segment]:
        rows = self.facts["references"].get(name, [])
        return list(segments_from((*self.played_at(row[:2]).tolist(), row[2]) for row in rows))

    def audio(self) -> Path:
        """The recording, or the render, which is made if it is missing."""
        if self.sources[0].suffix != ".mid":
            return self.sources[0]
        folder = self.set if self.take == "plain" else f"{self.set}-{self.take}"
        path = self.renders / folder / f"{self.name}.flac"
        if not path.exists():
            performance.render(self.sources, self.facts["duration"], _SOUNDFONTS[self.take], self._seed, path)
        return path

    def sound(self) -> Sound:
        return decode(self.audio())

    def features(self) -> Features:
        def compute() -> Arrays:
            features = features_of(self.sound(), cache=Cache(None))
            return {"duration": np.array(features.duration), "mel": features.mel, "pitch": features.pitch}

        arrays = Cache(self.renders / "features").arrays((self.name, self.take), compute)
        return Features(int(arrays["duration"]), arrays["mel"], arrays["pitch"])

    @property
    def _seed(self) -> bytes | None:
        return f"{self.name} {self.take}".encode() if self.take.endswith("loosened") else None

    def played_at(self, written_s: ArrayLike) -> NDArray[np.float64]:
        return performance.played_at(written_s, self._seed)


@dataclass(frozen=True)
class Corpus:
    folder: Path
    renders: Path

    def tracks(self, set_name: str, *, take: Take = "plain", reference: str | None = None) -> list[Track]:
        """A track's fold is its place among the set's sorted names, modulo `FOLDS`."""
        paths = sorted((self.folder / set_name).glob("*.json"))
        if not paths:
            raise FormatError(f"{self.folder / set_name}: the corpus has no tracks there.")
        tracks = [Track(path, self.renders, index % FOLDS, take) for index, path in enumerate(paths)]
        return [track for track in tracks if reference is None or reference in track.facts["references"]]
