"""The tables about a corpus, each with a way to find the passages behind any of its figures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ritornello.measures import evidence
from ritornello.measures.agreement import Comparison
from ritornello.measures.boundaries import Trim
from ritornello.measures.corpus import PAPER, PAPER_WITHOUT_MARKERS, RWC, CorpusMeasures, corpus_measures
from ritornello.measures.evidence import NO_LABEL
from ritornello.measures.lanes import lane_title
from ritornello.measures.recognition import Outcome
from ritornello.measures.reduction import Reduction, reduce_form
from ritornello.measures.relations import Relations, coming_before, lying_over, relations
from ritornello.measures.study import Study, dimension_means, study_of
from ritornello.measures.versions import SUGGESTED_ORIGINS, Passage, Version, by_track
from ritornello.model.scheme import Scheme
from ritornello.progress import Progress, no_progress
from ritornello.reports import agreement_tables
from ritornello.reports.table import Cell, Column, Table
from ritornello.reports.wording import describe

CONFUSION_NOTE = (
    "Rows are the first annotator's labels and columns the second's, once numbers are matched. "
    "A prime (′) marks a label that has no counterpart."
)
_MOST_CONFUSED = 12


class Sheet(NamedTuple):
    table: Table
    behind: Callable[[int, int], Iterable[Passage]]
    """The passages behind the figure in a row and column."""


@dataclass(frozen=True, eq=False)
class CorpusReport:
    name: str
    versions: Sequence[Version]
    """Only those that hold a label."""
    scheme: Scheme
    study: Study

    @cached_property
    def measures(self) -> CorpusMeasures:
        return corpus_measures(self.versions, self.scheme)

    @cached_property
    def relations(self) -> Relations:
        return relations(self.versions, self.scheme)

    @cached_property
    def reductions(self) -> list[Reduction]:
        return [reduce_form(version.annotation, self.scheme) for version in self.versions]

    def sheets(self) -> list[Sheet]:
        sheets = [concision_sheet(self), labels_sheet(self)]
        if self.study.tracks:
            sheets += [dimensions_sheet(self.study, self.scheme), recognition_sheet(self.study, self.scheme)]
            sheets += [pairs_sheet(self.study, self.scheme)] * (len(self.study.by_annotators) > 1)
            sheets += confusion_sheets(self.study, self.scheme)
        sheets += [
            over_sheet(self),
            before_sheet(self),
            chorus_sheet(self),
            forms_sheet(self),
            annotators_sheet(self),
        ]
        return [sheet for sheet in sheets if sheet.table.rows]


def corpus_report(
    name: str,
    versions: Iterable[Version],
    scheme: Scheme,
    *,
    trim: Trim = Trim.ENDS,
    progress: Progress = no_progress,
) -> CorpusReport:
    labelled = [version for track in by_track(versions).values() for version in track]
    return CorpusReport(name, labelled, scheme, study_of(labelled, scheme, trim=trim, progress=progress))


def concision_sheet(report: CorpusReport) -> Sheet:
    names = (
        "T: tracks",
        "L: distinct labels",
        "Mean N(l): share of tracks that use a label",
        "Mean U(l): uses in those tracks",
        "mS: segments a track",
        "mL: distinct labels a track",
    )
    sources = (
        report.measures.with_markers,
        report.measures.without_markers,
        PAPER,
        PAPER_WITHOUT_MARKERS,
        RWC,
    )
    titles = ("Measure", "This corpus", "No markers", "Paper", "Paper, no markers", "RWC")
    note = "Paper and RWC are the figures in Peeters and Deruty (2009)."
    # Other tools' files have no status, so it means something only where someone has used it.
    annotations = [version.annotation for version in report.versions]
    if (unfinished := sum(not a.done for a in annotations)) and any(
        a.done or a.seconds_spent for a in annotations
    ):
        note += (
            f" {unfinished:,} of the {len(annotations):,} annotations aren't marked as done, and are counted."
        )
    rows = list(zip(names, *sources, strict=True))

    def behind(row: int, column: int) -> Iterable[Passage]:
        markers = column != 2
        if column > 2:
            return ()
        if row == 0:
            return evidence.whole_tracks(report.versions)
        if row == 3:
            return evidence.segments_that(report.versions, lambda segment: markers or segment.length > 0)
        find = evidence.superimpositions if row == 4 else evidence.first_uses
        return find(report.versions, markers=markers)

    return Sheet(Table("Concision and universality", list(map(Column, titles)), rows, note), behind)


def labels_sheet(report: CorpusReport) -> Sheet:
    uses, between = report.measures.labels, report.study.recognition
    columns = [
        Column("Label"),
        Column("Dimension"),
        Column("N(l)", meaning="The share of tracks that use the label."),
        Column("U(l)", meaning="How often it is used, on average, in the tracks that use it."),
        Column("Segments"),
        Column("Doubtful"),
        Column("PRR", meaning="The share of its segments that aren't marked as doubtful."),
        Column("PRR between", meaning="The share of its segments that the other annotator has too."),
    ][: 8 if between else 7]
    rows: list[list[Cell]] = []
    for use in uses:
        lanes = ", ".join(lane_title(lane, report.scheme) for lane in use.lanes[:3])
        row: list[Cell] = [use.label, lanes, use.universality, use.uses, use.segments, use.doubtful]
        row += [use.recognition_rate, between[use.label].rate if use.label in between else None]
        rows.append(row[: len(columns)])

    def behind(row: int, column: int) -> Iterable[Passage]:
        label = uses[row].label
        if column == 7:
            return evidence.recognised(report.study.comparisons, label=label, outcome=None)
        return evidence.segments_that(report.versions, lambda s: s.label == label and (s.doubt or column < 5))

    rate = report.measures.recognition_rate
    note = "" if rate is None else f"PRR from doubt flags, over all labels: {rate:.2f}."
    return Sheet(Table("Labels", columns, rows, note), behind)


def dimensions_sheet(study: Study, scheme: Scheme) -> Sheet:
    def behind(row: int, column: int) -> Iterable[Passage]:
        comparisons = (comparison for track in study.worst_first for comparison in track.comparisons)
        return _differences(comparisons, list(study.figures)[row])

    return Sheet(agreement_tables.study_dimensions_table(study, scheme), behind)


def pairs_sheet(study: Study, scheme: Scheme) -> Sheet:
    def behind(row: int, column: int) -> Iterable[Passage]:
        rows = [(group, lane) for group in study.by_annotators.values() for lane in dimension_means(group)]
        return _differences(*rows[row])

    return Sheet(agreement_tables.pairs_table(study, scheme), behind)


def _differences(comparisons: Iterable[Comparison], lane: str) -> Iterator[Passage]:
    for comparison in comparisons:
        first, against = comparison.first, comparison.second.annotator
        for each in comparison.differences:
            if each.lane == lane:
                yield Passage(first.track, first.annotator, *each.span, describe(comparison, each), against)


def annotators_sheet(report: CorpusReport) -> Sheet:
    table = agreement_tables.annotators_table(report.versions)

    def behind(row: int, column: int) -> Iterable[Passage]:
        own = [version for version in report.versions if version.annotator == table.rows[row][0]]
        if table.columns[column] is agreement_tables.FROM_SUGGESTIONS:
            return evidence.segments_that(own, lambda segment: segment.origin in SUGGESTED_ORIGINS)
        return evidence.whole_tracks(
            v for v in own if v.annotation.done or table.columns[column].title != "Done"
        )

    return Sheet(table, behind)


def recognition_sheet(study: Study, scheme: Scheme) -> Sheet:
    order = {name: index for index, name in enumerate(scheme.labels)}
    rates = study.recognition
    labels = sorted(
        rates, key=lambda name: (order.get(name, len(order)), -rates[name].outcomes.total(), name)
    )
    named = [("All labels", study.overall_recognition), *((label, rates[label]) for label in labels)]
    columns = [
        Column("Label"),
        Column("PRR", meaning="The share of segments that the other annotator has too, with the same label."),
        Column("Equivalent", meaning="Segments that the other has too, with the same label."),
        Column("Substituted", meaning="Segments that the other has too, with another label."),
        Column("Deleted", meaning="Segments that only the first has."),
        Column("Inserted", meaning="Segments that only the second has."),
    ]
    rows: list[list[Cell]] = [[name, rate.rate, *rate.counts.values()] for name, rate in named]

    def behind(row: int, column: int) -> Iterable[Passage]:
        outcome = list(Outcome)[column - 2] if column > 1 else None
        return evidence.recognised(study.comparisons, label=labels[row - 1] if row else None, outcome=outcome)

    note = "Both annotators' segments are counted. Two are the same if each covers most of the other."
    return Sheet(Table("PRR between annotators", columns, rows, note), behind)


def confusion_sheets(study: Study, scheme: Scheme) -> list[Sheet]:
    return [_confusion_sheet(study, scheme, lane) for lane, matrix in study.confusion.items() if matrix]


def _confusion_sheet(study: Study, scheme: Scheme, lane: str) -> Sheet:
    matrix = study.confusion[lane]
    totals: Counter[str | None] = Counter()
    for labels, amount in matrix.items():
        for label in labels:
            totals[label] += round(amount)
    order = {name: index for index, name in enumerate(scheme.labels)}
    shown = [label for label, _ in totals.most_common(_MOST_CONFUSED)]
    shown.sort(key=lambda label: (label is None, order.get(label or "", len(order)), label))
    firsts = [a for a in shown if any((a, b) in matrix for b in shown)]
    seconds = [b for b in shown if any((a, b) in matrix for a in shown)]
    names = {label: NO_LABEL if label is None else label for label in shown}
    rows: list[list[Cell]] = [[names[a], *(matrix.get((a, b)) for b in seconds)] for a in firsts]
    points = any(not s.length for c in study.comparisons if lane in c.scores for s in c.pair(lane).first)
    title = f"Confusion: {lane_title(lane, scheme)} ({'points' if points else 'seconds'})"
    note = CONFUSION_NOTE
    if len(totals) > len(shown):
        note += f" These are the {len(shown)} most used of {len(totals)}."

    def behind(row: int, column: int) -> Iterable[Passage]:
        return evidence.confused(
            study.comparisons, lane, firsts[row], seconds[column - 1] if column else firsts[row]
        )

    return Sheet(Table(title, [Column(""), *(Column(names[b], ".0f") for b in seconds)], rows, note), behind)


def over_sheet(report: CorpusReport) -> Sheet:
    found = report.relations.over
    columns = [Column("Label"), Column("Lies over"), Column("Passages"), Column("Share", ".0%")]
    return Sheet(
        Table(
            "What lies over what", columns, found, "The share is of all the time that the first label covers."
        ),
        lambda row, _: evidence.related(report.versions, lying_over, *found[row][:2], wording="over"),
    )


def before_sheet(report: CorpusReport) -> Sheet:
    found = report.relations.before
    columns = [
        Column("Label"),
        Column("Just before"),
        Column("Passages"),
        Column("Share", ".0%"),
    ]
    return Sheet(
        Table(
            "What comes just before what",
            columns,
            found,
            "The share is of all the times that the second label starts.",
        ),
        lambda row, _: evidence.related(report.versions, coming_before, *found[row][:2], wording="before"),
    )


def chorus_sheet(report: CorpusReport) -> Sheet:
    found = report.relations
    columns = [Column("Choruses over a loop"), Column("Loop heard elsewhere too"), Column("Share", ".0%")]
    rows = [(found.choruses, found.choruses_sharing_a_loop, found.chorus_share)] if found.choruses else []
    return Sheet(
        Table("Choruses and their loops", columns, rows),
        lambda _, column: evidence.choruses(report.versions, report.scheme, only_shared=column > 0),
    )


def forms_sheet(report: CorpusReport) -> Sheet:
    reduced = list(zip(report.versions, report.reductions, strict=True))
    rows = [(version.track, version.annotator, reduction.text) for version, reduction in reduced]
    note = f"{sum(r.lane is not None for r in report.reductions)} of {len(rows)} annotations are reducible."

    def behind(row: int, column: int) -> Iterable[Passage]:
        version, reduction = reduced[row]
        if reduction.lane is None:
            return evidence.whole_tracks([version])
        return (Passage(version.track, version.annotator, *s.span, s.label) for s in reduction.lane.segments)

    return Sheet(Table("Forms", [Column("Track"), Column("Annotator"), Column("Form")], rows, note), behind)
