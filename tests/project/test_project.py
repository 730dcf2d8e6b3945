import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from ritornello.errors import Cancelled, ProjectError
from ritornello.model.annotation import Status
from ritornello.model.time import SECOND
from ritornello.project import adding
from ritornello.project.adding import add_audio
from ritornello.project.autosave import Autosaver
from ritornello.project.manifest import MOST_TRACKS
from ritornello.project.project import MANIFEST, Project
from tests.project.studio import labelled, labels, record


def ids(project):
    return [track.id for track in project.tracks]


def append(project, text):
    with (project.folder / MANIFEST).open("a", encoding="utf-8") as file:
        file.write(text)


def test_a_track_is_described_by_its_file_which_is_left_as_it_was(project):
    audio = record(project.folder / "disc 1" / "Été.flac", seed=1, seconds=2, title="L'été", artist="Trio")
    before = audio.read_bytes()
    (track,) = add_audio(project, [audio]).tracks
    assert (track.id, track.audio, track.duration) == ("Été", "disc 1/Été.flac", 2 * SECOND)
    assert (track.name, track.performer) == ("L'été", "Trio")
    assert Project.load(project.folder).track("Été") == track
    assert audio.read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems' file names are always Unicode.")
def test_a_file_name_in_an_old_encoding_is_found_again(project):
    audio = record(project.folder / os.fsdecode(b"caf\xe9.wav"), seed=1)
    with project.editing() as manifest:
        manifest.put(replace(project.tracks[0], id="cafe", audio=audio.name))
    assert project.audio_path(project.reloaded().track("cafe")) == audio


def test_bad_files_are_listed_and_the_rest_are_added_in_natural_order(project):
    for number in (10, 2, 1):
        record(project.folder / f"take {number}.wav", seed=number)
    (project.folder / "empty.wav").touch()
    (project.folder / "words.mp3").write_text("not audio")
    (project.folder / "notes.txt").write_text("not even named like it")
    added = add_audio(project, [project.folder])
    assert ids(added.project) == ["song", "take 1", "take 2", "take 10"]
    assert len(added.problems) == 2
    assert "empty.wav: the file is empty" in added.problems[0]
    assert "words.mp3" in added.problems[1]


def test_cancelling_keeps_what_was_added(project, monkeypatch):
    monkeypatch.setattr(adding, "_BATCH_S", -1)
    for number in range(1, 5):
        record(project.folder / f"{number}.wav", seed=number)

    def stop_half_way(fraction):
        if fraction >= 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        add_audio(project, [project.folder], progress=stop_half_way)
    assert ids(project.reloaded()) == ["1", "2", "song"]


