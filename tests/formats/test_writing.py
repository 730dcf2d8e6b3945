import csv
import io
import shutil
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ritornello.errors import FormatError
from ritornello.formats import catalogue, registry
from ritornello.formats.spreadsheet import csv_bytes, plain_cell, read_records, safe_cell
from ritornello.model.annotation import Annotation, Lane, Segment
from ritornello.model.scheme import LaneKind
from ritornello.model.time import MILLISECOND, SECOND
from tests.formats.making import ODD_LABEL, beats, example, labels, read

LABEL_FORMATS = [known for known in catalogue.WRITABLE if known.name != "beats"]
DETAILS = ["notes", "marks of doubt", "origins", "confidences"]
LOSSES = {
    "jams": [],
    "csv": ["the grid"],
    "beats": ["all labels"],
    **dict.fromkeys(("svl", "textgrid", "elan"), (*DETAILS, "the grid")),
    **dict.fromkeys(("lab", "audacity"), ("the lanes' names", *DETAILS, "the grid")),
}
each_format = pytest.mark.parametrize("known", LABEL_FORMATS, ids=lambda known: known.name)


@pytest.mark.parametrize("known", catalogue.WRITABLE, ids=lambda known: known.name)
def test_each_writer_is_read_back_and_says_what_it_loses(tmp_path, known):
    path = tmp_path / f"song{known.suffix}"
    assert registry.write(example(), path) == list(LOSSES[known.name])
    result = read(path)
    assert (result.format, result.problems) == (known, ())
    assert labels(result.annotation) == ({} if "all labels" in LOSSES[known.name] else labels(example()))
    assert beats(result.annotation) == ([] if "the grid" in LOSSES[known.name] else beats(example()))


@each_format
@given(
    edges=st.lists(st.integers(0, 300_000), min_size=2, max_size=6, unique=True).map(sorted),
    texts=st.lists(
        st.sampled_from(["1", "2", "16", "#", "a b", "'x", '"q"', "1.5 x", "End", "=1"]), min_size=5
    ),
)
def test_no_labels_or_times_make_our_file_look_like_another_format(tmp_path_factory, known, edges, texts):
    times = [edge * 10 * MILLISECOND for edge in edges]
    lane = Lane("section", LaneKind.EXCLUSIVE, tuple(map(Segment, times, times[1:], texts)))
    path = tmp_path_factory.getbasetemp() / f"any{known.suffix}"
    path.write_bytes(known.module.write(Annotation(times[-1], (lane,)), registry.Media()))
    assert labels(read(path).annotation) == labels(Annotation(times[-1], (lane,)))


@pytest.mark.parametrize("suffix", [".jams", ".jamz", ".csv", ".txt", ".lab", ".TextGrid"])
def test_these_keep_every_nanosecond(tmp_path, suffix):
    lane = Lane("section", LaneKind.EXCLUSIVE, (Segment(50_001, 20_000 * SECOND + 123_456_789, "a"),))
    registry.write(Annotation(lane.end, (lane,)), tmp_path / f"x{suffix}")
    assert read(tmp_path / f"x{suffix}").annotation.lanes[0].edges == lane.edges


@pytest.mark.parametrize("suffix", [".svl", ".txt", ".lab", ".csv", ".eaf", ".TextGrid"])
def test_a_grid_alone_goes_out_as_points_and_comes_back_a_grid(tmp_path, suffix):
    registry.write(replace(example(), lanes=()), tmp_path / f"x{suffix}")
    assert beats(read(tmp_path / f"x{suffix}").annotation) == beats(example())


def test_csv_gives_bars_and_keeps_details_through_a_spreadsheet(tmp_path):
    path = tmp_path / "song.csv"
    registry.write(example(), path)
    rows = list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)
    assert ["8.0", "16.25", "CSLoop2", "loop", "5", "1", "9", "1.5", "", "", "accepted", "0.75"] in rows
    with path.open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    assert read(path).annotation.lanes == example().lanes


@given(st.text(" \t\n'\"=+-@,;1.ae", max_size=6))
def test_any_text_stays_text_and_comes_back(tmp_path_factory, text):
    assert not safe_cell(text).startswith(("=", "+", "-", "@", "\t", "\n"))
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_bytes(csv_bytes([("note", "number"), (text, -1)]))
    assert read_records(path, required=("note", "number"))[0].cells == {"note": text, "number": "-1"}


def test_only_what_a_spreadsheet_would_change_is_marked():
    assert all(
        safe_cell(text) == f"'{text}" for text in ("-", "++", "1-2", "007", "3/4", "1e5", "Mar 1", "TRUE")
    )
    assert all(safe_cell(text) == plain_cell(text) == text for text in ("16", "A'", "'tis", "2nd verse", ""))


def test_records_are_found_under_a_title_and_a_missing_column_is_named(tmp_path):
    path = tmp_path / "index.csv"
    path.write_bytes("Our tunes\r\n\r\nTUNE;File\r\nCafé, noir;a.wav\r\n;\r\nBlue\r\n".encode("cp1252"))
    assert read_records(path, required=("file", "tune"), optional=("performer",)) == [
        (4, {"file": "a.wav", "tune": "Café, noir", "performer": ""}),
        (6, {"file": "", "tune": "Blue", "performer": ""}),
    ]
    with pytest.raises(FormatError, match=r"index\.csv: .* columns: year"):
        read_records(path, required=("file", "year"))


@each_format
def test_control_characters_in_a_label_dont_spoil_the_file(tmp_path, known):
    lane = Lane(
        "a\nb",
        LaneKind.EXCLUSIVE,
        (Segment(0, SECOND, "one\ntwo\tthree\x0b"), Segment(SECOND, 2 * SECOND, "z")),
    )
    registry.write(Annotation(lane.end, (lane,)), tmp_path / f"x{known.suffix}")
    (first, second), *_ = labels(read(tmp_path / f"x{known.suffix}").annotation).values()
    assert (first[2].split()[:2], second) == (["one", "two"], (1, 2, "z"))


def test_the_formats_own_libraries_read_our_files(tmp_path):
    import pympi
    from praatio import textgrid

    registry.write(example(), tmp_path / "x.eaf")
    registry.write(example(), tmp_path / "x.TextGrid")
    assert pympi.Eaf(tmp_path / "x.eaf").get_annotation_data_for_tier("section")[0] == (
        500,
        10_000,
        ODD_LABEL,
    )
    grid = textgrid.openTextgrid(str(tmp_path / "x.TextGrid"), includeEmptyIntervals=False)
    assert tuple(grid.getTier("instrument #2").entries[0]) == (4, 20, "OLead1")


@pytest.mark.skipif(not shutil.which("praat"), reason="Praat isn't installed")
def test_praat_opens_our_file_and_we_read_what_it_saves(tmp_path):
    registry.write(example(), tmp_path / "ours.TextGrid")
    script = 'Read from file: "ours.TextGrid"\nSave as text file: "long"\nSave as short text file: "short"\n'
    (tmp_path / "resave.praat").write_text(script)
    subprocess.run(["praat", "--no-pref-files", "--run", tmp_path / "resave.praat"], check=True)
    assert [labels(read(tmp_path / name).annotation) for name in ("long", "short")] == [labels(example())] * 2


def test_a_record_with_an_unquoted_comma_is_refused_by_line(tmp_path):
    path = tmp_path / "index.csv"
    path.write_text("file,tune,performer\na.flac,Solar,Ann\nb.flac,I Loves You, Porgy,Bo\n")
    with pytest.raises(FormatError, match="line 3 has more cells than the header"):
        read_records(path, required=["file", "tune"], optional=["performer"])
