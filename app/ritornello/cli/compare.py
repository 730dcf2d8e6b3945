"""Score the agreement of annotations: files in any format, folders of them, or a project's annotators."""

from __future__ import annotations

import argparse
from pathlib import Path

from ritornello.cli import reporting
from ritornello.cli.meter import Meter
from ritornello.errors import RitornelloError
from ritornello.measures.agreement import compare
from ritornello.measures.study import Study, TrackAgreement
from ritornello.reports.agreement_report import agreement_json, agreement_page, agreement_text
from ritornello.reports.agreement_tables import scores_sheet
from ritornello.reports.files import write_report
from ritornello.reports.pairing import Source, paired
from ritornello.reports.sources import collector_paused, scheme_for
from ritornello.reports.timeline import PRINT_WIDTH, track_figure
from ritornello.words import counted

_MOST_NAMED = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="two or more files or folders, the first as the reference; or one that holds several annotators",
    )
    reporting.add_options(parser)


@collector_paused()
def run(options: argparse.Namespace) -> int:
    paths, scheme = options.paths, scheme_for(options.paths)
    sources = reporting.gather_all(paths, scheme, options)
    pairing = paired([Source(path, source.versions) for path, source in zip(paths, sources, strict=True)])
    if not pairing.tracks:
        hint = "no track has two annotators." if len(paths) == 1 else "they have no track name in common."
        raise RitornelloError(f"{', '.join(map(str, paths))}: there is nothing to compare: {hint}")
    if options.figure and len(pairing.tracks) > 1:
        raise RitornelloError("--figure draws one track. Compare two files, or use --report.")
    unpaired = list(dict.fromkeys(version.track for version in pairing.alone))
    named = ", ".join(unpaired[:_MOST_NAMED] + ["…"] * (len(unpaired) > _MOST_NAMED))
    notes = [f"{counted(len(unpaired), 'track')} with only one version left out: {named}"] if unpaired else []
    reporting.warn(notes)
    tracks = []
    with Meter("Comparing") as meter:
        for track, pairs in pairing.tracks.items():
            tracks.append(
                TrackAgreement(track, [compare(*pair, scheme, trim=options.protocol) for pair in pairs])
            )
            meter(len(tracks) / len(pairing.tracks))
    study = Study(tracks, options.protocol)
    failures = [failure for source in sources for failure in source.failures]
    if options.report:
        write_report(options.report, agreement_page(study, scheme, left_out=notes + failures).to_html())
    if options.figure:
        (only,) = tracks
        figure = track_figure(only.track, only.versions, only.comparisons, scheme, width=PRINT_WIDTH)
        write_report(options.figure, figure.to_svg())
    reporting.print_results(
        options,
        text=lambda: agreement_text(study, scheme),
        document=lambda: agreement_json(study) | {"unpaired": unpaired, "unreadable": failures},
        sheet=lambda: scores_sheet(study),
    )
    return 1 if failures else 0
