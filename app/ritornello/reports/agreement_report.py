"""What `compare` says, as text, JSON and a page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ritornello.measures.agreement import Comparison, mean_of
from ritornello.measures.figures import AGREEMENT, HEADLINES, figures_of
from ritornello.measures.lanes import lane_title
from ritornello.measures.study import RecognitionRate, Study, TrackAgreement
from ritornello.measures.versions import Version
from ritornello.model.scheme import Scheme
from ritornello.model.time import to_seconds
from ritornello.reports import agreement_tables as tables
from ritornello.reports.charts import Bar, bar_chart, heat_map, histogram
from ritornello.reports.corpus_sheets import CONFUSION_NOTE, confusion_sheets, recognition_sheet
from ritornello.reports.drawing import Drawing
from ritornello.reports.page import Page
from ritornello.reports.table import Table, printable
from ritornello.reports.timeline import track_figure
from ritornello.reports.wording import bars_between, describe, suggested_text
from ritornello.words import counted

MOST_TIMELINES = 100
_MOST_PRINTED = 25


def agreement_text(study: Study, scheme: Scheme) -> str:
    shown = [tables.study_dimensions_table(study, scheme)]
    if len(study.comparisons) == 1:
        comparison = study.comparisons[0]
        shown += [tables.layers_table(comparison), tables.differences_table(comparison).head(_MOST_PRINTED)]
        lines = [*comparison.left_out, suggested_text([comparison.first, comparison.second])]
    else:
        shown += [tables.tracks_table(study).head(_MOST_PRINTED)] * (len(study.tracks) > 1)
        shown += [tables.pairs_table(study, scheme)] * (len(study.by_annotators) > 1)
        shown.append(tables.annotators_table(_versions(study)))
        partial = sum(any(c.left_out for c in track.comparisons) for track in study.tracks)
        lines = [f"Something is left out on {counted(partial, 'track')}: --report says what."] * bool(partial)
    parts = [printable(_headline(study)), *(table.to_text() for table in shown if table.rows)]
    return "\n\n".join(filter(None, [*parts, "\n".join(map(printable, lines))]))


def agreement_json(study: Study) -> dict[str, Any]:
    """For one pair, all about it. Otherwise means, with each track's pairs under `tracks`."""
    common = {"protocol": study.trim.value, "recognition": _recognition_json(study.overall_recognition)}
    if len(study.comparisons) == 1:
        comparison = study.comparisons[0]
        return common | _pair_json(comparison) | {"differences": _differences_json(comparison)}
    dimensions = {
        lane: {**figures, "alpha": study.alpha(lane), "tracks": sum(lane in t.figures for t in study.tracks)}
        for lane, figures in study.figures.items()
    }
    tracks = {
        track.track: {
            "agreement": track.agreement,
            "dimensions": {n: {**row, "alpha": track.alphas.get(n)} for n, row in track.figures.items()},
            "pairs": [_pair_json(comparison) for comparison in track.comparisons],
        }
        for track in study.tracks
    }
    return common | {"agreement": study.agreement, "dimensions": dimensions, "tracks": tracks}


def agreement_page(study: Study, scheme: Scheme, *, left_out: Sequence[str] = ()) -> Page:
    single = len(study.tracks) == 1
    page = Page(study.tracks[0].track if single else "Agreement", _headline(study))
    page.bullets(left_out)
    if single:
        add_track(page, study.tracks[0], scheme)
    add_agreement(page, study, scheme)
    if not single:
        page.heading("Timelines, worst first")
        for index, track in enumerate(study.worst_first[:MOST_TIMELINES]):
            score = "no score" if track.agreement is None else f"{track.agreement:.2f}"
            with page.folded(f"{track.track}: {score}", open=index < 3):
                add_track(page, track, scheme)
        if len(study.tracks) > MOST_TIMELINES:
            page.note(f"The worst {MOST_TIMELINES} of {len(study.tracks)} tracks are drawn.")
    page.heading("Annotators")
    page.table(tables.annotators_table(_versions(study)))
    with page.folded("Each annotation"):
        page.table(tables.annotations_table(_versions(study)))
    return page


def add_track(page: Page, track: TrackAgreement, scheme: Scheme) -> None:
    page.figures(track_figure(track.track, track.versions, track.comparisons, scheme, titled=False))
    page.bullets(track.left_out)
    if len(track.comparisons) == 1 and (comparison := track.comparisons[0]).differences:
        with page.folded(counted(len(comparison.differences), "difference")):
            page.table(tables.differences_table(comparison))


