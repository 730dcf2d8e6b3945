"""The real architectures, narrow and with seeded weights, saved in the layouts that their makers publish."""

import json

import numpy as np
import pytest

from ritornello.analysis.embeddings.embedder import embed
from ritornello.analysis.embeddings.registry import embedder_named
from ritornello.audio.sound import Sound
from ritornello.errors import ModelError
from ritornello.model.time import MILLISECOND, SECOND, Span

BARS = [Span(0, SECOND), Span(SECOND, 2 * SECOND)]
NARROW = {
    "hidden_size": 16,
    "vocab_size": 8,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 16,
    "conv_dim": [8] * 7,
    "num_conv_pos_embedding_groups": 2,
}


@pytest.fixture
def torch():
    import torch

    torch.manual_seed(0)
    with torch.no_grad():
        yield torch


def noise(rate, seconds=2):
    swell = np.linspace(0.02, 0.2, seconds * rate)
    return Sound.from_array(np.random.default_rng(0).normal(size=seconds * rate) * swell, rate)


def bars_of(sound):
    return [sound.mono(sound.rate, start, start + 1) for start in (0, 1)]


def saved_mert(folder, torch, *, without="", **settings):
    """As published: torch's format, the old names for weight norm, and code that must not be run."""
    from transformers import HubertConfig, HubertModel, Wav2Vec2FeatureExtractor

    network = HubertModel(HubertConfig(**NARROW)).eval()
    tensors = {
        name.replace("parametrizations.weight.original0", "weight_g").replace(
            "parametrizations.weight.original1", "weight_v"
        ): tensor
        for name, tensor in network.state_dict().items()
        if name != without
    }
    torch.save(tensors, folder / "pytorch_model.bin")
    theirs = {
        "model_type": "mert_model",
        "auto_map": {"AutoModel": "modeling_MERT.MERTModel"},
        "deepnorm": False,
    }
    (folder / "config.json").write_text(json.dumps(network.config.to_dict() | theirs | settings))
    (folder / "modeling_MERT.py").write_text("raise SystemExit('remote code ran')")
    (extractor := Wav2Vec2FeatureExtractor(sampling_rate=24_000)).save_pretrained(folder)
    return network, extractor


def layer_means(network, extractor, clip):
    inputs = extractor(clip, sampling_rate=extractor.sampling_rate, return_tensors="pt")
    layers = network(inputs.input_values, output_hidden_states=True).hidden_states
    return np.concatenate([layer[0].mean(dim=0) for layer in layers])


def test_mert_from_the_store_pools_every_layer(cli, tmp_path, torch):
    network, extractor = saved_mert(tmp_path, torch, _attn_implementation_internal="elsewhere/kernel")
    assert cli("models", "add", "mert", tmp_path).status == 0
    sound = noise(24_000)
    vectors = embed(embedder_named("mert"), sound, BARS)
    assert vectors.shape == (2, 3 * 16)
    assert vectors == pytest.approx(
        np.array([layer_means(network, extractor, bar) for bar in bars_of(sound)]), abs=1e-4
    )
    assert np.isfinite(embed(embedder_named("mert"), sound, [Span(0, MILLISECOND)])).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"deepnorm": True}, "deepnorm needs"),
        ({"feature_extractor_cqt": True}, "feature_extractor_cqt needs"),
        ({"without": "encoder.layer_norm.bias"}, "they lack encoder.layer_norm.bias"),
        ({"intermediate_size": 32}, "wrong shape"),
        ({"hidden_size": "wide"}, "no network can be built"),
        ({"model_type": "bert"}, "'bert' needs a plug-in"),
    ],
)
def test_a_network_that_would_be_wrong_is_refused(tmp_path, torch, change, message):
    saved_mert(tmp_path, torch, **change)
    with pytest.raises(ModelError, match=message):
        embed(embedder_named(str(tmp_path)), noise(24_000), BARS)


@pytest.mark.parametrize(
    "family",
    ["Wav2Vec2", "Hubert", "WavLM", "Data2VecAudio", "UniSpeech", "UniSpeechSat", "Wav2Vec2Conformer"],
)
def test_the_wav2vec_family_loads_from_under_a_head(tmp_path, torch, family):
    import transformers

    network = getattr(transformers, f"{family}ForCTC")(
        getattr(transformers, f"{family}Config")(**NARROW)
    ).eval()
    network.save_pretrained(tmp_path)
    (extractor := transformers.Wav2Vec2FeatureExtractor(do_normalize=False)).save_pretrained(tmp_path)
    sound = noise(16_000)
    expected = [layer_means(network, extractor, bar) for bar in bars_of(sound)]
    assert embed(embedder_named(str(tmp_path)), sound, BARS) == pytest.approx(np.array(expected), abs=1e-4)


def test_clap_gives_the_audio_projection_of_the_whole_model(tmp_path, torch):
    from transformers import ClapConfig, ClapFeatureExtractor, ClapModel

    audio = {
        "patch_embeds_hidden_size": 4,
        "hidden_size": 32,
        "depths": [1] * 4,
        "num_attention_heads": [1] * 4,
    }
    text = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    network = ClapModel(ClapConfig(audio_config=audio, text_config=text, projection_dim=12)).eval()
    network.save_pretrained(tmp_path)
    (extractor := ClapFeatureExtractor(truncation="rand_trunc")).save_pretrained(tmp_path)
    sound = noise(48_000)
    inputs = extractor(bars_of(sound), sampling_rate=48_000, return_tensors="pt")
    expected = network.audio_projection(network.audio_model(**inputs).pooler_output)
    assert embed(embedder_named(str(tmp_path)), sound, BARS) == pytest.approx(
        expected.numpy(), rel=1e-3, abs=1e-5
    )


