"""A project's corpus measures, for a worker process that keeps the corpus between questions.

A large corpus takes longer to send to the window than the window may stall, so only answers travel.
`edition` is any value that differs once the project's files do.
"""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ritornello.errors import ProjectError
from ritornello.measures.boundaries import Trim
from ritornello.measures.consensus import is_consensus
from ritornello.measures.versions import Passage
from ritornello.progress import Progress, part_of
from ritornello.project.project import Project
from ritornello.reports.agreement_report import agreement_page
from ritornello.reports.corpus_report import corpus_page, corpus_sheet
from ritornello.reports.corpus_sheets import CorpusReport, Sheet, corpus_report
from ritornello.reports.files import write_report
from ritornello.reports.sources import collector_paused, gather_project
from ritornello.reports.table import Table

MOST_PASSAGES = 5000


class Question(NamedTuple):
    folder: Path
    trim: Trim
    only_done: bool
    edition: int


class Measured(NamedTuple):
    tables: list[Table]
    failures: list[str]


class _Corpus(NamedTuple):
    report: CorpusReport
    sheets: list[Sheet]
    failures: list[str]


_kept: dict[Question, _Corpus] = {}


def measure(question: Question, *, progress: Progress) -> Measured:
    corpus = _corpus(question, progress)
    return Measured([sheet.table for sheet in corpus.sheets], corpus.failures)


def passages(question: Question, title: str, row: int, column: int, *, progress: Progress) -> list[Passage]:
    """One more than `MOST_PASSAGES` at most, which shows that there are more."""
    for table, behind in _corpus(question, progress).sheets:
        if table.title == title and row < len(table.rows) and column < len(table.columns):
            return list(islice(behind(row, column), MOST_PASSAGES + 1))
    return []


def write_measures(question: Question, path: Path, *, progress: Progress) -> None:
    report, _, failures = _corpus(question, progress)
    as_csv = path.suffix.lower() == ".csv"
    write_report(
        path, corpus_sheet(report).to_csv() if as_csv else corpus_page(report, left_out=failures).to_html()
    )


def write_agreement(question: Question, path: Path, *, progress: Progress) -> None:
    report, _, failures = _corpus(question, progress)
    if not report.study.tracks:
        raise ProjectError("There is nothing to compare: no track has two annotators yet.")
    write_report(path, agreement_page(report.study, report.scheme, left_out=failures).to_html())


@collector_paused()
def _corpus(question: Question, progress: Progress) -> _Corpus:
    if question not in _kept:
        _kept.clear()
        project = Project.load(question.folder)
        gathered = gather_project(project, progress=part_of(progress, 0, 0.5))
        versions = [
            version
            for version in gathered.versions
            if not is_consensus(version.annotator) and (version.annotation.done or not question.only_done)
        ]
        report = corpus_report(
            project.name, versions, project.scheme, trim=question.trim, progress=part_of(progress, 0.5, 0.8)
        )
        _kept[question] = _Corpus(report, report.sheets() if report.versions else [], gathered.failures)
    return _kept[question]
