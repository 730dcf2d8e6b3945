from pathlib import Path

import numpy as np
import pytest
import torch

from ritornello.analysis.bars.built_in import WEIGHTS, load_network
from ritornello.analysis.bars.features import Views, inputs_of, views_of
from ritornello.analysis.training.bars import corpus, fit
from ritornello.analysis.training.bars.examples import Example, save_example
from ritornello.analysis.training.bars.labels import label_recording
from ritornello.analysis.training.bars.learner import Learner
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND
from tests.analysis.bars.making import band, bars, downbeat_f

TRUTH = bars([4] * 12, end_bpm=130)


def test_torch_trains_the_network_that_numpy_runs():
    network, views = load_network(WEIGHTS), views_of(band(bars([4] * 3)))
    learner = Learner({name: torch.from_numpy(weight) for name, weight in network.weights.items()})
    with torch.no_grad():
        logits = learner.logits(*inputs_of(Views(*(torch.from_numpy(view)[None] for view in views)), torch))
    for trained, run in zip(logits, network.logits(*inputs_of(views)), strict=True):
        np.testing.assert_allclose(trained[0], run, atol=5e-3)


def test_training_from_nothing_writes_weights_of_the_shipped_shapes(tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "_BATCH", 1)
    monkeypatch.setattr("ritornello.analysis.training.bars.excerpts.FRAMES", 96)
    save_example(tmp_path / "a.npz", [band(TRUTH)], times_s=TRUTH.times / SECOND, positions=TRUTH.positions)
    examples, out = {"rwc_pop": [Example.load(tmp_path / "a.npz")]}, tmp_path / "out.safetensors"
    fit.fit(examples, out, steps=1, rate=1e-3, start_from=None, say=print)
    trained, shipped = load_network(out).weights, load_network(WEIGHTS).weights
    assert {name: w.shape for name, w in trained.items()} == {name: w.shape for name, w in shipped.items()}
    assert all(np.isfinite(weight).all() for weight in trained.values())


@pytest.mark.parametrize(("late_frames", "trusted"), [(0, True), (25, False)])
def test_a_recording_is_labelled_only_if_the_teacher_hears_the_same_beats(tmp_path, late_frames, trusted):
    teacher = np.zeros((2600, 2))
    teacher[TRUTH.times * 100 // SECOND + late_frames, (TRUTH.positions == 1).astype(int)] = 1
    save_example(tmp_path / "a.npz", [band(TRUTH)], teacher=teacher)
    label_recording(tmp_path / "a.npz", tmp_path / "labels.npz", WEIGHTS)
    assert (tmp_path / "labels.npz").exists() == trusted
    if trusted:
        labels = np.load(tmp_path / "labels.npz")
        assert downbeat_f(TRUTH, Grid.from_seconds(labels["times_s"], labels["positions"])) == 1


def test_held_out_music_is_never_made_into_examples(tmp_path):
    names = [f"rwc_pop/{n}.json" for n in range(7)] + ["recorded_bars/a.opus", "recorded_vocals/jam_a.opus"]
    for path in (tmp_path / name for name in names):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    work = tmp_path / "work"
    jobs = [*corpus.score_jobs(tmp_path, work), *corpus.sound_jobs(tmp_path, tmp_path, work)]
    sources = {job.source for job in jobs if job.source.is_relative_to(tmp_path)}
    assert sorted(path.stem for path in sources if path.is_file()) == ["1", "2", "3", "4", "6"]


def test_every_take_of_a_piece_is_on_one_side_of_the_split():
    sides = [
        {corpus.is_set_aside(Path(f"songs/style{n}#{take}#0.npz")) for take in range(5)} for n in range(60)
    ]
    assert all(len(side) == 1 for side in sides)
    assert 4 <= sides.count({True}) <= 20


def test_the_command_names_what_it_lacks(cli, tmp_path):
    options = ("--corpus", "--renders", "--work", "--madmom-python", "--out")
    outcome = cli("train", "bars", *(word for option in options for word in (option, tmp_path / "none")))
    assert outcome.status != 0
    assert "rwc_pop" in outcome.err
