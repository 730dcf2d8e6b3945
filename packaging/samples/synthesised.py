"""Writes sample_projects/first-light: the synthesised piece, its true structure, and another reading of it.

python packaging/samples/synthesised.py
"""

from dataclasses import replace
from itertools import accumulate

import numpy as np
import soundfile
from example_project import start_afresh, write_examples
from instruments import RATE
from performance import BEAT_S, perform
from score import BEATS_A_BAR, FORM

from ritornello.model.annotation import Annotation, Origin, Segment
from ritornello.model.edits import Block, place
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND, Ticks
from ritornello.resources import default_scheme

BARS = sum(phrase.bars for phrase in FORM)

Row = tuple[str, int, int]
"""A label from one bar line to another, counted from 0."""

# What a listener might fairly hear instead: verses in halves, the solo as new, no climb of its own at
# the second time, and a chorus that comes in a bar early.
OTHER_READING: list[Row] = [
    *[("CSLoopA", 0, 4), ("CSLoop2", 4, 8), ("CSLoop2", 8, 12), ("CSLoop2", 12, 20), ("CSLoopB", 20, 24)],
    *[
        ("CSLoop1", 24, 32),
        ("CSLoop3", 32, 40),
        ("CSLoop4", 40, 52),
        ("CSLoop1", 52, 60),
        ("CSLoop1", 60, 68),
    ],
    *[("CSLoopA", 68, 72), ("V1", 16, 16), ("V1", 28, 28), ("V2", 48, 48), ("V1", 56, 56)],
    *[("-", 0, 4), ("-", 40, 48), ("++", 52, 68)],
    *[("PLead1", 4, 32), ("SMode", 32, 40), ("OLead1", 40, 48), ("PLead1", 48, 68), ("OLead2", 60, 68)],
    *[("IO", 0, 4), ("Trans", 20, 23), ("Chorus1", 23, 32), ("Chorus1", 52, 68), ("IO", 68, 72)],
]
DOUBTS = {
    ("CSLoop3", 32, 40): "The verse's chords under a new tune. Is it the same phrase?",
    ("OLead1", 40, 48): "The flute may be a second main voice.",
}

README = """\
# First Light

A piece for a small synthesised band: 72 bars of 4/4 at 112 beats a minute. `packaging/samples/synthesised.py`
makes it from a score, in numpy. Music and annotations are under Ritornello's MIT licence.

Both annotations are examples made by that program, not by people.

| Annotator | What it is |
|---|---|
| `example-a` | The true structure and bars, read off the score. It uses every dimension. |
| `example-b` | Another reading, written to differ, so that there is something to compare. |
"""


def true_rows() -> list[Row]:
    rows: list[Row] = []
    for phrase, end in zip(FORM, accumulate(phrase.bars for phrase in FORM), strict=True):
        start, middle = end - phrase.bars, end - phrase.bars // 2
        rows += [(phrase.loop, start, end), (phrase.marker, middle, middle)]
        rows += [(phrase.role, start, end), (phrase.variation, start, end)]
        for label, _ in phrase.tunes:  # A lead that plays on through two phrases is one segment.
            earlier = next((row for row in rows if (row[0], row[2]) == (label, start)), None)
            rows = [row for row in rows if row != earlier] + [(label, earlier[1] if earlier else start, end)]
    return [row for row in rows if row[0]]


def annotation_of(rows: list[Row], duration: Ticks) -> Annotation:
    scheme, beats = default_scheme(), np.arange(BARS * BEATS_A_BAR)
    grid = Grid.from_seconds(np.round(beats * BEAT_S, 4), beats % BEATS_A_BAR + 1)
    lines = [*grid.downbeats.tolist(), duration]
    annotation = replace(Annotation.blank(scheme, duration), grid=grid)
    for row in rows:
        label, start, end = row
        segment = Segment(
            lines[start], lines[end], label, DOUBTS.get(row, ""), row in DOUBTS, Origin.IMPORTED
        )
        annotation = place(annotation, scheme, Block(scheme.labels[label].dimension, segment))
    return annotation


def main() -> None:
    audio, mix = start_afresh("first-light") / "first-light.ogg", perform()
    with soundfile.SoundFile(audio, "w", RATE, 2, compression_level=0.65) as file:
        file.title, file.artist = "First Light", "Ritornello"
        for start in range(0, len(mix), RATE):  # libsndfile's Vorbis encoder crashes on long writes.
            file.write(mix[start : start + RATE])
    duration = len(mix) * SECOND // RATE
    examples = [annotation_of(rows, duration) for rows in (true_rows(), OTHER_READING)]
    write_examples(audio, examples, name="First Light", readme=README)


if __name__ == "__main__":
    main()
