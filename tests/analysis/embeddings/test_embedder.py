import re
import sys
import tomllib
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile

from ritornello.analysis.embeddings.barwise_tf import BANDS, STEPS, BarwiseTf
from ritornello.analysis.embeddings.clips import ClipEmbedder
from ritornello.analysis.embeddings.embedder import bar_spans, embed
from ritornello.analysis.embeddings.registry import embedder_named, embedding_choices
from ritornello.audio.sound import Sound
from ritornello.errors import Cancelled, FormatError, ModelError
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND, Span, to_ticks
from ritornello.project.cache import Cache


def spans_at(*edges_s):
    return [Span(to_ticks(start), to_ticks(end)) for start, end in pairwise(edges_s)]


BARS = spans_at(0, 2, 4.5, 6, 8)


class Loudness(ClipEmbedder):
    name, identity, rate, batch_size, longest_s = "loudness", "1", 8000, 2, 3.0

    def __init__(self):
        self.batches = []

    def embed_clips(self, clips):
        self.batches.append(clips.shape)
        return clips.mean(axis=1, keepdims=True)

    @property
    def clips_heard(self):
        return sum(count for count, _ in self.batches)


@pytest.fixture
def sound(tmp_path):
    """A ramp: its value is a hundredth of the time."""
    soundfile.write(tmp_path / "my.song.wav", np.arange(8 * 8000) / 8000 / 100, 8000)
    return Cache.default().sound(tmp_path / "my.song.wav")


@pytest.mark.parametrize(
    ("downbeats_s", "duration_s", "edges_s"),
    [([1, 3, 5], 7, [1, 3, 5, 7]), ([1, 3, 5], 5.5, [1, 3, 5]), ([0, 2, 4, 9], 4, [0, 2, 4]), ([], 4, [])],
)
def test_bars_leave_out_the_pickup_and_a_stub(downbeats_s, duration_s, edges_s):
    grid = Grid.from_seconds(downbeats_s, [1] * len(downbeats_s))
    assert bar_spans(grid, to_ticks(duration_s)) == spans_at(*edges_s)


def test_clips_are_batched_by_length_and_long_spans_are_averaged(sound):
    embedder = Loudness()
    vectors = embed(embedder, sound, [*BARS, Span(0, 8 * SECOND)])
    assert 100 * vectors[:, 0] == pytest.approx([1, 3.25, 5.25, 7, 4], abs=0.02)
    assert max(samples for _, samples in embedder.batches) <= 3 * 8000


def test_mending_a_bar_line_embeds_only_its_two_bars_and_undoing_none(sound):
    embedder, cache = Loudness(), Cache.default()
    first = embed(embedder, sound, BARS, cache=cache)
    mended = embed(embedder, sound, spans_at(0, 2, 4, 6, 8), cache=cache)
    assert (embedder.clips_heard, 100 * mended[1, 0]) == (6, pytest.approx(3, abs=0.01))
    assert np.array_equal(embed(embedder, sound, BARS, cache=cache), first)
    assert embedder.clips_heard == 6
    embedder.identity = "2"
    embed(embedder, sound, BARS, cache=cache)
    assert embedder.clips_heard == 10


def test_cancelled_work_is_kept(sound):
    def stop_half_way(fraction):
        if fraction >= 0.5:
            raise Cancelled

    embedder = Loudness()
    with pytest.raises(Cancelled):
        embed(embedder, sound, BARS, cache=Cache.default(), progress=stop_half_way)
    assert embedder.clips_heard == 2
    embed(embedder, sound, BARS, cache=Cache.default())
    assert embedder.clips_heard == 4


@pytest.mark.parametrize("wrong", [lambda clips: clips[:, 0], lambda clips: clips[:, :2] * np.nan])
def test_a_faulty_embedder_is_named(sound, wrong):
    embedder = Loudness()
    embedder.embed_clips = wrong
    with pytest.raises(ModelError, match="loudness: gave"):
        embed(embedder, sound, BARS)


