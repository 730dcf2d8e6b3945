import csv
import json
import os
from itertools import pairwise

import numpy as np
import pytest

from ritornello.analysis.evaluation import estimates
from ritornello.analysis.evaluation.corpus import CorpusTrack
from ritornello.analysis.evaluation.search import chosen_elsewhere, folds_of
from ritornello.analysis.parallel import run_each
from ritornello.model.annotation import Annotation, Lane, Origin, Segment
from ritornello.model.grid import Grid
from ritornello.model.scheme import LaneKind
from ritornello.model.time import SECOND
from ritornello.project.adding import add_audio
from ritornello.project.autosave import Autosaver
from ritornello.project.project import Project
from tests.analysis.evaluation.sectioned_song import write_song

TRUE = (0, 8, 16, 24, 32)


def write_lab(path, edges, labels="ABCDEFGH"):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = zip(pairwise(edges), labels, strict=False)
    path.write_text("".join(f"{start}\t{end}\t{label}\n" for (start, end), label in rows))


@pytest.fixture
def audio(tmp_path):
    for seed, name in enumerate(["one", "two", "three"]):
        write_song(tmp_path / "audio" / f"{name}.wav", seed=seed)
    return tmp_path / "audio"


@pytest.fixture
def refs(tmp_path):
    (tmp_path / "refs").mkdir()
    return tmp_path / "refs"


@pytest.fixture
def evaluate(cli, audio, refs):
    def run(*options, segmenter="cbm", jobs=1):
        chosen = ["--segmenter", segmenter] if segmenter else []
        return cli("evaluate", refs, "--audio", audio, "--beats", audio, "--jobs", jobs, *chosen, *options)

    return run


def first_method(outcome, corpus="refs"):
    return json.loads(outcome.out)["methods"][0]["corpora"][corpus]


def test_a_bad_row_in_a_beats_file_is_reported(evaluate, audio, refs):
    write_lab(refs / "one.lab", TRUE)
    rows = (audio / "one.beats").read_text().splitlines()
    (audio / "one.beats").write_text("\n".join([*rows[:5], "oops\t2", *rows[5:]]))
    assert "one.beats, line 6" in evaluate().err


def test_each_trimming_counts_its_own_boundaries(evaluate, refs):
    """The estimate is 0 8 16 24 32."""
    write_lab(refs / "one.BLOCKS.lab", [0, 1, 8, 18, 30, 32], "#ABC#")
    mean = first_method(evaluate("--json"))["mean"]
    assert (mean["untrimmed"]["precision_0.5"], mean["untrimmed"]["recall_0.5"]) == (3 / 5, 3 / 6)
    assert (mean["trimmed"]["precision_0.5"], mean["trimmed"]["recall_0.5"]) == (1 / 3, 1 / 4)
    assert (mean["double-trimmed"]["precision_0.5"], mean["double-trimmed"]["recall_0.5"]) == (1 / 3, 1 / 2)
    assert mean["double-trimmed"]["f_3"] == pytest.approx(0.8)


