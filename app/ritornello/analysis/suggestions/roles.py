"""What each loop does in its track: lighter or stronger, intro, transition or chorus."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ritornello.analysis.suggestions.analysis import Findings
from ritornello.analysis.suggestions.barwise import Floats
from ritornello.analysis.suggestions.identity import Kinship, loop_qualities
from ritornello.analysis.suggestions.likeness import moving_mean
from ritornello.analysis.suggestions.loops import Loop, loop_lines
from ritornello.analysis.suggestions.model import Task
from ritornello.analysis.suggestions.network import Style
from ritornello.model.annotation import Origin, Segment
from ritornello.model.time import SECOND

_NEIGHBOURING_LOOPS = 24  # More than a song has, so that only a concert is judged piece by piece.
_SHORTEST_BARS = 3
_INTENSITY = [0, 4, 5, 10, 11]
"""Of a bar's qualities: level, the two highest bands, and the strength and height of the treble's notes."""
_INTENSITY_STEPS = np.array([2, 0.3, 0.3, 0.3, 0.15], np.float32)


class Layer(NamedTuple):
    task: Task
    lane: str
    labels: tuple[str, ...]
    """The classifier's classes. The first is no label."""
    sure: float
    """Below this chance, nothing is suggested."""


LAYERS = (
    Layer("variation", "variation", ("", "-", "++"), 0.55),
    Layer("part", "role", ("", "IO", "Trans"), 0.55),
    Layer("chorus", "role", ("", "Chorus1"), 0.72),
)


def role_cues(findings: Findings, loops: list[Loop], kinship: Kinship) -> Floats:
    firsts, bars = loop_lines(loops)
    starts_s, ends_s = np.array([loop.span for loop in loops]).T / SECOND
    lengths_s = (ends_s - starts_s)[:, None]

    def nearby(values: np.ndarray) -> np.ndarray:
        """The mean over time."""
        around = _NEIGHBOURING_LOOPS
        return moving_mean(values * lengths_s, around=around) / moving_mean(lengths_s, around=around)

    qualities = loop_qualities(findings, loops)
    contrast = qualities - nearby(qualities)
    standing = contrast / (nearby(np.abs(contrast)) + 0.02)
    before_s, after_s = starts_s - starts_s[0], ends_s[-1] - ends_s
    order = np.arange(len(loops))
    steps = np.diff(contrast[:, :2], axis=0, prepend=contrast[:1, :2], append=contrast[-1:, :2])
    sections = findings.phrase_ends[:, Style.LARGE_SECTIONS]
    place = [np.exp(-distance_s / scale_s) for distance_s in (before_s, after_s) for scale_s in (10, 50)]
    alone = np.column_stack((standing.clip(-3, 3), qualities[:, 1], steps[:-1], steps[1:], *place))
    alone = np.column_stack((alone, _course_of_the_tune(findings, loops, kinship, qualities)))

    # What its repeats are like says as much as the loop itself.
    (earlier, later), same = kinship
    shared, weights = alone.copy(), np.ones(len(loops))
    for one, other in ((earlier, later), (later, earlier)):
        np.add.at(shared, one, same[:, None] * alone[other])
        np.add.at(weights, one, same)
    returns = [np.log1p(np.bincount(side, same, len(loops))) for side in (earlier, later)]
    track = nearby(np.column_stack((np.log(weights), qualities[:, 2:10], np.abs(contrast[:, 0]))))
    cues = [
        alone,
        shared / weights[:, None],
        contrast[:, :6],
        *returns,
        track,
        np.log(bars),
        np.log(lengths_s),
        order == 0,
        order == order[-1],
        sections[firsts],
        sections[np.minimum(firsts + bars, findings.bars)],
    ]
    return np.column_stack(cues).astype(np.float32)


def variation_cues(findings: Findings, loops: list[Loop]) -> Floats:
    """Level, melody, attack and notes, against the track's usual bar. Few cues, since examples are few."""
    change = loop_qualities(findings, loops) - np.median(findings.qualities, axis=0)
    level_db, melody, onsets, notes = change[:, 0], change[:, 1], change[:, 6:10].mean(axis=1), change[:, 10]
    louder, softer = level_db.clip(0, 6), level_db.clip(-9, 0)
    return np.column_stack((louder, softer, melody, onsets, notes, change[:, 2], change[:, 5]))


def _course_of_the_tune(findings: Findings, loops: list[Loop], kinship: Kinship, qualities: Floats) -> Floats:
    """A chorus is the height of the tune, ends its round of verses, and has the last word."""
    firsts, bars = loop_lines(loops)
    melody = np.clip(2 * qualities[:, 1] - 0.4, 0.01, 1)
    tune = melody * bars
    around = _NEIGHBOURING_LOOPS
    usual = moving_mean(qualities * tune[:, None], around=around) / moving_mean(tune[:, None], around=around)
    before = tune.cumsum() - tune
    after = tune.sum() - tune.cumsum()

    first_heard = firsts.copy()
    earlier, later = (side[kinship.same > 0.5] for side in kinship.pairs)
    np.minimum.at(first_heard, later, firsts[earlier])
    # Two bars on, so that a bar of fill isn't taken for what comes next.
    following = np.searchsorted(firsts, firsts + bars + 2, "right") - 1
    preceding = (np.searchsorted(firsts, firsts - 3, "right") - 1).clip(0)
    cues = [
        melody,
        melody[:, None] * np.tanh((qualities - usual)[:, _INTENSITY] / _INTENSITY_STEPS),
        *(melody * np.exp(-distance / scale) for distance in (before, after) for scale in (6, 20)),
    ]
    for other in (preceding, following):
        order = np.sign(first_heard[other] - first_heard)
        change = np.tanh((qualities[other] - qualities)[:, _INTENSITY] / _INTENSITY_STEPS)
        cues += [melody * melody[other] * (order == each) for each in (-1, 0, 1)]
        cues += [melody * (1 - melody[other]), (melody * melody[other])[:, None] * change]
    return np.column_stack(cues)


def roles(findings: Findings, loops: list[Loop], kinship: Kinship) -> Iterator[tuple[str, Segment]]:
    """A lane's name and a segment, for each loop that is sure enough to have one there."""
    if len(loops) < 3:
        return  # Every role is a contrast with the rest of the track.
    # A pickup, a fill or a last chord has no role of its own: it shares that of the loop it belongs to.
    judged, whole = np.arange(len(loops)), np.flatnonzero(loop_lines(loops)[1] >= _SHORTEST_BARS)
    if len(whole):
        judged = whole[(np.searchsorted(whole, judged, "right") - 1).clip(0)]
    cues = {"variation": variation_cues(findings, loops), "role": role_cues(findings, loops, kinship)}
    for layer in LAYERS:
        rows = findings.classifiers.chances(layer.task, cues[layer.lane][judged])
        for loop, chances in zip(loops, rows.tolist(), strict=True):
            if (chance := max(chances[1:])) >= layer.sure:
                label = layer.labels[chances.index(chance, 1)]
                yield layer.lane, Segment(*loop.span, label, origin=Origin.SUGGESTED, confidence=chance)