@pytest.mark.parametrize("rate", [22_050, 44_100, 48_000])
def test_barwise_tf_is_in_decibels_at_the_right_step_and_band_at_any_rate(rate):
    times = np.arange(50 * rate) / rate
    sound = Sound.from_array(0.5 * np.sin(2 * np.pi * 1000 * times) * (times >= 2), rate)
    bar, long_bar = embed(BarwiseTf(), sound, [*spans_at(1, 3), *spans_at(0, 48)]).reshape(2, STEPS, BANDS)
    assert bar[60].argmax() == long_bar[90].argmax() == 20
    assert bar[60].max() == pytest.approx(31.3, abs=0.3)  # as librosa gives at 44,100 Hz
    assert bar[:46] == pytest.approx(max(bar.max(), long_bar.max()) - 80, abs=1e-3)
    assert bar[50:, 20].min() > 30


def precomputed(folder, sound, **arrays):
    np.savez(folder / "my.song.npz", **arrays)
    return embed(embedder_named(str(folder)), sound, BARS)


def test_precomputed_rows_for_each_bar_keep_their_order(sound, tmp_path):
    rows = np.arange(24).reshape(4, 2, 3)
    np.save(tmp_path / "my.song.npy", rows)
    for source in (tmp_path, tmp_path / "my.song.npy"):
        assert np.array_equal(embed(embedder_named(str(source)), sound, BARS), rows.reshape(4, 6))


STARTS = np.arange(80) / 10


@pytest.mark.parametrize(
    "timing",
    [
        {},
        {"frame_rate": 10},
        {"times": STARTS},
        {"times": np.arange(81) / 10},
        {"spans": STARTS[:, None] + [0, 0.1]},
    ],
)
def test_precomputed_frames_are_averaged_over_each_bar(sound, tmp_path, timing):
    vectors = precomputed(tmp_path, sound, features=STARTS[None, :, None] + 0.05, **timing)
    assert vectors[:, 0] == pytest.approx([1, 3.25, 5.25, 7])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"embeddings": np.ones((5, 3))}, "5 rows, but the track has 4 bars"),
        ({"a": np.ones((4, 3)), "b": np.ones((4, 3))}, "call one array 'embeddings'"),
        ({"embeddings": np.ones(4)}, "a row of numbers"),
        ({"embeddings": np.full((4, 3), np.nan)}, "aren't finite"),
        ({"embeddings": np.array([[{}]] * 4)}, "plain numbers"),
        ({"embeddings": np.ones((80, 3)), "times": STARTS[:9]}, "doesn't describe 80 rows"),
        ({"embeddings": np.ones((80, 3)), "times": STARTS[::-1]}, "forwards"),
        ({"embeddings": np.ones((80, 3)), "times": STARTS * 1000}, "the track lasts 8 s"),
    ],
)
def test_doubtful_precomputed_files_are_refused(sound, tmp_path, arrays, message):
    with pytest.raises(FormatError, match=rf"my\.song\.npz: .*{message}"):
        precomputed(tmp_path, sound, **arrays)


def test_a_track_without_its_file_is_named(sound, tmp_path):
    np.save(tmp_path / "other.npy", np.ones((4, 3)))
    with pytest.raises(ModelError, match=r"no my\.song\.npy"):
        embed(embedder_named(str(tmp_path)), sound, BARS)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mert", "ritornello models get mert"),
        ("facebook/wav2vec2-base-960h", "ritornello models get wav2vec2"),
        ("lab/net", "ritornello models get lab/net"),
        ("voice", "isn't an embedding"),
        ("mret", "Choose from barwise-tf, matpac, mert"),
        ("", "Choose from"),
    ],
)
def test_a_missing_embedding_is_never_replaced(name, message):
    with pytest.raises(ModelError, match=message):
        embedder_named(name)


def test_the_manual_s_plug_in_is_listed_and_used(sound, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs" / "models.md").read_text("utf-8")
    files = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", manual, re.DOTALL))
    [(group, offered)] = tomllib.loads(files["pyproject.toml"])["project"]["entry-points"].items()
    (package := tmp_path / "example-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: example\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        f"[{group}]\nspectrum = {offered['spectrum']}\nbroken = absent:Net"
    )
    (tmp_path / "spectrum_embedding.py").write_text(files["spectrum_embedding.py"], "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert "spectrum" in [choice.name for choice in embedding_choices()]
    vectors = embed(embedder_named("spectrum"), sound, BARS)
    assert vectors.shape == (len(BARS), 257)
    assert (np.diff(vectors[:, 0]) > 0).all()  # The sound rises.
    del sys.modules["spectrum_embedding"]
    with pytest.raises(ModelError, match=r"broken .* No module named 'absent'"):
        embedder_named("broken")
