import tempfile

import pytest

from ritornello.errors import RitornelloError
from ritornello.project.adding import add_audio
from ritornello.project.autosave import Autosaver
from ritornello.project.opening import open_paths, sample_projects
from ritornello.project.project import MANIFEST
from tests.project.studio import labelled, labels, record


def finished(opened):
    return [track.id for track in add_audio(opened.project, opened.pending).project.tracks]


def annotate(opened):
    with Autosaver(opened.project, "Ada", opened.track or opened.project.tracks[0]) as saver:
        saver.save(labelled(saver.loaded.annotation, "CSLoop1"))
    return saver.path


@pytest.fixture
def album(tmp_path):
    for seed, name in enumerate(("2.wav", "10.flac", "bonus/3.wav", ".hidden/4.wav")):
        record(tmp_path / "album" / name, seed=seed)
    return tmp_path / "album"


def test_a_file_makes_its_folder_a_project_of_that_one_track(album, monkeypatch):
    monkeypatch.chdir(album)
    opened = open_paths([(album / "10.flac").relative_to(album)])
    assert (opened.project.folder, opened.track.id, finished(opened)) == (album, "10", ["10"])
    assert finished(open_paths([album])) == ["2", "3", "10"]


def test_a_folder_shows_its_first_good_track_before_the_rest_are_read(album):
    (album / "1.wav").write_text("broken")
    (album / "again").symlink_to(album)
    opened = open_paths([album])
    assert opened.project.tracks == (opened.track,)
    assert opened.track.id == "2"
    assert finished(opened) == ["2", "3", "10"]


def test_several_files_join_the_first_ones_project(album, tmp_path):
    opened = open_paths([album / "10.flac", record(tmp_path / "other" / "far.wav", seed=9)])
    assert (opened.track.id, finished(opened)) == ("10", ["10", "far"])
    assert opened.project.reloaded().track("far").audio == "../other/far.wav"


def test_every_way_into_a_project_reaches_the_same_one(album):
    annotation = annotate(open_paths([album / "2.wav"]))
    ways = {album: None, album / MANIFEST: None, annotation: "2", album / "bonus": "3", album / "2.wav": "2"}
    for path, track_id in ways.items():
        opened = open_paths([path])
        assert (opened.project.folder, opened.track and opened.track.id) == (album, track_id)


def test_a_project_inside_a_folder_keeps_its_own_tracks(album):
    open_paths([album / "bonus"])
    assert finished(open_paths([album])) == ["2", "10"]


def test_a_stray_file_in_a_catch_all_folder_claims_nothing_below_it(album, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    open_paths([record(tmp_path / "stray.wav")])
    assert open_paths([album]).project.folder == album


def test_a_read_only_folder_gets_a_project_in_the_users_folders_that_is_found_again(album, home):
    album.chmod(0o555)
    opened = open_paths([album / "2.wav"])
    assert annotate(opened).is_relative_to(home)
    assert "read-only" in opened.notices[0]
    assert not (album / MANIFEST).exists()
    album.chmod(0o755)
    for path in (album, album / "2.wav", album / "10.flac"):
        project = open_paths([path]).project
        assert (project.name, labels(project.read("Ada", opened.track))) == ("album", ["CSLoop1"])
        assert project.audio_path(opened.track) == album / "2.wav"


def test_a_read_only_project_opens_where_it_is(album):
    annotate(open_paths([album / "2.wav"]))
    album.chmod(0o555)
    opened = open_paths([album])
    assert (opened.project.folder, finished(opened)) == (album, ["2"])
    stand_in = open_paths([album / "10.flac"])
    assert stand_in.project.folder != album
    assert open_paths([album / "10.flac"]).project.folder == stand_in.project.folder


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.wav", "no such file"),
        ("words.txt", "isn't audio"),
        ("empty.mp3", "empty"),
        ("bare", "no audio"),
    ],
)
def test_opening_the_wrong_thing_says_why_and_leaves_nothing_behind(tmp_path, name, cause):
    (tmp_path / "words.txt").write_text("words")
    (tmp_path / "empty.mp3").touch()
    (tmp_path / "bare").mkdir()
    before = set(tmp_path.rglob("*"))
    with pytest.raises(RitornelloError, match=f"{name}.*{cause}"):
        open_paths([tmp_path / name])
    assert set(tmp_path.rglob("*")) == before


def test_a_sample_opens_as_a_copy_that_keeps_its_edits(home):
    sample = sample_projects()[0]
    before = set(sample.rglob("*"))
    assert annotate(open_paths([sample])).is_relative_to(home)
    again = open_paths([next(sample.glob("*.ogg"))])
    assert again.project.annotators() == ["Ada", "example-a", "example-b"]
    assert again.project.audio_path(again.track).is_relative_to(home)
    assert set(sample.rglob("*")) == before
