"""What `stats` says, as text, JSON, CSV and a page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ritornello.measures.corpus import PAPER, PAPER_WITHOUT_MARKERS, RWC, Concision
from ritornello.measures.versions import by_track
from ritornello.reports import agreement_tables
from ritornello.reports import corpus_sheets as sheets
from ritornello.reports.agreement_report import MOST_TIMELINES, add_agreement, agreement_json
from ritornello.reports.charts import Bar, bar_chart
from ritornello.reports.corpus_sheets import CorpusReport
from ritornello.reports.drawing import ACCENT
from ritornello.reports.page import Page
from ritornello.reports.table import Cell, Column, Table, printable
from ritornello.reports.timeline import track_figure
from ritornello.words import counted

_CONCISION_KEYS = ("T", "L", "mean_N", "mean_U", "mS", "mL")


def corpus_text(report: CorpusReport) -> str:
    shown = [sheets.concision_sheet(report).table, sheets.labels_sheet(report).table.head(30)]
    if report.study.tracks:
        shown += [
            agreement_tables.study_dimensions_table(report.study, report.scheme),
            sheets.recognition_sheet(report.study, report.scheme).table.head(30),
            agreement_tables.tracks_table(report.study).head(10),
        ]
    shown += [sheet(report).table.head(10) for sheet in (sheets.over_sheet, sheets.before_sheet)]
    shown += [sheets.chorus_sheet(report).table, agreement_tables.annotators_table(report.versions).head(30)]
    parts = [
        printable(f"{report.name}: {_size(report)}"),
        *(table.to_text() for table in shown if table.rows),
    ]
    return "\n\n".join([*parts, sheets.forms_sheet(report).table.note])


def corpus_json(report: CorpusReport) -> dict[str, Any]:
    measures, study, found = report.measures, report.study, report.relations
    labels = {
        use.label: {
            "dimensions": use.lanes,
            "N": use.universality,
            "U": use.uses,
            "segments": use.segments,
            "doubtful": use.doubtful,
            "prr": use.recognition_rate,
            "prr_between": study.recognition[use.label].rate if use.label in study.recognition else None,
        }
        for use in measures.labels
    }
    annotations = [
        {
            "track": version.track,
            "annotator": version.annotator,
            "status": version.annotation.status.value,
            "seconds_spent": version.annotation.seconds_spent,
            "accepted_share": version.accepted_share,
            "form": [segment.label for segment in reduction.lane.segments] if reduction.lane else None,
            "not_reducible": reduction.reason or None,
        }
        for version, reduction in zip(report.versions, report.reductions, strict=True)
    ]
    return {
        **_concision(measures.with_markers),
        "without_markers": _concision(measures.without_markers),
        "paper": {**_concision(PAPER), "without_markers": _concision(PAPER_WITHOUT_MARKERS)},
        "rwc": _concision(RWC),
        "prr": measures.recognition_rate,
        "prr_between": study.overall_recognition.rate,
        "labels": labels,
        "agreement": agreement_json(study) if study.tracks else None,
        "confusion": {
            lane: [{"first": a, "second": b, "amount": amount} for (a, b), amount in matrix.items()]
            for lane, matrix in study.confusion.items()
        },
        "relations": {
            "over": [relation._asdict() for relation in found.over],
            "before": [relation._asdict() for relation in found.before],
            "choruses": found.choruses,
            "choruses_sharing_a_loop": found.choruses_sharing_a_loop,
        },
        "annotations": annotations,
    }


def corpus_sheet(report: CorpusReport) -> Table:
    """Every table in long form: one figure a row."""
    rows: list[list[Cell]] = []
    tables = [sheet.table for sheet in report.sheets()] + [
        agreement_tables.annotations_table(report.versions)
    ]
    for table in tables:
        keys = _key_count(table)
        for row in table.rows:
            names = [*row[:keys], "", ""][:2]
            figures = zip(table.columns[keys:], row[keys:], strict=True)
            rows += (
                [table.title, *names, column.title, cell] for column, cell in figures if cell is not None
            )
    rows.append(["Protocol", "", "", "Boundaries", report.study.trim.value])
    return Table("Corpus", [Column(name) for name in ("table", "row", "detail", "measure", "value")], rows)


def corpus_page(report: CorpusReport, *, left_out: Sequence[str] = ()) -> Page:
    page, scheme = Page(report.name, _size(report)), report.scheme
    page.bullets(left_out)
    page.heading("Corpus measures")
    page.table(sheets.concision_sheet(report).table)
    uses = report.measures.labels[:30]
    colours = [scheme.labels[use.label].colour if use.label in scheme.labels else ACCENT for use in uses]
    coloured = list(zip(uses, colours, strict=True))
    page.figures(
        bar_chart("N(l): share of tracks", [Bar(u.label, u.universality, c) for u, c in coloured], top=1),
        bar_chart("U(l): uses in those tracks", [Bar(u.label, u.uses, c) for u, c in coloured]),
    )
    page.table(sheets.labels_sheet(report).table.head(200))
    if report.study.tracks:
        add_agreement(page, report.study, scheme)
    page.heading("Relations between dimensions")
    for sheet in (sheets.over_sheet, sheets.before_sheet, sheets.chorus_sheet):
        if (table := sheet(report).table).rows:
            page.table(table.head(25))
    page.heading("Annotations")
    page.table(agreement_tables.annotators_table(report.versions))
    forms = sheets.forms_sheet(report).table
    for table, summary in (
        (agreement_tables.annotations_table(report.versions), "Each annotation"),
        (forms, f"Forms: {forms.note}"),
    ):
        with page.folded(summary):
            page.table(table)
    page.heading("Timelines")
    tracks = list(by_track(report.versions).items())
    for index, (track, versions) in enumerate(tracks[:MOST_TIMELINES]):
        with page.folded(track, open=index < 3):
            page.figures(track_figure(track, versions, [], scheme, titled=False))
    if len(tracks) > MOST_TIMELINES:
        page.note(f"The first {MOST_TIMELINES} of {len(tracks)} tracks are drawn.")
    return page


def _size(report: CorpusReport) -> str:
    tracks = report.measures.with_markers.tracks
    return f"{counted(len(report.versions), 'annotation')} of {counted(tracks, 'track')}"


def _concision(concision: Concision) -> dict[str, Any]:
    return dict(zip(_CONCISION_KEYS, concision, strict=True))


def _key_count(table: Table) -> int:
    """How many of the first two columns name a row."""
    return sum(not table.is_numeric(index) for index in range(2))
