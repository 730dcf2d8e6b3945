"""The tables about agreement, for one pair of versions or for a whole study."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from ritornello.measures.agreement import Comparison, mean_of
from ritornello.measures.boundaries import Trim
from ritornello.measures.differences import Kind
from ritornello.measures.figures import AGREEMENT, ALPHA, HEADLINES, KEYS, Figure, Figures, figures_of
from ritornello.measures.lanes import lane_title
from ritornello.measures.study import Study, dimension_means
from ritornello.measures.versions import Version
from ritornello.model.scheme import Scheme
from ritornello.model.time import clock_text, to_ticks
from ritornello.reports.table import Cell, Column, Table
from ritornello.reports.wording import PROTOCOLS, describe, kind_text, span_text


def figure_column(figure: Figure) -> Column:
    return Column(figure.title, meaning=figure.meaning)


def dimensions_table(
    figures: Mapping[str, Figures], scheme: Scheme, trim: Trim, *, alphas: Figures | None = None
) -> Table:
    """A row for each dimension, without the scores that apply to none of them."""
    rows = {lane: {**row, ALPHA.key: (alphas or {}).get(lane)} for lane, row in figures.items()}
    shown = [f for f in (*HEADLINES, ALPHA) if any(row[f.key] is not None for row in rows.values())]
    return Table(
        "Agreement by dimension",
        [Column("Dimension"), *map(figure_column, shown)],
        [[lane_title(lane, scheme), *(row[f.key] for f in shown)] for lane, row in rows.items()],
        PROTOCOLS[trim],
    )


def study_dimensions_table(study: Study, scheme: Scheme) -> Table:
    alphas = {lane: study.alpha(lane) for lane in study.figures}
    return dimensions_table(study.figures, scheme, study.trim, alphas=alphas)


def layers_table(comparison: Comparison) -> Table:
    rows: list[list[Cell]] = [
        [lane_title(lane, comparison.scheme), label, *score]
        for lane, scores in comparison.scores.items()
        for label, score in scores.layers.items()
    ]
    columns = [Column("Dimension"), Column("Label"), Column("Kappa"), Column("Overlap")]
    return Table("Layers by label", columns, rows)


def differences_table(comparison: Comparison) -> Table:
    rows = [
        [
            span_text(d.span),
            lane_title(d.lane, comparison.scheme),
            kind_text(comparison, d),
            describe(comparison, d),
        ]
        for d in comparison.differences
    ]
    return Table("Differences", [Column("Time"), Column("Dimension"), Column("Kind"), Column("What")], rows)


def difference_counts(comparison: Comparison, lane: str) -> dict[str, int]:
    counts = Counter(difference.kind for difference in comparison.differences if difference.lane == lane)
    return {kind.value: counts[kind] for kind in Kind}


def tracks_table(study: Study) -> Table:
    """Worst first, with the scores of each track's first dimension."""
    shown = [HEADLINES[0], HEADLINES[1], HEADLINES[3]]
    rows: list[list[Cell]] = []
    for track in study.worst_first:
        lane, figures = next(iter(track.figures.items()), ("", dict.fromkeys(KEYS)))
        scores = [figures[figure.key] for figure in shown]
        rows.append(
            [track.track, len(track.versions), track.agreement, lane, *scores, track.alphas.get(lane)]
        )
    columns = [Column("Track"), Column("Versions"), figure_column(AGREEMENT), Column("Dimension")]
    columns += map(figure_column, (*shown, ALPHA))
    width = len(columns) - all(row[-1] is None for row in rows)
    return Table("Tracks, worst first", columns[:width], [row[:width] for row in rows], PROTOCOLS[study.trim])


def pairs_table(study: Study, scheme: Scheme) -> Table:
    rows: list[list[Cell]] = []
    shown = [f for f in HEADLINES if any(row[f.key] is not None for row in study.figures.values())]
    for (first, second), comparisons in study.by_annotators.items():
        for lane, figures in dimension_means(comparisons).items():
            tracks = sum(lane in comparison.scores for comparison in comparisons)
            rows.append(
                [f"{first} and {second}", lane_title(lane, scheme), tracks, *(figures[f.key] for f in shown)]
            )
    columns = [*map(Column, ("Pair", "Dimension", "Tracks")), *map(figure_column, shown)]
    return Table("Pairs of annotators", columns, rows, PROTOCOLS[study.trim])


def annotators_table(versions: Sequence[Version]) -> Table:
    people: dict[str, list[Version]] = {}
    for version in versions:
        people.setdefault(version.annotator, []).append(version)
    rows: list[list[Cell]] = []
    for name, own in people.items():
        seconds = sum(version.annotation.seconds_spent for version in own)
        time = clock_text(to_ticks(seconds), decimals=0) if seconds else None
        done = sum(version.annotation.done for version in own)
        rows.append([name, len(own), done, time, mean_of(version.accepted_share for version in own)])
    columns = [Column("Annotator"), Column("Tracks"), Column("Done"), Column("Time spent"), FROM_SUGGESTIONS]
    return Table("Annotators", columns, rows)


FROM_SUGGESTIONS = Column(
    "From suggestions", ".0%", "The share of segments that began as suggestions. These inflate agreement."
)


def annotations_table(versions: Sequence[Version]) -> Table:
    rows: list[list[Cell]] = [
        [v.track, v.annotator, v.annotation.status.value, v.annotation.seconds_spent / 60, v.accepted_share]
        for v in versions
    ]
    columns = [Column("Track"), Column("Annotator"), Column("Status"), Column("Minutes", ".1f")]
    return Table("Annotations", [*columns, FROM_SUGGESTIONS], rows)


def scores_sheet(study: Study) -> Table:
    """Every score of every pair, a row for each dimension."""
    names = ["track", "first", "second", "dimension", "protocol", *KEYS, "alpha"]
    names += [
        *(kind.value.replace(" ", "_") for kind in Kind),
        "first_accepted_share",
        "second_accepted_share",
    ]
    rows: list[list[Cell]] = [
        [
            *(track.track, c.first.annotator, c.second.annotator, lane, study.trim.value),
            *figures_of(scores).values(),
            track.alphas.get(lane),
            *difference_counts(c, lane).values(),
            *(c.first.accepted_share, c.second.accepted_share),
        ]
        for track in study.tracks
        for c in track.comparisons
        for lane, scores in c.scores.items()
    ]
    return Table("Scores", [Column(name) for name in names], rows)
