"""The built-in network, written once for two kinds of array: numpy runs it, and torch trains it.

Attacks are heard at 50 frames a second. Harmony is heard by the same weights in each of the twelve keys.
Both feed a trunk of dilated convolutions and attention at 12.5 frames a second. It names the tempo, and its
view of the surrounding bars returns to the quick path to place each beat. Arrays are (..., time, channels).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ritornello.analysis.bars.evidence import PERIODS
from ritornello.analysis.bars.features import OCTAVES, STRIDE
from ritornello.analysis.softmax import attention

Array = Any

_QUICK_WIDTH = 64
_HARMONY_WIDTH = 16
_TRUNK_WIDTH = 128
_HEADS = 4
_ATTENTION = 0
# Each block's dilation.
_EARLY = (1, 3)
_HARMONY = (1, 3, 7)
_TRUNK = (1, 2, 4, 8, 16, _ATTENTION, 3, 6, 12, 24, _ATTENTION, 2)
_LATE = (1, 4, 11)
ATTENDED_FRAMES = 384
"""Pitch frames that attend to each other: the length of a training excerpt, about half a minute."""


class Network:
    """Runs on numpy, since importing torch takes longer than tracking ten songs."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    def logits(self, attack: Array, pitch: Array, change: Array) -> tuple[Array, Array]:
        """For each attack frame: is this a beat; if so, is it a downbeat; if so, does it start a half bar.

        Then for each pitch frame: which of `PERIODS` is the beat's.
        """
        quick = self._stack("early", self.dense("attack", attack, _QUICK_WIDTH), _EARLY)
        slow_shape = (*pitch.shape[:-1], -1)
        heard = self.joined([quick.reshape(slow_shape), self._harmony(pitch), change])
        slow = self.normalised(self._stack("trunk", self.dense("down", heard, _TRUNK_WIDTH), _TRUNK))
        context = self.dense("up", slow, STRIDE * _QUICK_WIDTH).reshape(quick.shape)
        placed = self.normalised(self._stack("late", quick + context, _LATE))
        return self.dense("beats.out", placed, 3), self.dense("period.out", slow, len(PERIODS))

    def _harmony(self, pitch: Array) -> Array:
        """Each pitch class sees its own octaves, and bass and treble at every interval above it."""
        octaves = pitch.reshape(*pitch.shape[:-1], OCTAVES, 12)
        registers = (octaves[..., :3, :].mean(-2), octaves[..., 3:6, :].mean(-2))
        circles = [self.joined([register, register]) for register in registers]
        above = (circle[..., interval : interval + 12, None] for circle in circles for interval in range(12))
        notes = self.joined([octaves.swapaxes(-1, -2), *above])
        hidden = self.relu(self.dense("notes", notes.swapaxes(-2, -3), _HARMONY_WIDTH))
        hidden = self._stack("harmony", hidden, _HARMONY, normalise=False)
        return self.relu(self.dense("chords", hidden, 2 * _HARMONY_WIDTH)).mean(-3) * 4

    def _stack(self, name: str, hidden: Array, dilations: Sequence[int], *, normalise: bool = True) -> Array:
        width = hidden.shape[-1]
        for n, dilation in enumerate(dilations):
            values = self.normalised(hidden) if normalise else hidden
            if dilation != _ATTENTION:
                seen = self.relu(self.convolved(f"{name}{n}.look", values, dilation))
            else:
                roles = (self.dense(f"{name}{n}.{role}", values, width) for role in ("ask", "key", "tell"))
                heads = (role.reshape(*role.shape[:-1], _HEADS, -1).swapaxes(-2, -3) for role in roles)
                seen = self.attended(*heads).swapaxes(-2, -3).reshape(hidden.shape)
            hidden = hidden + self.dense(f"{name}{n}.add", seen, width)
        return hidden

    def attended(self, queries: Array, keys: Array, values: Array) -> Array:
        """Each frame takes from the frames that sound like what it asks for, near or far."""
        count = max(round(queries.shape[-2] / ATTENDED_FRAMES), 1)
        parts = (np.array_split(x, count, -2) for x in (queries * queries.shape[-1] ** -0.5, keys, values))
        return np.concatenate(list(map(attention, *parts)), -2)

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