def test_two_writers_with_stale_snapshots_lose_nothing(project, track):
    files = [record(project.folder / f"{number}.wav", seed=number + 1) for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        changes = [pool.submit(add_audio, project, [file]) for file in files]
        changes += [pool.submit(project.update_track, track, **{field: "x"}) for field in ("tune", "title")]
    assert all(change.result() for change in changes)
    after = project.reloaded()
    assert len(after.tracks) == 9
    assert (after.track("song").tune, after.track("song").title) == ("x", "x")
    assert after.reloaded() is after


@pytest.mark.skipif(not shutil.which("git"), reason="It needs git.")
def test_git_merges_two_peoples_work(project, track):
    def git(*arguments):
        person = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        run = subprocess.run(
            ["git", *person, *arguments], cwd=project.folder, check=True, capture_output=True
        )
        return run.stdout.decode()

    def commit():
        git("add", "-A")
        git("commit", "-m", "Work")

    git("init", "-b", "main")
    commit()
    for seed, person in enumerate(("Ada", "Ben"), 1):
        git("checkout", "-b", person, "main")
        add_audio(project, [record(project.folder / f"tune by {person}.wav", seed=seed)])
        with Autosaver(project, person, track) as saver:
            saver.save(labelled(saver.loaded.annotation, "CSLoop1"))
        commit()
    git("merge", "Ada", "-m", "Merge")
    merged = Project.load(project.folder)
    assert sorted(ids(merged)) == ["song", "tune by Ada", "tune by Ben"]
    assert (merged.annotators(), merged.problems) == (["Ada", "Ben"], ())
    assert "versions" not in git("ls-files") and "lock" not in git("ls-files")


def test_a_manifest_as_editors_and_merges_leave_it_reads_the_same(project):
    path = project.folder / MANIFEST
    header, line = path.read_bytes().splitlines()
    path.write_bytes(
        b"\r\n".join([b"\xef\xbb\xbf" + header, b"<<<<<<< HEAD", line, b"=======", b"", b">>>>>>> b"])
    )
    assert (project.reloaded().tracks, project.reloaded().problems) == (project.tracks, ())


@pytest.mark.parametrize(
    "line",
    [
        '{"id": "cut sho',
        "[" * 100_000,
        "3",
        {"id": "../../out"},
        {"sha256": "../x"},
        {"duration": float("nan")},
    ],
    ids=lambda line: str(line)[:20],
)
def test_a_damaged_line_costs_only_itself_and_is_set_aside(project, track, line):
    if isinstance(line, dict):
        line = json.dumps({"id": "b", "audio": "b.wav", "sha256": track.content_hash, "duration": 1} | line)
    append(project, line)
    project = project.reloaded()
    assert ids(project) == ["song"]
    assert "line 3 is damaged" in project.problems[0]
    assert project.configure(name="Mended").problems == ()
    (copy,) = (project.folder / "set-aside").iterdir()
    assert line in copy.read_text("utf-8")


def test_unknown_fields_survive(project, track):
    path = project.folder / MANIFEST
    path.write_text(path.read_text().replace("}", ', "custom": [1]}'))
    project.update_track(track, tune="Solar").configure(suggestions=False)
    assert [json.loads(line)["custom"] for line in path.read_text().splitlines()] == [[1], [1]]
    assert project.reloaded().suggestions is False


def test_a_newer_project_is_never_rewritten(project, track):
    path = project.folder / MANIFEST
    path.write_text(newer := path.read_text().replace('"version": 1', '"version": 2'))
    for attempt in (
        project.reloaded,
        lambda: project.remove_track(track),
        lambda: Project.create(path.parent),
    ):
        with pytest.raises(ProjectError, match="newer Ritornello"):
            attempt()
    assert path.read_text() == newer


def test_a_removed_track_stays_out_until_it_is_named_and_then_has_its_annotations(project, track):
    with Autosaver(project, "Ada", track) as saver:
        saver.save(labelled(saver.loaded.annotation, "CSLoop1"))
    project = project.remove_track(track)
    assert add_audio(project, [project.folder]).project.tracks == ()
    (again,) = add_audio(project, [project.folder / "song.wav"]).tracks
    assert labels(project.read("Ada", again)) == ["CSLoop1"]


def test_the_limit_on_tracks_is_met_before_any_audio_is_read(project, track):
    with project.editing() as manifest:
        for number in range(MOST_TRACKS - 1):
            manifest.put(replace(track, id=str(number), audio=f"{number}.wav"))
    with pytest.raises(ProjectError, match="at most 20,000 tracks"):
        add_audio(project, [project.folder / "never looked for.wav"])
    append(project, json.dumps({"id": "more", "audio": "a", "sha256": track.content_hash, "duration": 1}))
    with pytest.raises(ProjectError, match="at most 20,000 tracks"):
        project.reloaded()


def test_summaries_tell_each_tracks_progress(project):
    files = [record(project.folder / f"{name}.wav", seed=len(name)) for name in ("done", "begun", "damaged")]
    added = add_audio(project, files)
    for track in added.tracks:
        with Autosaver(project, "Ada", track) as saver:
            saver.save(replace(labelled(saver.loaded.annotation, "CSLoop1"), done=track.id == "done"))
    saver.path.write_text("{")
    summaries = added.project.summaries("Ada")
    assert {name: summary.status for name, summary in summaries.items()} == {
        "song": Status.NOT_STARTED,
        "begun": Status.IN_PROGRESS,
        "damaged": Status.IN_PROGRESS,
        "done": Status.DONE,
    }
    assert summaries["begun"].coverage == {"loop": 0.25}


def test_a_study_brings_its_own_scheme(project, track):
    path = project.folder / "scheme.toml"
    path.write_text('name = "Form"\n[[dimension]]\nname = "form"\nlabel = [{name = "A"}]', "utf-8-sig")
    with Autosaver(Project.load(project.folder), "Ada", track) as saver:
        assert [lane.name for lane in saver.loaded.annotation.lanes] == ["form"]
    path.write_text("name = ")
    with pytest.raises(ProjectError, match=r"scheme\.toml"):
        Project.load(project.folder)


def test_a_copy_of_a_read_only_project_has_its_work_and_plays_its_audio(project, track, tmp_path):
    with Autosaver(project, "Ada", track) as saver:
        saver.save(labelled(saver.loaded.annotation, "CSLoop1"))
    for path in (saver.path, project.folder):
        path.chmod(0o555)
    copy = project.copy_to(tmp_path / "elsewhere")
    assert copy.audio_path(copy.tracks[0]) == project.audio_path(track)
    with Autosaver(copy, "Ada", copy.tracks[0]) as saver:
        saver.save(labelled(saver.loaded.annotation, "IO"))
    assert labels(copy.read("Ada", track)) == ["CSLoop1", "IO"]
    with pytest.raises(ProjectError, match="already holds"):
        project.copy_to(copy.folder)
