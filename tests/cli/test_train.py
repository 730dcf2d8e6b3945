import json

import pytest

from ritornello.analysis.suggestions import habits
from ritornello.analysis.suggestions.model import shipped_model
from ritornello.analysis.training.habits import Refit, TrackScore
from ritornello.errors import ModelError
from tests.analysis.suggestions.study import study_of_sixes


@pytest.fixture
def study(tmp_path):
    return study_of_sixes(tmp_path / "study")


def test_habits_are_adopted_only_when_asked_and_can_be_forgotten(cli, study):
    assert "run again with --adopt" in cli("train", study).out
    assert habits.adopted(study) is None
    result = json.loads(cli("train", study, "--adopt", "--json").out)
    assert (result["adopted"], len(result["tracks"])) == (True, 3)
    assert habits.adopted(study).lengths.argmax() + 1 == 6
    assert cli("train", study, "--forget").status == 0
    assert habits.adopted(study) is None


def test_a_track_without_audio_is_named(cli, study):
    (study / "from-20.wav").unlink()
    outcome = cli("train", study)
    assert outcome.status == 1
    assert "has 2 usable" in outcome.err
    assert "from-20" in outcome.err


def test_a_gain_within_the_noise_is_not_better():
    def better(*gains):
        return Refit(None, tuple(TrackScore("", 0.5, 0.5 + gain) for gain in gains)).better

    assert better(0.1, 0.05, 0.08)
    assert not better(0.4, -0.3, 0.0)


def test_a_damaged_file_of_habits_is_named(tmp_path):
    habits.adopt(tmp_path, habits.Habits.none(shipped_model()))
    path = tmp_path / habits.FILE_NAME
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ModelError, match=r"habits\.safetensors: the file is damaged"):
        habits.adopted(tmp_path)
