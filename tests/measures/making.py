"""Annotations for tests: written out by hand, or drawn at random through the real edits."""

from dataclasses import replace
from itertools import pairwise

from hypothesis import strategies as st

from ritornello.measures.versions import Version
from ritornello.model import edits
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.grid import Grid
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND, to_ticks
from ritornello.resources import default_scheme

SCHEME = default_scheme()


def bars(duration_s, bar_s=2.0):
    beats = int(duration_s / bar_s * 4)
    return Grid.from_seconds([i * bar_s / 4 for i in range(beats)], [i % 4 + 1 for i in range(beats)])


def annotation(text, duration_s=None, **fields):
    """`1 0 16, PLead1 4 12, V1 8, 2? 16 32`: a digit is a loop, ? is doubt, and other labels are free."""
    lanes = {}
    for entry in filter(None, text.split(",")):
        name, *times = entry.split()
        doubt, name = name.endswith("?"), name.rstrip("?")
        name = f"CSLoop{name}" if name.isdigit() else name
        lane, _, name = name.rpartition(":")
        label = SCHEME.labels.get(name)
        segment = Segment(to_ticks(times[0]), to_ticks(times[-1]), name, doubt=doubt)
        lanes.setdefault(lane or (label.dimension if label else "section"), []).append(segment)
    built = tuple(
        Lane(name, SCHEME.dimension(name).kind if SCHEME.dimension(name) else LaneKind.FREE, tuple(segments))
        for name, segments in lanes.items()
    )
    duration = to_ticks(duration_s) if duration_s else max(lane.end for lane in built)
    return Annotation(duration, built, **fields)


def version(text, annotator="ann", track="song", duration_s=None, **fields):
    return Version(track, annotator, annotation(text, duration_s, annotator=annotator, **fields))


def rows(annotation, lane):
    return [(s.start / SECOND, s.end / SECOND, s.label) for s in annotation.segments(lane)]


@st.composite
def versions(draw, name="ann"):
    """Forty bars of 2 s, with loops throughout and any layers."""
    result = replace(Annotation.blank(SCHEME, 80 * SECOND, name), grid=bars(80))
    loops = [label.name for label in SCHEME.dimension("loop").labels]
    cuts = sorted(draw(st.sets(st.integers(1, 39), max_size=8)) | {0, 40})
    segments = [
        Segment(a * 2 * SECOND, b * 2 * SECOND, draw(st.sampled_from(loops))) for a, b in pairwise(cuts)
    ]
    result = result.with_lane(result.lane("loop").with_segments(segments))
    layers = [label for label in SCHEME.labels.values() if label.dimension != "loop"]
    for label, bar, length in draw(
        st.lists(st.tuples(st.sampled_from(layers), st.integers(0, 39), st.integers(1, 16)), max_size=12)
    ):
        end = bar if label.dimension == "marker" else min(bar + length, 40)
        segment = Segment(bar * 2 * SECOND, end * 2 * SECOND, label.name)
        result = edits.place(result, SCHEME, edits.Block(label.dimension, segment))
    return Version("song", name, result)


@st.composite
def renumberings(draw):
    names = {}
    for family in sorted({label.family for label in SCHEME.labels.values()} - {""}):
        members = [label.name for label in SCHEME.labels.values() if label.family == family]
        names.update(zip(members, draw(st.permutations(members)), strict=True))
    return names


def renumbered(original, names):
    lanes = tuple(
        lane.with_segments(replace(s, label=names.get(s.label, s.label)) for s in lane.segments)
        for lane in original.annotation.lanes
    )
    return replace(original, annotation=replace(original.annotation, lanes=lanes))
