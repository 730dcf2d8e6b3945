"""Beat This! (Foscarin, Schlüter and Widmer 2024), run straight from the tensors of its checkpoint.

Its own package would bring in torchaudio, and would read the checkpoint without restrictions.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from ritornello.analysis.bars.evidence import FPS, Evidence
from ritornello.analysis.models.weights import device, read_checkpoint
from ritornello.analysis.spectrogram import Frames, magnitude_blocks, mel_filters
from ritornello.audio.sound import Sound
from ritornello.errors import ModelError
from ritornello.progress import Progress

_RATE = 22_050
_SIZE = 1024
_WINDOW = 1500
_BORDER = 6


def hear(sound: Sound, weights: Path, progress: Progress) -> Evidence:
    frames = 1 + int(sound.duration_s * FPS)
    logits = np.zeros((frames, 2), np.float32)
    network, done = BeatThis(weights), 0
    for start in _window_starts(frames):
        progress(done / frames)
        end = min(start + _WINDOW, frames + _BORDER)
        bands = log_mels(sound, max(start, 0), min(end, frames))
        window = np.pad(bands, ((max(-start, 0), max(end - frames, 0)), (0, 0)))
        logits[done : end - _BORDER] = network.logits(window)[done - start : -_BORDER]
        done = end - _BORDER
    return evidence_of(logits)


def _window_starts(frames: int) -> Iterator[int]:
    """The last window is pulled back to be a full one, as the network was trained on those."""
    for start in range(-_BORDER, frames - _BORDER, _WINDOW - 2 * _BORDER):
        yield max(min(start, frames + _BORDER - _WINDOW), -_BORDER)


def log_mels(sound: Sound, start: int, end: int) -> Frames:
    """The network's input, for the frames from `start` up to `end`."""
    samples = sound.mono(_RATE, start / FPS - 1, end / FPS + 1)
    filters = mel_filters(rate=_RATE, size=_SIZE, bands=128, low_hz=30, high_hz=11_000)
    mels = np.concatenate(
        [block @ filters for block in magnitude_blocks([samples], size=_SIZE, hop=_RATE // FPS)]
    )
    return np.log1p(1000 / 32 * mels[FPS : FPS + end - start])


def evidence_of(logits: Frames) -> Evidence:
    """Its loss forgives three frames of error, so only a peak's place counts. A downbeat may lie by it."""
    chances = 0.5 + 0.5 * np.tanh(logits / 2)
    highest = np.lib.stride_tricks.sliding_window_view(np.pad(logits, ((3, 3), (0, 0)), "edge"), 7, 0).max(-1)
    beat, downbeat = (0.5 + 0.5 * np.tanh(highest / 2)).T
    peaks = np.pad(chances[:, 0] * (logits[:, 0] == highest[:, 0]), 2)
    shape = (0.25, 0.7, 1, 0.7, 0.25)
    pulses = np.max([height * peaks[n : n + len(logits)] for n, height in enumerate(shape)], axis=0)
    return Evidence(pulses, np.minimum((downbeat + 0.005) / (beat + 0.02), 1))


class BeatThis:
    def __init__(self, path: Path) -> None:
        checkpoint = read_checkpoint(path)
        tensors, settings = checkpoint.get("state_dict", checkpoint), checkpoint.get("hyper_parameters", {})
        self._path, self._device = path, device()
        self._weights = {
            name.removeprefix("model.").replace("_orig_mod.", ""): tensor.float().to(self._device)
            for name, tensor in tensors.items()
            if isinstance(tensor, torch.Tensor)
        }
        self._sums_heads = settings.get("sum_head", True)

    @torch.inference_mode()
    def logits(self, bands: Frames) -> Frames:
        """Frames by (beat, downbeat)."""
        try:
            logits = self._run(bands)
        except (RuntimeError, IndexError) as error:
            raise ModelError(f"{self._path}: Beat This! can't run with these weights: {error}") from error
        if not logits.isfinite().all():
            raise ModelError(f"{self._path}: these weights are damaged; they give no numbers.")
        if self._sums_heads:
            logits[:, 0] += logits[:, 1]
        return logits.cpu().numpy()

    def _run(self, bands: Frames) -> torch.Tensor:
        image = self._batch_norm("frontend.stem.bn1d", torch.from_numpy(bands.T[None]).to(self._device))
        image = self._narrowed("frontend.stem.conv2d", "frontend.stem.bn2d", image[:, None])
        for block in (f"frontend.blocks.{n}" for n in range(3)):
            if f"{block}.partial.attnF.norm.gamma" in self._weights:
                across = self._layer(
                    f"{block}.partial.attnF", f"{block}.partial.ffF", image[0].permute(2, 1, 0)
                )
                along = self._layer(f"{block}.partial.attnT", f"{block}.partial.ffT", across.transpose(0, 1))
                image = along.permute(2, 0, 1)[None]
            image = self._narrowed(f"{block}.conv2d", f"{block}.norm", image)
        hidden = self._linear("frontend.linear", image.flatten(1, 2).transpose(1, 2))
        layers = sum(
            name.startswith("transformer") and name.endswith("to_qkv.weight") for name in self._weights
        )
        for layer in (f"transformer_blocks.layers.{n}" for n in range(layers)):
            hidden = self._layer(f"{layer}.0", f"{layer}.1", hidden)
        hidden = self._norm("transformer_blocks.norm", hidden)
        return self._linear("task_heads.beat_downbeat_lin", hidden)[0]

    def _weight(self, name: str) -> torch.Tensor:
        if name not in self._weights:
            raise ModelError(f"{self._path}: these aren't the weights of Beat This!; {name} is missing.")
        return self._weights[name]

    def _linear(self, name: str, values: torch.Tensor) -> torch.Tensor:
        return functional.linear(values, self._weight(f"{name}.weight"), self._weights.get(f"{name}.bias"))

    def _norm(self, name: str, values: torch.Tensor) -> torch.Tensor:
        return functional.normalize(values, dim=-1) * (
            self._weight(f"{name}.gamma") * values.shape[-1] ** 0.5
        )

    def _batch_norm(self, name: str, values: torch.Tensor) -> torch.Tensor:
        parts = (self._weight(f"{name}.{part}") for part in ("running_mean", "running_var", "weight", "bias"))
        return functional.batch_norm(values, *parts)

    def _narrowed(self, convolution: str, norm: str, image: torch.Tensor) -> torch.Tensor:
        """Fewer bands and more channels."""
        kernel = self._weight(f"{convolution}.weight")
        image = functional.conv2d(image, kernel, stride=(kernel.shape[2], 1), padding=(0, 1))
        return functional.gelu(self._batch_norm(norm, image))

    def _layer(self, attention: str, feed: str, hidden: torch.Tensor) -> torch.Tensor:
        """Gated attention with rotary positions, then a feed-forward step, on (batch, sequence, channels)."""
        normed = self._norm(f"{attention}.norm", hidden)
        gates = self._linear(f"{attention}.to_gates", normed).sigmoid()
        projected = self._linear(f"{attention}.to_qkv", normed).unflatten(-1, (3, gates.shape[-1], -1))
        queries, keys, values = projected.permute(2, 0, 3, 1, 4)
        speeds = self._weight(f"{attention}.rotary_embed.freqs")
        angles = torch.arange(hidden.shape[1], device=self._device)[:, None] * speeds
        attended = functional.scaled_dot_product_attention(
            _rotated(queries, angles), _rotated(keys, angles), values
        )
        gated = (attended.transpose(1, 2) * gates[..., None]).flatten(2)
        hidden = hidden + self._linear(f"{attention}.to_out.0", gated)
        inner = functional.gelu(self._linear(f"{feed}.net.1", self._norm(f"{feed}.net.0", hidden)))
        return hidden + self._linear(f"{feed}.net.4", inner)


def _rotated(values: torch.Tensor, angles: torch.Tensor) -> torch.Tensor:
    real, imaginary, cosine, sine = values[..., ::2], values[..., 1::2], angles.cos(), angles.sin()
    return torch.stack((real * cosine - imaginary * sine, real * sine + imaginary * cosine), -1).flatten(-2)
