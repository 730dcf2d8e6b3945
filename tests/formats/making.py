"""Small annotations, and what a test compares of them."""

from ritornello.formats import registry
from ritornello.model.annotation import Annotation, Lane, Origin, Segment
from ritornello.model.grid import Grid
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND, to_seconds, to_ticks
from ritornello.resources import default_scheme

ODD_LABEL = 'Entrée "à" <b>&, サビ; 2'


def segment(start_s, end_s, label, **details):
    return Segment(to_ticks(start_s), to_ticks(end_s), label, **details)


def example():
    """Every kind of lane, over a grid of two-second bars."""
    lanes = {
        ("loop", LaneKind.EXCLUSIVE): [
            segment(0, 8, "CSLoop1", note="=SUM(A1)\nsecond line", doubt=True),
            segment(8, 16.25, "CSLoop2", origin=Origin.ACCEPTED, confidence=0.75),
            segment(16.25, 24, "CSLoop1"),
        ],
        ("marker", LaneKind.POINTS): [segment(4, 4, "V1"), segment(8, 8, "V2")],
        ("variation", LaneKind.EXCLUSIVE): [segment(0, 4, "-"), segment(8, 16, "++")],
        ("instrument", LaneKind.LAYERED): [segment(0, 16, "PLead1"), segment(4, 20, "OLead1")],
        ("section", LaneKind.EXCLUSIVE): [segment(0.5, 10, ODD_LABEL), segment(10, 24, "16")],
    }
    return Annotation(
        24 * SECOND,
        tuple(Lane(name, kind, tuple(segments)) for (name, kind), segments in lanes.items()),
        Grid.from_seconds([beat / 2 for beat in range(48)], [beat % 4 + 1 for beat in range(48)]),
        annotator="Zoë",
    )


def labels(annotation):
    return {
        lane.name: [(to_seconds(s.start), to_seconds(s.end), s.label) for s in lane.segments]
        for lane in annotation.lanes
        if lane.segments
    }


def beats(annotation):
    grid = annotation.grid
    return list(zip(map(to_seconds, grid.times.tolist()), grid.positions.tolist(), strict=True))


def read(path, **options):
    return registry.read(path, scheme=default_scheme(), **options)
