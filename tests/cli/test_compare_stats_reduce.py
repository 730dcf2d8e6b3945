import csv
import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from ritornello.formats import catalogue, registry
from ritornello.model.annotation import Origin
from ritornello.project.project import Project, Track
from tests.measures.making import SCHEME, annotation, rows

ANN = "1 0 16, 2 16 32, 1 32 48, 2 48 64, Chorus1 16 32, Chorus1 48 64, - 0 16"
BOB = "2 0 16, 1 16 36, 2 36 48, 1 48 64, Chorus2 16 36, Chorus2 48 64, - 0 16"
WRITABLE = [known for known in catalogue.FORMATS if known.suffix and known.name != "beats"]


def saved(path, text, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    registry.write(annotation(text, **fields), path)
    return path


def answer(outcome, status=0):
    assert outcome.status == status, outcome.err
    return json.loads(outcome.out)


@pytest.fixture
def two(tmp_path):
    return saved(tmp_path / "a.jams", ANN, annotator="Ann"), saved(tmp_path / "b.jams", BOB, annotator="Bob")


@pytest.fixture
def campaign(tmp_path):
    project = Project.create(tmp_path / "campaign")
    with project.editing() as manifest:
        for name in ("one", "two", "three"):
            manifest.put(Track(name, f"{name}.wav", name.encode().hex().zfill(64), 64 * 10**9, 1))
    for person, texts in {"Ann": (ANN, ANN), "Bob": (BOB, ANN), "Cy": (ANN,), "consensus": (BOB,)}.items():
        for track, text in zip(("one", "two"), texts, strict=False):
            saved(project.folder / "annotations" / person / f"{track}.jams", text, annotator=person)
    return project.folder


def test_two_files(cli, two):
    result = answer(cli("compare", *two, "--json"))
    assert (result["protocol"], list(result["dimensions"])) == ("trimmed", ["loop", "variation", "role"])
    assert result["dimensions"]["loop"]["boundary_f_0.5"] == pytest.approx(2 / 3)
    assert result["dimensions"]["role"]["overlap"] == pytest.approx(32 / 36)
    untrimmed = answer(cli("compare", *two, "--json", "--protocol", "untrimmed"))
    assert untrimmed["dimensions"]["loop"]["boundary_f_3"] == pytest.approx(0.8)
    text = cli("compare", *two).out
    assert "Boundaries are trimmed" in text
    assert "Bob puts this boundary later, by 4.0 s." in text


@pytest.mark.parametrize("known", WRITABLE, ids=lambda known: known.name)
def test_one_lane_is_compared_whatever_its_format_and_name(cli, tmp_path, known):
    sections = annotation("verse 0 16, chorus 16 32, verse 32 48")
    other = tmp_path / f"other{known.suffix}"
    registry.write(sections, other, format=known.name)
    result = answer(cli("compare", saved(tmp_path / "a.jams", "1 0 16, 2 16 32, 1 32 48"), other, "--json"))
    (scores,) = result["dimensions"].values()
    assert scores["boundary_f_0.5"] == scores["pairwise_f"] == 1
    assert answer(cli("stats", other, "--json"))["mS"] == 3


def test_two_folders_pair_tracks_by_name_and_say_what_they_skip(cli, tmp_path):
    for name in ("one", "Two", "three", "broken"):
        saved(tmp_path / "a" / f"{name}.jams", "1 0 10, 2 10 20")
    saved(tmp_path / "b" / "one.lab", "x 0 10, y 10 20")
    saved(tmp_path / "b" / "two.lab", "x 0 15, y 15 20")
    (tmp_path / "b" / "broken.jams").write_text("{")
    outcome = cli("compare", tmp_path / "a", tmp_path / "b", "--json")
    result = answer(outcome, status=1)
    assert result["dimensions"]["loop"]["boundary_f_3"] == 0.5
    assert result["unpaired"] == ["broken", "three"]
    assert "broken.jams" in outcome.err


def test_a_project_gives_all_pairs_and_alpha_without_the_consensus(cli, campaign):
    tracks = answer(cli("compare", campaign, "--json"))["tracks"]
    assert [len(track["pairs"]) for track in tracks.values()] == [3, 1]
    assert 0.9 < tracks["one"]["dimensions"]["loop"]["alpha"] < 1
    settled = answer(cli("compare", campaign, "--annotator", "bob", "--annotator", "consensus", "--json"))
    assert settled["agreement"] == 1
    assert answer(cli("compare", campaign, campaign, "--json"))["agreement"] == 1


def test_stats_of_a_project(cli, campaign):
    result = answer(cli("stats", campaign, "--json"))
    assert (result["T"], result["L"], result["mS"], result["paper"]["mS"]) == (2, 5, 4, 38.93)
    assert result["labels"]["Chorus2"]["N"] == pytest.approx(1 / 6)
    assert result["annotations"][0]["form"] == list("ABAB")
    assert "38.93" in cli("stats", campaign).out


@pytest.mark.parametrize(
    ("files", "tracks"),
    [
        ({"ann/a": 60, "ann/b": 90, "bob/a": 60, "bob/b": 90}, 2),
        ({"a/ann": 60, "a/bob": 60, "b/ann": 90, "b/bob": 90, "c/ann": 30}, 3),
        ({"album/01": 60, "album/02": 90, "other/01": 120, "other/02": 200}, 4),
        ({"2/textfile1": 60, "2/textfile2": 60, "3/textfile1": 90, "more/a": 60, "more/b": 61}, 4),
    ],
)
def test_folders_may_stand_for_people_tracks_or_albums(cli, tmp_path, files, tracks):
    for name, length in files.items():
        saved(tmp_path / f"{name}.lab", f"A 0 10, B 10 {length}")
    result = answer(cli("stats", tmp_path, "--json"))
    assert result["T"] == tracks
    assert (result["agreement"] or {}).get("agreement") == (None if "album/01" in files else 1)


def test_unfinished_annotations_are_told_and_can_be_left_out(cli, campaign):
    saved(campaign / "annotations" / "Ann" / "one.jams", ANN, annotator="Ann", done=True)
    assert "4 of the 5 annotations aren't marked as done" in cli("stats", campaign).out
    assert answer(cli("stats", campaign, "--done", "--json"))["T"] == 1


def test_reports_state_the_share_of_accepted_suggestions(cli, two):
    own = annotation("1 0 32, 2 32 64")
    first, second = own.lanes[0].segments
    lane = own.lanes[0].with_segments([replace(first, origin=Origin.ACCEPTED), second])
    registry.write(own.with_lane(lane), two[1])
    assert answer(cli("compare", *two, "--json"))["second"]["accepted_share"] == 0.5
    assert "50% of b's" in cli("compare", *two).out


@pytest.mark.parametrize("command", ["compare", "stats"])
def test_reports_stand_alone_and_keep_text_as_text(cli, tmp_path, command):
    for person, cut in (("=ann", 10), ("bob", 14)):
        for track, length in (("<i>&", 30), ("@two", 50)):
            text = f"<script> 0 {cut}, =1+1 {cut} 20, \x1b[2J 20 {length}"
            saved(tmp_path / "in" / person / f"{track}.jams".replace("<i>", "it"), text)
    report, sheet = tmp_path / "out" / "r.html", tmp_path / "s.csv"
    outcome = cli(command, tmp_path / "in", "--report", report, "--csv", sheet)
    assert outcome.status == 0
    assert "\x1b" not in outcome.out
    page = report.read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert not re.search("<script|http|src=|href=", page)
    for svg in re.findall("<svg.*?</svg>", page, re.DOTALL):
        ElementTree.fromstring(svg)
    cells = [cell for row in csv.reader(io.StringIO(sheet.read_text("utf-8-sig"))) for cell in row]
    assert any("=ann" in cell for cell in cells)
    assert not any(cell.startswith(("=", "@")) for cell in cells)


def test_a_figure_shows_both_versions_and_their_differences(cli, two, tmp_path):
    assert cli("compare", *two, "--figure", tmp_path / "f.svg").status == 0
    texts = {element.text for element in ElementTree.parse(tmp_path / "f.svg").iter()}
    assert {"Ann", "Bob", "Loop", "Chorus 2", "moved"} <= texts


def test_reduce_writes_one_lane_or_gives_the_reason(cli, two, tmp_path):
    assert cli("reduce", two[0], tmp_path / "form.lab")[:2] == (0, "A B A B\n")
    written = registry.read(tmp_path / "form.lab", scheme=SCHEME).annotation
    assert rows(written, "section")[1] == (16, 32, "B")
    outcome = cli("reduce", saved(tmp_path / "c.jams", "1 0 9, 2 9 20"), tmp_path / "none.lab")
    assert outcome.status == 1
    assert "not reducible: no part returns" in outcome.err
    assert not (tmp_path / "none.lab").exists()


def test_reduce_a_project(cli, campaign, tmp_path):
    forms = answer(cli("reduce", campaign, tmp_path / "forms", "--to", "lab", "--json"))
    assert len(forms) == len(list((tmp_path / "forms").glob("*/*.lab"))) == 6


def test_mistakes_are_named_and_lose_nothing(cli, two, tmp_path):
    (tmp_path / "empty").mkdir()
    sheet = saved(tmp_path / "sheet.csv", ANN)
    before = two[0].read_bytes(), sheet.read_bytes()
    for arguments, cause in [
        (("compare", two[0], tmp_path / "gone.jams"), "gone.jams"),
        (("compare", two[0]), "no track has two annotators"),
        (("compare", *two, "--report", two[0]), "must end in .html"),
        (("compare", *two, "--report", two[0] / "r.html"), "can't be written"),
        (("compare", two[0], sheet, "--csv", sheet), "one of the inputs"),
        (("stats", tmp_path, "--csv", sheet), "one of the inputs"),
        (("stats", tmp_path / "empty"), "holds no annotations"),
        (("stats", two[0], "--annotator", "Zed"), "only Ann"),
        (("reduce", two[0], two[0]), "could replace"),
    ]:
        outcome = cli(*arguments)
        assert outcome.status
        assert cause in outcome.err
    assert (two[0].read_bytes(), sheet.read_bytes()) == before
