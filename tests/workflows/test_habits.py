import json

import pytest

from ritornello.analysis.suggestions.habits import FILE_NAME
from tests.analysis.suggestions.study import study_of_sixes


@pytest.fixture
def study(tmp_path):
    return study_of_sixes(tmp_path / "study")


def loop_bars(person):
    grid, loops = (
        person.annotation.grid,
        [b.segment for b in person.window.analyst.pending if b.lane == "loop"],
    )
    return [grid.bar_at(loop.end) - grid.bar_at(loop.start) for loop in loops[:-1]]


def test_a_study_s_habits_are_learned_reported_adopted_and_forgotten(launch, study, cli):
    person = launch(analyse=True).open(study)
    shipped = loop_bars(person)
    assert set(shipped) != {6}

    person.choose("habits.learn")
    person.settle()
    scores = json.loads(cli("train", study, "--json").out)
    assert scores["refitted"] > scores["shipped"] + 0.3
    assert f"from {scores['shipped']:.2f} to {scores['refitted']:.2f} on 3 finished tracks" in person.notices
    assert not (study / FILE_NAME).exists()

    person.answer("Use in this project")
    person.settle()
    assert set(loop_bars(person)) == {6}

    person.choose("habits.forget")
    person.settle()
    assert loop_bars(person) == shipped


def test_too_few_finished_tracks_are_explained(person):
    person.choose("habits.learn")
    person.settle()
    assert "needs 3 or more tracks that are marked done" in person.notices