def test_every_output_is_written_and_agrees(evaluate, refs, audio, tmp_path):
    write_song(audio / "=<b>.wav", seed=5)
    write_lab(refs / "=<b>.lab", TRUE)
    write_lab(refs / "two.lab", [0, 8, 12, 20, 32])
    outcome = evaluate("--out", out := tmp_path / "new" / "results", "--search", segmenter=None)
    assert (outcome.status, outcome.out) == (0, (out / "evaluation.txt").read_text("utf-8"))
    data = json.loads((out / "evaluation.json").read_bytes())
    assert [method["segmenter"] for method in data["methods"][:3]] == ["cbm", "foote", "lsd"]
    cbm = data["methods"][0]["corpora"]["refs"]
    assert (cbm["mean"]["untrimmed"]["f_0.5"], cbm["deviation"]["untrimmed"]["f_0.5"]) == pytest.approx(
        (0.8, 0.4 / 2**0.5)
    )
    assert "80.0 ± 28.3" in outcome.out
    rows = list(csv.DictReader((out / "evaluation.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 5 * 2 * 3
    assert not any(row["track"].startswith("=") for row in rows)
    page = (out / "evaluation.html").read_text("utf-8")
    assert "80.0 ± 28.3" in page
    assert "Sensitivity" in page
    assert "=&lt;b&gt;" in page
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("options", "expected"), [([], 1), (["--combine", "mean"], 0.5), (["--annotator", "Bob"], 0)]
)
def test_several_annotators(evaluate, refs, options, expected):
    write_lab(refs / "ann" / "one.lab", TRUE)
    write_lab(refs / "bob" / "one.lab", [0, 12, 32])
    assert first_method(evaluate("--json", *options))["mean"]["trimmed"]["f_0.5"] == expected


def test_one_persons_levels_are_not_several_annotators(evaluate, refs):
    (refs / "one" / "parsed").mkdir(parents=True)
    (refs / "one" / "textfile1.txt").write_text("0\tA, a\n8\tb\n16\tB, c\n24\td\n32\tEnd")
    (refs / "one" / "parsed" / "textfile1_lowercase.txt").write_text("0\ta\n8\tb\n16\tc\n24\td\n32\tEnd")
    assert first_method(evaluate("--json"))["mean"]["trimmed"]["f_0.5"] == 0.5
    assert first_method(evaluate("--json", "--lane", "lower"))["mean"]["trimmed"]["f_0.5"] == 1
    assert "no lane called 'middle', only" in evaluate("--lane", "middle").err


def test_a_project_is_scored_on_finished_work_by_people(cli, audio, tmp_path):
    project = add_audio(Project.create(tmp_path / "study"), [audio]).project
    grid = Grid.from_seconds(range(32), [1] * 32)
    work = {
        "one": (TRUE, Origin.ACCEPTED),
        "two": (TRUE[:2], Origin.DRAWN),
        "three": (TRUE, Origin.SUGGESTED),
    }
    for name, (edges, origin) in work.items():
        loops = [Segment(a * SECOND, b * SECOND, "CSLoop1", origin=origin) for a, b in pairwise(edges)]
        with Autosaver(project, "Ann", project.track(name)) as saver:
            saver.save(Annotation(32 * SECOND, (Lane("loop", LaneKind.EXCLUSIVE, loops),), grid, "Ann"))
    outcome = cli("evaluate", project.folder, "--annotated-bars", "--segmenter", "cbm")
    assert outcome.status == 0
    assert "100.0 ±  0.0" in outcome.out
    assert "Tracks scored: 1, on given bars, against the lane loop" in outcome.out
    assert "accepted suggestions" in outcome.out
    assert "covers only 25%" in outcome.err
    assert "a program's suggestions" in outcome.err


def test_bars_are_tracked_and_the_suggestions_can_be_scored(cli, audio):
    write_lab(audio / "one.lab", TRUE)
    outcome = cli("evaluate", audio / "one.lab", "--segmenter", "cbm", "--segmenter", "suggestions", "--json")
    data = json.loads(outcome.out)
    assert (data["bars"], data["methods"][1]["segmenter"]) == ("built-in", "suggestions")
    assert all(method["corpora"]["one.lab"]["mean"]["trimmed"]["recall_3"] > 0 for method in data["methods"])


def test_bad_tracks_are_named_and_the_rest_are_scored_in_parallel(evaluate, refs, audio):
    for name in ("one", "two", "noise", "absent", "no beats"):
        write_lab(refs / f"{name}.lab", TRUE)
    (audio / "noise.wav").write_bytes(b"not sound")
    write_song(audio / "no beats.wav").with_suffix(".beats").unlink()
    write_lab(refs / "three.lab", [0, 100, 200])
    outcome = evaluate("--json", jobs=2)
    assert outcome.status == 1
    assert sorted(first_method(outcome)["tracks"]) == ["one", "two"]
    for fault in (
        "noise.wav: this isn't audio",
        "no beats.beats",
        "three.lab: it runs to 3:20",
        "absent.lab: no track",
    ):
        assert fault in outcome.err


def dies_on_two(track):
    return os._exit(1) if track.name == "two" else track.name


def test_a_track_that_kills_its_process_costs_only_itself(tmp_path):
    tracks = [CorpusTrack("", name, tmp_path / name, [], None) for name in ("one", "two", "three", "four")]
    outcomes = {track.name: outcome for track, outcome in run_each(dies_on_two, tracks, jobs=2)}
    assert "its process died" in outcomes.pop("two").message
    assert [outcomes[name] for name in ("one", "three", "four")] == ["one", "three", "four"]


def test_an_interrupted_run_carries_on_and_follows_changes(evaluate, refs, audio, monkeypatch):
    for name in ("one", "two", "three"):
        write_lab(refs / f"{name}.lab", TRUE)
    decoded, decode = [], estimates.decode

    def interrupted_once(path):
        decoded.append(path.stem)
        if len(decoded) == 2:
            raise KeyboardInterrupt
        return decode(path)

    monkeypatch.setattr(estimates, "decode", interrupted_once)
    assert evaluate().status == 130
    assert first_method(evaluate("--json"))["mean"]["trimmed"]["f_0.5"] == 1
    assert decoded == ["one", "three", "three", "two"]
    write_lab(refs / "one.lab", [0, 12, 32])
    (audio / "two.beats").write_text("".join(f"{time}\t1\n{time + 1}\t2\n" for time in range(1, 31, 2)))
    tracks = first_method(evaluate("--json"))["tracks"]
    assert [tracks[name]["trimmed"]["f_0.5"] for name in ("one", "two", "three")] == [0, 0, 1]
    assert decoded[4:] == ["two"]


def test_precomputed_embeddings_are_read_afresh(evaluate, refs, tmp_path):
    write_lab(refs / "one.lab", [0, 10, 20, 26, 32])
    (folder := tmp_path / "vectors").mkdir()
    for lengths, expected in [([10, 10, 6, 6], 1), ([8, 8, 8, 8], 0)]:
        np.save(folder / "one.npy", np.repeat(np.eye(len(lengths)), lengths, axis=0))
        assert first_method(evaluate("--json", "--embedding", folder))["mean"]["trimmed"]["f_0.5"] == expected
    write_lab(refs / "two.lab", TRUE)
    assert "this is one track's" in evaluate("--embedding", folder / "one.npy").err


def test_a_tracks_settings_never_depend_on_its_own_scores():
    random = np.random.default_rng(0)
    scores, folds = random.random((12, 6, 3, 2, 3)), folds_of([*"abcdefghijk", "a"], 4)
    assert folds[0] == folds[11]
    before = chosen_elsewhere(scores, folds, ["pop"] * 12)
    unchosen = (before[0] + 1) % 6
    scores[0, unchosen] = 100
    after = chosen_elsewhere(scores, folds, ["pop"] * 12)
    assert (after[folds == 0] == before[0]).all()
    assert (after[folds != 0] == unchosen).all()


def test_corpora_are_reported_side_by_side(cli, audio, tmp_path):
    write_lab(tmp_path / "pop" / "one.lab", TRUE)
    write_lab(tmp_path / "jazz" / "two.lab", [0, 12, 32])
    lines = cli(
        "evaluate", tmp_path / "pop", tmp_path / "jazz", "--audio", audio, "--beats", audio, "--jobs", 1
    ).out.splitlines()
    assert lines[1].index("pop F 3 s") < lines[1].index("jazz F 0.5 s")
    assert lines[3].split()[-12::3] == ["100.0", "100.0", "50.0", "50.0"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--embedding", "mert"], "ritornello models get mert"),
        (["--segmenter", "cmb"], "Choose from"),
        (["--search"], "at least two different tracks"),
        (["--folds", "1"], "at least 2"),
        (["--annotator", "nobody"], "no track has both"),
        (["--report", "song.wav"], "must end in .html"),
    ],
)
def test_mistakes_are_explained(evaluate, refs, options, message):
    write_lab(refs / "one.lab", TRUE)
    outcome = evaluate(*options)
    assert (outcome.status, outcome.out, message in outcome.err) == (1, "", True)
