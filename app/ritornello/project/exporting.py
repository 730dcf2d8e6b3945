"""Writes chosen lanes of a track or of a project for other tools, as annotation files or as audio."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ritornello.errors import AudioError, FormatError, ProjectError, RitornelloError
from ritornello.formats import catalogue, registry
from ritornello.formats.catalogue import Format, Holds
from ritornello.formats.jams import NewerFormat, read_summary
from ritornello.formats.source import naming
from ritornello.formats.writing import BEATS_LANE, Media, beats_lane
from ritornello.model.annotation import Annotation
from ritornello.progress import Progress, no_progress, part_of
from ritornello.project.audio_files import AUDIO_SUFFIXES
from ritornello.project.cache import Cache
from ritornello.project.excerpts import write_excerpts
from ritornello.project.names import Taken, safe_stem
from ritornello.project.project import ANNOTATIONS, MANIFEST, Project
from ritornello.resources import default_scheme

EXCERPTS = "excerpts"
"""In place of a format: each segment's audio."""


@dataclass(frozen=True)
class Choice:
    format: str
    lanes: Collection[str] | None = None
    """None for all. `beats` stands for the grid, in formats that hold only labels."""
    split: bool = False
    """A file for each lane."""


@dataclass
class Exported:
    files: list[Path] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)
    """What the format had no place for."""
    failures: list[str] = field(default_factory=list)

    def add(self, other: Exported) -> None:
        self.files += other.files
        self.losses += [loss for loss in other.losses if loss not in self.losses]
        self.failures += other.failures


def chosen(annotation: Annotation, choice: Choice) -> Annotation:
    if choice.lanes is None:
        return annotation
    lanes = [lane for lane in annotation.lanes if lane.name in choice.lanes]
    annotation = replace(annotation, lanes=tuple(lanes))
    wants_beats = BEATS_LANE in choice.lanes and len(annotation.grid) and not annotation.lane(BEATS_LANE)
    if wants_beats and choice.format != EXCERPTS and Holds.GRID not in catalogue.named(choice.format).holds:
        beats = beats_lane(annotation)
        return replace(annotation, duration=max(annotation.duration, beats.end), lanes=(*lanes, beats))
    return annotation


def has_anything(annotation: Annotation, choice: Choice) -> bool:
    """Whether an export would hold anything that was chosen."""
    annotation = chosen(annotation, choice)
    segments = [segment for lane in annotation.lanes for segment in lane.segments]
    if choice.format == EXCERPTS:
        return any(segment.length for segment in segments)
    if Holds.LABELS not in catalogue.named(choice.format).holds:
        return len(annotation.grid) > 0
    return bool(segments) or (
        len(annotation.grid) > 0 and (choice.lanes is None or BEATS_LANE in choice.lanes)
    )


def export_track(
    annotation: Annotation,
    target: Path,
    choice: Choice,
    *,
    audio: Path | None = None,
    progress: Progress = no_progress,
) -> Exported:
    """`target` is a file, or for excerpts a folder. Split files have their lane's name before the ending."""
    annotation = chosen(annotation, choice)
    if choice.format == EXCERPTS:
        if audio is None:
            raise AudioError("Excerpts are cut from the track's audio, and there is none.")
        sound = Cache.default().sound(audio, progress=part_of(progress, 0, 0.5))
        files = write_excerpts(annotation, sound, target, name=audio.stem, progress=part_of(progress, 0.5, 1))
        return Exported(files)
    known = catalogue.for_writing(target, choice.format)
    exported, media = Exported(), _media(audio, known)
    for path, part in _parts(annotation, target, split=choice.split and Holds.LABELS in known.holds):
        _guard(path)
        with naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        exported.add(Exported([path], registry.write(part, path, format=known.name, media=media)))
    return exported


def _media(audio: Path | None, known: Format) -> Media:
    if audio and known.name == "svl":
        from ritornello.audio.decode import probe  # FFmpeg is slow to load

        with suppress(AudioError):
            return Media(audio, probe(audio).rate)
    return Media(audio)


def _parts(annotation: Annotation, path: Path, *, split: bool) -> Iterator[tuple[Path, Annotation]]:
    lanes = [lane for lane in annotation.lanes if lane.segments]
    if not (split and lanes):
        yield path, annotation
        return
    taken = Taken()
    for lane in lanes:
        name = taken.claim(safe_stem(lane.name[:20]))
        yield path.with_name(f"{path.stem}.{name}{path.suffix}"), replace(annotation, lanes=(lane,))


def _guard(path: Path) -> None:
    """An export may replace an earlier export, but never audio or a project's own work."""
    real = path.resolve()
    if path.suffix.lower() in AUDIO_SUFFIXES or real.name == MANIFEST:
        raise ProjectError(f"{path}: that is the name of audio or of a project's own file. Choose another.")
    home = real.parent.parent
    if real.exists() and home.name == ANNOTATIONS and (home.parent / MANIFEST).exists():
        raise ProjectError(f"{path}: an export can't replace one of a project's own annotations.")
    try:
        if path.suffix.lower() in (".jams", ".jamz"):
            read_summary(path, scheme=default_scheme())
    except NewerFormat:
        raise
    except FormatError:
        pass  # Absent, or nothing that we could keep.


def export_project(
    project: Project,
    folder: Path,
    choice: Choice,
    *,
    annotators: Sequence[str] | None = None,
    progress: Progress = no_progress,
) -> Exported:
    """Writes `folder/<track>`, or `folder/<annotator>/<track>` for several people."""
    people = project.annotators() if annotators is None else annotators
    suffix = "" if choice.format == EXCERPTS else catalogue.for_writing(folder, choice.format).suffix
    work = [(person, track) for person in people for track in project.tracks]
    exported = Exported()
    for count, (person, track) in enumerate(work):
        step = part_of(progress, count / len(work), (count + 1) / len(work))
        step(0)
        place = folder / project.annotator_folder(person).name if len(people) > 1 else folder
        try:
            annotation = project.read(person, track)
            if annotation is not None and has_anything(annotation, choice):
                place.mkdir(parents=True, exist_ok=True)
                target, audio = place / f"{track.id}{suffix}", project.audio_path(track)
                exported.add(export_track(annotation, target, choice, audio=audio, progress=step))
        except RitornelloError as error:
            exported.failures.append(str(error))
        except OSError as error:
            raise ProjectError(f"{place} can't be written: {error.strerror}.") from error
    return exported
