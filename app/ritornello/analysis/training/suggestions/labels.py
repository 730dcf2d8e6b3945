"""What each classifier should have said about the suggested loops of a labelled track."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cache
from itertools import cycle, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ritornello.analysis.suggestions.analysis import Findings, nearest_lines
from ritornello.analysis.suggestions.barwise import SLOTS
from ritornello.analysis.suggestions.identity import Pairs, loop_qualities
from ritornello.analysis.suggestions.loops import Loop
from ritornello.analysis.suggestions.markers import Cuts
from ritornello.analysis.training.suggestions.corpus import Track
from ritornello.analysis.training.suggestions.examples import share_covered
from ritornello.analysis.training.suggestions.performance import DRUM_CHANNEL, timed_messages
from ritornello.measures.boundaries import STRICT_WINDOW, edges, segments_from, without_outer_silence
from ritornello.model.annotation import Segment
from ritornello.model.time import SECOND, Span

Classes = NDArray[np.int64]

NEVER_RETURNS = ("X", "x")
CHORUS = ("Chorus",)
INTRO_OR_OUTRO = ("Intro", "Outro", "Coda", "Fade-out", "i", "o")
TRANSITION = ("Transition", "Interlude", "x")

_CHORUSES = Path(__file__).with_name("model_labelled_choruses.json")
_PITCHES = 128
_SHORTEST_HALF_BARS = 4
_REPEATED_SHARE = 0.65
_MUCH_SOFTER_DB = -5
_MUCH_LOUDER_DB = 3.5


class Phrase(NamedTuple):
    span: Span
    name: str


def phrasings(track: Track) -> Iterator[list[Phrase]]:
    """The track's labellings that say which phrases are the same. A varied phrase is the same phrase."""
    for name in ("annotator1", "annotator2", "salami1_lowercase"):
        if reference := track.reference(name):
            lone = NEVER_RETURNS if name.startswith("annotator") else ()
            yield [
                Phrase(s.span, str(s.start) if s.label in lone else s.label.rstrip("'")) for s in reference
            ]


def functions(track: Track) -> list[Segment]:
    return track.reference("salami1_functions") or track.reference("annotator1")


def model_labelled_choruses(track: Track) -> list[Segment]:
    """For songs that SALAMI doesn't cover: read off the score's form, melody and levels. Never a test."""
    if (spans_s := json.loads(_CHORUSES.read_bytes()).get(track.name)) is None:
        return []
    times_s = track.played_at([0, *np.ravel(spans_s), track.facts["duration"]])
    return segments_from((*span, name) for span, name in zip(pairwise(times_s), cycle(("", *CHORUS))))


def shared_s(spans: list[Span], others: list[Span]) -> NDArray[np.float64]:
    """Spans by others: the seconds that they have in common."""
    one, other = np.reshape(spans, (-1, 1, 2)), np.reshape(others, (1, -1, 2))
    return (np.minimum(one[..., 1], other[..., 1]) - np.maximum(one[..., 0], other[..., 0])).clip(0) / SECOND


def edges_right(loops: list[Loop], reference: list[Segment]) -> Classes:
    times = np.array(edges(without_outer_silence(reference)))
    right = np.abs(np.array([loop.span for loop in loops])[..., None] - times).min(axis=2) <= STRICT_WINDOW
    right[0, 0] = right[-1, 1] = True
    return right.all(axis=1).astype(np.int64)


def same_phrase(loops: list[Loop], pairs: Pairs, phrases: list[Phrase]) -> Classes:
    """Two loops are the same if they hold mostly the same phrases."""
    _, names = np.unique([phrase.name for phrase in phrases], return_inverse=True)
    content = (
        shared_s([loop.span for loop in loops], [p.span for p in phrases]) @ np.eye(names.max() + 1)[names]
    )
    content /= np.linalg.norm(content, axis=1, keepdims=True) + 1e-9
    return ((content[pairs.earlier] * content[pairs.later]).sum(axis=1) > 0.65).astype(np.int64)


