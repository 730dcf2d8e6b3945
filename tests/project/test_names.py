import unicodedata
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from ritornello.errors import ProjectError
from ritornello.project.adding import add_audio
from ritornello.project.autosave import Autosaver
from ritornello.project.names import annotator_folder, annotator_name, folded, is_safe, safe_stem
from tests.project.studio import labelled, labels, record

AWKWARD = [
    "../../escape",
    "/etc/x",
    "..",
    ".",
    "a\\b",
    "C:x",
    "CON",
    "nul.txt",
    "dot.",
    "a/b",
    "a_b",
    "a%2Fb",
]
names = st.text(st.sampled_from("aA./\\:%2F éß\0\n") | st.characters(), min_size=1, max_size=12)


def assert_one_plain_name(name):
    assert is_safe(name)
    assert PurePosixPath(name).parts == PureWindowsPath(name).parts == (name,)
    assert not name.startswith(".") and not name.endswith((".", " "))


@given(st.text(max_size=300) | names)
@example("é" * 300)
@example("COM1 .x")
def test_any_text_gives_a_safe_stem(text):
    assert_one_plain_name(safe_stem(text))


@given(names, names)
def test_different_people_never_share_a_folder(first, second):
    assume(first.split() and second.split())
    assert_one_plain_name(annotator_folder(first))
    if folded(annotator_name(first)) != folded(annotator_name(second)):
        assert folded(annotator_folder(first)) != folded(annotator_folder(second))


def test_awkward_names_stay_inside_the_project_and_read_back(project, track):
    people = [*AWKWARD, "Zoë Šťastná", "山田"]
    for person in people:
        with Autosaver(project, person, track) as saver:
            saver.save(labelled(saver.loaded.annotation, "CSLoop1"))
        assert saver.path.resolve().parents[1] == project.folder / "annotations"
        assert project.read(person, track).annotator == person
    assert sorted(project.annotators()) == sorted(people)


@pytest.mark.parametrize("spelling", ["ZOË", " zoë ", unicodedata.normalize("NFD", "Zoë")])
def test_another_spelling_is_the_same_person(project, track, spelling):
    with Autosaver(project, "Zoë", track) as saver:
        saver.save(labelled(saver.loaded.annotation, "CSLoop1"))
    with Autosaver(project, spelling, track) as saver:
        saver.save(labelled(saver.loaded.annotation, "IO"))
    assert project.annotators() == ["Zoë"]
    assert labels(project.read("Zoë", track)) == ["CSLoop1", "IO"]


@pytest.mark.parametrize(("name", "cause"), [("  ", "needs a name"), ("x" * 300, "too long")])
def test_unusable_names_are_refused(project, track, name, cause):
    with pytest.raises(ProjectError, match=cause):
        project.annotation_path(name, track)


def test_tracks_with_one_stem_get_files_that_differ_on_any_disk(project):
    others = [project.folder / name for name in ("SONG.flac", "live/Song.wav", "demo/song.wav")]
    project = add_audio(project, [record(path, seed=n + 1) for n, path in enumerate(others)]).project
    assert len({folded(project.annotation_path("Ada", track).name) for track in project.tracks}) == 4
    assert project.track("song").audio == "song.wav"
