"""The encoder of Whisper (Radford et al. 2022) in numpy, which starts seconds sooner than torch."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from ritornello.analysis.softmax import attention
from ritornello.analysis.spectrogram import Frames, magnitude_blocks, mel_filters
from ritornello.audio.sound import Samples
from ritornello.errors import ModelError

RATE = 16_000
WINDOW_S = 30
STEPS_PER_S = 50
WIDTH = 384

_LAYERS = 4
_HEAD_WIDTH = 64
_QUERIES_AT_ONCE = 150  # Few enough for their attention to stay in the processor's cache.


def log_mel(samples: Samples) -> Frames:
    """Frames by bands, for at most one window, which is filled up with silence."""
    window = np.pad(samples, (0, WINDOW_S * RATE - len(samples)))
    power = np.square(np.concatenate(list(magnitude_blocks([window], size=400, hop=160)))[:-1])
    filters = mel_filters(rate=RATE, size=400, bands=80, low_hz=0, high_hz=RATE / 2, equal_area=True)
    levels = np.log10(np.maximum(power @ filters, 1e-10))
    return (np.maximum(levels, levels.max() - 8) + 4) / 4


def standardised(states: Frames) -> Frames:
    centred = states - states.mean(axis=1, keepdims=True)
    return centred / np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + np.float32(1e-5))


class Encoder:
    def __init__(self, path: Path) -> None:
        try:
            with safe_open(path, "numpy") as file:
                names = [name for name in list(file.keys()) if "encoder." in name]
                self._weights = {
                    n.partition("encoder.")[2]: file.get_tensor(n).astype(np.float32) for n in names
                }
        except (SafetensorError, OSError, TypeError) as error:
            raise ModelError(f"{path}: these weights can't be read ({error}).") from error
        last = self._weights.get(f"layers.{_LAYERS - 1}.fc2.bias")
        if last is None or len(last) != WIDTH:
            raise ModelError(f"{path}: the voice model must be openai/whisper-tiny, and this is another.")

    def layers(self, mel: Frames) -> Iterator[Frames]:
        """Steps by units, after each layer in turn."""
        states = self._convolved("conv2", self._convolved("conv1", mel, stride=1), stride=2)
        states += self._weights["embed_positions.weight"][: len(states)]
        for index in range(_LAYERS):
            layer = f"layers.{index}"
            states = states + self._attended(layer, self._normed(f"{layer}.self_attn_layer_norm", states))
            inner = _gelu(self._dense(f"{layer}.fc1", self._normed(f"{layer}.final_layer_norm", states)))
            states += self._dense(f"{layer}.fc2", inner)
            yield states

    def _dense(self, name: str, inputs: Frames) -> Frames:
        weight = self._weights[f"{name}.weight"]
        outputs = inputs @ weight.reshape(len(weight), -1).T
        outputs += self._weights.get(f"{name}.bias", 0)
        return outputs

    def _convolved(self, name: str, frames: Frames, *, stride: int) -> Frames:
        taps = np.lib.stride_tricks.sliding_window_view(np.pad(frames, ((1, 1), (0, 0))), 3, axis=0)[::stride]
        return _gelu(self._dense(name, taps.reshape(len(taps), -1)))

    def _normed(self, name: str, states: Frames) -> Frames:
        return standardised(states) * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _attended(self, layer: str, states: Frames) -> Frames:
        queries, keys, values = (self._dense(f"{layer}.self_attn.{part}_proj", states) for part in "qkv")
        queries *= _HEAD_WIDTH**-0.5
        attended = np.empty_like(states)
        for head in (slice(first, first + _HEAD_WIDTH) for first in range(0, WIDTH, _HEAD_WIDTH)):
            for rows in (
                slice(row, row + _QUERIES_AT_ONCE) for row in range(0, len(states), _QUERIES_AT_ONCE)
            ):
                attended[rows, head] = attention(queries[rows, head], keys[:, head], values[:, head])
        return self._dense(f"{layer}.self_attn.out_proj", attended)


def _gelu(values: Frames) -> Frames:
    """By the usual approximation with tanh."""
    curve = np.square(values)
    curve *= 0.035677408
    curve += 0.79788456
    curve *= values
    np.tanh(curve, out=curve)
    curve += 1
    curve *= values
    curve *= 0.5
    return curve
