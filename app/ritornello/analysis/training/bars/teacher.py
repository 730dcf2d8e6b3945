"""Four of madmom's eight downbeat networks (Böck, Krebs and Widmer 2016), run to label hours of music.

Stepping all networks, both directions and many stretches of a track together is several times as fast.
"""

from __future__ import annotations

import subprocess
from pathlib import Path

import numpy as np

from ritornello.analysis.spectrogram import Frames, magnitude_blocks
from ritornello.audio.sound import Samples

RATE = 44_100
_STRETCH = 2000
_MARGIN = 200


def export_weights(madmom_python: Path, target: Path) -> None:
    subprocess.run([madmom_python, Path(__file__).with_name("madmom_weights.py"), target], check=True)


class Teacher:
    def __init__(self, weights: Path) -> None:
        self._arrays = dict(np.load(weights))

    def activations(self, samples: Samples) -> Frames:
        """Frames by (other beat, downbeat), at 100 frames a second."""
        features = self._features(samples)
        padded = np.pad(features, ((_MARGIN, _MARGIN + _STRETCH), (0, 0)))
        stretches = [padded[at : at + _STRETCH + 2 * _MARGIN] for at in range(0, len(features), _STRETCH)]
        hidden = np.stack(stretches, axis=1)[None]
        for depth in range(3):
            hidden = self._layer(hidden, depth)
        odds = np.exp(hidden @ self._arrays["weights"][:, None] + self._arrays["bias"][:, None, None])
        chances = (odds / odds.sum(-1, keepdims=True)).mean(0)[_MARGIN:-_MARGIN]
        return chances.transpose(1, 0, 2).reshape(-1, 3)[: len(features), 1:]

    def _features(self, samples: Samples) -> Frames:
        parts = []
        for size, lag in ((1024, 1), (2048, 1), (4096, 2)):
            blocks = magnitude_blocks([samples], size=size, hop=RATE // 100)
            bands = np.log10(1 + np.concatenate([m[:, :-1] @ self._arrays[f"filters{size}"] for m in blocks]))
            parts += [bands, np.pad(np.maximum(bands[lag:] - bands[:-lag], 0), ((lag, 0), (0, 0)))]
        return np.hstack(parts)

    def _layer(self, inputs: Frames, depth: int) -> Frames:
        """A bidirectional LSTM with peepholes, on networks by time by stretches by units."""
        weights, recurrent, bias, peepholes = (
            self._arrays[f"{name}{depth}"] for name in ("weights", "recurrent_weights", "bias", "peepholes")
        )
        ways, _, width, units = weights.shape
        networks, (_, steps, stretches, _) = ways // 2, inputs.shape
        driven = np.empty((steps, 4, ways, stretches, units), np.float32)
        for way in range(ways):
            drive = inputs[way % len(inputs)].reshape(-1, width) @ np.hstack(weights[way]) + bias[way].ravel()
            drive = drive.reshape(steps, stretches, 4, units).transpose(0, 2, 1, 3)
            driven[:, :, way] = drive if way < networks else drive[::-1]
        recurrent = np.ascontiguousarray(recurrent.transpose(1, 0, 2, 3))
        peepholes = np.repeat(peepholes.transpose(1, 0, 2)[:, :, None], stretches, axis=2)
        outputs = np.empty((steps, ways, stretches, units), np.float32)
        state = output = np.zeros_like(outputs[0])
        for step in range(steps):
            gates = driven[step] + output @ recurrent
            admit, keep = _sigmoid(gates[:2] + state * peepholes[:2])
            state = np.tanh(gates[2]) * admit + state * keep
            output = outputs[step] = np.tanh(state) * _sigmoid(gates[3] + state * peepholes[2])
        return np.concatenate((outputs[:, :networks], outputs[::-1, networks:]), -1).transpose(1, 0, 2, 3)


def _sigmoid(values: Frames) -> Frames:
    return 0.5 + 0.5 * np.tanh(0.5 * values)
