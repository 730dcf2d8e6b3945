import shutil

import jams as stock_jams
import numpy as np
import pytest
import soundfile

from ritornello.formats import jams, registry
from ritornello.model.annotation import Origin
from ritornello.model.time import SECOND
from ritornello.resources import SAMPLE_PROJECTS, default_scheme

SAMPLE = SAMPLE_PROJECTS / "first-light"
TRUTH_FILE = SAMPLE / "annotations" / "example-a" / "first-light.jams"


def read(path):
    return registry.read(path, scheme=default_scheme()).annotation


def share_found(wanted, found, within_s):
    return np.mean([np.abs(np.array(found) - time).min() <= within_s * SECOND for time in wanted])


@pytest.fixture
def clips(tmp_path):
    samples, rate = soundfile.read(SAMPLE / "first-light.ogg", frames=1_500_000)
    (tmp_path / "clips").mkdir()
    for name, clip in zip(("one", "two"), np.array_split(samples, 2), strict=True):
        soundfile.write(tmp_path / "clips" / f"{name}.wav", clip, rate)
    return tmp_path / "clips"


def test_a_song_gets_its_bars_and_loops_in_a_file_that_stock_jams_validates(cli, tmp_path):
    assert cli("analyze", SAMPLE / "first-light.ogg", "--out", tmp_path).status == 0
    stock = stock_jams.load(str(tmp_path / "first-light.jams"))
    assert {each.annotation_metadata.annotator.name.split()[0] for each in stock.annotations} == {
        "Ritornello"
    }
    draft, truth = read(tmp_path / "first-light.jams"), read(TRUTH_FILE)
    assert share_found(truth.grid.downbeats, draft.grid.downbeats, 0.07) > 0.9
    assert share_found(truth.lane("loop").edges, draft.lane("loop").edges, 0.5) >= 0.7
    assert all(s.origin is Origin.SUGGESTED and 0 <= s.confidence <= 1 for s in draft.segments("loop"))


def test_given_beats_are_used_and_a_change_to_them_is_noticed(cli, clips, tmp_path):
    for period_s in (0.5, 0.4):
        rows = [f"{beat * period_s:.1f}\t{beat % 4 + 1}\r\n" for beat in range(30)]
        (clips / "one.beats").write_text("".join(rows))
        outcome = cli("analyze", clips, "--beats", clips, "--out", tmp_path, "--jobs", 1)
        assert read(tmp_path / "one.jams").grid.downbeats[1] == round(4 * period_s * SECOND)
        assert outcome.status == 1 and "two.beats" in outcome.err


def test_a_bad_file_stops_nothing_and_a_second_run_does_only_what_is_left(cli, clips, tmp_path):
    out = tmp_path / "drafts"
    (clips / "bad.mp3").write_text("Not audio")
    first = cli("analyze", clips, "--out", out, "--jobs", 2)
    assert first.status == 1 and "bad.mp3" in first.err and "2 written, 1 failed" in first.out
    in_parallel = (out / "two.jams").read_bytes()
    (out / "two.jams").unlink()
    (clips / "bad.mp3").unlink()
    second = cli("analyze", clips, "--out", out, "--jobs", 1)
    assert second.status == 0 and "1 written, 1 up to date" in second.out
    assert (out / "two.jams").read_bytes() == in_parallel
    assert "2 written" in cli("analyze", clips, "--out", out, "--jobs", 1, "--segmenter", "cbm").out


def test_without_the_cache_nothing_else_is_written(cli, clips, tmp_path, home):
    for _ in range(2):
        assert "1 written" in cli("analyze", clips / "one.wav", "--out", tmp_path, "--no-cache").out
    assert not list(home.rglob("*.*"))


@pytest.mark.parametrize("content", [TRUTH_FILE.read_bytes(), b"my notes"], ids=["annotation", "other"])
def test_someones_work_is_never_overwritten(cli, clips, tmp_path, content):
    (tmp_path / "one.jams").write_bytes(content)
    outcome = cli("analyze", clips / "one.wav", "--out", tmp_path)
    assert outcome.status == 1 and "isn't a draft" in outcome.err
    assert (tmp_path / "one.jams").read_bytes() == content


def test_two_files_of_one_name_do_not_share_a_draft(cli, clips, tmp_path):
    shutil.copy(clips / "two.wav", tmp_path / "ONE.wav")
    outcome = cli(
        "analyze", clips / "one.wav", clips / "one.wav", tmp_path / "ONE.wav", "--out", tmp_path / "out"
    )
    assert "ONE.wav" in outcome.err and "1 written, 1 failed" in outcome.out


@pytest.mark.parametrize("frames", [1, 800, 80_000])
@pytest.mark.parametrize("options", [(), ("--embedding", "barwise-tf", "--segmenter", "cbm")])
def test_silence_of_any_length_gets_a_valid_draft_without_bars(cli, tmp_path, frames, options):
    soundfile.write(tmp_path / "quiet.wav", np.zeros(frames), 8000)
    outcome = cli("analyze", tmp_path / "quiet.wav", "--out", tmp_path, *options)
    assert outcome.status == 0 and "no beat" in outcome.err
    assert not len(jams.from_bytes((tmp_path / "quiet.jams").read_bytes(), scheme=default_scheme()).grid)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--embedding", "mert"), "ritornello models get mert"),
        (("--tracker", "beat-this"), "ritornello models get beat-this"),
        (("--segmenter", "guess"), "guess"),
        (("--beats", "nowhere"), "nowhere"),
        (("--jobs", 0), "--jobs"),
    ],
)
def test_a_wrong_choice_is_refused_before_any_work(cli, clips, tmp_path, options, cause):
    outcome = cli("analyze", clips, "--out", tmp_path / "out", *options)
    assert outcome.status == 1 and cause in outcome.err
    assert not (tmp_path / "out").exists()
