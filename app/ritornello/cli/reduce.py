"""Reduce an annotation's dimensions to one lane of letters, its form, or say why that can't be done."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from ritornello.cli.reporting import warn
from ritornello.errors import RitornelloError
from ritornello.formats import catalogue, registry
from ritornello.measures.reduction import reduce_form
from ritornello.measures.versions import Version
from ritornello.model.annotation import Annotation
from ritornello.project.names import safe_stem
from ritornello.reports.sources import gather, scheme_for
from ritornello.reports.table import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="IN", help="an annotation file, a folder or a project")
    parser.add_argument("target", type=Path, metavar="OUT", help="a file, or a folder if IN is one")
    parser.add_argument("--from", dest="source_format", metavar="FORMAT", help="IN's format")
    parser.add_argument("--to", dest="format", metavar="FORMAT", help="OUT's format (default: by its ending)")
    parser.add_argument("--annotator", metavar="NAME", help="whose annotation, if IN holds several")
    parser.add_argument("--json", action="store_true", help="print the forms as JSON")


def run(options: argparse.Namespace) -> int:
    source, many = options.source, options.source.is_dir()
    scheme = scheme_for([source])
    gathered = gather(source, scheme, format=options.source_format)
    warn(gathered.notes + gathered.failures)
    versions = _chosen(gathered.versions, options)
    several_people = len({version.annotator for version in versions}) > 1
    results = []
    for version in versions:
        annotation, reduction = version.annotation, reduce_form(version.annotation, scheme)
        target = _file_for(version, options, by_person=several_people) if many else options.target
        if reduction.lane:
            target.parent.mkdir(parents=True, exist_ok=True)
            form = Annotation(
                annotation.duration,
                (reduction.lane,),
                annotation.grid,
                annotation.annotator,
                audio_hash=annotation.audio_hash,
            )
            registry.write(form, target, format=options.format)
        elif not many and not options.json:
            raise RitornelloError(f"{source}: {reduction.text}.")
        if not options.json:
            print(printable(f"{version.track} ({version.annotator}): " * many + reduction.text))
        results.append(
            {
                "track": version.track,
                "annotator": version.annotator,
                "form": [segment.label for segment in reduction.lane.segments] if reduction.lane else None,
                "not_reducible": reduction.reason or None,
                "file": str(target) if reduction.lane else None,
            }
        )
    if options.json:
        print(json.dumps(results if many else results[0]))
    return int(bool(gathered.failures) or not (many or results[0]["form"]))


def _chosen(versions: list[Version], options: argparse.Namespace) -> list[Version]:
    source, target = options.source, options.target
    if target.resolve().is_relative_to(source.resolve()):
        raise RitornelloError(
            f"{target}: the form could replace what it comes from. Write it outside {source}."
        )
    people = ", ".join(dict.fromkeys(version.annotator for version in versions))
    if options.annotator:
        versions = [v for v in versions if v.annotator.casefold() == options.annotator.casefold()]
    if not versions:
        whose = f" by {options.annotator}, only by {people}" if people else ""
        raise RitornelloError(f"{source}: it holds no annotations{whose}.")
    if len(versions) > 1 and not source.is_dir():
        raise RitornelloError(f"{source}: it holds annotations by {people}. Choose one with --annotator.")
    return versions


def _file_for(version: Version, options: argparse.Namespace, *, by_person: bool) -> Path:
    suffix = catalogue.named(options.format or "jams").suffix
    names = [version.annotator] * by_person + version.track.split("/")
    path = options.target.joinpath(*map(safe_stem, names))
    return path.with_name(path.name + suffix)
