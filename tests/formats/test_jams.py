import difflib
import gzip
import io
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ritornello.errors import FormatError
from ritornello.formats import jams
from ritornello.model.annotation import Annotation, Lane, Origin, Rejection, Segment, Status
from ritornello.model.grid import Grid, Hints
from ritornello.model.scheme import LaneKind
from ritornello.model.time import LONGEST_TRACK, SECOND, Span
from tests.formats.making import beats, example, labels, segment

TIMES = st.integers(0, LONGEST_TRACK)
TEXT = st.text(max_size=6)
VALUES = st.none() | st.booleans() | st.integers() | TEXT
EXTRA = st.dictionaries(st.sampled_from(["x", "y"]), VALUES | st.lists(VALUES, max_size=2), max_size=2)


@st.composite
def lanes(draw, name):
    kind = draw(st.sampled_from(LaneKind))
    edges = sorted(draw(st.sets(TIMES, max_size=5)))
    starts = edges[:1] * len(edges) if kind is LaneKind.FREE else edges
    details = st.tuples(
        TEXT, TEXT, st.booleans(), st.sampled_from(Origin), st.none() | st.floats(0, 1), EXTRA
    )
    segments = (
        Segment(start, start if kind is LaneKind.POINTS else end, *draw(details))
        for start, end in zip(starts, edges[1:], strict=False)
    )
    return Lane(name, kind, tuple(segments), draw(EXTRA))


def tuples_of(strategy):
    return st.lists(strategy, max_size=2).map(tuple)


@st.composite
def annotations(draw):
    times = sorted(draw(st.sets(TIMES, max_size=6)))
    hints = st.builds(
        Hints, tuples_of(TIMES), tuples_of(st.tuples(TIMES, st.integers(1, 13))), st.none() | TIMES
    )
    unsure = tuples_of(st.builds(Span, TIMES, TIMES))
    return Annotation(
        LONGEST_TRACK,
        tuple(draw(lanes(name)) for name in draw(st.lists(st.just("loop") | TEXT, max_size=3, unique=True))),
        Grid(times, [draw(st.integers(0, 7)) for _ in times], draw(unsure), draw(hints)),
        annotator=draw(TEXT),
        done=draw(st.booleans()),
        seconds_spent=draw(st.floats(0, 1e6)),
        rejected=draw(tuples_of(st.builds(Rejection, TEXT, TEXT, TIMES, TIMES))),
        audio_hash=draw(TEXT),
        extra=draw(EXTRA),
    )


def entry(namespace, rows, person=None, **fields):
    data = [
        {"time": time, "duration": length, "value": value, "confidence": None} for time, length, value in rows
    ]
    metadata = {"annotator": {"name": person}} if person else {}
    return {"namespace": namespace, "annotation_metadata": metadata, "data": data, **fields}


def document(*entries, **fields):
    return json.dumps({"file_metadata": {"duration": 30.0}, "annotations": entries, **fields}).encode()


def stock_load(content):
    import jams as stock

    return stock.load(io.StringIO(content.decode()), validate=True, strict=True)


@given(annotations())
def test_every_field_comes_back_exactly(scheme, annotation):
    assert jams.from_bytes(jams.to_bytes(annotation), scheme=scheme) == annotation


def test_stock_jams_validates_it_and_its_own_save_loses_nothing(scheme):
    loaded = stock_load(jams.to_bytes(example()))
    assert [(a.namespace, getattr(a.sandbox, "dimension", None)) for a in loaded.annotations] == [
        ("beat", None),
        ("segment_open", "loop"),
        ("tag_open", "marker"),
        ("segment_open", "variation"),
        ("segment_open", "instrument"),
        ("segment_open", "section"),
    ]
    assert jams.from_bytes(loaded.dumps().encode(), scheme=scheme) == example()


def test_what_we_dont_understand_survives_in_a_file_that_validates(scheme):
    chords = entry("chord", [(0, 2, "C:maj")])
    sections = entry("segment_open", [(0, 9, "A")], sandbox={"mood": "calm"})
    sections["annotation_metadata"] = {"corpus": "Ours", "room": 12}
    sections["data"][0]["colour"] = "teal"
    content = document(chords, entry("home_made", [(1, 0, 7)]), sections, sandbox={"study": 3}, surplus=[1])
    annotation = jams.from_bytes(content, scheme=scheme)
    saved = jams.to_bytes(annotation)
    loaded = stock_load(saved)
    assert loaded.sandbox.study == 3
    assert json.loads(saved)["annotations"][-1] == chords
    assert (loaded.annotations[0].sandbox.mood, loaded.annotations[0].annotation_metadata.corpus) == (
        "calm",
        "Ours",
    )
    assert all(word in saved for word in (b"home_made", b"teal", b'"room": 12', b"surplus"))
    assert jams.from_bytes(saved, scheme=scheme) == annotation


