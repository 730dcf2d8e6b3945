"""Write annotations in another format: one file, a folder of them, or a project. The format of IN is
recognised by content. If OUT is a project, IN is imported into it, matched to its tracks by name."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from ritornello.cli.meter import Meter
from ritornello.errors import FormatError, ProjectError, RitornelloError
from ritornello.formats import catalogue, registry
from ritornello.formats.writing import BEATS_LANE
from ritornello.model.annotation import Annotation
from ritornello.model.scheme import Scheme
from ritornello.project import data_sets, label_mapping
from ritornello.project.adding import add_audio
from ritornello.project.exporting import (
    EXCERPTS,
    Choice,
    Exported,
    export_project,
    export_track,
    has_anything,
)
from ritornello.project.names import Taken, folded
from ritornello.project.opening import find_project
from ritornello.project.project import MANIFEST, Project
from ritornello.resources import default_scheme
from ritornello.words import counted

_MOST_LISTED = 200


def configure(parser: argparse.ArgumentParser) -> None:
    readable = ", ".join(known.name for known in catalogue.FORMATS)
    writable = ", ".join(f"{known.name} ({known.suffix})" for known in catalogue.WRITABLE)
    add = parser.add_argument
    add("source", type=Path, metavar="IN", help="an annotation file, a folder of them, or a project")
    add("target", type=Path, metavar="OUT", help="a file, a folder, or a project to import into")
    add("--from", dest="source_format", metavar="F", help=f"read as one of: {readable}")
    add("--to", metavar="F", help=f"{writable} or {EXCERPTS}; for a file, its ending is enough")
    add("--lanes", metavar="A,B", help=f"only these lanes; {BEATS_LANE} adds the grid as points")
    add("--split", action="store_true", help="write a file for each lane")
    add("--annotator", metavar="NAME", help="whose work to write, or the name to import unnamed files under")
    add("--audio", type=Path, metavar="PATH", help="the track's audio; a folder of it makes OUT a project")
    add("--encoding", metavar="NAME", help="of text that is neither Unicode nor Western, such as cp1251")
    add("--map", action="append", default=[], metavar="OLD=NEW", help="add a scheme label for a free one")
    add("--map-lane", metavar="LANE", help="add scheme labels for this lane's: A as CSLoop1, intro as IO")


def run(options: argparse.Namespace) -> int:
    source: Path = options.source
    options.to = options.to and options.to.lower()
    if not source.exists():
        raise FormatError(f"{source}: there is no such file or folder.")
    with Meter("Converting") as meter:
        if not options.to and ((options.target / MANIFEST).exists() or _is_folder(options.audio)):
            return _import(options, meter)
        if (source / MANIFEST).exists():
            exported = _from_project(options, meter)
        elif source.is_dir():
            exported = _from_folder(options, meter)
        else:
            exported = _from_file(options, meter)
    _list(exported.failures)
    if exported.losses:
        _list([f"{options.target}: this format leaves out {', '.join(exported.losses)}."])
    if not exported.files and not exported.failures:
        raise FormatError(f"{source}: it holds nothing to write in that format.")
    if exported.files != [options.target]:
        print(f"Wrote {counted(len(exported.files), 'file')}.")
    return 1 if exported.failures else 0


def _is_folder(path: Path | None) -> bool:
    return path is not None and path.is_dir()


def _list(messages: Iterable[str]) -> None:
    lines = list(messages)
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"… and {len(lines) - _MOST_LISTED:,} more."]
    for line in lines:
        print(line, file=sys.stderr)


def _refuse(options: argparse.Namespace, when: str, *names: str) -> None:
    if given := [name for name in names if getattr(options, name)]:
        raise FormatError(f"--{given[0].replace('_', '-')} doesn't apply when {when}.")


def _choice(options: argparse.Namespace, format: str | None) -> Choice:
    if not format:
        raise FormatError(f"{options.target}: say which format to write into this folder, such as --to jams.")
    lanes = [name.strip() for name in options.lanes.split(",")] if options.lanes else None
    return Choice(format, lanes, options.split)


def _suffix(choice: Choice, folder: Path) -> str:
    return catalogue.for_writing(folder, choice.format).suffix


def _read(options: argparse.Namespace, path: Path, scheme: Scheme, audio: Path | None) -> Annotation:
    duration = None
    if audio:
        from ritornello.audio.decode import probe  # FFmpeg is slow to load

        duration = probe(audio).duration
    reading = registry.read(
        path, scheme=scheme, format=options.source_format, duration=duration, encoding=options.encoding
    )
    _list(f"{path}: {problem}" for problem in reading.problems)
    people = {folded(annotation.annotator): annotation for annotation in reading.annotations}
    names = ", ".join(repr(annotation.annotator) for annotation in reading.annotations)
    annotation = people.get(folded(options.annotator)) if options.annotator else reading.annotation
    if annotation is None:
        raise FormatError(f"{path}: it holds no work by {options.annotator!r}, only by {names}.")
    if len(people) > 1 and not options.annotator:
        _list([f"{path}: the lanes of {names} are written together. Choose one with --annotator."])
    return _mapped(options, path, annotation, scheme)


def _mapped(options: argparse.Namespace, path: Path, annotation: Annotation, scheme: Scheme) -> Annotation:
    if not (options.map or options.map_lane):
        return annotation
    stated: dict[str, list[str]] = {}
    for pair in options.map:
        old, equals, new = pair.rpartition("=")
        if not equals:
            raise FormatError(f"--map {pair}: write it like --map verse=CSLoop1.")
        stated.setdefault(old, []).extend(filter(None, new.split(",")))
    lanes = label_mapping.free_lanes(annotation, scheme)
    wanted = [lane for lane in lanes if options.map_lane in (None, lane.name)]
    if not wanted:
        names = ", ".join(lane.name for lane in lanes) or "none"
        raise FormatError(f"{path}: there is no such lane to map. Its lanes of free labels: {names}.")
    for lane in wanted:
        guessed = label_mapping.proposal(lane, scheme) if options.map_lane else {}
        result = label_mapping.mapped(annotation, scheme, lane, {**guessed, **stated})
        annotation = result.annotation
        if result.blocked:
            _list([f"{path}: no room for {counted(result.blocked, 'label')} mapped from {lane.name!r}."])
    return annotation


def _from_file(options: argparse.Namespace, meter: Meter) -> Exported:
    source, target, audio = options.source, options.target, options.audio
    project = find_project(source.resolve().parent)
    if not audio and project and (track := project.track(source.stem)) and project.has_audio(track):
        audio = project.audio_path(track)
    if options.to == EXCERPTS:
        if not audio:
            raise FormatError(f"{source}: excerpts need the track's audio. Name it with --audio.")
        choice = _choice(options, EXCERPTS)
    elif target.is_dir():
        choice = _choice(options, options.to)
        target /= f"{source.stem}{_suffix(choice, target)}"
    else:
        choice = _choice(options, catalogue.for_writing(target, options.to).name)
    if target.exists() and target.samefile(source):
        raise FormatError(
            f"{source}: converting a file onto itself could lose part of it. Choose another name."
        )
    annotation = _read(options, source, project.scheme if project else default_scheme(), audio)
    present = [lane.name for lane in annotation.lanes] + [BEATS_LANE] * bool(len(annotation.grid))
    if absent := [name for name in choice.lanes or () if name not in present]:
        raise FormatError(f"{source}: it has no lane {absent[0]!r}, only {', '.join(present) or 'none'}.")
    if choice.lanes and not has_anything(annotation, choice):
        return Exported()
    return export_track(annotation, target, choice, audio=audio, progress=meter)


def _from_folder(options: argparse.Namespace, meter: Meter) -> Exported:
    _refuse(options, "converting a folder that isn't a project", "audio")
    choice = _choice(options, options.to)
    suffix, files = _suffix(choice, options.target), registry.annotation_files(options.source)
    target = options.target.resolve()
    if target != options.source.resolve():
        files = [path for path in files if not (target in path.resolve().parents and path.suffix == suffix)]
    exported, taken = Exported(), Taken()
    for path in files:  # No output may replace an input.
        taken.claim(str(path.resolve()))
    for count, path in enumerate(files):
        meter(count / len(files))
        mirrored = target / path.relative_to(options.source)
        output = mirrored.with_suffix(suffix)
        if str(output) in taken:
            output = mirrored.with_name(f"{mirrored.name}{suffix}")
        try:
            annotation = _read(options, path, default_scheme(), None)
            if has_anything(annotation, choice) and taken.claim(str(output)) == str(output):
                exported.add(export_track(annotation, output, choice))
            else:
                meter.say(
                    f"{path}: passed over, as it holds nothing for that format or {output.name} is taken."
                )
        except RitornelloError as error:
            exported.failures.append(str(error))
    return exported


def _from_project(options: argparse.Namespace, meter: Meter) -> Exported:
    _refuse(options, "exporting a project", "audio", "map", "map_lane", "encoding")
    project = Project.load(options.source)
    people = [name for name in project.annotators() if folded(name) == folded(options.annotator or name)]
    if options.annotator and not people:
        raise ProjectError(
            f"{options.source}: its annotators are {', '.join(project.annotators()) or 'none'}."
        )
    return export_project(
        project, options.target, _choice(options, options.to), annotators=people, progress=meter
    )


def _import(options: argparse.Namespace, meter: Meter) -> int:
    _refuse(options, "importing into a project", "lanes", "split", "map", "map_lane")
    project = Project.create(options.target)
    if options.audio:
        added = add_audio(project, [options.audio], progress=meter)
        project = added.project
        _list(added.problems)
    source = options.source.resolve()
    plan = data_sets.plan(project, [source])
    outcome = data_sets.import_data_set(
        project,
        plan.matches,
        annotator=options.annotator or (source if source.is_dir() else source.parent).name or "imported",
        format=options.source_format,
        encoding=options.encoding,
        progress=meter,
    )
    for messages in (outcome.problems, plan.unmatched, outcome.failures):
        _list(messages)
    if not outcome.tracks:
        raise ProjectError(f"{options.source}: nothing was imported into {options.target}.")
    print(f"Imported {counted(len(outcome.tracks), 'track')} as {', '.join(sorted(outcome.annotators))}.")
    return 1 if outcome.failures else 0
