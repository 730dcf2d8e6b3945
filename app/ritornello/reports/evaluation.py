"""An evaluation as text, CSV, JSON and a page. Tables give percentages, as papers do; data keep fractions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from ritornello import __version__
from ritornello.analysis.evaluation.bench import Evaluation, Result
from ritornello.analysis.evaluation.methods import SUGGESTIONS, Method
from ritornello.analysis.evaluation.scoring import PRECISION, RECALL, TRIMS, WINDOWS, F, Scores
from ritornello.model.time import to_seconds
from ritornello.reports.charts import Bar, bar_chart, heat_map, histogram
from ritornello.reports.drawing import ACCENT, RULE, Drawing
from ritornello.reports.page import Page
from ritornello.reports.table import Cell, Column, Table

_TOLERANCES = [f"{to_seconds(window):g}" for window in WINDOWS]
_KEYS = [f"{measure}_{tolerance}" for tolerance in _TOLERANCES for measure in ("precision", "recall", "f")]
_METHOD_COLUMNS = (Column("Embedding"), Column("Segmenter"))
_TRIM_COLUMNS = [Column(f"{trim} {t} s") for trim in ("None", "Trim", "Double") for t in _TOLERANCES]
_WORST_TRACKS = 15


def evaluation_text(evaluation: Evaluation) -> str:
    tables = [_main_table(evaluation), _trimming_table(evaluation), _precision_table(evaluation)]
    return "\n\n".join([*(table.to_text() for table in tables), "\n".join(_conditions(evaluation))])


def evaluation_csv(evaluation: Evaluation) -> bytes:
    """A row for each method, track and trimming."""
    titles = ["corpus", "track", "fold", "embedding", "segmenter", "settings", "trim", *_KEYS]
    rows: list[list[Cell]] = []
    for result in evaluation.results:
        for index, (track, scores) in enumerate(zip(evaluation.tracks, result.scores, strict=True)):
            fold = int(evaluation.folds[index])
            names: list[Cell] = [track.corpus, track.name, fold, *_names(result.method)]
            rows += [
                [*names, result.settings_for(index), trim.value, *row.ravel().tolist()]
                for trim, row in zip(TRIMS, scores, strict=True)
            ]
    return Table("", [Column(title) for title in titles], rows).to_csv()


def evaluation_json(evaluation: Evaluation, left_out: Sequence[str]) -> dict[str, Any]:
    return {
        "version": __version__,
        "bars": evaluation.tracker or "given",
        "annotators": evaluation.annotators,
        "searched": evaluation.searched,
        "tracks": len(evaluation.tracks),
        "left_out": list(left_out),
        "methods": [_method_json(evaluation, result) for result in evaluation.results],
    }


def _method_json(evaluation: Evaluation, result: Result) -> dict[str, Any]:
    def by_trim(scores: Scores) -> dict[str, dict[str, float]]:
        rows = zip(TRIMS, scores, strict=True)
        return {trim.value: dict(zip(_KEYS, row.ravel().tolist(), strict=True)) for trim, row in rows}

    scores = result.scores
    return {
        "embedding": result.method.embedding,
        "segmenter": result.method.segmenter,
        "settings": result.usual_settings,
        "corpora": {
            name: {
                "mean": by_trim(scores[indices].mean(axis=0)),
                "deviation": by_trim(_deviation(scores[indices])),
                "tracks": {
                    evaluation.tracks[index].name: {
                        "settings": result.settings_for(index),
                        **by_trim(scores[index]),
                    }
                    for index in indices
                },
            }
            for name, indices in evaluation.corpora.items()
        },
    }


def evaluation_page(evaluation: Evaluation, left_out: Sequence[str]) -> bytes:
    corpora = evaluation.corpora
    page = Page(
        "Boundary evaluation", ", ".join(f"{name}: {len(each)} tracks" for name, each in corpora.items())
    )
    page.table(_main_table(evaluation))
    for name in corpora:
        page.figures(*_ranking(evaluation, name))
    page.bullets(_conditions(evaluation))

    page.heading("Trimming")
    page.table(_trimming_table(evaluation))
    page.table(_precision_table(evaluation))

    compared = [result for result in evaluation.results if not result.method.is_yardstick]
    if evaluation.searched:
        page.heading("Sensitivity to settings")
        page.note("Untrimmed F of every setting on all tracks. The best of these was picked after the fact.")
        for segmenter in dict.fromkeys(r.method.segmenter for r in compared if len(r.method.candidates) > 1):
            page.figures(*_sensitivity([r for r in compared if r.method.segmenter == segmenter]))

    page.heading("Track by track")
    for result in compared:
        with page.folded(_title(result, evaluation), open=result is compared[0]):
            f_scores = result.scores[:, -1, :, F]
            page.figures(
                *(
                    histogram(f"Tracks by double-trimmed F at {tolerance} s", f_scores[:, window].tolist())
                    for window, tolerance in enumerate(_TOLERANCES)
                )
            )
            page.table(_hardest(evaluation, result))
    if left_out:
        page.heading("Left out")
        page.bullets(left_out)
    return page.to_html()


def _main_table(evaluation: Evaluation) -> Table:
    cells = list(product(evaluation.corpora.values(), range(len(WINDOWS))))
    rows = [
        [
            *_names(result.method),
            result.usual_settings,
            *(_mean_and_deviation(result.scores[indices, 0, window, F]) for indices, window in cells),
        ]
        for result in evaluation.results
    ]
    columns = [*_METHOD_COLUMNS, Column("Settings"), *_by_corpus(evaluation, "F")]
    return Table("Boundary F in %, untrimmed: mean ± deviation over tracks", columns, rows)


def _trimming_table(evaluation: Evaluation) -> Table:
    rows = [
        [*names, *map(_mean_and_deviation, scores[..., F].reshape(len(scores), -1).T)]
        for names, scores in _by_method_and_corpus(evaluation)
    ]
    note = "Trimming leaves out a track's two ends. Double trimming also leaves out the edges of its silence."
    return Table("Boundary F in %, by trimming", [*_row_columns(evaluation), *_TRIM_COLUMNS], rows, note)


def _precision_table(evaluation: Evaluation) -> Table:
    rows = [
        [
            *names,
            *(
                f"{each[PRECISION]:5.1f} / {each[RECALL]:4.1f}"
                for each in 100 * scores.mean(axis=0).reshape(-1, 3)
            ),
        ]
        for names, scores in _by_method_and_corpus(evaluation)
    ]
    return Table("Precision / recall in %, by trimming", [*_row_columns(evaluation), *_TRIM_COLUMNS], rows)


def _hardest(evaluation: Evaluation, result: Result) -> Table:
    scores = 100 * result.scores[:, -1]
    rows = [
        [evaluation.tracks[index].name, *scores[index].ravel().tolist()]
        for index in np.argsort(scores[..., F].sum(axis=1), kind="stable")
    ]
    columns = [Column(f"{name} {t} s", ".1f") for t in _TOLERANCES for name in ("Precision", "Recall", "F")]
    return Table("The hardest tracks, double-trimmed, in %", [Column("Track"), *columns], rows).head(
        _WORST_TRACKS
    )


def _ranking(evaluation: Evaluation, corpus: str) -> Iterator[Drawing]:
    f_scores = {
        result: 100 * result.scores[evaluation.corpora[corpus], 0, :, F] for result in evaluation.results
    }
    order = sorted(f_scores, key=lambda result: -f_scores[result].mean())
    for window, tolerance in enumerate(_TOLERANCES):
        bars = []
        for result in order:
            values = f_scores[result][:, window]
            mean, error = float(values.mean()), float(_deviation(values)) / len(values) ** 0.5
            colour = RULE if result.method.is_yardstick else ACCENT
            bars.append(Bar(_title(result, evaluation), mean, colour, mean - error, min(mean + error, 100)))
        yield bar_chart(
            f"{corpus}: untrimmed F at {tolerance} s, ± standard error", bars, top=100, format=".1f"
        )


def _sensitivity(results: Sequence[Result]) -> Iterator[Drawing]:
    searched = [result for result in results if len(result.method.candidates) > 1]
    settings = [candidate.settings for candidate in searched[0].method.candidates]
    embeddings = [result.method.embedding for result in searched]
    for window, tolerance in enumerate(_TOLERANCES):
        values = np.transpose(
            [100 * result.all_scores[:, :, 0, window, F].mean(axis=0) for result in searched]
        )
        title = f"{searched[0].method.segmenter} at {tolerance} s"
        yield heat_map(title, settings, embeddings, values.tolist(), format=".1f", top=100)


def _conditions(evaluation: Evaluation) -> list[str]:
    bars = f"bars by the {evaluation.tracker} tracker" if evaluation.tracker else "given bars"
    references = [reference for track in evaluation.tracks for reference in track.references]
    lanes = ", ".join(sorted({reference.lane for reference in references}))
    lines = [f"Tracks scored: {len(evaluation.tracks)}, on {bars}, against the lane {lanes}."]
    if len(references) > len(evaluation.tracks):
        way = "their best" if evaluation.annotators == "best" else "their mean"
        lines.append(f"Where a track has several annotators, the score is {way}.")
    if evaluation.searched:
        lines.append(f"Settings were chosen on the other tracks, in {len(set(evaluation.folds))} folds.")
    if any(result.method.segmenter == SUGGESTIONS for result in evaluation.results):
        lines.append("The suggestions were trained on RWC and POP909 songs, so scores on those flatter them.")
    if accepted := sum(reference.from_suggestions for reference in references):
        lines.append(f"References that hold accepted suggestions, which flatter similar methods: {accepted}.")
    return lines


def _by_method_and_corpus(evaluation: Evaluation) -> Iterator[tuple[list[str], Scores]]:
    corpora = evaluation.corpora
    for (name, indices), result in product(corpora.items(), evaluation.results):
        segmenter = _segmenter(result, evaluation)
        yield [name] * (len(corpora) > 1) + [result.method.embedding, segmenter], result.scores[indices]


def _row_columns(evaluation: Evaluation) -> list[Column]:
    return [Column("Corpus")] * (len(evaluation.corpora) > 1) + list(_METHOD_COLUMNS)


def _by_corpus(evaluation: Evaluation, measure: str) -> list[Column]:
    names = [f"{name} " for name in evaluation.corpora] if len(evaluation.corpora) > 1 else [""]
    return [Column(f"{name}{measure} {tolerance} s") for name in names for tolerance in _TOLERANCES]


def _names(method: Method) -> list[str]:
    return [method.embedding, method.segmenter]


def _segmenter(result: Result, evaluation: Evaluation) -> str:
    """With its settings, if another row would read the same without them."""
    alike = sum(_names(other.method) == _names(result.method) for other in evaluation.results)
    return f"{result.method.segmenter}: {result.usual_settings}" if alike > 1 else result.method.segmenter


def _title(result: Result, evaluation: Evaluation) -> str:
    return " + ".join(filter(None, [result.method.embedding, _segmenter(result, evaluation)]))


def _deviation(scores: Scores) -> Scores:
    """Of a sample, as in the paper; 0 for a single track."""
    return scores.std(axis=0, ddof=min(len(scores) - 1, 1))


def _mean_and_deviation(values: Scores) -> str:
    return f"{100 * values.mean():5.1f} ± {100 * _deviation(values):4.1f}"