def marker_classes(track: Track, findings: Findings, loops: list[Loop], cuts: Cuts) -> Classes:
    """V1 where a labelling has one phrase give way to the same, and V2 where it gives way to another.

    People seldom mark a repeat inside a phrase, so halves that repeat in the score are model-labelled V1.
    """
    classes = np.zeros(findings.bars + 1, np.int64)
    for phrases in phrasings(track):
        lines = nearest_lines(findings.edges, [phrase.span.start for phrase in phrases[1:]])
        classes[lines] = [1 if a.name == b.name else 2 for a, b in pairwise(phrases)]
    parts = _notes_by_part(track, findings)
    for loop in loops:
        half, odd = divmod(loop.last - loop.first, 2)
        if half >= _SHORTEST_HALF_BARS and not odd and _repeated(parts, loop.first, half) >= _REPEATED_SHARE:
            classes[loop.first + half] = 1
    return classes[cuts.lines]


def _notes_by_part(track: Track, findings: Findings) -> list[NDArray[np.int64]]:
    """For each pitched channel, a number for each note: its step of the track, then its pitch."""
    written_s, channels, pitches = _notes(track).T
    bars = np.interp(track.played_at(written_s), findings.edges / SECOND, range(findings.bars + 1))
    notes = (np.rint(bars * SLOTS) * _PITCHES + pitches).astype(np.int64)
    return [np.unique(notes[channels == each]) for each in np.unique(channels) if each != DRUM_CHANNEL]


def _repeated(parts: list[NDArray[np.int64]], first: int, bars: int) -> float:
    """The share of notes that return so many bars later, averaged over parts. The cadence may differ."""
    start, lag = first * SLOTS * _PITCHES, bars * SLOTS * _PITCHES
    shares = []
    for notes in parts:
        left, right = (each[(each >= start) & (each < start + lag * 3 // 4)] for each in (notes, notes - lag))
        if len(left) + len(right) > 2 * bars:
            shares.append(2 * len(np.intersect1d(left, right)) / (len(left) + len(right)))
    return float(np.mean(shares or 0))


def function_classes(loops: list[Loop], reference: list[Segment], *classes: tuple[str, ...]) -> Classes:
    """The class, from 1, whose labels cover most of each loop, or else 0."""
    shared = shared_s([loop.span for loop in loops], [segment.span for segment in reference])
    inside = [shared @ [segment.label in labels for segment in reference] for labels in classes]
    return np.argmax([shared.sum(axis=1) - sum(inside), *inside], axis=0)


def variation_classes(track: Track, plain: Findings, loops: list[Loop]) -> Classes:
    """The scheme's definition, applied to the score and to the levels of its plain render.

    No corpus labels variation, so these classes are model-labelled.
    """
    edges_s = np.array([loops[0].span.start, *(loop.span.end for loop in loops)]) / SECOND
    lengths_s = np.diff(edges_s)
    written_s, channels, _ = _notes(track).T
    notes = np.histogram2d(track.played_at(written_s), channels, (edges_s, np.arange(17)))[0]
    playing = notes / lengths_s[:, None] > 0.4
    melody = share_covered(edges_s, track.lead_s) > 0.3
    rhythm = notes[:, DRUM_CHANNEL] / lengths_s > 2
    harmony = np.delete(playing, DRUM_CHANNEL, axis=1).sum(axis=1) > 1 + melody
    parts = np.column_stack((rhythm, melody, harmony)).astype(int)
    arrived = (parts - (np.average(parts, axis=0, weights=lengths_s) > 0.5)).sum(axis=1)
    in_plain = nearest_lines(plain.edges, (_written(track, edges_s) * SECOND).astype(np.int64)).tolist()
    spans = [Loop(loop.span, *in_plain[index : index + 2]) for index, loop in enumerate(loops)]
    level_db = loop_qualities(plain, spans)[:, 0] - np.median(plain.qualities[:, 0])
    lighter, stronger = (
        (level_db <= _MUCH_SOFTER_DB) | (arrived <= -2),
        (level_db >= _MUCH_LOUDER_DB) | (arrived >= 2),
    )
    return np.select([lighter, stronger], [1, 2])


def _written(track: Track, played_s: NDArray[np.float64]) -> NDArray[np.float64]:
    written_s = np.arange(0, track.facts["duration"] + 10)
    return np.interp(played_s, track.played_at(written_s), written_s)


def _notes(track: Track) -> NDArray[np.float64]:
    """Rows of written time, channel and pitch."""
    return np.concatenate([_notes_in(path) for path in track.sources])


@cache
def _notes_in(path: Path) -> NDArray[np.float64]:
    struck = ((time_s, m) for time_s, m in timed_messages(path) if m.type == "note_on" and m.velocity)
    return np.reshape([(time_s, message.channel, message.note) for time_s, message in struck], (-1, 3))
