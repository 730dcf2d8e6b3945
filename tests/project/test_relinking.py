import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from ritornello.model.annotation import Annotation
from ritornello.model.time import MILLISECOND, SECOND
from ritornello.project.adding import add_audio
from ritornello.project.cache import Cache
from ritornello.project.copies import Parts, fitted, is_other_copy, note_decoded, other_copy, shifted
from ritornello.project.opening import open_paths
from ritornello.project.project import MANIFEST, Project
from ritornello.project.relinking import find_moved_audio, relink
from ritornello.resources import SAMPLE_PROJECTS
from tests.project.studio import labelled, record


def test_a_moved_project_plays_the_audio_inside_it_and_outside(project, tmp_path):
    outside = record(tmp_path / "library" / "far.wav", seed=1)
    add_audio(project, [outside])
    (tmp_path / "deeper").mkdir()
    moved = open_paths([project.folder.rename(tmp_path / "deeper" / "study")]).project
    assert [moved.audio_path(track) for track in moved.tracks] == [outside, moved.folder / "song.wav"]


def test_audio_renamed_inside_the_project_is_found_by_hash_for_everyone(project, track):
    record(project.folder / "a decoy of the same size.wav", seed=1)
    (project.folder / "audio").mkdir()
    project.audio_path(track).rename(project.folder / "audio" / "renamed.wav")
    assert not project.has_audio(track)
    relinked = find_moved_audio(project)
    assert (relinked.found, relinked.missing) == ((replace(track, audio="audio/renamed.wav"),), ())
    assert Project.load(project.folder).tracks == relinked.found


def test_opening_renamed_audio_returns_to_its_track(project, track):
    renamed = project.audio_path(track).rename(project.folder / "renamed.wav")
    assert open_paths([renamed]).project.tracks == (replace(track, audio="renamed.wav"),)


def test_audio_kept_elsewhere_is_this_persons_own_affair(project, track, tmp_path):
    (library := tmp_path / "library" / "disc").mkdir(parents=True)
    moved = project.audio_path(track).rename(library / "01.wav")
    manifest = (project.folder / MANIFEST).read_bytes()
    assert find_moved_audio(project).missing == (track,)
    assert find_moved_audio(project, [library.parent]).found == (track,)
    assert Project.load(project.folder).audio_path(track) == moved
    assert add_audio(project, [library]).tracks == (track,)
    assert (project.folder / MANIFEST).read_bytes() == manifest


def test_decoding_corrects_the_headers_duration(project, track):
    project = project.update_track(track, duration=SECOND)
    sound = Cache(None).sound(project.audio_path(track))
    assert note_decoded(project, project.tracks[0], sound).tracks == (track,)


@pytest.fixture(scope="module")
def music():
    return soundfile.read(SAMPLE_PROJECTS / "first-light" / "first-light.ogg", frames=44_100 * 40)[0].mean(
        axis=1
    )


@pytest.fixture
def annotated(tmp_path, music, scheme):
    """A project whose audio has been annotated, and is gone."""
    soundfile.write(audio := tmp_path / "song.wav", music, 44_100)
    opened, sound = open_paths([audio]), Cache(None).sound(audio)
    annotation = fitted(labelled(Annotation.blank(scheme, sound.duration), "CSLoop1", 10, 20), sound)
    assert not is_other_copy(annotation, sound)
    project = note_decoded(opened.project, opened.track, sound)
    audio.unlink()
    return project, annotation


@pytest.mark.parametrize("offset_ms", [0, 26, 1234, -2143, 17_143])
def test_another_copy_is_noticed_and_its_offset_measured(annotated, music, tmp_path, offset_ms):
    project, annotation = annotated
    frames = round(offset_ms * 44.1)
    copy = np.concatenate([np.zeros(max(frames, 0)), 0.5 * music[max(-frames, 0) : -100_000]])
    soundfile.write(tmp_path / "copy.mp3", copy, 44_100)
    project = relink(project, project.tracks[0], tmp_path / "copy.mp3")
    sound = Cache(None).sound(project.audio_path(project.tracks[0]))
    assert is_other_copy(annotation, sound)
    found = other_copy(project, annotation, sound)
    assert found.measured
    assert abs(found.offset - offset_ms * MILLISECOND) <= 3 * MILLISECOND
    moved = fitted(shifted(annotation, Parts.of(annotation), found.offset, sound.duration), sound)
    assert moved.segments("loop")[0].start == 10 * SECOND + found.offset
    assert not is_other_copy(moved, sound)


@pytest.mark.parametrize("seconds", [0.01, 15])
def test_for_other_audio_only_the_difference_in_length_is_offered(annotated, tmp_path, seconds):
    project, annotation = annotated
    sound = Cache(None).sound(record(tmp_path / "noise.wav", seconds=seconds))
    found = other_copy(project, annotation, sound)
    assert (found.measured, found.offset) == (False, sound.duration - annotation.duration)
    assert fitted(annotation, sound).lanes == annotation.lanes
    shutil.rmtree(project.folder / ".ritornello")
    assert other_copy(project, annotation, sound) == found
