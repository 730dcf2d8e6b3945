"""The network on torch tensors. Its weights come into being when they are first used."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch.nn import functional

from ritornello.analysis.bars.network import Array, Network

_DROPPED_CHANNELS = 0.1


class Learner(Network):
    weights: dict[str, torch.Tensor]

    def dense(self, name: str, values: Array, width: int) -> Array:
        if f"{name}.weight" not in self.weights:
            inputs = values.shape[-1]
            start = torch.randn(width, inputs) * inputs**-0.5 * (0.2 if name.endswith(("add", "out")) else 1)
            self.weights[f"{name}.weight"] = start.to(values.device).requires_grad_()
            self.weights[f"{name}.bias"] = torch.zeros(width, device=values.device, requires_grad=True)
        if name.startswith(("trunk", "down")) and name.endswith(("add", "down")):
            # Dropping a channel for a whole excerpt costs little, unlike dropping single values.
            kept = torch.ones_like(values[:, :1])
            values = values * functional.dropout(kept, _DROPPED_CHANNELS, torch.is_grad_enabled())
        weight, bias = (self.weights[f"{name}.{part}"].to(values.dtype) for part in ("weight", "bias"))
        return functional.linear(values, weight, bias)

    def convolved(self, name: str, values: Array, dilation: int) -> Array:
        padded, frames = functional.pad(values, (0, 0, dilation, dilation)), values.shape[-2]
        taps = [padded[..., :frames, :], values, padded[..., 2 * dilation :, :]]
        return self.dense(name, self.joined(taps), values.shape[-1])

    def attended(self, queries: Array, keys: Array, values: Array) -> Array:
        if queries.is_cuda:
            return functional.scaled_dot_product_attention(queries, keys, values)
        # Without a GPU, torch's own is several times as slow in bfloat16.
        return (queries * queries.shape[-1] ** -0.5 @ keys.mT).softmax(-1) @ values

    def normalised(self, values: Array) -> Array:
        return functional.layer_norm(values, values.shape[-1:])

    def relu(self, values: Array) -> Array:
        return functional.relu(values)

    def joined(self, parts: Sequence[Array]) -> Array:
        return torch.cat(list(parts), dim=-1)
