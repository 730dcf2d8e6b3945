"""The real whisper-tiny is a download, so these use its architecture with seeded weights."""

import numpy as np
import pytest

from ritornello.analysis import pipeline
from ritornello.analysis.models.store import ModelStore
from ritornello.analysis.suggestions import whisper
from ritornello.analysis.suggestions.voice import FRAME, Voice, sung_bars, voice_of
from ritornello.audio.sound import Sound
from ritornello.errors import ModelError
from ritornello.model.grid import Grid
from ritornello.model.time import SECOND
from ritornello.project.cache import Cache

NOISE = 0.1 * np.random.default_rng(0).standard_normal(4 * whisper.RATE, np.float32)
NOISE[:400] = 0  # The library mirrors the start of a sound, where we pad it with silence.


@pytest.fixture(scope="module")
def seeded(tmp_path_factory):
    import torch
    from safetensors.torch import save_file
    from transformers import WhisperConfig
    from transformers.models.whisper.modeling_whisper import WhisperEncoder

    torch.manual_seed(0)
    encoder, folder = WhisperEncoder(WhisperConfig()).eval(), tmp_path_factory.mktemp("whisper")
    save_file(
        {f"model.encoder.{k}": v for k, v in encoder.state_dict().items()}, folder / "model.safetensors"
    )
    for name in ("config.json", "preprocessor_config.json"):
        (folder / name).write_text("{}")
    return encoder, folder


def test_the_encoder_in_numpy_equals_the_library_s(seeded):
    import torch
    from transformers import WhisperFeatureExtractor

    theirs, folder = seeded
    mel = WhisperFeatureExtractor()(NOISE, sampling_rate=whisper.RATE, return_tensors="pt").input_features
    assert np.allclose(whisper.log_mel(NOISE), mel[0].T, atol=1e-3)
    *_, last = whisper.Encoder(folder / "model.safetensors").layers(whisper.log_mel(NOISE))
    with torch.no_grad():
        assert np.allclose(whisper.standardised(last), theirs(mel).last_hidden_state[0], atol=5e-3)


def test_silence_is_never_sung(seeded):
    ModelStore.default().add("voice", seeded[1])
    sung = voice_of(Sound.from_array(np.append(NOISE, 0 * NOISE), whisper.RATE), cache=Cache(None)).sung
    assert len(sung) == 8 * SECOND // FRAME
    assert sung[-10:].max() < 0.01


def test_without_the_model_the_lane_is_empty_and_asking_names_the_command():
    sound = Sound.from_array(NOISE, whisper.RATE)
    assert pipeline.analyse(sound, cache=Cache(None)).segments("instrument") == ()
    with pytest.raises(ModelError, match="ritornello models get voice"):
        voice_of(sound, cache=Cache(None))


def test_singing_is_snapped_to_bars_and_a_cough_is_ignored():
    grid, sung = Grid.from_seconds(np.arange(0, 20, 0.5), np.arange(40) % 4 + 1), np.zeros(100, np.float32)
    sung[19:38] = sung[41:58] = sung[83:85] = 1
    found = list(sung_bars(Voice(sung), grid, 20 * SECOND))
    assert [segment.start // SECOND for segment in found] == [4, 6, 8, 10]
