"""Which music the tracker learns from, and which is held out. Every step skips what is already there.

In the work folder, `scores/KIND` holds pieces as notes, and `examples/KIND` as spectrograms. A name is that
of the piece, then perhaps `#` and the number of a take.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ritornello.analysis.training.bars import packages
from ritornello.analysis.training.bars.examples import Example, seed_of

SINGER_FOR_TRAINING = "us_coulton"
_ANNOTATED = ("rwc_pop", "rwc_other", "pop909")
_MODEL_LABELLED = ("recordings", "sung")
_SONGS_A_STYLE = {"casio": 8, "zoom": 16}
_SONGS_OF_OTHER_STYLES = 4
_TAKES = {"rwc_pop": 8, "rwc_other": 3, "pop909": 3, "game_midi": 2, "songs": 1}
_BEATLESS_TAKES = 24
_SMALLEST_RECORDING_BYTES = 400_000


class Job(NamedTuple):
    make: Callable[[Path, Path], None]
    source: Path
    target: Path

    @property
    def audio(self) -> Path:
        return self.source

    def do(self) -> None:
        self.make(self.source, self.target)


def held_out(folder: Path) -> list[Path]:
    """Every fifth track of a set is never trained on."""
    return sorted(folder.glob("*.json"))[::5]


def score_jobs(corpus: Path, work: Path) -> Iterator[Job]:
    from ritornello.analysis.training.bars import scores, songs

    def job(make: Callable[[Path, Path], None], source: Path, kind: str, name: str) -> Job:
        return Job(make, source, work / "scores" / kind / f"{name}.npz")

    for kind in _ANNOTATED:
        for track in sorted(set((corpus / kind).glob("*.json")) - set(held_out(corpus / kind))):
            yield job(scores.make_annotated_score, track, kind, track.stem)
    for name, source in packages.music_files(work / "debian"):
        if source.suffix.lower() == ".mid":
            yield job(scores.make_written_score, source, "game_midi", name)
        elif source.suffix == ".wad":
            for number, header in enumerate(re.finditer(b"MThd\0\0\0\6", source.read_bytes())):
                make = partial(scores.make_written_score, offset=header.start())
                yield job(make, source, "game_midi", f"{name}.{number}")
    for style in songs.styles():
        for number in range(_SONGS_A_STYLE.get(style.parent.name, _SONGS_OF_OTHER_STYLES)):
            yield job(songs.make_song, style, "songs", f"{style.parent.name}.{style.stem}#{number}")


def sound_jobs(corpus: Path, renders: Path, work: Path) -> Iterator[Job]:
    """The scores must be there."""
    from ritornello.analysis.training.bars import beatless, modules, recordings

    def job(make: Callable[[Path, Path], None], source: Path, kind: str, name: str) -> Job:
        return Job(make, source, work / "examples" / kind / f"{name}.npz")

    record = partial(recordings.make_recording, teacher_weights=work / "madmom.npz")
    for name, source in packages.music_files(work / "debian"):
        suffix = source.suffix.lower()
        if suffix in recordings.SUFFIXES and source.stat().st_size >= _SMALLEST_RECORDING_BYTES:
            yield job(partial(record, longest_s=110), source, "recordings", name)
        elif suffix in modules.SUFFIXES:
            yield job(modules.make_module, source, "modules", name)
    for source in sorted((corpus / "recorded_vocals").glob(f"{SINGER_FOR_TRAINING}*.opus")):
        yield job(partial(record, longest_s=300), source, "sung", source.stem)
    for score in sorted((work / "scores" / "rwc_pop").glob("*.npz")):
        yield job(partial(recordings.make_whole, renders=renders / "rwc_pop"), score, "whole_pop", score.stem)
    for take in map(str, range(_BEATLESS_TAKES)):
        yield job(beatless.make_beatless, work, "beatless", take)
        yield job(recordings.make_speech, work / "debian" / packages.SPEECH, "speech", take)


def render_jobs(work: Path) -> Iterator[Job]:
    from ritornello.analysis.training.bars.renders import make_render

    for kind, takes in _TAKES.items():
        for score in sorted((work / "scores" / kind).glob("*.npz")):
            for take in range(takes):
                yield Job(make_render, score, work / "examples" / kind / f"{score.stem}#{take}.npz")


def label_jobs(work: Path, labels: Path, weights: Path) -> Iterator[Job]:
    from ritornello.analysis.training.bars.labels import label_recording

    for kind in _MODEL_LABELLED:
        for example in sorted((work / "examples" / kind).glob("*.npz")):
            yield Job(partial(label_recording, weights=weights), example, labels / example.name)


def is_set_aside(example: Path) -> bool:
    """A sixth of the pieces, for choosing between designs."""
    return example.parent.name != "sung" and seed_of(example.stem.partition("#")[0]) % 6 == 0


def is_for_training(example: Path, *, last_round: bool) -> bool:
    """Annotated pop songs are scarce, so once the choices are made, those set aside are learned too."""
    return not is_set_aside(example) or (last_round and example.parent.name in ("rwc_pop", "whole_pop"))


def load_examples(work: Path, labels: Path, wanted: Callable[[Path], bool]) -> dict[str, list[Example]]:
    """By kind. Recordings are left out unless they have labels."""
    examples: dict[str, list[Example]] = {}
    for path in filter(wanted, sorted((work / "examples").glob("*/*.npz"))):
        label = labels / path.name if path.parent.name in _MODEL_LABELLED else None
        if label is None or label.exists():
            examples.setdefault(path.parent.name, []).append(Example.load(path, label))
    return examples
