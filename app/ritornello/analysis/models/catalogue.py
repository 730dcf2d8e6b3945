"""The models that we know: what each is for, its terms, and where its makers publish it."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from ritornello.errors import ModelError

CONFIG, PREPROCESSOR = "config.json", "preprocessor_config.json"
HUB_WEIGHTS = ("model.safetensors", "pytorch_model.bin")

_NAME = re.compile(r"(?!.*(--|\.\.))(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Model:
    name: str
    title: str
    purpose: str
    licence: str = ""
    megabytes: int | None = None
    recommended: bool = False
    embeds: bool = True
    repository: str = ""
    """On the Hugging Face hub."""
    revision: str = "main"
    site: str = ""
    """The address of the folder that holds its files, if that isn't the hub."""
    settings_files: tuple[str, ...] = (CONFIG, PREPROCESSOR)
    weights_files: tuple[str, ...] = HUB_WEIGHTS
    """Alternatives, the preferred first."""
    sha256: str = ""
    """Of the weights as published."""
    telltale: str = ""
    """How the name of one of its tensors ends, which tells its weights from another model's."""

    @property
    def published(self) -> bool:
        return bool(self.site or self.repository)

    def address(self, file_name: str) -> str:
        if mirror := os.environ.get("RITORNELLO_MODEL_MIRROR"):
            return f"{mirror.rstrip('/')}/{self.name}/{file_name}"
        if self.site:
            return f"{self.site}/{file_name}"
        hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
        return f"{hub.rstrip('/')}/{self.repository}/resolve/{self.revision}/{file_name}"


CATALOGUE = (
    Model(
        name="beat-this",
        title="Beat This!",
        purpose="Finds the bars of new tracks, in place of the built-in tracker.",
        licence="MIT",
        megabytes=81,
        recommended=True,
        embeds=False,
        site="https://cloud.cp.jku.at/public.php/dav/files/7ik4RrBKTS273gp",
        settings_files=(),
        weights_files=("final0.ckpt",),
        sha256="8c328b45f59d8dd3dff219253ff6a8d6482be57d0133a29140e2febbf8eb8331",
        telltale="conv2d.weight",
    ),
    Model(
        name="voice",
        title="Voice (Whisper tiny)",
        purpose="Hears when someone sings, to suggest the primary lead.",
        licence="Apache-2.0",
        megabytes=151,
        recommended=True,
        embeds=False,
        repository="openai/whisper-tiny",
        revision="169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        weights_files=("model.safetensors",),
        sha256="7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
        telltale="encoder.conv1.weight",
    ),
    Model(
        name="matpac",
        title="MATPAC++",
        purpose="An embedding of music, the best for boundaries in a published comparison.",
        licence="none stated",
        megabytes=342,
        site="https://github.com/aurianworld/matpac/releases/download/MATPAC%2B%2B",
        settings_files=(),
        weights_files=("matpac_plus_music_6s_2048_enconly.pt",),
        telltale="student_encoder.norm.weight",
    ),
    Model(
        name="mert",
        title="MERT",
        purpose="An embedding of music. Not for commercial use.",
        licence="CC BY-NC 4.0",
        megabytes=378,
        repository="m-a-p/MERT-v1-95M",
        telltale="feature_projection.projection.weight",
    ),
    Model(
        name="clap",
        title="CLAP",
        purpose="An embedding of any sound, learned from descriptions.",
        licence="Apache-2.0",
        megabytes=615,
        repository="laion/clap-htsat-unfused",
        telltale="audio_projection.linear1.weight",
    ),
    Model(
        name="dac",
        title="DAC",
        purpose="A codec's codes as an embedding. Slow and weak; for comparison.",
        licence="MIT",
        megabytes=307,
        repository="descript/dac_44khz",
        telltale="codebook.weight",
    ),
    Model(
        name="wav2vec2",
        title="wav2vec 2.0",
        purpose="An embedding learned from speech; for comparison.",
        licence="Apache-2.0",
        megabytes=378,
        repository="facebook/wav2vec2-base-960h",
        revision="22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
        sha256="8aa76ab2243c81747a1f832954586bc566090c83a0ac167df6f31f0fa917d74a",
        telltale="feature_projection.projection.weight",
    ),
)


def is_model_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text))


def model_named(name: str) -> Model:
    """One from the catalogue, by our name or the hub's, or else an embedding that we know nothing about."""
    for model in CATALOGUE:
        if name and name.lower() in (model.name, model.repository.lower()):
            return model
    if not is_model_name(name):
        raise ModelError(
            f"{name!r} can't name a model. Use letters, digits, - _ and ., or the hub's OWNER/NAME."
        )
    return Model(name=name, title=name, purpose="Your own embedding.", repository=name if "/" in name else "")
