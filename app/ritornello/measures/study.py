"""Agreement over a whole corpus: every pair of annotators on every track."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from ritornello.measures.agreement import Comparison, compare, mean_of
from ritornello.measures.alpha import alphas
from ritornello.measures.boundaries import Trim
from ritornello.measures.figures import Figures, figures_of, mean_figures
from ritornello.measures.lanes import Shape, lane_title
from ritornello.measures.recognition import Outcome, confusions, recognitions
from ritornello.measures.versions import Version, by_track
from ritornello.model.scheme import Scheme
from ritornello.model.time import SECOND, Ticks, clock_text, to_seconds
from ritornello.progress import Progress, no_progress

_WELL_BEFORE = 10 * SECOND


@dataclass(frozen=True, eq=False)
class TrackAgreement:
    track: str
    comparisons: list[Comparison]

    @cached_property
    def versions(self) -> list[Version]:
        return list(dict.fromkeys(v for c in self.comparisons for v in (c.first, c.second)))

    @cached_property
    def agreement(self) -> float | None:
        return mean_of(comparison.agreement for comparison in self.comparisons)

    @cached_property
    def alphas(self) -> dict[str, float]:
        """By dimension, for three or more versions."""
        return alphas(self.comparisons) if len(self.versions) > 2 else {}

    @cached_property
    def figures(self) -> dict[str, Figures]:
        return dimension_means(self.comparisons)

    @cached_property
    def left_out(self) -> list[str]:
        """For one pair, all that isn't scored. For more, who stopped well before the others."""
        if len(self.comparisons) == 1:
            return self.comparisons[0].left_out
        if not any(comparison.left_out for comparison in self.comparisons):
            return []
        reached: dict[str, dict[str, Ticks]] = {}
        for comparison in self.comparisons:
            for pair in (pair for pair in comparison.pairs if pair.shape is Shape.SECTIONS):
                ends = reached.setdefault(lane_title(pair.name, comparison.scheme), {})
                for name in (comparison.first.annotator, comparison.second.annotator):
                    ends[name] = max(ends.get(name, 0), pair.span.end)
        return [
            "Each pair is scored only where both have labelled.",
            *(
                f"{lane}: {name} stops at {clock_text(end)}."
                for lane, ends in reached.items()
                for name, end in ends.items()
                if end < max(ends.values()) - _WELL_BEFORE
            ),
        ]


@dataclass(frozen=True)
class RecognitionRate:
    """Segments of one label, or of all, by what the other annotator made of them."""

    outcomes: Counter[Outcome]

    @property
    def counts(self) -> dict[Outcome, int]:
        return {outcome: self.outcomes[outcome] for outcome in Outcome}

    @property
    def rate(self) -> float | None:
        total = self.outcomes.total()
        return self.outcomes[Outcome.EQUIVALENT] / total if total else None


@dataclass(frozen=True, eq=False)
class Study:
    tracks: list[TrackAgreement]
    """Those with two versions or more."""
    trim: Trim

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [comparison for track in self.tracks for comparison in track.comparisons]

    @property
    def agreement(self) -> float | None:
        return mean_of(track.agreement for track in self.tracks)

    @property
    def worst_first(self) -> list[TrackAgreement]:
        return sorted(self.tracks, key=lambda t: (t.agreement is None, t.agreement, t.track))

    @cached_property
    def figures(self) -> dict[str, Figures]:
        """By dimension: the mean over tracks of the mean over pairs."""
        lanes = dict.fromkeys(lane for track in self.tracks for lane in track.figures)
        return {n: mean_figures(t.figures[n] for t in self.tracks if n in t.figures) for n in lanes}

    def alpha(self, lane: str) -> float | None:
        return mean_of(track.alphas.get(lane) for track in self.tracks)

    @cached_property
    def by_annotators(self) -> dict[tuple[str, str], list[Comparison]]:
        pairs = defaultdict(list)
        for comparison in self.comparisons:
            pairs[comparison.first.annotator, comparison.second.annotator].append(comparison)
        return dict(pairs)

    @cached_property
    def recognition(self) -> dict[str, RecognitionRate]:
        """By label. A segment that both have counts once for each of them."""
        counts: dict[str, Counter[Outcome]] = defaultdict(Counter)
        for pair in (pair for comparison in self.comparisons for pair in comparison.pairs):
            for outcome, one, other in recognitions(pair):
                for segment in (one, other):
                    if segment:
                        counts[segment.label][outcome] += 1
        return {label: RecognitionRate(outcomes) for label, outcomes in counts.items()}

    @property
    def overall_recognition(self) -> RecognitionRate:
        return RecognitionRate(sum((rate.outcomes for rate in self.recognition.values()), Counter()))

    @cached_property
    def confusion(self) -> dict[str, dict[tuple[str | None, str | None], float]]:
        """By dimension: seconds, or markers, by the first's label and the second's."""
        matrices: dict[str, dict[tuple[str | None, str | None], float]] = {}
        for pair in (pair for comparison in self.comparisons for pair in comparison.pairs):
            matrix = matrices.setdefault(pair.name, defaultdict(float))
            for one, other, start, end in confusions(pair):
                matrix[one, other] += to_seconds(end - start) or 1
        return {lane: dict(matrix) for lane, matrix in matrices.items()}


def study_of(
    versions: Iterable[Version], scheme: Scheme, *, trim: Trim = Trim.ENDS, progress: Progress = no_progress
) -> Study:
    """Compare all pairs on each track. In a pair, the version that is listed earlier is the first."""
    shared = [(track, group) for track, group in by_track(versions).items() if len(group) > 1]
    tracks = []
    for index, (track, group) in enumerate(shared):
        progress(index / len(shared))
        tracks.append(track_agreement(track, group, scheme, trim=trim))
    return Study(tracks, trim)


def track_agreement(
    track: str, versions: Sequence[Version], scheme: Scheme, *, trim: Trim = Trim.ENDS
) -> TrackAgreement:
    return TrackAgreement(track, [compare(a, b, scheme, trim=trim) for a, b in combinations(versions, 2)])


def dimension_means(comparisons: Iterable[Comparison]) -> dict[str, Figures]:
    rows: dict[str, list[Figures]] = defaultdict(list)
    for comparison in comparisons:
        for lane, scores in comparison.scores.items():
            rows[lane].append(figures_of(scores))
    return {
        lane: all_pairs[0] if len(all_pairs) == 1 else mean_figures(all_pairs)
        for lane, all_pairs in rows.items()
    }
