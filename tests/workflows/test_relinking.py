import numpy as np
import pytest
import soundfile

from ritornello.model.time import MILLISECOND, SECOND
from ritornello.project.relinking import relink
from tests.project.studio import RATE, record
from tests.workflows.file_steps import label, labels, on_disk, pick, saved, told, with_song


@pytest.fixture
def study(launch, tmp_path):
    """Two tracks. The first has a label, and is the one that opens."""
    record(tmp_path / "study" / "tune.wav", seed=1)
    ada = with_song(launch(), tmp_path / "study").open(tmp_path / "study")
    label(ada, "1", 1, 2)
    ada.quit()
    return tmp_path / "study"


def test_audio_renamed_within_the_project_is_found_by_itself(launch, study):
    (study / "audio").mkdir()
    (study / "song.wav").rename(study / "audio" / "renamed.wav")
    ada = launch().open(study / "ritornello.jsonl")
    ada.until(lambda: ada.window.workspace.sound)
    assert ada.window.workspace.track.audio == "audio/renamed.wav" and not ada.notices


@pytest.mark.parametrize(
    ("answer", "chosen"), [("Find the file…", "disk/a.wav"), ("Search a folder…", "disk")]
)
def test_missing_audio_leaves_editing_working_and_one_answer_finds_it_all(
    launch, study, tmp_path, answer, chosen
):
    (tmp_path / "disk").mkdir()
    for old, new in (("song.wav", "a.wav"), ("tune.wav", "b.wav")):
        (study / old).rename(tmp_path / "disk" / new)
    ada = launch().open(study)
    told(ada, f"The audio is missing. It was {study / 'song.wav'}.")
    label(ada, "2", 3, 4)
    saved(ada)
    assert on_disk(ada) == [(1, 2, "CSLoop1"), (3, 4, "CSLoop2")]
    ada.answer(answer)
    pick(ada, tmp_path / chosen)
    workspace = ada.window.workspace
    ada.until(lambda: workspace.sound)
    ada.settle()
    assert all(map(workspace.project.has_audio, workspace.project.tracks)) and not ada.notices


def test_audio_that_cant_be_decoded_is_named_and_replaced_by_a_good_copy(launch, study, tmp_path):
    (study / "song.wav").rename(tmp_path / "good.wav")
    (study / "song.wav").write_bytes(b"\0" * 5000)
    ada = launch().open(study)
    told(ada, "You can still edit")
    assert "song.wav" in ada.notices
    ada.answer("Choose another copy…")
    pick(ada, tmp_path / "good.wav")
    ada.until(lambda: ada.window.workspace.sound)
    assert not ada.notices


def test_another_copy_is_noticed_and_shifted_to(launch, sample, tmp_path):
    samples, rate = soundfile.read(sample / "first-light.ogg", stop=20 * 44_100, dtype="float32")
    folder = tmp_path / "clip"
    folder.mkdir()
    soundfile.write(folder / "song.wav", samples, rate)
    ada = launch().open(folder)
    label(ada, "1", 4, 9)
    [before] = ada.annotation.segments("loop")
    ada.quit()
    soundfile.write(folder / "song.wav", np.vstack([np.zeros((rate * 3 // 2, 2)), samples / 2]), rate)
    ada = launch().open(folder)
    told(ada, "isn't the copy of the audio that was annotated. Its music comes 1.500 s later")
    assert ada.annotation.segments("loop") == (before,)
    ada.answer("Shift by +1.500 s")
    [after] = ada.annotation.segments("loop")
    assert after.start - before.start == after.end - before.end == 1500 * MILLISECOND
    ada.quit()
    assert not launch().open(folder).notices


def test_an_offset_that_cant_be_measured_is_typed_and_previewed(launch, study, tmp_path):
    ada = launch().open(study)
    workspace = ada.window.workspace
    soundfile.write(tmp_path / "other.wav", np.zeros(10 * RATE), RATE)
    ada.choose("audio.choose")
    pick(ada, tmp_path / "other.wav")
    told(ada, "It is 2.000 s longer; the offset couldn't be measured")
    ada.answer("Try a shift…")
    assert labels(ada.window.editor.shown) == [(3, 4, "CSLoop1")]
    ada.type("-0.5")
    assert (labels(ada.window.editor.shown), labels(ada.annotation)) == (
        [(0.5, 1.5, "CSLoop1")],
        [(1, 2, "CSLoop1")],
    )
    ada.press("Return")
    saved(ada)
    assert (on_disk(ada), ada.annotation.duration) == ([(0.5, 1.5, "CSLoop1")], 10 * SECOND)
    project = relink(workspace.project, workspace.track, study / "song.wav")
    assert project.audio_path(workspace.track) == study / "song.wav"
