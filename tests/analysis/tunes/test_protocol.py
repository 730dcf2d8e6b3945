import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from ritornello.analysis.tunes.index import add_index, read_index
from ritornello.analysis.tunes.method import Example, Method, Prediction
from ritornello.analysis.tunes.methods import methods_named
from ritornello.analysis.tunes.paper.networks import contrastive_loss
from ritornello.analysis.tunes.paper.windows import Windowing
from ritornello.analysis.tunes.protocol import choose_subset, evaluate
from ritornello.errors import ProjectError
from ritornello.model.time import SECOND
from ritornello.progress import no_progress
from ritornello.project.cache import Cache
from ritornello.project.project import Project, Track
from tests.analysis.tunes.standards import write_index


def test_a_tune_needs_four_performers_and_each_counts_once(scheme):
    rows = [(tune, who) for tune in ("One", "Two") for who in ("Al", "Bo", "Cy", "Di", "DI", "")]
    rows += [("Three", who) for who in ("Al", "Bo", "Cy", "Cy")]
    tracks = [
        Track(f"t{n}", "", f"hash{n}", 60 * SECOND, tune=t, performer=p) for n, (t, p) in enumerate(rows)
    ]
    tracks.append(replace(tracks[0], id="copy", performer="Ed"))
    project = Project(Path("gig"), "", tuple(tracks), scheme)
    subset = choose_subset(project)
    assert subset.tunes == ("One", "Two")
    assert [each.track.id for each in subset.performances] == [f"t{n}" for n in (0, 1, 2, 3, 6, 7, 8, 9)]
    with pytest.raises(ProjectError, match="this library has 1"):
        choose_subset(replace(project, tracks=tuple(tracks[3:])))


class Spy(Method):
    name = "spy"

    def __init__(self):
        self.seen = []

    def features(self, sound, *, cache, progress):
        return np.array([int(sound.path.stem.replace("-", "")), sound.duration_s])

    def fit(self, examples, *, progress):
        def predict(features):
            self.seen.append((features, {e.features[0]: e.features[1] for e in examples}))
            return Prediction(np.zeros(2), np.array([0, 0, 0, 1]))

        return predict


def test_nothing_held_out_is_trained_on_and_a_tie_is_a_miss(tmp_path):
    index = read_index(write_index(tmp_path, tunes=2, performers=4), library=tmp_path)
    project, spy = add_index(Project.create(tmp_path), index).project, Spy()
    [result] = evaluate(project, choose_subset(project), [spy], middle=0.5, cache=Cache(None))
    assert len({query[0] for query, _ in spy.seen}) == 8
    for (name, seconds), training in spy.seen:
        assert len(training) == 6 and name not in training and min(training.values()) >= 27
        assert seconds == pytest.approx(18 - 1.5 * (name % 10))
    assert (result.figures()["top_1"], result.figures()["window_accuracy"]) == (0, 0.5)


def test_windows_are_ten_seconds_every_five():
    assert [(a // SECOND, b // SECOND) for a, b in Windowing().spans(24 * SECOND)] == [
        (0, 10),
        (5, 15),
        (10, 20),
    ]


def test_contrastive_positives_come_from_other_performances():
    vectors, tunes = torch.tensor([[1.0, 0], [0, 1], [1, 0]]), torch.tensor([0, 0, 1])
    assert contrastive_loss(vectors, tunes, torch.tensor([0, 0, 1])) == 0
    expected = (math.log(1 + math.exp(10)) + math.log(2)) / 2
    assert contrastive_loss(vectors, tunes, torch.tensor([0, 1, 2])).item() == pytest.approx(expected)


@pytest.mark.parametrize("name", ["knn", "linear", "mlp", "supcon", "harmonic-cnn"])
def test_each_of_the_papers_methods_learns_what_can_be_learned(name):
    random = np.random.default_rng(0)
    shapes = random.normal(size=(3, 96))

    def performance(tune):
        return (shapes[tune] + random.normal(size=(100, 96))).astype(np.float32)

    [method] = methods_named([name], ["mel-statistics"], Windowing(1, 0.1), epochs=5)
    predict = method.fit([Example(performance(n % 3), n % 3) for n in range(6)], progress=no_progress)
    assert [predict(performance(tune)).scores.argmax() for tune in range(3)] == [0, 1, 2]
