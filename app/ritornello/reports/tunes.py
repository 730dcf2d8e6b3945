"""Rankings of tunes, and the protocol's results, as tables and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ritornello.analysis.tunes.library import Library
from ritornello.analysis.tunes.paper.windows import Windowing
from ritornello.analysis.tunes.protocol import Result, Subset
from ritornello.analysis.tunes.ranking import Ranking, shift_text
from ritornello.reports.table import Cell, Column, Table

_TUNES_SHOWN = 5
_FIGURES = {
    "window_accuracy": "Window",
    "top_1": "Top-1",
    "top_5": "Top-5",
    "same_performer": "Same performer",
    "confident": "Confident",
    "confident_right": "Of those, right",
    "confident_when_absent": "Confident if absent",
}


def ranking_json(file: str, ranking: Ranking[str], library: Library) -> dict[str, Any]:
    tunes = [
        {
            "tune": each.tune,
            "score": round(each.score, 3),
            "track": library.references[each.performances[0].reference].track.id,
            "shift": each.performances[0].shift,
        }
        for each in ranking.tunes
    ]
    return {"file": file, "confident": ranking.confident, "ranking": tunes}


def ranking_table(file: str, ranking: Ranking[str], library: Library) -> Table:
    rows = []
    for each in ranking.tunes[:_TUNES_SHOWN]:
        closest = each.performances[0]
        track = library.references[closest.reference].track
        rows.append((each.tune, each.score, track.performer or track.name, shift_text(closest.shift)))
    columns = Column("Tune"), Column("Score", ".1f"), Column("Closest performance"), Column("This one is")
    return Table(f"{file}: {ranking.tunes[0].tune if ranking.confident else 'not sure'}", columns, rows)


def protocol_json(
    subset: Subset, results: Sequence[Result], windowing: Windowing, middle: float
) -> dict[str, Any]:
    def trials(result: Result) -> list[dict[str, Any]]:
        return [
            {
                "track": trial.performance.track.id,
                "fold": trial.performance.fold,
                "tune": subset.tunes[trial.performance.tune],
                "answer": subset.tunes[trial.answer],
                "place": trial.place,
                "confident": trial.confident,
            }
            for trial in result.trials
        ]

    return {
        "tunes": subset.tunes,
        "performances": len(subset.performances),
        "folds": subset.folds,
        "window_s": windowing.length_s,
        "hop_s": windowing.hop_s,
        "middle": middle,
        "methods": [
            {
                "method": each.method,
                "embedding": each.embedding or None,
                **each.figures(),
                "trials": trials(each),
            }
            for each in results
        ],
    }


def protocol_table(subset: Subset, results: Sequence[Result], windowing: Windowing, middle: float) -> Table:
    tunes = len(subset.tunes)
    chance = {"window_accuracy": 1 / tunes, "top_1": 1 / tunes, "top_5": min(5 / tunes, 1.0)}
    rows: list[list[Cell]] = [["chance", "", *map(chance.get, _FIGURES)]]
    rows += [[each.method, each.embedding, *map(each.figures().get, _FIGURES)] for each in results]
    heard = f", from the middle {middle:.0%} of each" if middle < 1 else ""
    return Table(
        f"{tunes} tunes, {len(subset.performances)} performances, {subset.folds} folds{heard}",
        [Column("Method"), Column("Embedding"), *map(Column, _FIGURES.values())],
        rows,
        f"Windows of {windowing.length_s:g} s, every {windowing.hop_s:g} s.",
    )