def add_agreement(page: Page, study: Study, scheme: Scheme) -> None:
    page.heading("Scores")
    page.table(tables.study_dimensions_table(study, scheme))
    if len(study.comparisons) == 1 and (layers := tables.layers_table(study.comparisons[0])).rows:
        page.table(layers)
    page.figures(*_charts(study, scheme))
    page.note(f"{AGREEMENT.title}: {AGREEMENT.meaning}")
    if len(study.by_annotators) > 1:
        with page.folded("All pairs"):
            page.table(tables.pairs_table(study, scheme))
    if len(study.tracks) > 1:
        with page.folded(f"All {len(study.tracks)} tracks", open=len(study.tracks) <= _MOST_PRINTED):
            page.table(tables.tracks_table(study))
    page.heading("Recognition between annotators")
    page.table(recognition_sheet(study, scheme).table.head(_MOST_PRINTED))
    page.figures(*(_matrix(sheet.table) for sheet in confusion_sheets(study, scheme)))
    page.note(CONFUSION_NOTE)


def _charts(study: Study, scheme: Scheme) -> list[Drawing]:
    bars = [
        Bar(
            lane_title(lane, scheme),
            mean_of(c.scores[lane].summary for c in study.comparisons if lane in c.scores) or 0,
        )
        for lane in study.figures
    ]
    if len(bars) == 1:
        (row,) = study.figures.values()
        bars = [Bar(figure.title, score) for figure in HEADLINES if (score := row[figure.key]) is not None]
    charts = [bar_chart(f"Agreement ({study.trim})", bars, top=1)] * bool(bars)
    if len(study.tracks) > 1:
        scores = [track.agreement for track in study.tracks if track.agreement is not None]
        charts.append(histogram("Tracks by agreement", scores))
    if len(study.by_annotators) > 1:
        people = list(dict.fromkeys(name for pair in study.by_annotators for name in pair))
        pairs = study.by_annotators
        values = [
            [mean_of(c.agreement for c in pairs.get((a, b), []) + pairs.get((b, a), [])) for b in people]
            for a in people
        ]
        charts.append(heat_map("Agreement between annotators", people, people, values, top=1))
    return charts


def _matrix(table: Table) -> Drawing:
    values = [[cell if isinstance(cell, float) else None for cell in row[1:]] for row in table.rows]
    rows, columns = [str(row[0]) for row in table.rows], [column.title for column in table.columns[1:]]
    return heat_map(table.title, rows, columns, values, format=".0f")


def _versions(study: Study) -> list[Version]:
    return [version for track in study.tracks for version in track.versions]


def _headline(study: Study) -> str:
    people = list(dict.fromkeys(version.annotator for version in _versions(study)))
    who = " and ".join(people) if len(people) == 2 else counted(len(people), "annotator")
    score = "nothing to score" if study.agreement is None else f"agreement {study.agreement:.2f}"
    where = f" on {counted(len(study.tracks), 'track')}" if len(study.tracks) > 1 else ""
    return f"{who}{where}: {score} ({study.trim})"


def _recognition_json(rate: RecognitionRate) -> dict[str, Any]:
    return {"prr": rate.rate, **{outcome.value: count for outcome, count in rate.counts.items()}}


def _pair_json(comparison: Comparison) -> dict[str, Any]:
    dimensions = {
        pair.name: {
            **figures_of(comparison.scores[pair.name]),
            "labels": {name: score._asdict() for name, score in comparison.scores[pair.name].layers.items()},
            "matching": pair.names,
            "scored_s": [to_seconds(time) for time in pair.span],
        }
        for pair in comparison.pairs
    }
    first, second = (
        {"annotator": version.annotator, "accepted_share": version.accepted_share}
        for version in (comparison.first, comparison.second)
    )
    return {
        "first": first,
        "second": second,
        "agreement": comparison.agreement,
        "dimensions": dimensions,
        "left_out": comparison.left_out,
    }


def _differences_json(comparison: Comparison) -> list[dict[str, Any]]:
    return [
        {
            "dimension": difference.lane,
            "kind": difference.kind.value,
            "start_s": to_seconds(difference.span.start),
            "end_s": to_seconds(difference.span.end),
            "bars": bars_between(comparison.grid, difference.span),
            "text": describe(comparison, difference),
        }
        for difference in comparison.differences
    ]