def test_dac_gives_the_mean_code_of_each_book(tmp_path, torch):
    from transformers import DacConfig, DacFeatureExtractor, DacModel

    network = DacModel(DacConfig(encoder_hidden_size=2, decoder_hidden_size=16, sampling_rate=44_100)).eval()
    for weights in network.parameters():
        weights.normal_(std=0.3 if weights.ndim > 1 else 0.01)
    network.save_pretrained(tmp_path)
    (extractor := DacFeatureExtractor(sampling_rate=44_100)).save_pretrained(tmp_path)
    sound = noise(44_100)
    inputs = [torch.tensor(extractor(bar, sampling_rate=44_100).input_values[0]) for bar in bars_of(sound)]
    expected = np.array(
        [network.encode(each.view(1, 1, -1)).audio_codes[0].numpy().mean(axis=1) for each in inputs]
    )
    assert expected.shape == (2, 9)
    assert np.abs(expected[0] - expected[1]).max() > 20
    assert embed(embedder_named(str(tmp_path)), sound, BARS) == pytest.approx(expected, abs=10)


def matpac_tensors(torch, width=128):
    shapes = {"cls_token": (1, 1, width), "pos_embed": (1, 191, width)}
    layers = {"patch_embed.proj": (width, 1, 16, 16), "student_encoder.norm": (width,)}
    block = {
        "norm1": (width,),
        "norm2": (width,),
        "attn.qkv": (3 * width, width),
        "attn.proj": (width, width),
    }
    block |= {"mlp.fc1": (4 * width, width), "mlp.fc2": (width, 4 * width)}
    layers |= {
        f"student_encoder.blocks.{n}.{name}": shape for n in range(12) for name, shape in block.items()
    }
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    return {
        name: torch.randn(shape) * (0.1 if len(shape) in (2, 4) else 0.5) for name, shape in shapes.items()
    }


def matpac_by_stock_layers(torch, tensors, clip):
    """The published recipe again, on torch's own transformer layer and transformers' mel filters."""
    from transformers.audio_utils import mel_filter_bank

    width = tensors["cls_token"].shape[2]
    spectrum = torch.stft(
        torch.from_numpy(clip), 400, 160, window=torch.hann_window(400), center=False, return_complex=True
    )
    filters = torch.from_numpy(mel_filter_bank(201, 80, 50, 8000, 16_000, "slaney", "slaney")).float()
    mel = (torch.log(filters.T @ spectrum.abs() ** 2 + torch.finfo().eps) + 7.056) / 4.193
    mel = torch.nn.functional.pad(mel, (0, -mel.shape[1] % 16))
    layer = torch.nn.TransformerEncoderLayer(width, width // 64, 4 * width, 0, "gelu", 1e-6, norm_first=True)
    names = {"self_attn.in_proj_": "attn.qkv.", "self_attn.out_proj.": "attn.proj.", "norm1.": "norm1."}
    names |= {"norm2.": "norm2.", "linear1.": "mlp.fc1.", "linear2.": "mlp.fc2."}
    columns = []
    for chunk in mel.split(608, dim=1):
        patches = torch.conv2d(
            chunk[None], tensors["patch_embed.proj.weight"], tensors["patch_embed.proj.bias"], 16
        )
        count = patches.shape[2]
        places = [1 + 38 * row + column for row in range(5) for column in range(count)]
        tokens = (
            torch.cat([tensors["cls_token"][0], patches.flatten(1).T]) + tensors["pos_embed"][0, [0, *places]]
        )
        for n in range(12):
            layer.load_state_dict(
                {
                    ours + part: tensors[f"student_encoder.blocks.{n}.{theirs}{part}"]
                    for ours, theirs in names.items()
                    for part in ("weight", "bias")
                }
            )
            tokens = layer(tokens)
        norm = tensors["student_encoder.norm.weight"], tensors["student_encoder.norm.bias"]
        tokens = torch.layer_norm(tokens, [width], *norm, 1e-6)
        columns += [tokens[1 + column :: count].flatten() for column in range(count)]
    return torch.stack(columns).mean(dim=0).numpy()


def test_matpac_follows_its_recipe_on_short_and_long_bars(cli, tmp_path, torch):
    tensors = matpac_tensors(torch)
    torch.save(tensors | {"log_mel.MelSpectrogram.mel_scale.fb": torch.ones(201, 80)}, tmp_path / "matpac.pt")
    assert cli("models", "add", "matpac", tmp_path / "matpac.pt").status == 0
    sound = noise(16_000, seconds=7)
    expected = [matpac_by_stock_layers(torch, tensors, sound.mono(16_000, 0, end)) for end in (1, 7)]
    for name in ("matpac", str(tmp_path)):
        vectors = embed(embedder_named(name), sound, [Span(0, SECOND), Span(0, 7 * SECOND)])
        assert vectors == pytest.approx(np.array(expected), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "shape", "message"),
    [
        ("student_encoder.blocks.11.mlp.fc2.bias", None, "they lack student_encoder.blocks.11"),
        ("pos_embed", None, "they lack pos_embed"),
        ("student_encoder.blocks.0.ls1.gamma", (64,), "no place for"),
        ("cls_token", (1, 2, 64), "wrong shape of cls_token"),
    ],
)
def test_matpac_loads_strictly(tmp_path, torch, name, shape, message):
    tensors = matpac_tensors(torch, width=64)
    tensors.pop(name, None)
    torch.save(tensors | ({name: torch.ones(shape)} if shape else {}), tmp_path / "matpac.pt")
    with pytest.raises(ModelError, match=message):
        embed(embedder_named(str(tmp_path / "matpac.pt")), noise(16_000), BARS)
