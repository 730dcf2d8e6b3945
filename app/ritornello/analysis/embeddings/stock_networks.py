"""MERT and the wav2vec2 family, CLAP and DAC, on the stock classes of transformers.

Each is pooled as in the code published with the comparison of barwise embeddings (see docs/models.md).
"""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ritornello.analysis.embeddings.pretrained import Pretrained, refuse_misfits
from ritornello.analysis.models.catalogue import CONFIG, PREPROCESSOR
from ritornello.analysis.models.weights import read_checkpoint, read_settings
from ritornello.audio.sound import Samples
from ritornello.errors import ModelError

_UNUSED_WHEN_LISTENING = ("masked_spec_embed", "num_batches_tracked", "relative_position_index")


class StockNetwork(Pretrained):
    def __init__(self, name: str, weights: Path, identity: str) -> None:
        super().__init__(name, weights, identity)
        self.config = read_settings(weights.with_name(CONFIG))
        self.preprocessor = read_settings(weights.with_name(PREPROCESSOR))
        rate = self.preprocessor.get("sampling_rate")
        if not isinstance(rate, int) or not 4000 <= rate <= 192_000:
            raise ModelError(f"{weights.with_name(PREPROCESSOR)}: there is no usable sampling_rate.")
        self.rate = rate

    def _built(self, network_class: Any, settings: dict[str, Any]) -> Any:
        """transformers sees only the architecture's own settings: others can name code for it to fetch."""
        import torch
        from huggingface_hub.errors import StrictDataclassError
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        known = {key for key in network_class.config_class().to_dict() if not key.startswith("_")}
        tensors = {
            key.removeprefix("mert_model."): value for key, value in read_checkpoint(self.weights).items()
        }
        try:
            config = network_class.config_class(
                **{key: settings[key] for key in known.intersection(settings)}
            )
            network, report = network_class.from_pretrained(
                None,
                config=config,
                state_dict=tensors,
                dtype=torch.float32,
                ignore_mismatched_sizes=True,
                output_loading_info=True,
            )
        except (ValueError, TypeError, LookupError, RuntimeError, StrictDataclassError) as error:
            cause = " ".join(str(error).split())
            raise ModelError(f"{self.weights.with_name(CONFIG)}: no network can be built: {cause}") from error
        missing = [key for key in report["missing_keys"] if not key.endswith(_UNUSED_WHEN_LISTENING)]
        refuse_misfits(self.weights, "they lack", missing)
        refuse_misfits(self.weights, "wrong shape of", [key for key, *_ in report["mismatched_keys"]])
        return network


class Wav2vecFamily(StockNetwork):
    """Every layer's mean over time, side by side."""

    def __init__(self, name: str, weights: Path, identity: str) -> None:
        super().__init__(name, weights, identity)
        # With these two off, the makers' MERT is HuBERT. With either on, it would load and be wrong.
        for variant in ("deepnorm", "feature_extractor_cqt"):
            if self.config.get(variant):
                raise ModelError(
                    f"{weights.with_name(CONFIG)}: {variant} needs MERT's own code; use a plug-in."
                )

    def load(self) -> Any:
        import transformers

        return self._built(getattr(transformers, _WAV2VEC_CLASSES[self.config["model_type"]]), self.config)

    def pool(self, network: Any, clips: Samples) -> Any:
        import torch

        if self.preprocessor.get("do_normalize", True):
            clips = (clips - clips.mean(axis=1, keepdims=True)) / np.sqrt(
                clips.var(axis=1, keepdims=True) + 1e-7
            )
        layers = network(torch.from_numpy(clips).to(network.device), output_hidden_states=True).hidden_states
        return torch.cat([layer.mean(dim=1) for layer in layers], dim=1)


class Clap(StockNetwork):
    """The projection into the space that it shares with text."""

    longest_s = 10.0  # Its preprocessor would crop anything longer at random.

    def load(self) -> Any:
        from transformers import ClapAudioModelWithProjection

        projection = {key: value for key, value in self.config.items() if key.startswith("projection_")}
        return self._built(
            ClapAudioModelWithProjection, self.config.get("audio_config", self.config) | projection
        )

    @cached_property
    def _extractor(self) -> Any:
        from transformers import ClapFeatureExtractor

        return ClapFeatureExtractor.from_dict(self.preprocessor)

    def pool(self, network: Any, clips: Samples) -> Any:
        import torch

        # One at a time: in a batch for a fused model, the preprocessor marks a random clip as long.
        inputs = [self._extractor(clip, sampling_rate=self.rate, return_tensors="pt") for clip in clips]
        batch = {key: torch.cat([each[key] for each in inputs]).to(network.device) for key in inputs[0]}
        return network(**batch).audio_embeds


class Dac(StockNetwork):
    """The mean index in each codebook. That means little, and it is the paper's worst embedding."""

    batch_size = 2
    longest_s = 10.0

    def load(self) -> Any:
        from transformers import DacModel

        return self._built(DacModel, self.config)

    def pool(self, network: Any, clips: Samples) -> Any:
        import torch

        padded = np.pad(clips, [(0, 0), (0, -clips.shape[1] % network.config.hop_length)])
        return (
            network.encode(torch.from_numpy(padded[:, None]).to(network.device))
            .audio_codes.float()
            .mean(dim=2)
        )


_WAV2VEC_CLASSES = {
    "mert_model": "HubertModel",
    "hubert": "HubertModel",
    "wav2vec2": "Wav2Vec2Model",
    "wav2vec2-conformer": "Wav2Vec2ConformerModel",
    "wavlm": "WavLMModel",
    "data2vec-audio": "Data2VecAudioModel",
    "unispeech": "UniSpeechModel",
    "unispeech-sat": "UniSpeechSatModel",
}
_BY_MODEL_TYPE: dict[str, type[StockNetwork]] = {
    **dict.fromkeys(_WAV2VEC_CLASSES, Wav2vecFamily),
    "clap": Clap,
    "clap_audio_model": Clap,
    "dac": Dac,
}


def stock_network(name: str, weights: Path, identity: str) -> StockNetwork:
    """The adapter for the `model_type` in the settings beside the weights."""
    model_type = str(read_settings(weights.with_name(CONFIG)).get("model_type"))
    if model_type not in _BY_MODEL_TYPE:
        raise ModelError(
            f"{weights.with_name(CONFIG)}: a model of type {model_type!r} needs a plug-in or precomputed "
            f"embeddings. These types run here: {', '.join(_BY_MODEL_TYPE)}."
        )
    return _BY_MODEL_TYPE[model_type](name, weights, identity)
