import subprocess
import sys

import numpy as np
import pytest
import soundfile

from ritornello.formats import jams, registry
from tests.formats.making import beats, example, labels, read
from tests.project.studio import RATE, record

SECTIONS = "0 intro\n4 Verse 1\n8 chorus\n12 verse 2\n16 Silence\n17 end\n"


@pytest.fixture
def song(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    registry.write(example(), tmp_path / "song.jams")
    return tmp_path / "song.jams"


def test_it_writes_by_the_ending_and_says_what_is_lost(cli, song):
    status, out, err = cli("convert", song, "new/song.lab")
    assert (status, out) == (0, "") and "leaves out the lanes' names, notes" in err
    assert labels(read(song.parent / "new/song.lab").annotation) == labels(example())


def test_bad_rows_are_listed_and_the_rest_converted(cli, song, tmp_path):
    (tmp_path / "in.txt").write_text("0\t1\ta\nsoon\t2\tb\n2\t3\tc\n")
    status, _, err = cli("convert", "in.txt", "out", "--from", "audacity", "--to", "JAMS")
    assert (status, err) == (0, "in.txt: line 2: 'soon' isn't a time; skipped\n")
    assert labels(read(tmp_path / "out").annotation) == {"section": [(0, 1, "a"), (2, 3, "c")]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.txt", "x.jams"], "gone.txt: there is no such file"),
        (["song.jams", "x.doc"], "x.doc: its ending doesn't say"),
        (["song.jams", "x.txt", "--to", "salami"], "can be read but not written"),
        (["song.jams", "x.txt", "--from", "midi"], "no format called 'midi'"),
        (["song.jams", "x.txt", "--lanes", "loops"], "no lane 'loops', only loop, marker"),
        (["song.jams", "x.txt", "--annotator", "Bo"], "only by 'Zoë'"),
        (["song.jams", "x.txt", "--map", "16=Verse"], "'Verse' isn't one of the scheme's labels"),
        (["song.jams", "song.jams", "--lanes", "loop"], "onto itself"),
        (["song.jams", "song.wav", "--to", "lab"], "the name of audio"),
        (["song.jams", "cuts", "--to", "excerpts"], "Name it with --audio"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(cli, song, tmp_path, arguments, cause):
    status, _, err = cli("convert", *arguments)
    assert status == 1 and cause in err
    assert list(tmp_path.iterdir()) == [song] and song.read_bytes() == jams.to_bytes(example())


def test_a_file_from_a_newer_version_is_not_replaced(cli, song, tmp_path):
    newer = song.read_bytes().replace(b'"version": 1', b'"version": 2')
    (tmp_path / "next.jams").write_bytes(newer)
    assert "newer Ritornello" in cli("convert", song, "next.jams").err
    assert (tmp_path / "next.jams").read_bytes() == newer


def test_chosen_lanes_together_or_a_file_each(cli, song, tmp_path):
    cli("convert", song, "two.csv", "--lanes", "loop, variation")
    assert list(labels(read(tmp_path / "two.csv").annotation)) == ["loop", "variation"]
    assert cli("convert", song, "x.txt", "--lanes", "loop,beats", "--split").out == "Wrote 2 files.\n"
    assert labels(read(tmp_path / "x.loop.txt").annotation) == {"loop": labels(example())["loop"]}
    assert beats(read(tmp_path / "x.beats.txt").annotation) == beats(example())


def test_free_labels_are_mapped_only_on_request_and_stay(cli, song, tmp_path):
    (tmp_path / "in.txt").write_text(SECTIONS)
    cli("convert", "in.txt", "plain.jams")
    plain = labels(read(tmp_path / "plain.jams").annotation)
    assert list(plain) == ["section"]
    cli("convert", "in.txt", "mapped.jams", "--map-lane", "section", "--map", "intro=IO,-")
    assert labels(read(tmp_path / "mapped.jams").annotation) == plain | {
        "loop": [(4, 8, "CSLoop2"), (8, 12, "CSLoop3"), (12, 16, "CSLoop2")],
        "variation": [(0, 4, "-")],
        "role": [(0, 4, "IO"), (8, 12, "Chorus1")],
    }


def test_mapping_never_overwrites_a_label(cli, song, tmp_path):
    assert "no room for 1 label" in cli("convert", song, "x.jams", "--map", "16=CSLoop3").err
    assert labels(read(tmp_path / "x.jams").annotation) == labels(example())


def test_excerpts_join_to_the_very_samples_of_the_track(cli, song, tmp_path):
    audio = record(tmp_path / "take.flac", seconds=24)
    assert (
        cli("convert", song, "cuts", "--to", "excerpts", "--audio", audio, "--lanes", "loop,marker").status
        == 0
    )
    files = sorted((tmp_path / "cuts").iterdir())
    assert [file.name for file in files] == [
        "take 01 loop CSLoop1 bars 1-4.wav",
        "take 02 loop CSLoop2 bars 5-9.wav",
        "take 03 loop CSLoop1 bars 9-12.wav",
    ]
    pieces = [soundfile.read(file, dtype="int16")[0] for file in files]
    assert len(pieces[0]) == 8 * RATE
    assert np.array_equal(np.concatenate(pieces), soundfile.read(audio, dtype="int16")[0])


def test_a_label_cant_lead_an_excerpt_out_of_its_folder(cli, song, tmp_path):
    (tmp_path / "in.txt").write_text("0\t1\t/../../x\n1\t2\t/../../X\n")
    cli("convert", "in.txt", "cuts", "--to", "excerpts", "--audio", record(tmp_path / "a.wav"))
    assert sorted(path.parent.name for path in tmp_path.rglob("*[xX].wav")) == ["cuts", "cuts"]


def test_sonic_visualiser_gets_frames_at_the_audios_rate(cli, song, tmp_path):
    cli("convert", song, "x.svl", "--audio", record(tmp_path / "a.wav"))
    assert f'<point frame="{4 * RATE}" label="V1" />' in (tmp_path / "x.svl").read_text("utf-8")


def test_a_folder_is_mirrored_and_no_input_is_replaced(cli, song, tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/other.txt").write_text(SECTIONS)
    (tmp_path / "song.lab").write_text("0 1 mine\n")
    (tmp_path / "README.txt").write_text("Not an annotation")
    (tmp_path / "broken.csv").write_text("Nor this")
    status, _, err = cli("convert", ".", ".", "--to", "lab")
    assert status == 1 and "broken.csv" in err and "README" not in err
    assert (tmp_path / "song.lab").read_text() == "0 1 mine\n"
    assert labels(read(tmp_path / "song.jams.lab").annotation) == labels(example())
    assert len(labels(read(tmp_path / "deep/other.lab").annotation)["section"]) == 5


def test_converting_loads_nothing_slow(song):
    script = "import sys; from ritornello.__main__ import main; main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, "convert", song, "x.csv"], capture_output=True, text=True
    )
    loaded = set(done.stdout.split())
    assert "ritornello.formats.sheet" in loaded
    assert not loaded & {"jams", "av", "scipy", "pandas", "PySide6", "soundfile", "praatio", "pympi"}
