"""The scores of a dimension by name: their keys in JSON and CSV, their titles and what they mean."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ritornello.measures.agreement import DimensionScores, mean_of
from ritornello.measures.boundaries import Score

Figures = Mapping[str, float | None]


class Figure(NamedTuple):
    key: str
    title: str
    meaning: str


HEADLINES = (
    Figure(
        "boundary_f_0.5",
        "F 0.5 s",
        "How well the two sets of boundaries coincide to within half a second: 1 if all do, 0 if none.",
    ),
    Figure(
        "boundary_f_3",
        "F 3 s",
        "How well the two sets of boundaries coincide to within three seconds: 1 if all do, 0 if none.",
    ),
    Figure(
        "boundary_f_bar",
        "F same bar",
        "How well the two sets of boundaries coincide once each is moved to its nearest bar line.",
    ),
    Figure(
        "pairwise_f",
        "Pairwise F",
        "When one version calls two moments the same, how often the other does too, whatever the numbers.",
    ),
    Figure(
        "nce_f",
        "NCE F",
        "How well one version's labels can be told from the other's, by normalised conditional entropy.",
    ),
    Figure(
        "same_label",
        "Same label",
        "The share of what both labelled that got the same label, once the numbers are matched.",
    ),
    Figure(
        "kappa",
        "Kappa",
        "Agreement on when each label is present, beyond chance: 1 is full, and 0 is what guessing gives.",
    ),
    Figure(
        "overlap",
        "Overlap",
        "The time that both gave a label, as a share of the time that either gave it, averaged over labels.",
    ),
)
ALPHA = Figure(
    "alpha",
    "Alpha",
    "Krippendorff's alpha: how far all annotators give each moment the same label, beyond chance.",
)
AGREEMENT = Figure(
    "agreement",
    "Agreement",
    "The mean of boundary F at 3 s and a label score (pairwise F for loops, overlap for layers), "
    "over dimensions and pairs of annotators.",
)

_SCORES: dict[tuple[str, str, str], Callable[[DimensionScores], Score | None]] = {
    ("boundary_precision_0.5", "boundary_recall_0.5", "boundary_f_0.5"): lambda s: s.strict,
    ("boundary_precision_3", "boundary_recall_3", "boundary_f_3"): lambda s: s.loose,
    ("boundary_precision_bar", "boundary_recall_bar", "boundary_f_bar"): lambda s: s.same_bar,
    ("pairwise_precision", "pairwise_recall", "pairwise_f"): lambda s: s.grouping and s.grouping.pairwise,
    ("nce_over", "nce_under", "nce_f"): lambda s: s.grouping and s.grouping.entropy,
}
KEYS = (*(key for keys in _SCORES for key in keys), "same_label", "kappa", "overlap")


def figures_of(scores: DimensionScores) -> dict[str, float | None]:
    values = [value for read in _SCORES.values() for value in read(scores) or (None, None, None)]
    return dict(zip(KEYS, [*values, scores.same_label, scores.kappa, scores.overlap], strict=True))


def mean_figures(all_figures: Iterable[Figures]) -> dict[str, float | None]:
    rows = list(all_figures)
    return {key: mean_of(row[key] for row in rows) for key in KEYS}
