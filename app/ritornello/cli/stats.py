"""Measure a project, a folder of annotations or one file: concision, certainty, agreement and relations."""

from __future__ import annotations

import argparse
from pathlib import Path

from ritornello.cli import reporting
from ritornello.cli.meter import Meter
from ritornello.errors import RitornelloError
from ritornello.reports.corpus_report import corpus_json, corpus_page, corpus_sheet, corpus_text
from ritornello.reports.corpus_sheets import corpus_report
from ritornello.reports.files import write_report
from ritornello.reports.sources import collector_paused, scheme_for
from ritornello.reports.timeline import PRINT_WIDTH, track_figure


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a project, a folder or a file")
    reporting.add_options(parser)


@collector_paused()
def run(options: argparse.Namespace) -> int:
    path, scheme = options.path, scheme_for([options.path])
    (source,) = reporting.gather_all([path], scheme, options)
    with Meter("Measuring") as meter:
        report = corpus_report(
            path.resolve().name, source.versions, scheme, trim=options.protocol, progress=meter
        )
    if not report.versions:
        raise RitornelloError(f"{path}: nothing is labelled yet.")
    if options.figure:
        if len({version.track for version in report.versions}) > 1:
            raise RitornelloError("--figure draws one track. Give one file, or use --report.")
        figure = track_figure(report.versions[0].track, report.versions, [], scheme, width=PRINT_WIDTH)
        write_report(options.figure, figure.to_svg())
    if options.report:
        write_report(options.report, corpus_page(report, left_out=source.failures).to_html())
    reporting.print_results(
        options,
        text=lambda: corpus_text(report),
        document=lambda: corpus_json(report) | {"unreadable": source.failures},
        sheet=lambda: corpus_sheet(report),
    )
    return 1 if source.failures else 0
