import json

import numpy as np
import pytest
import soundfile
import soxr

from ritornello.analysis.bars import built_in, mending
from ritornello.analysis.bars.decoder import decode
from ritornello.analysis.bars.trackers import listen
from ritornello.analysis.pipeline import tracked_grid
from ritornello.audio.sound import Sound
from ritornello.errors import ModelError
from ritornello.model.grid import Grid
from ritornello.model.time import MILLISECOND, SECOND
from ritornello.progress import no_progress
from ritornello.project.cache import Cache
from tests.analysis.bars.making import RATE, band, bars, downbeat_f

FOUR = bars([4] * 12, bpm=116)


def tracked(samples, rate=RATE):
    return tracked_grid(Sound.from_array(samples, rate), cache=Cache(None))


@pytest.mark.parametrize(
    ("truth", "parts"),
    [
        pytest.param(FOUR, 2, id="4/4"),
        pytest.param(bars([3] * 16, bpm=138), 2, id="3/4"),
        pytest.param(bars([2] * 16, bpm=60), 3, id="slow 6/8"),
        pytest.param(bars([4] * 12, bpm=96), 3, id="12/8"),
        pytest.param(bars([4] * 12, pickup=1), 2, id="pickup"),
        pytest.param(bars([4] * 12, start_s=0), 2, id="from the first sample"),
        pytest.param(bars([4] * 10 + [2] + [4] * 10), 2, id="short bar"),
        pytest.param(bars([4] * 20, bpm=100, end_bpm=126), 2, id="drift"),
    ],
)
def test_the_bars_of_a_band_are_found(truth, parts):
    assert downbeat_f(truth, tracked(band(truth, parts=parts))) >= 0.95


@pytest.mark.parametrize(("bpm", "parts"), [(104, 2), (72, 3)], ids=["2/4", "6/8"])
def test_quick_bars_of_two_need_at_most_their_metre_set(bpm, parts):
    truth = bars([2] * 24, bpm=bpm)
    evidence = listen(Sound.from_array(band(truth, parts=parts), RATE), cache=Cache(None))
    assert downbeat_f(truth, mending.set_metre(decode(evidence), 0, 2, evidence=evidence)) == 1


def test_beats_lie_on_the_onsets():
    errors = tracked(band(FOUR)).downbeats[:10] - FOUR.downbeats[:10]
    assert np.abs(errors).max() < 15 * MILLISECOND


@pytest.mark.parametrize(("rate", "gain"), [(8000, 1), (48_000, 1), (RATE, 0.01)])
def test_rate_and_level_do_not_matter(rate, gain):
    assert downbeat_f(FOUR, tracked(soxr.resample(band(FOUR), RATE, rate) * gain, rate)) == 1


def drone(seconds):
    clock = np.arange(seconds * RATE) / RATE
    return 0.05 * sum(np.sin(2 * np.pi * hz * clock) for hz in (110, 165, 277)) * np.minimum(clock / 3, 1)


def test_bars_reach_at_most_one_bar_into_a_beatless_intro():
    truth = bars([4] * 12, start_s=20)
    samples = band(truth)
    samples[: 20 * RATE] += drone(20)
    found = tracked(samples)
    assert found.times[0] > 17.9 * SECOND
    assert downbeat_f(truth, found) == 1


@pytest.mark.parametrize(
    "samples",
    [
        np.zeros(20 * RATE),
        drone(20),
        np.random.default_rng(0).normal(0, 0.1, 20 * RATE),
        np.full(20 * RATE, 0.3),
    ],
    ids=["silence", "drone", "noise", "offset"],
)
def test_sound_without_a_beat_gives_no_grid(samples):
    assert tracked(samples) == Grid()


@pytest.mark.parametrize("length", [1, 440, 4000, RATE, 3 * RATE])
def test_a_very_short_sound_gives_no_beats_beyond_its_end(length):
    assert np.all(tracked(band(FOUR)[RATE:][:length]).times <= length * SECOND // RATE)


def test_a_long_track_is_heard_in_blocks_that_join_up(monkeypatch):
    truth = bars([4] * 30)
    sound, reports = Sound.from_array(band(truth), RATE), []
    whole = built_in.hear(sound, built_in.WEIGHTS, no_progress)
    monkeypatch.setattr(built_in, "_BLOCK_S", 24)
    pieces = built_in.hear(sound, built_in.WEIGHTS, reports.append)
    assert len(reports) == 3
    assert pieces.beat == pytest.approx(whole.beat, abs=0.05)
    assert downbeat_f(truth, decode(pieces)) == 1


def test_evidence_is_cached(tmp_path, monkeypatch):
    sound, cache = Sound.from_array(band(FOUR), RATE), Cache(tmp_path)
    sound.content_hash = "band"
    first = listen(sound, cache=cache)
    monkeypatch.setattr(built_in, "hear", None)
    assert np.array_equal(listen(sound, cache=cache).beat, first.beat)


def test_an_unknown_tracker_is_refused_with_the_choices():
    with pytest.raises(ModelError, match="built-in, beat-this"):
        listen(Sound.from_array(np.zeros(9), RATE), tracker="madmom", cache=Cache(None))


def test_analyze_writes_the_bars(cli, tmp_path):
    soundfile.write(tmp_path / "band.flac", band(FOUR), RATE)
    assert cli("analyze", tmp_path / "band.flac", "--out", tmp_path).status == 0
    annotations = json.loads((tmp_path / "band.jams").read_bytes())["annotations"]
    beats = next(each["data"] for each in annotations if each["namespace"] == "beat")
    assert (
        downbeat_f(FOUR, Grid.from_seconds(*zip(*((b["time"], b["value"]) for b in beats), strict=True))) == 1
    )


def test_the_weights_are_small_enough_to_ship():
    assert built_in.WEIGHTS.stat().st_size < 8e6
