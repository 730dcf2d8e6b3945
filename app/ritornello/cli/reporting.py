"""The options and outputs that `compare` and `stats` share."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ritornello.cli.meter import Meter
from ritornello.errors import RitornelloError
from ritornello.measures.boundaries import Trim
from ritornello.measures.consensus import is_consensus
from ritornello.model.scheme import Scheme
from ritornello.progress import part_of
from ritornello.reports.files import write_report
from ritornello.reports.sources import Gathered, gather
from ritornello.reports.table import Table, printable

_MOST_NOTES = 20
_TO_STDOUT = Path("-")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="format", metavar="FORMAT", help="the files' format, if it isn't recognised"
    )
    parser.add_argument(
        "--annotator",
        action="append",
        default=[],
        metavar="NAME",
        help="use only this person's annotations (may be repeated)",
    )
    parser.add_argument("--done", action="store_true", help="use only annotations that are marked as done")
    parser.add_argument(
        "--protocol",
        type=Trim,
        choices=list(Trim),
        default=Trim.ENDS,
        help="whether the track's ends and outer silences count as boundaries (default: trimmed)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    parser.add_argument(
        "--csv",
        type=_ending(".csv", or_stdout=True),
        nargs="?",
        const=_TO_STDOUT,
        metavar="FILE.csv",
        help="write every figure as CSV; with no file, print it instead of tables",
    )
    parser.add_argument("--report", type=_ending(".html", ".htm"), metavar="FILE.html", help="write a report")
    parser.add_argument(
        "--figure",
        type=_ending(".svg"),
        metavar="FILE.svg",
        help="draw one track's timeline (the window also exports PNG)",
    )


def _ending(*suffixes: str, or_stdout: bool = False) -> Callable[[str], Path]:
    """Insisting on the ending keeps a slip of the hand from replacing an annotation."""

    def path(text: str) -> Path:
        if Path(text).suffix.lower() in suffixes or (or_stdout and Path(text) == _TO_STDOUT):
            return Path(text)
        raise argparse.ArgumentTypeError(f"{text}: the name must end in {suffixes[0]}")

    return path


def gather_all(paths: Sequence[Path], scheme: Scheme, options: argparse.Namespace) -> list[Gathered]:
    """Each path's versions, by the people asked for. What was skipped is told on stderr."""
    if options.csv == _TO_STDOUT and options.json:
        raise RitornelloError("--json and --csv can't both print. Give --csv a file.")
    with Meter("Reading") as meter:
        steps = [part_of(meter, n / len(paths), (n + 1) / len(paths)) for n in range(len(paths))]
        sources = [
            gather(p, scheme, format=options.format, progress=s) for p, s in zip(paths, steps, strict=True)
        ]
    if options.csv and any(options.csv.resolve() in source.sheets for source in sources):
        raise RitornelloError(f"{options.csv}: this is one of the inputs, and would be replaced.")
    notes = [note for source in sources for note in source.notes]
    more = [f"… and {len(notes) - _MOST_NOTES} more notes."] * (len(notes) > _MOST_NOTES)
    warn([*notes[:_MOST_NOTES], *more, *(failure for source in sources for failure in source.failures)])
    people = {v.annotator.casefold(): v.annotator for source in sources for v in source.versions}
    wanted = {name.casefold() for name in options.annotator}
    if unknown := [name for name in options.annotator if name.casefold() not in people]:
        raise RitornelloError(f"There is no annotator {unknown[0]!r}, only {', '.join(people.values())}.")
    for path, source in zip(paths, sources, strict=True):
        if len({version.annotator for version in source.versions}) > 1:
            source.versions = [
                version
                for version in source.versions
                if (version.annotator.casefold() in wanted if wanted else not is_consensus(version.annotator))
            ]
        if options.done and source.versions:
            source.versions = [version for version in source.versions if version.annotation.done]
            if not source.versions:
                raise RitornelloError(f"{path}: none of its annotations is marked as done.")
        if not source.versions:
            raise RitornelloError(f"{path}: it holds no annotations{' by those annotators' * bool(wanted)}.")
    return sources


def warn(lines: Sequence[str]) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def print_results(
    options: argparse.Namespace,
    *,
    text: Callable[[], str],
    document: Callable[[], dict[str, Any]],
    sheet: Callable[[], Table],
) -> None:
    if options.csv == _TO_STDOUT:
        print(sheet().to_csv().decode("utf-8-sig"), end="")
        return
    if options.csv:
        write_report(options.csv, sheet().to_csv())
    print(json.dumps(document(), allow_nan=False) if options.json else text())
