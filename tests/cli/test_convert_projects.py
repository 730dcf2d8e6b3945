"""`convert` into a project, and out of one."""

import pytest

from ritornello.formats import registry
from ritornello.model.annotation import Origin
from ritornello.project.project import Project
from tests.formats.making import beats, example, labels, read
from tests.project.studio import record


@pytest.fixture
def study(tmp_path, cli, monkeypatch):
    """Saves a data set and audio of these names, and imports one for the other."""
    monkeypatch.chdir(tmp_path)

    def run(audio, files, *options):
        for seed, name in enumerate(audio):
            record(tmp_path / "audio" / name, seed=seed)
        for name, text in files.items():
            (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "set" / name).write_text(text, "utf-8")
        return cli("convert", "set", "study", "--audio", "audio", *options)

    return run


def stored(tmp_path):
    project = Project.load(tmp_path / "study")
    found = {(who, t.id): project.read(who, t) for who in project.annotators() for t in project.tracks}
    return {key: annotation for key, annotation in found.items() if annotation}


def test_beats_and_segments_meet_at_their_track_without_snapping(study, tmp_path):
    files = {
        "beats/0001_Café.txt": "0.5 1 1\n1.0 2 1\n1.5 1 2\n",
        "segments/0001_Café.txt": "0.6 intro\n4 verse\n",
        "segments/0001_Café 2.txt": "0 a\n1 end\n",
    }
    status, out, err = study(["1 cafe\u0301.wav"], files)
    assert (status, out) == (0, "Imported 1 track as set.\n")
    assert "0001_Café 2.txt: no track has this name" in err
    (annotation,) = stored(tmp_path).values()
    assert labels(annotation) == {"section": [(0.6, 4, "intro"), (4, 8, "verse")]}
    assert beats(annotation) == [(0.5, 1), (1, 2), (1.5, 1)]


@pytest.mark.parametrize(
    ("audio", "first", "second", "people"),
    [
        ("2.wav", "2/textfile1.txt", "2/parsed/textfile2_uppercase.txt", ["set 1", "set 2"]),
        ("2/audio.wav", "2/textfile1.txt", "2/textfile2.txt", ["set 1", "set 2"]),
        ("SALAMI_15.wav", "Ann_SALAMI_15_l.txt", "Bo_SALAMI_15_l.txt", ["set Ann", "set Bo"]),
        ("RM-P001.wav", "ann/RM-P001.BLOCKS.lab", "bo/RM-P001.BLOCKS.lab", ["set ann", "set bo"]),
    ],
)
def test_people_are_told_apart_as_data_sets_name_them(study, tmp_path, audio, first, second, people):
    study([audio, "other.wav"], {first: "0\tA\n4\tEnd", second: "0\tB\n4\tEnd"})
    found = stored(tmp_path)
    assert [person for person, _ in found] == people
    assert [[*labels(annotation).values()] for annotation in found.values()] == [[[(0, 4, x)]] for x in "AB"]


def test_tracks_of_one_name_are_told_apart_by_folder_or_left_out(study, tmp_path):
    err = study(["live/x.wav", "studio/x.wav"], {"studio/x.lab": "0 1 a", "x.lab": "0 1 b"}).err
    assert "x.lab: its name fits both" in err
    ((_, track),) = stored(tmp_path)
    assert Project.load(tmp_path / "study").track(track).audio.endswith("studio/x.wav")


def test_an_import_never_overwrites_and_twice_adds_nothing(study, tmp_path):
    study(["x.wav"], {"x.lab": "0 4 CSLoop1\n0 2 IO"}, "--annotator", "Ada")
    for _ in range(2):
        study([], {"x.lab": "2 6 CSLoop2\n4 9 Trans"}, "--annotator", "ada")
        assert labels(stored(tmp_path)["Ada", "x"]) == {
            "loop": [(0, 4, "CSLoop1")],
            "role": [(0, 2, "IO"), (4, 9, "Trans")],
            "loop (x)": [(2, 6, "CSLoop2")],
        }


def test_an_annotators_name_in_a_file_stays_inside_the_project(study, tmp_path):
    study(["x.wav"], {"x.csv": "start,end,label,annotator\n0,1,a,../../Eve\n1,2,b,../../EVE\n"})
    (file,) = (path for path in tmp_path.rglob("x.jams"))
    assert file.parent.parent == tmp_path / "study/annotations"


def test_a_bad_file_costs_only_itself(study, tmp_path):
    status, _, err = study(["x.wav", "y.wav"], {"x.lab": "0 99 a\n? 2 b", "y.jams": "{"})
    assert status == 1 and all(part in err for part in ("y.jams: its JSON", "x.lab: line 2", "another copy"))
    assert list(stored(tmp_path)) == [("set", "x")]


def test_a_project_goes_out_by_annotator_and_lane(study, cli, tmp_path):
    (tmp_path / "set").mkdir()
    registry.write(example(), tmp_path / "set/x.jams")
    study(["x.wav", "y.wav"], {"y.lab": "0 4 CSLoop1"})
    assert stored(tmp_path)["Zoë", "x"].segments("loop") == example().segments("loop")
    assert stored(tmp_path)["set", "y"].segments("loop")[0].origin is Origin.IMPORTED
    assert cli("convert", "study", "all", "--to", "textgrid", "--lanes", "loop").out == "Wrote 2 files.\n"
    assert labels(read(tmp_path / "all/Zoë/x.TextGrid").annotation) == {"loop": labels(example())["loop"]}
    cli("convert", "study", "cuts", "--to", "excerpts", "--annotator", "SET")
    assert [path.name for path in (tmp_path / "cuts").rglob("*.wav")] == ["y 01 loop CSLoop1.wav"]
    status, _, err = cli("convert", "set/y.lab", "study/annotations/Zoë/x.jams")
    assert status == 1 and "a project's own annotations" in err