def test_a_note_outlives_a_segment_that_another_tool_moved(scheme):
    saved = json.loads(jams.to_bytes(example()))
    saved["annotations"][1]["data"][0] |= {"time": 1.0, "duration": 7.0}
    assert b"=SUM(A1)" in jams.to_bytes(jams.from_bytes(json.dumps(saved).encode(), scheme=scheme))


def test_a_newer_version_has_its_own_error(scheme, tmp_path):
    path = tmp_path / "next.jams"
    path.write_bytes(jams.to_bytes(example()).replace(b'"version": 1', b'"version": 2'))
    with pytest.raises(jams.NewerFormat, match=r"next\.jams: a newer Ritornello"):
        jams.read_summary(path, scheme=scheme)


def test_a_project_file_with_a_bad_row_is_damaged_and_not_silently_shorter(scheme):
    with pytest.raises(FormatError, match="annotation 1, observation 2"):
        jams.from_bytes(document(entry("segment_open", [(0, 1, "A"), (float("nan"), 1, "B")])), scheme=scheme)


def test_relabelling_changes_two_lines():
    before = example()
    after = before.with_lane(
        before.lane("variation").with_segments([segment(0, 4, "++"), segment(8, 16, "++")])
    )
    lines = difflib.ndiff(*(jams.to_bytes(a).decode().splitlines() for a in (before, after)))
    assert sum(line.startswith("+ ") for line in lines) == 2


@pytest.mark.parametrize(
    "resaved", [lambda b: b[:400], lambda b: json.dumps(json.loads(b)).encode(), gzip.compress]
)
def test_the_summary_comes_from_the_first_lines_or_else_the_whole_file(scheme, tmp_path, resaved):
    path = tmp_path / "song.jams"
    path.write_bytes(resaved(jams.to_bytes(replace(example(), done=True, seconds_spent=61.5))))
    summary = jams.read_summary(path, scheme=scheme)
    assert (summary.status, summary.seconds_spent) == (Status.DONE, 61.5)
    assert (summary.coverage["loop"], summary.coverage["variation"]) == (1, 0.5)


def test_annotators_and_levels_are_told_apart_and_share_the_beats(reading):
    result = reading(
        document(
            entry("beat", [(0.5, 0, 1.0), (1, 0, None)]),
            entry("segment_salami_upper", [(0, 9, "A")], "Ann"),
            entry("segment_salami_lower", [(0, 4, "a")], "Ann"),
            entry(
                "multi_segment",
                [(0, 9, {"label": "X", "level": 0}), (0, 3, {"label": "y", "level": 1})],
                "Bo",
            ),
        )
    )
    ann, bo = result.annotations
    assert labels(ann) == {"upper": [(0, 9, "A")], "lower": [(0, 4, "a")]}
    assert labels(bo) == {"level 0": [(0, 9, "X")], "level 1": [(0, 3, "y")]}
    assert beats(ann) == beats(bo) == [(0.5, 1), (1, 0)]
    assert list(labels(result.annotation)) == ["upper (Ann)", "lower (Ann)", "level 0 (Bo)", "level 1 (Bo)"]
    assert ann.lanes[0].segments[0].origin is Origin.IMPORTED


def test_rounded_lengths_are_welded_and_real_gaps_stay(reading):
    rows = [(0.001, 8.495, "a"), (8.497, 1.5, "b"), (10, 2, "c")]
    assert labels(reading(document(entry("segment_open", rows))).annotation) == {
        "section": [(0.001, 8.497, "a"), (8.497, 9.997, "b"), (10, 12, "c")]
    }


def test_zero_lengths_are_merged_and_overlaps_kept(reading):
    result = reading(
        document(entry("segment_open", [(0, 0, "Silence"), (0, 9, "A"), (5, 9, "B"), (3, -1, "C")]))
    )
    assert labels(result.annotation) == {"section": [(0, 9, "A"), (5, 14, "B")]}
    assert [problem.skipped for problem in result.problems] == [True, False]
    assert "'Silence' at 0:00.000 has no length" in result.problems[1].message


def test_a_named_free_lane_keeps_labels_that_spell_ours(reading):
    lanes = [
        entry("segment_open", [(0, 9, "-")], sandbox={"dimension": name}) for name in ("words", "variation")
    ]
    assert list(labels(reading(document(*lanes)).annotation)) == ["variation", "words"]


def test_gzipped_dense_and_first_edition_files(reading):
    dense = {"namespace": "segment_open", "data": {"time": [0], "duration": [9], "value": ["A"]}}
    old = {"sections": [{"data": [{"start": {"value": 0}, "end": {"value": 9}, "label": {"value": "A"}}]}]}
    for content in (gzip.compress(document(dense)), json.dumps(old).encode("utf-16")):
        assert labels(reading(content).annotation) == {"section": [(0, 9, "A")]}
    assert reading(document(dense)).annotation.duration == 30 * SECOND
