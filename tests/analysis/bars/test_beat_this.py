"""No test has the published weights. The peer is installed with:

pip install --no-deps beat-this rotary-embedding-torch einops
"""

import numpy as np
import pytest
import soundfile
import torch

from ritornello.analysis.bars import beat_this
from ritornello.analysis.bars.decoder import decode
from ritornello.analysis.bars.evidence import FPS
from ritornello.analysis.bars.trackers import default_tracker, listen
from ritornello.audio.sound import Sound
from ritornello.errors import ModelError
from ritornello.model.time import SECOND
from ritornello.progress import no_progress
from ritornello.project.cache import Cache
from tests.analysis.bars.making import RATE, band, bars, downbeat_f

SMALL = {"transformer_dim": 8, "n_layers": 2, "head_dim": 4, "stem_dim": 4}
BANDS = np.random.default_rng(0).random((40, 128), np.float32) * 5
PEER_LOGITS = [[0.81436, -0.3005], [0.47259, 0.10508], [0.90997, 0.24002], [0.12397, -0.21783]]
"""What the package's network gives for every tenth frame of `BANDS`, with `small_weights`."""


def small_weights():
    def norm(name, width):
        return {f"{name}.{part}": (width,) for part in ("weight", "bias", "running_mean", "running_var")}

    def linear(name, inputs, outputs):
        return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}

    def layer(attention, feed, width):
        return {
            f"{attention}.norm.gamma": (width,),
            f"{attention}.rotary_embed.freqs": (2,),
            f"{attention}.to_qkv.weight": (3 * width, width),
            **linear(f"{attention}.to_gates", width, width // 4),
            f"{attention}.to_out.0.weight": (width, width),
            f"{feed}.net.0.gamma": (width,),
            **linear(f"{feed}.net.1", width, 4 * width),
            **linear(f"{feed}.net.4", 4 * width, width),
        }

    shapes = norm("frontend.stem.bn1d", 128) | norm("frontend.stem.bn2d", 4)
    shapes["frontend.stem.conv2d.weight"] = (4, 1, 4, 3)
    for block, width in ((f"frontend.blocks.{n}", 4 << n) for n in range(3)):
        for axis in "FT":
            shapes |= layer(f"{block}.partial.attn{axis}", f"{block}.partial.ff{axis}", width)
        shapes |= {f"{block}.conv2d.weight": (2 * width, width, 2, 3)} | norm(f"{block}.norm", 2 * width)
    shapes |= linear("frontend.linear", 128, 8) | linear("task_heads.beat_downbeat_lin", 8, 2)
    for n in range(2):
        shapes |= layer(f"transformer_blocks.layers.{n}.0", f"transformer_blocks.layers.{n}.1", 8)
    shapes["transformer_blocks.norm.gamma"] = (8,)
    rng = np.random.default_rng(0)

    def values(name, shape):
        if name.endswith("freqs"):
            return np.array([1, 0.01])
        if len(shape) > 1:
            return rng.normal(0, np.prod(shape[1:]) ** -0.5, shape)
        return rng.normal(0, 0.1, shape) if name.endswith(("bias", "mean")) else rng.uniform(0.5, 1.5, shape)

    return {name: torch.tensor(values(name, shape), dtype=torch.float32) for name, shape in shapes.items()}


def checkpoint(folder, weights, **settings):
    tensors = {f"model.{name}": tensor for name, tensor in weights.items()}
    torch.save({"state_dict": tensors, "hyper_parameters": settings}, folder / "final0.ckpt")
    return folder / "final0.ckpt"


@pytest.fixture
def peer():
    return pytest.importorskip("beat_this.model.beat_tracker").BeatThis


def peer_logits(network, bands):
    with torch.no_grad():
        heads = network.eval()(torch.from_numpy(bands)[None])
    return torch.stack((heads["beat"][0], heads["downbeat"][0]), 1).numpy()


@pytest.mark.parametrize("settings", [{}, SMALL | {"sum_head": False, "partial_transformers": False}])
def test_the_adapter_equals_the_packages_network(peer, tmp_path, settings):
    torch.manual_seed(0)
    network = peer(**settings)
    for name, tensor in network.state_dict().items():
        if tensor.is_floating_point() and not name.endswith("freqs"):
            tensor += 0.03 * torch.randn_like(tensor)
    ours = beat_this.BeatThis(checkpoint(tmp_path, network.state_dict(), **settings)).logits(BANDS)
    assert ours.std(0).min() > 0.01
    assert ours == pytest.approx(peer_logits(network, BANDS), abs=1e-4)


def test_the_noted_logits_are_the_packages(peer):
    network = peer(**SMALL)
    network.load_state_dict(small_weights())
    assert peer_logits(network, BANDS)[::10] == pytest.approx(np.array(PEER_LOGITS), abs=1e-4)


def test_the_adapter_gives_the_noted_logits(tmp_path):
    logits = beat_this.BeatThis(checkpoint(tmp_path, small_weights())).logits(BANDS)
    assert logits[::10] == pytest.approx(np.array(PEER_LOGITS), abs=1e-4)


def test_its_input_is_the_published_spectrogram():
    sound = Sound.from_array(band(bars([4, 4])), RATE)
    samples, window = torch.from_numpy(sound.mono(RATE)), torch.hann_window(1024)
    spectra = torch.stft(samples, 1024, 441, window=window, normalized=True, return_complex=True)
    mels = np.linspace(30 / (200 / 3), 15 + np.log(11) / (np.log(6.4) / 27), 130)
    corners_hz = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    filters = [np.interp(np.arange(513) * RATE / 1024, corners_hz[n : n + 3], [0, 1, 0]) for n in range(128)]
    expected = np.log1p(1000 * np.array(filters) @ spectra.abs().numpy()).T
    assert beat_this.log_mels(sound, 40, 200) == pytest.approx(expected[40:200], abs=5e-3)


@pytest.mark.parametrize("frames", [1, 700, 1488, 1489, 1500, 2977])
def test_windows_cover_each_frame_once(monkeypatch, frames):
    class Echo:
        def __init__(self, path):
            pass

        def logits(self, bands):
            assert len(bands) == min(frames + 12, 1500)
            return bands[:, :2]

    monkeypatch.setattr(beat_this, "BeatThis", Echo)
    monkeypatch.setattr(beat_this, "evidence_of", lambda logits: logits)
    sound = Sound.from_array(np.random.default_rng(0).normal(0, 0.1, (frames - 1) * 441 + 200), RATE)
    expected = beat_this.log_mels(sound, 0, frames)[:, :2]
    assert beat_this.hear(sound, None, no_progress) == pytest.approx(expected, abs=1e-3)


def test_its_kind_of_peaks_decode_into_bars():
    truth = bars([3] * 20, bpm=131)
    logits = np.full((truth.times[-1] * FPS // SECOND + FPS, 2), -8, np.float32)
    for frame, position in zip(np.rint(truth.times * FPS / SECOND).astype(int), truth.positions, strict=True):
        logits[frame - 1 : frame + 2, 0] = 1, 5, 2
        logits[frame + 2, 1] = 4 if position == 1 else -5
    assert downbeat_f(truth, decode(beat_this.evidence_of(logits))) == 1


def test_it_is_the_default_once_its_weights_are_added(cli, tmp_path):
    samples = band(bars([4]))
    sound = Sound.from_array(samples, RATE)
    soundfile.write(tmp_path / "band.wav", samples, RATE)
    refused = cli("analyze", tmp_path / "band.wav", "--out", tmp_path, "--tracker", "beat-this")
    assert refused.status != 0
    assert "ritornello models get beat-this" in refused.err
    assert default_tracker() == "built-in"
    path = checkpoint(tmp_path, small_weights())
    assert cli("models", "add", "beat-this", path).status == 0
    assert default_tracker() == "beat-this"
    assert np.array_equal(
        listen(sound, cache=Cache(None)).beat, beat_this.hear(sound, path, no_progress).beat
    )
    assert cli("analyze", tmp_path / "band.wav", "--out", tmp_path).status == 0


@pytest.mark.parametrize("damage", [None, torch.full((8,), torch.nan), torch.ones(5)])
def test_unfit_weights_are_refused_by_name(tmp_path, damage):
    weights = small_weights() | {"frontend.linear.bias": damage}
    if damage is None:
        del weights["frontend.linear.weight"]
    with pytest.raises(ModelError, match=r"final0\.ckpt"):
        beat_this.BeatThis(checkpoint(tmp_path, weights)).logits(BANDS)
