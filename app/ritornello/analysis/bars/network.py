"""The built-in network, written once for two kinds of array: numpy runs it, and torch trains it.

Attacks are heard at 50 frames a second. Harmony is heard by the same weights in each of the twelve keys.
Both feed a trunk of dilated convolutions at 12.5 frames a second, whose view of the surrounding bars
returns to the quick path to place each beat. Arrays are (..., time, channels).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ritornello.analysis.bars.features import OCTAVES, STRIDE

Array = Any

QUICK_WIDTH = 64
HARMONY_WIDTH = 16
TRUNK_WIDTH = 128
_EARLY = (1, 3)
_HARMONY = (1, 3, 7)
_TRUNK = (1, 2, 4, 8, 16, 32, 3, 6, 12, 24)
_LATE = (1, 4, 11)
_KEYS = (np.arange(12)[:, None] + np.arange(12)) % 12


class Network:
    """Runs on numpy, since importing torch takes longer than tracking ten songs."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    def logits(self, attack: Array, pitch: Array, change: Array) -> Array:
        """For each attack frame: is this a beat; if so, is it a downbeat; if so, does it start a half bar."""
        quick = self._stack("early", self.dense("attack", attack, QUICK_WIDTH), _EARLY)
        slow_shape = (*pitch.shape[:-1], -1)
        heard = self.joined([quick.reshape(slow_shape), self._harmony(pitch), change])
        slow = self._stack("trunk", self.dense("down", heard, TRUNK_WIDTH), _TRUNK)
        context = self.dense("up", self.normalised(slow), STRIDE * QUICK_WIDTH).reshape(quick.shape)
        return self.dense("out", self.normalised(self._stack("late", quick + context, _LATE)), 3)

    def _harmony(self, pitch: Array) -> Array:
        """Each pitch class sees its own octaves, and bass and treble at every interval above it."""
        octaves = pitch.reshape(*pitch.shape[:-1], OCTAVES, 12)
        registers = (octaves[..., :3, :].mean(-2), octaves[..., 3:6, :].mean(-2))
        notes = self.joined([octaves.swapaxes(-1, -2), *(register[..., _KEYS] for register in registers)])
        hidden = self.relu(self.dense("notes", notes.swapaxes(-2, -3), HARMONY_WIDTH))
        hidden = self._stack("harmony", hidden, _HARMONY, normalise=False)
        return self.relu(self.dense("chords", hidden, 2 * HARMONY_WIDTH)).mean(-3) * 4

    def _stack(self, name: str, hidden: Array, dilations: Sequence[int], *, normalise: bool = True) -> Array:
        for n, dilation in enumerate(dilations):
            seen = self.convolved(
                f"{name}{n}.look", self.normalised(hidden) if normalise else hidden, dilation
            )
            hidden = hidden + self.dense(f"{name}{n}.add", self.relu(seen), hidden.shape[-1])
        return hidden

    def dense(self, name: str, values: Array, width: int) -> Array:
        result = values.reshape(-1, values.shape[-1]) @ self.weights[f"{name}.weight"].T
        result += self.weights[f"{name}.bias"]
        return result.reshape(*values.shape[:-1], width)

    def convolved(self, name: str, values: Array, dilation: int) -> Array:
        """Looks at each frame, and at those `dilation` frames before and after it."""
        before, now, after = np.split(self.weights[f"{name}.weight"].T, 3)
        result = values @ now
        result += self.weights[f"{name}.bias"]
        result[..., dilation:, :] += values[..., :-dilation, :] @ before
        result[..., :-dilation, :] += values[..., dilation:, :] @ after
        return result

    def normalised(self, values: Array) -> Array:
        centred = values - values.mean(-1, keepdims=True)
        centred *= (
            np.einsum("...c,...c->...", centred, centred)[..., None] / values.shape[-1] + 1e-5
        ) ** -0.5
        return centred

    def relu(self, values: Array) -> Array:
        return np.maximum(values, 0, out=values)

    def joined(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, axis=-1)
